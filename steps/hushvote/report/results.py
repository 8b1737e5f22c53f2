"""A run's results, as the report sees them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from hushvote.files import read_json

MEAN = "mean/all"  # the row of intervals.csv for the mean over conditions; no noise can have this name
ORACLES = frozenset({"hd-star", "hd-delta0", "hd-delta1", "wfr", "cfr", "hmm-oracle", "pairwise-oracle"})
LADDER = {
    "mono0a": ("Monophone", "CMN", "flat start"),
    "tri1": ("Triphone", "CMN", "mono0a"),
    "tri2a": ("Triphone", "CMN", "tri1"),
    "tri2b": ("Triphone", "CMN + LDA + MLLT", "tri2a"),
    "tri3b": ("Triphone", "CMN + LDA + MLLT + SAT", "tri2b"),
}


def write_csv(path: Path, header: str, rows: list[list[Any]]) -> pd.DataFrame:
    """Text that a spreadsheet would take for a formula is written after an apostrophe."""
    guarded = [
        [f"'{cell}" if str(cell)[:1] in "=+-@" and isinstance(cell, str) else cell for cell in row] for row in rows
    ]
    pd.DataFrame(guarded, columns=header.split(",")).to_csv(path, index=False, lineterminator="\n")
    return pd.DataFrame(rows, columns=header.split(","))


@dataclass(frozen=True)
class Results:
    facts: dict[str, Any]  # about the data and the run
    wer: pd.DataFrame
    intervals: pd.DataFrame
    snr: pd.DataFrame
    choices: dict[str, dict[str, Any]]  # by system
    published: dict[str, Any]
    examples: dict[str, Path]  # the HMM paper's waveforms, by noise
    samples: Path | None
    subsets: Path | None

    @cached_property
    def like_aurora4(self) -> bool:
        return {each["name"] for each in self.facts["conditions"]} == set(self.published["wer"]["conditions"])

    @cached_property
    def conditions(self) -> list[str]:
        if self.like_aurora4:
            return self.published["wer"]["conditions"]
        return [each["name"] for each in self.facts["conditions"]]

    @cached_property
    def hd_parameters(self) -> list[str]:
        return list(next(iter(self.facts["hd_grid"].values()), ()))

    @cached_property
    def _by_key(self) -> dict[tuple[str, str, str], Any]:
        return {(row.system, row.set, row.condition): row for row in self.intervals.itertuples()}

    def at(self, system: str, condition: str = MEAN, set_name: str = "test") -> Any:
        """A row of intervals.csv."""
        return self._by_key[system, set_name, condition]

    def present(self, *systems: str) -> list[str]:
        return [system for system in systems if system in self.choices]

    @cached_property
    def ranking(self) -> list[str]:
        """By mean test WER, without HD's single settings, the lower rungs and cmn's other name."""
        hidden = {*self.facts["hd_grid"], *LADDER}
        return sorted(
            (system for system in self.choices if system not in hidden), key=lambda system: self.at(system).wer
        )

    @cached_property
    def search(self) -> dict[str, Any]:
        """The summary of the search among subsets, if there was one."""
        return read_json(self.subsets / "summary.json") if self.subsets else {}

    @cached_property
    def by_snr(self) -> dict[str, list[str]]:
        """The conditions at each SNR, if there are several SNRs."""
        groups: dict[tuple[float, ...], list[str]] = {}
        for condition in (each for each in self.facts["conditions"] if each["snr"]):
            groups.setdefault(tuple(dict.fromkeys(condition["snr"])), []).append(condition["name"])
        return {
            f"{' to '.join(f'{end:g}' for end in snr)} dB": groups[snr] for snr in sorted(groups) if len(groups) > 1
        }

    def wers_by_snr(self, system: str) -> list[float]:
        """At each SNR, the mean over the noises."""
        return [fmean(self.at(system, condition).wer for condition in group) for group in self.by_snr.values()]

    def change(self, system: str) -> float | None:
        """The mean test WER against cmn's, in percent."""
        baseline = self.at("cmn").wer
        return 100 * (self.at(system).wer / baseline - 1) if baseline else None

    def data_name(self, fact: str = "corpus") -> str:
        speech = f"synthetic speech ({self.facts[fact]})" if self.facts["synthetic_speech"] else self.facts[fact]
        return speech + " with synthetic noise" * self.facts["synthetic_noise"]
