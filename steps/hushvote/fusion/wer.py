"""Word error counts, by jiwer."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass

from hushvote.errors import UserError

Text = Mapping[str, Sequence[str]]
NOT_WORDS = frozenset({"<NOISE>", "<SPOKEN_NOISE>", "<UNK>", "!SIL", "<SIL>", "<S>", "</S>"})


@dataclass(frozen=True)
class Errors:
    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(*map(sum, zip(astuple(self), astuple(other))))

    @property
    def total(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def wer(self) -> float:
        """In percent."""
        return 100 * self.total / max(self.words, 1)

    def __str__(self) -> str:
        """As Kaldi's compute-wer prints it."""
        parts = f"{self.insertions} ins, {self.deletions} del, {self.substitutions} sub"
        return f"%WER {self.wer:.2f} [ {self.total} / {self.words}, {parts} ]"


def as_words(words: Iterable[str]) -> Iterable[str]:
    """A sentence that comes as one string is its words, and not its letters."""
    return words.split() if isinstance(words, str) else words


def spoken(words: Iterable[str], *, case_sensitive: bool = False) -> list[str]:
    """The words that are scored."""
    return [word if case_sensitive else word.upper() for word in as_words(words) if word.upper() not in NOT_WORDS]


def align(references: Text, hypotheses: Text, *, case_sensitive: bool = False) -> dict[str, list[tuple[str, str]]]:
    """Each reference's pairs (reference word, hypothesis word), with "" for a gap. No hypothesis is all gaps."""
    import jiwer

    def sentences(text: Text) -> list[str]:
        return [" ".join(spoken(text.get(key, ()), case_sensitive=case_sensitive)) for key in references]

    if not references:
        return {}
    as_words = jiwer.ReduceToListOfListOfWords()
    result = jiwer.process_words(sentences(references), sentences(hypotheses), as_words, as_words)
    aligned: dict[str, list[tuple[str, str]]] = {key: [] for key in references}
    for key, reference, hypothesis, chunks in zip(references, result.references, result.hypotheses, result.alignments):
        for chunk in chunks:
            said = reference[chunk.ref_start_idx : chunk.ref_end_idx]
            heard = hypothesis[chunk.hyp_start_idx : chunk.hyp_end_idx]
            aligned[key] += zip(said or [""] * len(heard), heard or [""] * len(said))
    return aligned


def count_errors(alignments: Iterable[Iterable[tuple[str, str]]]) -> Errors:
    words = substitutions = deletions = insertions = 0
    for said, heard in itertools.chain.from_iterable(alignments):
        words += bool(said)
        substitutions += bool(said and heard and said != heard)
        deletions += not heard
        insertions += not said
    return Errors(words, substitutions, deletions, insertions)


def score(references: Text, hypotheses: Text, *, case_sensitive: bool = False) -> Errors:
    """The errors over all references."""
    return count_errors(align(references, hypotheses, case_sensitive=case_sensitive).values())


def mismatches(references: Text, hypotheses: Text, name: str) -> list[str]:
    """Notices about ids that only one side has. Sides that cannot belong together are refused."""
    if not any(map(spoken, references.values())):
        raise UserError("the reference has no words")
    missing, extra = sorted(references.keys() - hypotheses.keys()), sorted(hypotheses.keys() - references.keys())
    if extra and len(extra) == len(hypotheses):
        raise UserError(f"{name} shares no id with the reference: it has {extra[0]}, the reference has {missing[0]}")
    kinds = (("lacks {} utterance(s), counted as deleted", missing), ("has {} without a reference, not scored", extra))
    return [f"{name} {text.format(len(keys))}: {', '.join(keys[:10])}" for text, keys in kinds if keys]


def describe(key: str, pairs: Sequence[tuple[str, str]]) -> str:
    """An alignment on three lines, like Kaldi's per_utt file."""
    columns = [
        (said or "***", heard or "***", "C" if said == heard else "S" if said and heard else "D" if said else "I")
        for said, heard in pairs
    ]
    rows = ("  ".join(column[row].ljust(max(map(len, column))) for column in columns) for row in range(3))
    return "\n".join(f"{key} {label} {row}".rstrip() for label, row in zip(("ref", "hyp", "op "), rows))
