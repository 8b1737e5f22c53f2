"""The unit of work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Input = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Unit:
    """A call `task(out, **inputs, **settings, **notes)` that fills the folder `output`.

    Relative paths are in the work directory, where they name another unit's output or a file in it.
    Units with the same `batch` run as one call, which gets a list of their arguments.
    """

    output: str
    task: str  # "package.module:function"
    inputs: Mapping[str, Input] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    modules: tuple[str, ...] = ()  # what the task loads by name; its imports are followed without being listed
    tools: tuple[str, ...] = ()  # files that shape the result but are not arguments
    notes: Mapping[str, Any] = field(default_factory=dict)  # arguments whose change redoes nothing
    batch: str = ""

    @property
    def declared_modules(self) -> tuple[str, ...]:
        return (self.task.partition(":")[0], *self.modules)

    @property
    def input_paths(self) -> list[str]:
        return [path for value in self.inputs.values() for path in paths_of(value)]


def paths_of(value: Input) -> list[str]:
    if isinstance(value, str):
        return [value]
    return list(value.values() if isinstance(value, Mapping) else value)
