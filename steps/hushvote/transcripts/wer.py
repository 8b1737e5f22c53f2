"""Word error counts, by jiwer."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass

lazy import jiwer

from hushvote.errors import UserError
from hushvote.transcripts.alternatives import nearest_reading
from hushvote.transcripts.hypotheses import Hypotheses, Segment, Word
from hushvote.transcripts.matching import check_ids, on_common_ids
from hushvote.transcripts.rewriting import as_scored, resolved
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.words import is_spoken

Pairs = list[tuple[str, str]]  # (said, heard), with "" for a gap


@dataclass(frozen=True)
class Errors:
    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: Errors) -> Errors:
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


@dataclass(frozen=True)
class Aligned:
    """An utterance, or a segment of one."""

    key: str
    speaker: str  # "" if the reference does not say
    pairs: Pairs


def matched(
    references: Hypotheses, systems: Sequence[Hypotheses], scoring: Scoring, *, strict: bool = False
) -> tuple[Hypotheses, list[Hypotheses], list[str]]:
    """Users' transcripts on common ids, and notices about them. Those that cannot be compared are refused."""
    references, *systems = on_common_ids([references, *systems])
    if not any(map(is_spoken, references.words)):
        raise UserError(f"{references.name} has no words")
    notices = [
        each for system in systems for each in check_ids(system, references.spans, references.name, strict=strict)
    ]
    for system in systems:
        scoring.check([references, system])
    return references, systems, notices


def _by_segment(segments: Sequence[Segment], heard: Sequence[Word]) -> Iterator[tuple[Segment, list[str]]]:
    """As in sclite, a word belongs to the first segment that ends after the word's middle."""
    used = 0
    for segment in segments:
        first = used
        while used < len(heard) and (
            segment is segments[-1] or heard[used].start + heard[used].duration / 2 < segment.end
        ):
            used += 1
        yield segment, [word.text for word in heard[first:used]]


def _sentences(references: Hypotheses, hypotheses: Hypotheses) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """What is aligned on its own: the id, the speaker, the words said and the words heard."""
    said_in, heard_in, can_split = references.text, hypotheses.text, hypotheses.timed and hypotheses.has_word_times
    for key in references.spans:
        if not (segments := references.segments.get(key)):
            yield key, references.speakers.get(key, ""), said_in[key], heard_in.get(key, [])
            continue
        if not can_split:
            speaker = segments[0].speaker if len({each.speaker for each in segments}) == 1 else ""
            segments = [Segment([token for each in segments for token in each.tokens or ()], speaker=speaker)]
        for segment, heard in _by_segment(segments, hypotheses.words_of(key)):
            if segment.tokens is not None:
                reading = nearest_reading(segment.tokens, heard)
                for chosen in reversed(reading):
                    if chosen.omitted_at is not None:
                        heard.insert(chosen.omitted_at, chosen.word.text)
                yield key, segment.speaker, [chosen.word.text for chosen in reading], heard


def align(references: Hypotheses, hypotheses: Hypotheses, scoring: Scoring) -> list[Aligned]:
    """Every reference against its hypothesis. Without one, it is all deletions."""
    references = as_scored(references, scoring)
    sentences = list(_sentences(references, resolved(as_scored(hypotheses, scoring), references)))
    if not sentences:
        return []
    as_words = jiwer.ReduceToListOfListOfWords()
    said_in, heard_in = [" ".join(said) for *_, said, _ in sentences], [" ".join(heard) for *_, heard in sentences]
    result = jiwer.process_words(said_in, heard_in, as_words, as_words)
    aligned = []
    for (key, speaker, reference, hypothesis), chunks in zip(sentences, result.alignments):
        pairs: Pairs = []
        for chunk in chunks:
            said = reference[chunk.ref_start_idx : chunk.ref_end_idx]
            heard = hypothesis[chunk.hyp_start_idx : chunk.hyp_end_idx]
            pairs += itertools.zip_longest(said, heard, fillvalue="")
        aligned.append(Aligned(key, speaker, pairs))
    return aligned


def count_errors(alignments: Iterable[Aligned]) -> Errors:
    words = substitutions = deletions = insertions = 0
    for said, heard in (pair for each in alignments for pair in each.pairs):
        words += bool(said)
        substitutions += bool(said and heard and said != heard)
        deletions += not heard
        insertions += not said
    return Errors(words, substitutions, deletions, insertions)


def score(references: Hypotheses, hypotheses: Hypotheses, scoring: Scoring) -> Errors:
    return count_errors(align(references, hypotheses, scoring))


def errors_by_speaker(alignments: Iterable[Aligned]) -> dict[str, Errors]:
    """An utterance without a speaker counts as a speaker of its own."""
    groups: dict[str, list[Aligned]] = {}
    for each in alignments:
        groups.setdefault(each.speaker or each.key, []).append(each)
    return {speaker: count_errors(groups[speaker]) for speaker in sorted(groups)}


def _operation(said: str, heard: str) -> str:
    if said and heard:
        return "C" if said == heard else "S"
    return "D" if said else "I"


def describe(aligned: Aligned) -> str:
    """An alignment on three lines, like Kaldi's per_utt file."""
    columns = [(said or "***", heard or "***", _operation(said, heard)) for said, heard in aligned.pairs]
    rows = ("  ".join(column[row].ljust(max(map(len, column))) for column in columns) for row in range(3))
    return "\n".join(f"{aligned.key} {label} {row}".rstrip() for label, row in zip(("ref", "hyp", "op "), rows))
