"""Stage 8: votes among systems."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

lazy import numpy as np

from hushvote.corpora.datadir import read_fields
from hushvote.experiment.datasets import References
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.systems import Decoded, Fusion, Pick, Rule, System
from hushvote.fusion.voting import BY_FREQUENCY, Voting
from hushvote.jobs.job import Job
from hushvote.stages import decode
lazy from hushvote.fusion.diversity import mean_wers
lazy from hushvote.fusion.learning import learn_vote
lazy from hushvote.fusion.selection import tune_voting
lazy from hushvote.stages.system_folder import ensembles, read_reference, read_words, write_system
lazy from hushvote.transcribing.votes import LEARNT_VOTE, apply_vote, by_nists_rule
lazy from hushvote.transcripts.hypotheses import part_of, side_by_side


def write_rover(out: Path, members: Mapping[str, Path], references: References, voting: Voting) -> None:
    """NIST's ROVER of the members in this order."""
    fused = {
        dataset: by_nists_rule([read_words(folder, dataset) for folder in members.values()], references.scoring, voting)
        for dataset in references.both
    }
    choice = {"members": list(members), "voting": asdict(voting), "scoring": asdict(references.scoring)}
    write_system(out, fused, references, choice)


def write_learnt_vote(out: Path, members: Mapping[str, Path], references: References, text: Path | None) -> None:
    """One vote for all conditions. Each dev speaker's words come from a vote that was learnt without them."""
    said = side_by_side({dataset: read_reference(reference) for dataset, reference in references.dev.items()})
    heard = {
        name: side_by_side({dataset: read_words(folder, dataset) for dataset in references.dev})
        for name, folder in members.items()
    }
    vote, held_out = learn_vote(said, heard, references.scoring, list(read_fields(text).values()) if text else ())
    vote.save(out / LEARNT_VOTE)
    fused = {dataset: part_of(held_out, dataset) for dataset in references.dev}
    for dataset in references.test:
        fused[dataset] = apply_vote(out, [read_words(each, dataset) for each in members.values()])
    choice = {"members": list(members), "equal_weights": vote.has_equal_weights, "context": bool(vote.ngrams)}
    write_system(out, fused, references, choice | {"left_out": vote.left_out})


@dataclass(frozen=True, kw_only=True)
class Rover(Job):
    """Members merge in order of dev WER, and dev tunes how confidences count."""

    members: dict[str, Path]
    references: References
    rule: Rule

    def run(self, out: Path) -> None:
        dev = ensembles(self.members.values(), self.references.dev, self.references.scoring)
        order = np.argsort(mean_wers(dev), kind="stable")
        voting = tune_voting(dev, order[None]) if self.rule is Rule.CONFIDENCE else BY_FREQUENCY
        names = [list(self.members)[index] for index in order]
        write_rover(out, {name: self.members[name] for name in names}, self.references, voting)


@dataclass(frozen=True, kw_only=True)
class LearnVote(Job):
    members: dict[str, Path]
    references: References
    text: Path | None  # the training set's, for the words' context

    def run(self, out: Path) -> None:
        write_learnt_vote(out, self.members, self.references, self.text)


def jobs_of(system: System, experiment: Experiment) -> Iterator[Job]:
    members, references = system.member_folders, experiment.references
    if isinstance(system, Decoded | Pick):
        yield from decode.jobs_of(system, experiment)
    elif isinstance(system, Fusion) and system.rule is Rule.LEARNT:
        text = experiment.training_text
        yield LearnVote(output=system.folder, work=len(members), members=members, references=references, text=text)
    elif isinstance(system, Fusion):
        yield Rover(output=system.folder, work=len(members), members=members, references=references, rule=system.rule)


def jobs(experiment: Experiment) -> Iterator[Job]:
    for system in experiment.to_make:
        if system.stage == 8:
            yield from jobs_of(system, experiment)
