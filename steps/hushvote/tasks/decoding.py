"""Decoding one shard."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hushvote.asr.decoding import Decoder, Search, parse_alignments
from hushvote.corpora.datadir import read_fields


@dataclass
class Passes:
    """What every decoding unit is given, and the passes that it can make. The settings are run.sh's options."""

    out: Path
    model: Path
    graph: Path
    mfcc: Path
    spk2utt: Path
    lm_weight: float
    first_passes: int
    first_search: tuple[float, int]
    first_stride: int

    def __post_init__(self) -> None:
        self.decoder = Decoder(self.model, self.graph, self.mfcc.read_bytes())
        self.speakers = read_fields(self.spk2utt).values()

    def adapt_alone(self, times: int) -> bytes:
        """Adapt to the decoder's own best paths. Returns the last alignments."""
        alignments = b""
        for _ in range(times if self.decoder.is_adaptive else 0):
            alignments = self.decoder.best_paths(Search(1 / self.lm_weight, *self.first_search), self.first_stride)
            self.decoder.adapt(parse_alignments(alignments), self.speakers)
        return alignments

    def adapt_to(self, alignments: bytes) -> None:
        """Adapt to given alignments: twice, as the Gaussians' posteriors improve with the transform."""
        parsed = parse_alignments(alignments)
        for _ in range(2):
            self.decoder.adapt(parsed, self.speakers)

    def store(self, name: str, archive: bytes) -> None:
        (self.out / name).write_bytes(gzip.compress(archive, 1, mtime=0))


@dataclass
class LatticePasses(Passes):
    lattice_search: tuple[float, int]
    lattice_beam: float

    def write_lattices(self) -> None:
        self.store("lat.gz", self.decoder.lattices(Search(1 / self.lm_weight, *self.lattice_search), self.lattice_beam))


def supervise(**shard: Any) -> None:
    """Alignments to which other versions of the same sound can adapt."""
    passes = Passes(**shard)
    passes.store("ali.gz", passes.adapt_alone(passes.first_passes))


def decode(*, supervision: Path | None = None, **shard: Any) -> None:
    passes = LatticePasses(**shard)
    if supervision:
        passes.adapt_to(gzip.decompress((supervision / "ali.gz").read_bytes()))
    else:
        passes.adapt_alone(passes.first_passes)
    passes.write_lattices()
