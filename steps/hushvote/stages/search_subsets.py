"""Stage 9: fusions of the few systems among many that WER and diversity pick (the fusion paper's eq. 1)."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

lazy import numpy as np

from hushvote.experiment.datasets import Reference, References
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.systems import Fusion, Rule, Subset
from hushvote.files import read_json, write_json
from hushvote.fusion.voting import BY_FREQUENCY, Voting
from hushvote.jobs.job import Job
from hushvote.stages import fuse
from hushvote.transcripts.scoring import Scoring
lazy from hushvote.arrays import Array
lazy from hushvote.fusion.diversity import pairwise_diversity
lazy from hushvote.fusion.selection import candidates, correlations, fit_gamma, predict, voting_for
lazy from hushvote.stages.system_folder import ensembles

# The names under which summary.json holds each ranking.
RANKINGS = {Subset.TEST_FUSIONS: "hd-delta0", Subset.TEST_WERS: "hd-delta1", Subset.DEV_WERS: "hd-delta2"}


@dataclass(frozen=True, kw_only=True)
class PlanSearch(Job):
    """The voting, and the subsets to fuse."""

    members: dict[str, Path]
    references: References
    size: int
    rule: Rule

    def run(self, out: Path) -> None:
        scoring = self.references.scoring
        dev, test = (
            ensembles(self.members.values(), each, scoring) for each in (self.references.dev, self.references.test)
        )
        voting = BY_FREQUENCY if self.rule is Rule.FREQUENCY else voting_for(dev, test, self.size)
        np.save(out / "subsets.npy", candidates(dev, test, self.size, voting))
        possible = math.comb(len(self.members), self.size)
        write_json(out / "plan.json", {"systems": list(self.members), "voting": asdict(voting), "possible": possible})


@dataclass(frozen=True, kw_only=True)
class FuseSubsets(Job):
    """Eq. 1's terms for every subset, in one dataset."""

    members: dict[str, Path]
    dataset: str
    reference: Reference
    scoring: Scoring
    plan: Path

    def run(self, out: Path) -> None:
        (ensemble,) = ensembles(self.members.values(), {self.dataset: self.reference}, self.scoring)
        subsets = np.load(self.plan / "subsets.npy")
        fused = ensemble.fuse(subsets, Voting(**read_json(self.plan / "plan.json")["voting"]))
        pairwise = pairwise_diversity(ensemble.pairwise_distances(), subsets)
        np.savez(
            out / "terms.npz",
            wer=fused.wer,
            diversity=fused.diversity,
            pairwise=pairwise,
            system_wers=ensemble.system_wers(),
        )


@dataclass(frozen=True, kw_only=True)
class RankSubsets(Job):
    plan: Path
    dev: list[Path]
    test: list[Path]

    def run(self, out: Path) -> None:
        def mean_terms(files: list[Path]) -> dict[str, Array]:
            conditions = [dict(np.load(file)) for file in files]
            return {name: np.mean([terms[name] for terms in conditions], axis=0) for name in conditions[0]}

        subsets, plan = np.load(self.plan / "subsets.npy"), read_json(self.plan / "plan.json")
        dev, test = mean_terms(self.dev), mean_terms(self.test)
        gammas = {
            term: fit_gamma(dev["system_wers"], subsets, dev[term], dev["wer"]) for term in ("diversity", "pairwise")
        }
        estimates = {
            RANKINGS[Subset.TEST_FUSIONS]: test["wer"],
            RANKINGS[Subset.TEST_WERS]: predict(test["system_wers"], subsets, gammas["diversity"], test["diversity"]),
            RANKINGS[Subset.DEV_WERS]: predict(dev["system_wers"], subsets, gammas["diversity"], test["diversity"]),
            "pairwise-oracle": predict(test["system_wers"], subsets, gammas["pairwise"], test["pairwise"]),
            "pairwise": predict(dev["system_wers"], subsets, gammas["pairwise"], test["pairwise"]),
        }
        picks = {
            name: {
                "members": [plan["systems"][index] for index in subsets[estimate.argmin()]],
                "test_wer": float(test["wer"][estimate.argmin()]),
                **correlations(estimate, test["wer"]),
            }
            for name, estimate in estimates.items()
        }
        np.savez(out / "estimates.npz", allow_pickle=False, **estimates)
        write_json(out / "summary.json", plan | {"fused": len(subsets), "gammas": gammas, "picks": picks})


@dataclass(frozen=True, kw_only=True)
class FusePicked(Job):
    members: dict[str, Path]
    references: References
    summary: Path
    subset: Subset
    rule: Rule
    text: Path | None

    def run(self, out: Path) -> None:
        summary = read_json(self.summary / "summary.json")
        picked = {name: self.members[name] for name in summary["picks"][RANKINGS[self.subset]]["members"]}
        if self.rule is Rule.LEARNT:
            fuse.write_learnt_vote(out, picked, self.references, self.text)
        else:
            fuse.write_rover(out, picked, self.references, Voting(**summary["voting"]))


def searches(experiment: Experiment) -> dict[Fusion, Path]:
    """Each such fusion's folder. Those with the same members and rule share it."""
    fusions = [system for system in experiment.to_make if isinstance(system, Fusion) and system.subset]
    kinds = list(dict.fromkeys((fusion.members, fusion.rule) for fusion in fusions))
    numbers = {fusion: kinds.index((fusion.members, fusion.rule)) + 1 for fusion in fusions}
    return {
        fusion: Path("exp/subsets" if number == 1 else f"exp/subsets{number}") for fusion, number in numbers.items()
    }


def _search(fusion: Fusion, folder: Path, experiment: Experiment) -> Iterator[Job]:
    members, references = fusion.member_folders, experiment.references
    plan, size = folder / "plan", experiment.options.subset_size
    yield PlanSearch(output=plan, work=5, members=members, references=references, size=size, rule=fusion.rule)
    for dataset, reference in references.both.items():
        yield FuseSubsets(
            output=folder / dataset,
            work=5,
            members=members,
            dataset=dataset,
            reference=reference,
            scoring=references.scoring,
            plan=plan,
        )
    dev, test = ([folder / dataset / "terms.npz" for dataset in each] for each in (references.dev, references.test))
    yield RankSubsets(output=folder / "summary", plan=plan, dev=dev, test=test)


def jobs(experiment: Experiment) -> Iterator[Job]:
    folders, searched = searches(experiment), set()
    for system in (system for system in experiment.to_make if system.stage == 9):
        if not (isinstance(system, Fusion) and system.subset):
            yield from fuse.jobs_of(system, experiment)
            continue
        if folders[system] not in searched:
            searched.add(folders[system])
            yield from _search(system, folders[system], experiment)
        yield FusePicked(
            output=system.folder,
            members=system.member_folders,
            references=experiment.references,
            summary=folders[system] / "summary",
            subset=system.subset,
            rule=system.rule,
            text=experiment.training_text if system.rule is Rule.LEARNT else None,
        )
