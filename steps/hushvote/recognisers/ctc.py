"""A CTC model's best path as words, with times and confidences."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.source import RATE
from hushvote.transcripts.hypotheses import Word

WORD_START = "▁"  # in SentencePiece's tokens


def words_of(tokens: Sequence[str | None], probabilities: Array, frame_seconds: float) -> list[Word]:
    """From each frame's best token, with None for the blank and a space before each word.

    A word's confidence is the product over its frames and the one on either side, where a letter may have been lost.
    """
    spelt: list[list[tuple[str, int, int]]] = [[]]  # each word's pieces, with their first frame and the one after
    frame = 0
    for token, run in itertools.groupby(tokens):
        first, frame = frame, frame + len(list(run))
        if token and token.startswith(" "):
            spelt.append([])
        if token and token.strip():
            spelt[-1].append((token.strip(), first, frame))
    words = []
    for pieces in filter(None, spelt):
        first, end = pieces[0][1], pieces[-1][2]
        confidence = float(np.prod(probabilities[max(first - 1, 0) : end + 1]))
        words.append(
            Word(
                "".join(text for text, _, _ in pieces), first * frame_seconds, (end - first) * frame_seconds, confidence
            )
        )
    return words


class Ctc:
    def __init__(self, model: Any, extractor: Any, tokenizer: Any) -> None:
        self.model, self.extractor = model, extractor
        delimiter = getattr(tokenizer, "word_delimiter_token", None)
        silent = {model.config.pad_token_id, *tokenizer.all_special_ids}
        self.spellings: dict[int, str] = {
            number: " " if token == delimiter else token.replace(WORD_START, " ")
            for token, number in tokenizer.get_vocab().items()
            if token == delimiter or number not in silent
        }

    def recognise(self, stretches: Sequence[Array]) -> list[list[Word]]:
        """One at a time, as padding would change what many such models hear."""
        heard = []
        for samples in stretches:
            inputs = self.extractor(samples, sampling_rate=RATE, return_tensors="pt").to(
                self.model.device, self.model.dtype
            )
            probabilities, best = self.model(**inputs).logits[0].float().softmax(dim=-1).max(dim=-1)
            tokens = list(map(self.spellings.get, best.tolist()))
            heard.append(words_of(tokens, probabilities.cpu().numpy(), len(samples) / RATE / len(tokens)))
        return heard
