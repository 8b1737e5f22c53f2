"""The search among subsets of HD's settings: plan it, fuse each part, then apply eq. 1."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hushvote.arrays import Array
from hushvote.files import read_json, write_json
from hushvote.fusion.diversity import pairwise_diversity
from hushvote.fusion.selection import correlations, fit_gamma, predict, voting_and_candidates
from hushvote.fusion.voting import Voting
from hushvote.tasks.fusing import contests, write_fusion
from hushvote.tasks.systems import parts_of


def plan_search(out: Path, members: dict[str, Path], references: dict[str, Path], size: int, rules: Any) -> None:
    dev, test = (contests(members, references, name, rules) for name in ("dev", "test"))
    voting, subsets = voting_and_candidates(dev, test, size)
    np.save(out / "subsets.npy", subsets)
    plan = {"systems": list(members), "voting": asdict(voting), "possible": math.comb(len(members), size)}
    write_json(out / "plan.json", plan)


def search(out: Path, members: dict[str, Path], references: dict[str, Path], plan: Path, rules: Any) -> None:
    """One part's terms for every subset."""
    (contest,) = contests(members, references, next(iter(references)).partition("_")[0], rules)
    subsets = np.load(plan / "subsets.npy")
    fused = contest.fuse(subsets, Voting(**read_json(plan / "plan.json")["voting"]))
    pairwise = pairwise_diversity(contest.pairwise_distances(), subsets)
    np.savez(
        out / "terms.npz",
        wer=fused.wer,
        diversity=fused.diversity,
        pairwise=pairwise,
        system_wers=contest.system_wers(),
    )


def _mean_terms(searches: dict[str, Path], set_name: str) -> dict[str, Array]:
    parts = [dict(np.load(searches[part] / "terms.npz")) for part in parts_of(set_name, searches)]
    return {name: np.mean([part[name] for part in parts], axis=0) for name in parts[0]}


def summarise(out: Path, plan: Path, searches: dict[str, Path]) -> None:
    subsets, facts = np.load(plan / "subsets.npy"), read_json(plan / "plan.json")
    dev, test = _mean_terms(searches, "dev"), _mean_terms(searches, "test")
    gammas = {term: fit_gamma(dev["system_wers"], subsets, dev[term], dev["wer"]) for term in ("diversity", "pairwise")}
    estimates = {
        "hd-delta0": test["wer"],
        "hd-delta1": predict(test["system_wers"], subsets, gammas["diversity"], test["diversity"]),
        "hd-delta2": predict(dev["system_wers"], subsets, gammas["diversity"], test["diversity"]),
        "pairwise-oracle": predict(test["system_wers"], subsets, gammas["pairwise"], test["pairwise"]),
        "pairwise": predict(dev["system_wers"], subsets, gammas["pairwise"], test["pairwise"]),
    }
    picks = {
        name: {
            "members": [facts["systems"][index] for index in subsets[estimate.argmin()]],
            "test_wer": float(test["wer"][estimate.argmin()]),
            **correlations(estimate, test["wer"]),
        }
        for name, estimate in estimates.items()
    }
    np.savez(out / "estimates.npz", allow_pickle=False, **estimates)
    write_json(out / "summary.json", facts | {"fused": len(subsets), "gammas": gammas, "picks": picks})


def fuse_pick(
    out: Path, members: dict[str, Path], references: dict[str, Path], summary: Path, pick: str, rules: Any
) -> None:
    facts = read_json(summary / "summary.json")
    write_fusion(out, members, references, facts["picks"][pick]["members"], Voting(**facts["voting"]), rules)
