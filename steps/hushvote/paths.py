"""Where the recipe's own files and its cache are, in a checkout or an installed package."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
RECIPE = PACKAGE / "recipe" if (PACKAGE / "recipe").is_dir() else PACKAGE.parent.parent
CONF = RECIPE / "conf"


def cache() -> Path:
    """Holds Kaldi, downloads and compiled code."""
    if chosen := os.environ.get("HUSHVOTE_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hushvote"
