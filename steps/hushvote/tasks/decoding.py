"""Decoding one shard."""

import gzip
from pathlib import Path
from typing import Any

from hushvote.asr.decoding import Decoder, Search, parse_alignments
from hushvote.corpora.datadir import read_fields

Speakers = dict[str, list[str]]


def adapt_alone(
    decoder: Decoder, speakers: Speakers, lm_weight: float, search: tuple[float, int], passes: int
) -> bytes:
    """Adapt to the decoder's own best paths. Returns the alignments of the last pass."""
    alignments = b""
    for _ in range(passes if decoder.is_adaptive else 0):
        alignments = decoder.best_paths(Search(1 / lm_weight, *search))
        decoder.adapt(parse_alignments(alignments), speakers.values())
    return alignments


def adapt_to(decoder: Decoder, speakers: Speakers, alignments: bytes) -> None:
    """Adapt to given alignments: twice, as the Gaussians' posteriors improve with the transform."""
    parsed = parse_alignments(alignments)
    for _ in range(2):
        decoder.adapt(parsed, speakers.values())


def write_lattices(
    out: Path, decoder: Decoder, lm_weight: float, lattice_search: tuple[float, int], lattice_beam: float
) -> None:
    lattices = decoder.lattices(Search(1 / lm_weight, *lattice_search), lattice_beam)
    (out / "lat.gz").write_bytes(gzip.compress(lattices, 1, mtime=0))


def decode(
    out: Path,
    *,
    model: Path,
    graph: Path,
    mfcc: Path,
    spk2utt: Path,
    lm_weight: float,
    first_search: tuple[float, int],
    first_passes: int,
    supervision: Path | None = None,
    **last: Any,
) -> None:
    """Lattices. Without settings for that `last` pass, alignments that can supervise other versions of the sound."""
    decoder, speakers = Decoder(model, graph, mfcc.read_bytes()), read_fields(spk2utt)
    if supervision:
        adapt_to(decoder, speakers, alignments := gzip.decompress((supervision / "ali.gz").read_bytes()))
    else:
        alignments = adapt_alone(decoder, speakers, lm_weight, first_search, first_passes)
    if last:
        write_lattices(out, decoder, lm_weight, **last)
    else:
        (out / "ali.gz").write_bytes(gzip.compress(alignments, 1, mtime=0))
