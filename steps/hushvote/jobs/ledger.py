"""What each output was made from, and so whether it is up to date.

Paths are relative to the current directory, which is the work directory.
"""

import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hushvote.errors import UserError
from hushvote.files import read_json, write_json
from hushvote.jobs.code import Code
from hushvote.jobs.digests import FileCache, digest_value
from hushvote.jobs.unit import Input, Unit, paths_of

STATE = Path(".hushvote")
STAMP = ".unit.json"
FORMAT = 1
NEW = "not made yet"


class Ledger:
    def __init__(self, units: Iterable[Unit]) -> None:
        self.outputs = {unit.output for unit in units}
        self.cache = FileCache(STATE / "digests.json")
        self.code = Code(self.cache)
        self.stamps: dict[str, dict[str, Any] | None] = {}
        self.digests: dict[str, str | None] = {}

    def producers(self, unit: Unit) -> set[str]:
        """The outputs that the unit reads."""
        return {path if path in self.outputs else posixpath.dirname(path) for path in unit.input_paths} & self.outputs

    def stamp(self, output: str) -> dict[str, Any] | None:
        if output not in self.stamps:
            try:
                stamp = read_json(Path(output, STAMP))
            except (FileNotFoundError, NotADirectoryError):
                stamp = None
            except ValueError:
                raise UserError(f"{Path(output, STAMP).absolute()} is damaged; remove that folder") from None
            if stamp and stamp["format"] > FORMAT:
                raise UserError(f"{Path(output).absolute()} was made by a later hushvote; upgrade to use it")
            self.stamps[output] = stamp
        return self.stamps[output]

    def _digest(self, path: str) -> str | None:
        if path not in self.digests:
            if path in self.outputs:
                files = (self.stamp(path) or {}).get("files", {})
                self.digests[path] = digest_value({name: self.cache.get(f"{path}/{name}") for name in files})
            else:
                self.digests[path] = self.cache.get(path)
        return self.digests[path]

    def _digest_input(self, value: Input) -> str:
        names = list(value) if isinstance(value, Mapping) else []
        return digest_value([names, [self._digest(path) for path in paths_of(value)]])

    def fingerprint(self, unit: Unit) -> dict[str, str]:
        """Everything that shapes the unit's result, by content. It holds no path and no time."""
        return {
            "the task": unit.task,
            "a tool": self._digest_input(unit.tools),
            **{f"setting {name}": digest_value(value) for name, value in unit.settings.items()},
            **{f"input {name}": self._digest_input(value) for name, value in unit.inputs.items()},
            **{f"code {name}": digest for name, digest in self.code.digests(unit.declared_modules).items()},
        }

    def damage(self, unit: Unit) -> str | None:
        """Why the unit's output cannot be used at all, if so."""
        stamp = self.stamp(unit.output)
        if stamp is None:
            return NEW
        if not stamp["fingerprint"]:
            return "interrupted"
        return None if self._digest(unit.output) == digest_value(stamp["files"]) else "output missing or altered"

    def reason(self, unit: Unit) -> str | None:
        """Why the unit must run, given its inputs as they are now; None if it is up to date."""
        if damage := self.damage(unit):
            return damage
        then, now = (self.stamp(unit.output) or {})["fingerprint"], self.fingerprint(unit)
        changed = [part for part in sorted(then.keys() | now.keys()) if then.get(part) != now.get(part)]
        return f"{', '.join(changed[:3])}{', ...' * (len(changed) > 3)} changed" if changed else None

    def forecast(self, units: Iterable[Unit], forced: set[str]) -> dict[str, str]:
        """The units that will or may have to run, with reasons. `units` lists makers before readers."""
        reasons: dict[str, str] = {}
        for unit in units:
            if unit.output in forced:
                reasons[unit.output] = "forced"
            elif not reasons.keys().isdisjoint(self.producers(unit)):
                reasons[unit.output] = self.damage(unit) or "follows an input that is redone"
            elif reason := self.reason(unit):
                reasons[unit.output] = reason
        return reasons

    def commit(self, unit: Unit, fingerprint: dict[str, str], made: Path, files: dict[str, str]) -> None:
        """Move finished files into place, leaving whatever else the folder holds.

        The stamp first claims the files without a fingerprint, so a kill at any point leaves a unit that
        counts as not done and whose files are still known to be the recipe's own.
        """
        folder = Path(unit.output)
        old = (self.stamp(unit.output) or {}).get("files", {})
        for name in files.keys() - old.keys():
            if (folder / name).exists():
                raise UserError(f"{(folder / name).absolute()} was not made by the recipe and is in its way; move it")
        write_json(folder / STAMP, {"format": FORMAT, "fingerprint": None, "files": old | files})
        for name in old.keys() - files.keys():
            (folder / name).unlink(missing_ok=True)
        for name, digest in files.items():
            (folder / name).parent.mkdir(exist_ok=True, parents=True)
            (made / name).replace(folder / name)
            self.cache.remember_digest(f"{unit.output}/{name}", digest)
        stamp = {"format": FORMAT, "fingerprint": fingerprint, "files": files}
        write_json(folder / STAMP, stamp)
        self.stamps[unit.output] = stamp
        for path in (unit.output, *(f"{unit.output}/{name}" for name in old | files)):
            self.digests.pop(path, None)
