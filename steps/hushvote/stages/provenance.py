"""What made a set of results, for the record."""

import os
import platform
import shlex
import shutil
import subprocess
lazy from importlib import metadata

from hushvote.experiment.config import Request
from hushvote.paths import RECIPE
from hushvote.tools import KALDI

LIBRARIES = ("numpy", "scipy", "numba", "hmmlearn", "scikit-learn", "kaldiio", "jiwer", "pandas", "av", "soxr")


def _commit() -> str:
    if (RECIPE / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(RECIPE), "describe", "--always", "--dirty", "--abbrev=12"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"
    return next((f"release {each.version}" for each in metadata.distributions(name="hushvote")), "unknown")


def provenance(request: Request) -> dict[str, str]:
    kaldi = "Kaldi from KALDI_ROOT" if os.environ.get("KALDI_ROOT") else KALDI.replace("-", " ")
    versions = [
        f"Python {platform.python_version()}",
        kaldi,
        *(f"{name} {metadata.version(name)}" for name in LIBRARIES),
    ]
    return {
        "Command": request.command(),
        "Run in": request.caller,
        "Config": " ".join(f"{name}={shlex.quote(text)}" for name, text in request.configured.items()),
        "Commit": _commit(),
        "Versions": ", ".join(versions),
    }
