"""Noticing a change behind a user's command, by what it gives on a sample."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hushvote.commands import Probe, Signature
from hushvote.files import read_json, write_json
from hushvote.jobs.digests import FileCache, digest_value

AT_ONCE = 4


class Prober:
    """Tries each probe once in a run. `memory` is a file that the run's stages share, if it has several."""

    def __init__(self, cache: FileCache, memory: Path | None) -> None:
        self.cache, self.memory = cache, memory
        self.seen: dict[str, str] = read_json(memory) if memory and memory.exists() else {}

    def _repeatable_part(self, probe: Probe) -> str:
        """The exact digest, or the rough one where the output differs from run to run, as after sox's dither."""
        first: Signature = probe.signature()
        if f"repeatable {first.exact}" not in self.cache.entries:
            if probe.signature() != first:
                return first.rough
            self.cache.remember(f"repeatable {first.exact}")
        return first.exact

    def digests(self, probes: list[Probe]) -> list[str]:
        keys = [digest_value(repr(probe)) for probe in probes]
        if new := {key: probe for key, probe in zip(keys, probes) if key not in self.seen}:
            with ThreadPoolExecutor(AT_ONCE) as pool:
                if len(new) == 1:  # in this thread, where Ctrl-C reaches it
                    self.seen |= dict(zip(new, map(self._repeatable_part, new.values())))
                else:
                    self.seen |= dict(zip(new, pool.map(self._repeatable_part, new.values())))
            if self.memory:
                write_json(self.memory, self.seen)
        return [self.seen[key] for key in keys]
