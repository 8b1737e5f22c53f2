"""What made a set of results, for the record."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from importlib import metadata

from hushvote.pipeline.options import Options
from hushvote.places import RECIPE
from hushvote.tools import KALDI

LIBRARIES = ("numpy", "scipy", "numba", "hmmlearn", "scikit-learn", "kaldiio", "jiwer", "pandas", "soundfile", "soxr")


def typed_command() -> list[str]:
    """The command as the user gave it."""
    return [*shlex.split(os.environ.get("HUSHVOTE_COMMAND") or shlex.quote(sys.argv[0])), *sys.argv[1:]]


def _commit() -> str:
    if (RECIPE / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(RECIPE), "describe", "--always", "--dirty", "--abbrev=12"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"
    return next((f"release {each.version}" for each in metadata.distributions(name="hushvote")), "unknown")


def provenance(options: Options) -> dict[str, str]:
    kaldi = "Kaldi from KALDI_ROOT" if os.environ.get("KALDI_ROOT") else KALDI.replace("-", " ")
    versions = [
        f"Python {platform.python_version()}",
        kaldi,
        *(f"{name} {metadata.version(name)}" for name in LIBRARIES),
    ]
    return {
        "Command": shlex.join(typed_command()),
        "Config": options.config.name,
        "Settings": " ".join(f"{name}={shlex.quote(text)}" for name, text in options.given.items() if name != "config"),
        "Commit": _commit(),
        "Versions": ", ".join(versions),
    }
