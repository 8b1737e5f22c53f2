"""Decoding a shard again, with fMLLR learnt from a fusion's words and not from the system's own mistakes."""

from pathlib import Path
from typing import Any

from hushvote.asr.decoding import Decoder
from hushvote.asr.lang import read_words
from hushvote.corpora.datadir import read_fields
from hushvote.fusion.ctm import read_hypotheses
from hushvote.tasks.decoding import adapt_alone, adapt_to, write_lattices


def decode_again(
    out: Path,
    *,
    model: Path,
    graph: Path,
    mfcc: Path,
    spk2utt: Path,
    lang: Path,
    fused: Path,
    lm_weight: float,
    first_search: tuple[float, int],
    first_passes: int,
    **last: Any,
) -> None:
    decoder, speakers = Decoder(model, graph, mfcc.read_bytes()), read_fields(spk2utt)
    adapt_alone(decoder, speakers, lm_weight, first_search, max(first_passes - 1, 1))
    numbers, text = {word: number for number, word in enumerate(read_words(lang))}, read_hypotheses(fused).text
    words = {key: [numbers[word] for word in text.get(key, ())] for key in decoder.features}
    adapt_to(decoder, speakers, decoder.align(words, lang, out))
    write_lattices(out, decoder, lm_weight, **last)
