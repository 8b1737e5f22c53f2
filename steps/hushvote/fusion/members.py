"""Users' transcripts as the members of a learnt vote."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hushvote.fusion.learnt import LearntVote
from hushvote.fusion.rover import matched_among
from hushvote.transcripts.comparing import speakers_of
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.wer import matched
lazy from hushvote.fusion.learning import learn_vote


def _shared_start(lists: Sequence[Sequence[str]]) -> int:
    return len(list(itertools.takewhile(lambda items: len(set(items)) == 1, zip(*lists))))


def member_names(files: Sequence[Path]) -> list[str]:
    """What tells the paths apart, so that dev/a.ctm and test/a.ctm, or a_dev.ctm and a_test.ctm, both give `a`."""
    parts = [re.split(r"([/._-])", str(file.absolute())) for file in files]
    before, after = _shared_start(parts), _shared_start([each[::-1] for each in parts])
    names = ["".join(each[before : len(each) - after]) for each in parts]
    is_telling = all(names) and len(set(names)) == len(names)
    return names if is_telling else [f"{file.name} ({number})" for number, file in enumerate(files, 1)]


def learn_from(
    references: Hypotheses,
    systems: Mapping[str, Hypotheses],
    scoring: Scoring,
    speakers: Mapping[str, str] | None,
    text: Hypotheses | None,
) -> tuple[LearntVote, Hypotheses, list[str]]:
    """The vote, its cross-validated fusion of dev, and notices."""
    sentences = [words for key, words in text.text.items() if key not in references.spans] if text else []
    references, members, notices = matched(references, list(systems.values()), scoring, strict=True)
    if speakers is not None:
        references = replace(references, speakers=speakers_of(references, speakers))
    vote, held_out = learn_vote(references, dict(zip(systems, members)), scoring, sentences)
    if vote.left_out:
        notices.append(f"the vote leaves out what is far worse on dev than the best: {', '.join(vote.left_out)}")
    if vote.has_equal_weights:
        notices.append("dev is too small to learn from, so the members have equal weights, with rough confidences")
    elif text and not vote.ngrams:
        notices.append("the text did not help on dev, so the vote does without it")
    return vote, held_out, notices


def fuse_by(vote: LearntVote, systems: Mapping[str, Hypotheses]) -> tuple[Hypotheses, list[str]]:
    """With notices."""
    members, notices = matched_among(vote.in_own_order(systems), vote.scoring)
    return vote.fuse(members), notices
