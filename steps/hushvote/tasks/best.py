"""`best`: the fusion that dev supports."""

from pathlib import Path
from typing import Any

from hushvote.fusion.committee import VOTING, choose_committee
from hushvote.tasks.fusing import contests, write_fusion


def fuse_best(out: Path, members: dict[str, Path], references: dict[str, Path], rules: Any) -> None:
    chosen, weights = choose_committee(contests(members, references, "dev", rules))
    write_fusion(out, members, references, [list(members)[index] for index in chosen], VOTING, rules, weights)
