"""What the jobs that call Kaldi share."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

from hushvote.jobs.job import Job
from hushvote.tools import find


@functools.cache
def kaldi_build() -> Path:
    """One program stands for the build, so that changing Kaldi redoes what it made."""
    return Path(find("gmm-est"))


@dataclass(frozen=True, kw_only=True)
class KaldiJob(Job):
    kaldi: Path = field(default_factory=kaldi_build)
