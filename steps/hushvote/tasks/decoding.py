"""Decoding one shard."""

import gzip
from pathlib import Path
from typing import Any

from hushvote.asr.decoding import Decoder, Search, parse_alignments
from hushvote.corpora.datadir import read_fields


def _adapt(
    decoder: Decoder, spk2utt: Path, lm_weight: float, first_search: tuple[float, int], first_passes: int
) -> bytes:
    """Returns the alignments of the last pass."""
    alignments = b""
    for _ in range(first_passes if decoder.is_adaptive else 0):
        alignments = decoder.best_paths(Search(1 / lm_weight, *first_search))
        decoder.adapt(parse_alignments(alignments), read_fields(spk2utt).values())
    return alignments


def first_pass(out: Path, model: Path, graph: Path, mfcc: Path, spk2utt: Path, **first: Any) -> None:
    """Alignments from which other versions of the same sound can learn their own fMLLR."""
    alignments = _adapt(Decoder(model, graph, mfcc.read_bytes()), spk2utt, **first)
    (out / "ali.gz").write_bytes(gzip.compress(alignments, 1, mtime=0))


def decode(
    out: Path,
    *,
    model: Path,
    graph: Path,
    mfcc: Path,
    spk2utt: Path,
    lattice_search: tuple[float, int],
    lattice_beam: float,
    supervision: Path | None = None,
    **first: Any,
) -> None:
    decoder = Decoder(model, graph, mfcc.read_bytes())
    if supervision:
        alignments = parse_alignments(gzip.decompress((supervision / "ali.gz").read_bytes()))
        for _ in range(first["first_passes"]):
            decoder.adapt(alignments, read_fields(spk2utt).values())
    else:
        _adapt(decoder, spk2utt, **first)
    lattices = decoder.lattices(Search(1 / first["lm_weight"], *lattice_search), lattice_beam)
    (out / "lat.gz").write_bytes(gzip.compress(lattices, 1, mtime=0))
