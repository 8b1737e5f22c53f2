"""Lang directories and graphs. Training has its own, so that a new LM retrains nothing."""

from pathlib import Path

from hushvote.asr.graph import make_graph
from hushvote.asr.lang import UNKNOWN, write_lang
from hushvote.asr.lm import compile_grammar, estimate_bigram, read_arpa, restrict
from hushvote.corpora.datadir import read_fields
from hushvote.corpora.lexicon import read_lexicon
from hushvote.errors import Problems
from hushvote.transcripts.words import NOT_WORDS


def training_lang(out: Path, lexicon: Path, text: Path, cased: list[str]) -> None:
    entries = read_lexicon(lexicon, Problems(), set(cased))
    known = {word for words in read_fields(text).values() for word in words if word in entries}
    write_lang(out, entries, [UNKNOWN, *sorted(known - {UNKNOWN})], for_decoding=False)


def decoding_lang(
    out: Path, lexicon: Path, text: Path, vocabulary: int, penalty: float, cased: list[str], lm: Path | None = None
) -> None:
    entries = read_lexicon(lexicon, Problems(), set(cased))
    usable = entries.keys() - NOT_WORDS
    whole = read_arpa(lm, set(cased)) if lm else estimate_bigram(read_fields(text).values(), usable).items()
    words, ngrams = restrict(whole, usable, vocabulary)
    write_lang(out, entries, words, for_decoding=True, penalty=penalty)
    compile_grammar(ngrams, words, out / "G.fst")


def graph(out: Path, lang: Path, model: Path) -> None:
    make_graph(lang, model, out)
