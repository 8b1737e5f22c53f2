"""The unit of work."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from hushvote.values import NOTE


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    """Fills the folder `output`. It is redone when its code or a field changes, unless the field is a `NOTE`.

    A `Path` anywhere in a field is an input, and counts by its content. A relative one lies in the work directory,
    where it names another job's output or a file in that.
    """

    output: Path = field(metadata=NOTE)
    work: float = field(default=1, metadata=NOTE)  # roughly, in seconds; it orders jobs and tells the time left

    @abstractmethod
    def run(self, out: Path) -> None:
        """Write the results into the empty folder `out`, which then takes the place of `output`."""

    @property
    def batch(self) -> Path:
        """Jobs with the same batch go to one worker, so that `run_together` can share their work."""
        return self.output

    @classmethod
    def run_together(cls, jobs: Sequence[Self], outs: Sequence[Path]) -> None:
        for job, out in zip(jobs, outs):
            job.run(out)
