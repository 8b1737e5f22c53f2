"""Taking a job's fields apart into plain settings, input paths, probes, and the classes whose code it runs."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from hushvote.commands import Probe
from hushvote.jobs.job import Job


@dataclass
class Ingredients:
    """Of one field. Where it has a path or a probe, its settings have None."""

    settings: Any = None
    paths: list[str] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    classes: set[type] = field(default_factory=set)

    def plain(self, value: Any) -> Any:
        if value is None or type(value) in (str, int, float, bool):
            return value
        if isinstance(value, Path):
            self.paths.append(str(value))
            return None
        if isinstance(value, list | tuple):
            return [self.plain(each) for each in value]
        if isinstance(value, Mapping):
            return [[key, self.plain(each)] for key, each in value.items()]
        if isinstance(value, Probe):
            self.probes.append(value)
            return None
        self.classes.add(type(value))
        if isinstance(value, Enum):
            return value.name
        return [type(value).__name__, *(self.plain(getattr(value, name)) for name in _counted_fields(value.__class__))]


@functools.cache
def _counted_fields(kind: type) -> list[str]:
    return [each.name for each in dataclasses.fields(kind) if not each.metadata.get("is_note")]


def ingredients_of(job: Job) -> dict[str, Ingredients]:
    """By field."""
    found = {}
    for name in _counted_fields(job.__class__):
        found[name] = Ingredients()
        found[name].settings = found[name].plain(getattr(job, name))
    return found
