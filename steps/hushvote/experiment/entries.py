"""The tables of conf/systems.toml, checked, with each family written out as its systems."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from hushvote.errors import UserError
from hushvote.experiment.systems import PickBy, Rule, Shown, Subset
from hushvote.files import Page
from hushvote.frontends.denoiser import SHARE

Values = Mapping[str, Sequence[str]]  # what each {placeholder} can stand for
PLACEHOLDER = re.compile(r"\{(\w+)\}")
NAME = re.compile(r"[A-Za-z0-9][\w.+@-]{0,99}", re.ASCII)
COMMON_KEYS: dict[str, type] = {"about": str, "shown": Shown, "default": bool, "baseline": bool, "snr": str}
# A table has one of these keys, and may then have those that go with it.
KINDS: dict[str, dict[str, type]] = {
    "front_end": {
        "front_end": str,
        "recogniser": str,
        "unseen": bool,
        "add_back": float,
        "adapted_to": str,
        "may_share_first_passes": bool,
    },
    "fuse": {"fuse": list, "rule": Rule, "subset": Subset, "if_possible": list},
    "pick": {"pick": list, "by": PickBy},
    "same_as": {"same_as": str},
}


@dataclass(frozen=True)
class Entry:
    """One table. conf/systems.toml explains the keys."""

    name: str
    place: str
    is_of_family: bool = False
    about: str = ""
    shown: Shown = Shown.EVERYWHERE
    default: bool = True
    baseline: bool = False
    snr: str = ""
    front_end: str = ""
    recogniser: str = "tri3b"
    unseen: bool = False
    add_back: float = 0
    adapted_to: str = ""
    may_share_first_passes: bool = False
    fuse: tuple[str, ...] = ()
    rule: Rule = Rule.CONFIDENCE
    subset: Subset | None = None
    if_possible: tuple[str, ...] = ()
    pick: tuple[str, ...] = ()
    by: PickBy = PickBy.DEV
    same_as: str = ""


def _checked(value: Any, kind: type, described: str) -> Any:
    if issubclass(kind, Enum):
        if value not in (choices := [each.value for each in kind]):
            raise UserError(f"{described} must be one of {', '.join(choices)}, not {value!r}")
        return kind(value)
    if kind is list:
        if not (isinstance(value, list) and value and all(isinstance(each, str) for each in value)):
            raise UserError(f'{described} must be a list of systems, such as ["cmn", "wf"]')
        return tuple(value)
    if kind is float:
        if value not in SHARE:
            raise UserError(f"{described} must be {SHARE}, not {value!r}")
        return float(value)
    if not isinstance(value, kind) or value == "":
        raise UserError(f"{described} must be {'true or false' if kind is bool else 'text in quotes'}")
    return value


def _entry(name: str, table: dict[str, Any], place: str) -> Entry:
    kinds = [kind for kind in KINDS if kind in table]
    if len(kinds) != 1:
        raise UserError(f"{place} needs one of {', '.join(KINDS)}")
    if not NAME.fullmatch(PLACEHOLDER.sub("x", name)):
        raise UserError(f"{place} needs another name, of letters, digits and dashes")
    keys = COMMON_KEYS | KINDS[kinds[0]]
    if unknown := [key for key in table if key not in keys]:
        raise UserError(f"{place}: {unknown[0]} does not go with {kinds[0]}; the keys that do are {', '.join(keys)}")
    return Entry(name, place, **{key: _checked(value, keys[key], f"{place}: {key}") for key, value in table.items()})


def _bindings(text: str, values: Values) -> Iterator[dict[str, str]]:
    """Every way to fill the text's placeholders. Unknown ones stay as they are."""
    keys = [key for key in dict.fromkeys(PLACEHOLDER.findall(text)) if key in values]
    return (dict(zip(keys, chosen)) for chosen in itertools.product(*(values[key] for key in keys)))


def filled(text: str, binding: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda match: binding.get(match[1], match[0]), text)


def expanded(names: Sequence[str], values: Values) -> list[str]:
    """A name with a placeholder stands for its whole family."""
    return list(dict.fromkeys(filled(name, binding) for name in names for binding in _bindings(name, values)))


def _family(entry: Entry, values: Values) -> Iterator[Entry]:
    for binding in _bindings(entry.name, values):
        changes: dict[str, Any] = {"is_of_family": bool(binding)}
        for key, value in vars(entry).items():
            if isinstance(value, str):
                changes[key] = filled(value, binding)
            elif isinstance(value, tuple):
                changes[key] = tuple(filled(each, binding) for each in value)
        yield replace(entry, **changes)


def read_entries(pages: Sequence[Page], values: Values) -> dict[str, Entry]:
    """By name, in the pages' order. A table of its own takes the place of a family's member."""
    entries: dict[str, Entry] = {}
    for page in pages:
        for name, table in page.tables().items():
            for entry in _family(_entry(name, table, f"{page.path}: [{name}]"), values):
                earlier = entries.get(entry.name)
                if earlier and not earlier.is_of_family and not entry.is_of_family:
                    raise UserError(f"{entry.place} is already a system, at {earlier.place}; choose another name")
                if not earlier or not entry.is_of_family:
                    entries[entry.name] = entry
    return entries
