"""Finding the programs that the recipe calls: Kaldi, SCTK and flite."""

import functools
import os
import shutil
from pathlib import Path

from hushvote.errors import UserError
from hushvote.paths import cache

KALDI = "kaldi-5.5.1172"
HELPERS = "sctk-2.4.12-flite-2.3.0"


def folders() -> list[Path]:
    """Where the programs are. A user's own KALDI_ROOT takes the place of the cached Kaldi."""
    helpers = cache() / HELPERS / "bin"
    if not os.environ.get("KALDI_ROOT"):
        return [cache() / KALDI / "bin", helpers]
    root = Path(os.environ["KALDI_ROOT"]).absolute()
    return [*sorted(root.glob("src/*bin")), root / "tools/openfst/bin", root / "tools/sctk/bin", root / "bin", helpers]


@functools.cache
def find(program: str) -> str:
    if found := shutil.which(program, path=os.pathsep.join(map(str, folders()))):
        return found
    if root := os.environ.get("KALDI_ROOT"):
        raise UserError(f"{program} is not in KALDI_ROOT ({root}); build it, or unset KALDI_ROOT to have it installed")
    raise UserError(f"{program} is not installed; run the recipe with --setup-only true")
