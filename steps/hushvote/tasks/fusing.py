"""Fusing systems' folders."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hushvote.fusion.diversity import Contest, mean_wers
from hushvote.fusion.rover import rover
from hushvote.fusion.selection import tune_voting
from hushvote.fusion.voting import BY_FREQUENCY, Voting
from hushvote.tasks.systems import parts_of, read_part, read_references, write_system
from hushvote.transcripts.scoring import Scoring


def contests(members: Mapping[str, Path], references: Mapping[str, Path], set_name: str, rules: Any) -> list[Contest]:
    return [
        Contest(
            [read_part(system, part) for system in members.values()], read_references(references[part]), Scoring(*rules)
        )
        for part in parts_of(set_name, references)
    ]


def write_fusion(
    out: Path,
    members: Mapping[str, Path],
    references: Mapping[str, Path],
    order: Sequence[str],
    voting: Voting,
    rules: Any,
    weights: Sequence[float] | None = None,
) -> None:
    weights = weights or [1.0] * len(order)
    fused = {
        part: rover(
            [read_part(members[name], part) for name in order],
            voting,
            weights=weights,
            split=False,
            case_sensitive=True,
        )
        for part in references
    }
    write_system(
        out,
        fused,
        references,
        {"members": list(order), "voting": asdict(voting), "weights": list(weights)},
        Scoring(*rules),
    )


def fuse(out: Path, members: dict[str, Path], references: dict[str, Path], with_confidences: bool, rules: Any) -> None:
    dev = contests(members, references, "dev", rules)
    order = np.argsort(mean_wers(dev), kind="stable")
    voting = tune_voting(dev, order[None]) if with_confidences else BY_FREQUENCY
    write_fusion(out, members, references, [list(members)[index] for index in order], voting, rules)
