"""Decoding a shard again, with fMLLR learnt from a fusion's words and not from the system's own mistakes."""

from pathlib import Path
from typing import Any

from hushvote.tasks.decoding import LatticePasses
from hushvote.transcripts.reading import read_hypotheses


def decode_again(*, lang: Path, fused: Path, **shard: Any) -> None:
    passes = LatticePasses(**shard)
    passes.adapt_alone(max(passes.first_passes - 1, 1))
    passes.adapt_to(passes.decoder.align(read_hypotheses(fused).text, lang, passes.out))
    passes.write_lattices()
