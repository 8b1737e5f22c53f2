"""Installing Kaldi, SCTK and flite from conda-forge, without conda or root."""

import fcntl
import os
import shutil
import sys
from pathlib import Path
lazy import asyncio

lazy import rattler

from hushvote.errors import UserError
from hushvote.paths import cache
from hushvote.tools import HELPERS, KALDI, find

PACKAGES = {KALDI: ["kaldi ==5.5.1172 cpu*"], HELPERS: ["sctk ==2.4.12", "flite ==2.3.0"]}
# One program from each folder of a Kaldi build that the recipe uses, then the helpers.
REQUIRED = (
    *("build-tree", "compute-mfcc-feats", "gmm-est", "lattice-to-ctm-conf", "arpa2fst", "fstdeterminizestar"),
    *("fstcompile", "flite"),
)


def install() -> None:
    """Install what is missing. The process must then end with `os._exit`; see steps/install_tools.py."""
    for name, specs in PACKAGES.items():
        finished = cache() / name / ".installed"
        if finished.exists() or (name == KALDI and os.environ.get("KALDI_ROOT")):
            continue
        cache().mkdir(parents=True, exist_ok=True)
        with (cache() / "install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                print(f"Installing {', '.join(specs)} into {finished.parent}", file=sys.stderr)
                _install(specs, finished.parent)
                finished.touch()
    for program in REQUIRED:
        find(program)


def _install(specs: list[str], prefix: Path) -> None:
    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache() / "conda"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache() / "conda", show_progress=False)

    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted installation left
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no base class
        raise UserError(f"could not install {', '.join(specs)} from conda-forge: {error}") from None
