"""What each output was made from, and so whether it is up to date.

Paths are relative to the current directory, which is the work directory.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hushvote.errors import UserError
from hushvote.files import read_json, write_json
from hushvote.jobs.code import Code
from hushvote.jobs.digests import FileCache, digest_value
from hushvote.jobs.fingerprints import Ingredients, ingredients_of
from hushvote.jobs.job import Job
from hushvote.jobs.probes import Prober

STATE = Path(".hushvote")
STAMP = ".unit.json"
FORMAT = 1
NEW = "not made yet"
REASONS_SHOWN = 3


class Ledger:
    def __init__(self, probed: Path | None = None) -> None:
        """`probed` is where the stages of one run share what users' commands gave."""
        self.cache = FileCache(STATE / "digests.json")
        self.code, self.prober = Code(self.cache), Prober(self.cache, probed)
        self.stamps: dict[str, dict[str, Any] | None] = {}
        self.digests: dict[str, str | None] = {}
        self.ingredients: dict[Path, tuple[Job, dict[str, Ingredients]]] = {}

    def _ingredients(self, job: Job) -> dict[str, Ingredients]:
        if job.output not in self.ingredients or self.ingredients[job.output][0] is not job:
            self.ingredients[job.output] = job, ingredients_of(job)
        return self.ingredients[job.output][1]

    def folders_read_by(self, job: Job) -> set[str]:
        """The job's inputs and their folders, among which are the outputs that it reads."""
        paths = [path for each in self._ingredients(job).values() for path in each.paths]
        return {*paths, *(path.rpartition("/")[0] for path in paths)}

    def stamp(self, output: str) -> dict[str, Any] | None:
        if output not in self.stamps:
            try:
                stamp = read_json(Path(output, STAMP))
            except FileNotFoundError, NotADirectoryError:
                stamp = None
            except ValueError:
                raise UserError(f"{Path(output, STAMP).absolute()} is damaged; remove that folder") from None
            if stamp and stamp["format"] > FORMAT:
                raise UserError(f"{Path(output).absolute()} was made by a later hushvote; upgrade to use it")
            self.stamps[output] = stamp
        return self.stamps[output]

    def _digest(self, path: str) -> str | None:
        """Of a file, or of the files that a job has made in a folder."""
        if path not in self.digests:
            if os.path.isdir(path):  # noqa: PTH112 - pathlib would slow an unchanged run
                files = (self.stamp(path) or {}).get("files", {})
                self.digests[path] = digest_value({name: self.cache.get(f"{path}/{name}") for name in files})
            else:
                self.digests[path] = self.cache.get(path)
        return self.digests[path]

    def classes_of(self, job: Job) -> frozenset[type]:
        return frozenset({type(job)}.union(*(each.classes for each in self._ingredients(job).values())))

    def fingerprint(self, job: Job) -> dict[str, str]:
        """Everything that shapes the job's result, by content. It holds no path and no time."""
        parts = {}
        for name, each in self._ingredients(job).items():
            content = [each.settings, list(map(self._digest, each.paths)), self.prober.digests(each.probes)]
            parts[f"{'input' if each.paths or each.probes else 'setting'} {name}"] = digest_value(content)
        return parts | {f"code {module}": digest for module, digest in self.code.digests(self.classes_of(job)).items()}

    def damage(self, output: Path) -> str | None:
        """Why an output cannot be used at all, if so."""
        stamp = self.stamp(str(output))
        if stamp is None:
            return NEW
        if not stamp["fingerprint"]:
            return "interrupted"
        return None if self._digest(str(output)) == digest_value(stamp["files"]) else "output missing or altered"

    def reason(self, job: Job) -> str | None:
        """Why the job must run, given its inputs as they are now; None if it is up to date."""
        if damage := self.damage(job.output):
            return damage
        then, now = (self.stamp(str(job.output)) or {})["fingerprint"], self.fingerprint(job)
        changed = [part for part in now | then if then.get(part) != now.get(part)]
        if len(changed) > REASONS_SHOWN:
            changed[REASONS_SHOWN:] = ["..."]
        return f"{', '.join(changed)} changed" if changed else None

    def forecast(self, jobs: Iterable[Job], *, force: bool = False) -> dict[str, str]:
        """The outputs that will or may have to be made, with reasons. `jobs` lists makers before readers."""
        reasons: dict[str, str] = {}
        for job in jobs:
            if force:
                reasons[str(job.output)] = "forced"
            elif reasons and not reasons.keys().isdisjoint(self.folders_read_by(job)):
                reasons[str(job.output)] = self.damage(job.output) or "follows an input that is redone"
            elif reason := self.reason(job):
                reasons[str(job.output)] = reason
        return reasons

    def commit(self, folder: Path, fingerprint: dict[str, str], made: Path, files: dict[str, str]) -> None:
        """Move finished files into place, leaving whatever else the folder holds.

        The stamp first claims the files without a fingerprint, so a kill at any point leaves an output that
        counts as not done and whose files are still known to be the recipe's own.
        """
        old = (self.stamp(str(folder)) or {}).get("files", {})
        for name in files.keys() - old.keys():
            if (folder / name).exists():
                raise UserError(f"{(folder / name).absolute()} was not made by the recipe and is in its way; move it")
        write_json(folder / STAMP, {"format": FORMAT, "fingerprint": None, "files": old | files})
        for name in old.keys() - files.keys():
            (folder / name).unlink(missing_ok=True)
        for name, digest in files.items():
            (folder / name).parent.mkdir(exist_ok=True, parents=True)
            (made / name).replace(folder / name)
            self.cache.remember_digest(f"{folder}/{name}", digest)
        stamp = {"format": FORMAT, "fingerprint": fingerprint, "files": files}
        write_json(folder / STAMP, stamp)
        self.stamps[str(folder)] = stamp
        for path in (str(folder), *(f"{folder}/{name}" for name in old | files)):
            self.digests.pop(path, None)
