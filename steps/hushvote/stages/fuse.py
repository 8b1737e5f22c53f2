"""Stage 8: votes among systems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from hushvote.experiment.datasets import References
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.systems import Decoded, Fusion, Pick, Rule, System
from hushvote.fusion.voting import BY_FREQUENCY, Voting
from hushvote.jobs.job import Job
from hushvote.stages import decode


def write_rover(
    out: Path,
    members: Mapping[str, Path],
    references: References,
    voting: Voting,
    weights: Sequence[float] | None = None,
) -> None:
    """NIST's ROVER of the members in this order, on whole utterances and on words as they are scored."""
    from hushvote.fusion.rover import rover
    from hushvote.stages.system_folder import read_words, write_system
    from hushvote.transcripts.rewriting import as_scored

    fused = {}
    for dataset in references.both:
        systems = [as_scored(read_words(folder, dataset), references.scoring) for folder in members.values()]
        fused[dataset] = rover(systems, voting, weights=weights, split=False, case_sensitive=True)
    write_system(out, fused, references, {"members": list(members), "voting": asdict(voting), "weights": weights})


@dataclass(frozen=True, kw_only=True)
class Rover(Job):
    """Members merge in order of dev WER, and dev tunes how confidences count."""

    members: dict[str, Path]
    references: References
    rule: Rule

    def run(self, out: Path) -> None:
        import numpy as np

        from hushvote.fusion.committee import VOTING, choose_committee
        from hushvote.fusion.diversity import mean_wers
        from hushvote.fusion.selection import tune_voting
        from hushvote.stages.system_folder import ensembles

        dev, weights = ensembles(self.members.values(), self.references.dev, self.references.scoring), None
        order = np.argsort(mean_wers(dev), kind="stable")
        voting = tune_voting(dev, order[None]) if self.rule is Rule.CONFIDENCE else BY_FREQUENCY
        if self.rule is Rule.COMMITTEE:
            chosen, weights = choose_committee(dev)
            order, voting = np.array(chosen), VOTING
        names = [list(self.members)[index] for index in order]
        write_rover(out, {name: self.members[name] for name in names}, self.references, voting, weights)


def jobs_of(system: System, experiment: Experiment) -> Iterator[Job]:
    if isinstance(system, Decoded | Pick):
        yield from decode.jobs_of(system, experiment)
    elif isinstance(system, Fusion):
        members = {member.name: member.folder for member in system.members}
        yield Rover(
            output=system.folder, work=len(members), members=members, references=experiment.references, rule=system.rule
        )


def jobs(experiment: Experiment) -> Iterator[Job]:
    for system in experiment.to_make:
        if system.stage == 8:
            yield from jobs_of(system, experiment)
