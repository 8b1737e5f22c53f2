"""A run's results, gathered into frames."""

import itertools
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hushvote.arrays import Array
from hushvote.files import Page, read_json
from hushvote.report.facts import Facts, SystemFacts
from hushvote.transcripts.significance import Comparison, compare, wer_interval
from hushvote.transcripts.wer import Errors

MEAN = "mean/all"  # stands for the mean over conditions; no noise can have this name
SPLITS = ("dev", "test")


def snr_label(snr: tuple[float, float]) -> str:
    low, high = snr
    return f"{low:g} dB" if low == high else f"{low:g} to {high:g} dB"


class Results:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.papers = facts, Page.read(facts.papers).tables()
        self.systems = {system.name: system for system in facts.systems}
        self.choices: dict[str, dict[str, Any]] = {
            name: read_json(each.folder / "choice.json") for name, each in self.systems.items()
        }
        self.plain, self.baseline = facts.baselines or ("", "")
        self.datasets = {
            split: {each.name: each.datasets[split] for each in facts.conditions if split in each.datasets}
            for split in SPLITS
        }
        self.conditions_of = {split: list(datasets) for split, datasets in self.datasets.items()}
        published_order = self.papers["wer"]["conditions"]
        if all(set(names) == set(published_order) for names in self.conditions_of.values()):
            self.conditions_of = dict.fromkeys(SPLITS, published_order)
        self.conditions = self.conditions_of["test"]

    @cached_property
    def _counts(self) -> dict[tuple[str, str], Array]:
        """By system and split: (speakers, conditions, [words, substitutions, deletions, insertions])."""
        counts = {}
        for name, system in self.systems.items():
            errors = read_json(system.folder / "errors.json")
            for split in SPLITS:
                by_condition = [errors.get(self.datasets[split][each], {}) for each in self.conditions_of[split]]
                speakers = sorted(set().union(*by_condition))
                counts[name, split] = np.array(
                    [[each.get(speaker, [0] * 4) for each in by_condition] for speaker in speakers]
                )
        return counts

    def _errors_and_words(self, system: str, split: str, condition: str) -> tuple[Array, Array]:
        """Of the speakers who have words there."""
        counts = self._counts[system, split]
        counts = counts if condition == MEAN else counts[:, [self.conditions_of[split].index(condition)]]
        counts = counts[counts[..., 0].any(axis=1)] if counts[..., 0].any() else counts
        return counts[..., 1:].sum(axis=-1), counts[..., 0]

    def compare(self, system: str, other: str, split: str = "test", condition: str = MEAN) -> Comparison:
        errors, words = self._errors_and_words(system, split, condition)
        return compare(errors, self._errors_and_words(other, split, condition)[0], words)

    @cached_property
    def wer(self) -> pd.DataFrame:
        """wer.csv."""
        rows = [
            [system, split, condition, *counts, round(Errors(*counts).wer, 2)]
            for (system, split), by_speaker in self._counts.items()
            for condition, counts in zip(self.conditions_of[split], by_speaker.sum(axis=0).tolist())
        ]
        return pd.DataFrame(rows, columns=["system", "set", "condition", "words", "sub", "del", "ins", "wer"])

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """intervals.csv, before rounding."""
        rows = []
        cells = [(split, condition) for split in SPLITS for condition in (*self.conditions_of[split], MEAN)]
        for system, (split, condition) in itertools.product(self.systems, cells):
            against = self.compare(system, self.plain, split, condition)
            interval = wer_interval(*self._errors_and_words(system, split, condition))
            rows.append([system, split, condition, *interval, np.nan if against.too_few else against.p])
        return pd.DataFrame(rows, columns=["system", "set", "condition", "wer", "low", "high", "p_vs_cmn"])

    def by_condition(self, column: str = "wer", split: str = "test") -> pd.DataFrame:
        """A row for each system, and a column for each condition and for their mean."""
        chosen = self.intervals[self.intervals["set"] == split]
        table = chosen.pivot(index="system", columns="condition", values=column)
        return table.reindex(index=list(self.systems), columns=[*self.conditions_of[split], MEAN]).rename_axis(
            index=None, columns=None
        )

    def means(self, split: str = "test") -> pd.Series:
        return self.by_condition("wer", split)[MEAN]

    @cached_property
    def ranking(self) -> list[str]:
        """By mean dev WER."""
        ranked = [name for name, system in self.systems.items() if system.is_ranked or name == self.baseline]
        return list(self.means("dev")[ranked].round(9).sort_values(kind="stable").index)

    def chosen_on_dev(self, *, single: bool = False) -> SystemFacts:
        ranked = (self.systems[name] for name in [*self.ranking, self.plain])
        return next(system for system in ranked if not system.is_oracle and (system.is_single or not single))

    @cached_property
    def snr_scores(self) -> list[dict[str, Any]]:
        return [read_json(each.folder / "scores.json") for each in self.facts.measurements]

    @cached_property
    def snr(self) -> pd.DataFrame:
        """snr.csv."""
        rows = [
            [each.method, each.noise, round(scores["snr_in"], 2), round(scores["snr_out"], 2), round(scores["stoi"], 3)]
            for each, scores in zip(self.facts.measurements, self.snr_scores)
        ]
        return pd.DataFrame(rows, columns=["method", "noise", "snr_in", "snr_out", "stoi"])

    @cached_property
    def signal(self) -> pd.DataFrame:
        """signal.csv: the means over each condition's test utterances."""
        rows = [
            {"front_end": front_end, "condition": condition.name, **measures}
            for condition in self.facts.conditions
            for front_end, files in condition.signal.items()
            for file in files
            for measures in read_json(file)
        ]
        if not rows:
            return pd.DataFrame(columns=["front_end", "condition", "si_sdr", "estoi"])
        return pd.DataFrame(rows).groupby(["front_end", "condition"], sort=False).mean().round(3).reset_index()

    def front_end_of(self, system: str) -> str:
        """That of a single system, which for a pick is its choice's."""
        return self.systems[system].front_end or self.front_end_of(self.choices[system]["members"][0])

    @cached_property
    def measured_singles(self) -> dict[str, str]:
        """The ranked single systems whose front-end has been measured, with that front-end."""
        singles = [self.systems[name] for name in self.ranking if self.systems[name].is_single]
        front_ends = {each.name: self.front_end_of(each.name) for each in singles if not each.is_oracle}
        return {
            system: front_end for system, front_end in front_ends.items() if front_end in set(self.signal.front_end)
        }

    @cached_property
    def noisy_conditions(self) -> list[str]:
        added = {each.name for each in self.facts.conditions if each.snr}
        return [name for name in self.conditions if name in added]

    @cached_property
    def search(self) -> dict[str, Any]:
        """The summary of the search among subsets, if there was one."""
        return read_json(self.facts.subsets / "summary.json") if self.facts.subsets else {}

    @cached_property
    def snrs(self) -> list[tuple[float, float]]:
        return sorted({condition.snr for condition in self.facts.conditions if condition.snr})

    def by_snr(self) -> pd.DataFrame:
        """The ranked systems' test WER at each SNR, as the mean over the noises."""
        wers = self.by_condition().loc[self.ranking]
        groups = {snr_label(snr): [each.name for each in self.facts.conditions if each.snr == snr] for snr in self.snrs}
        return pd.DataFrame({label: wers[names].mean(axis=1) for label, names in groups.items()})

    @cached_property
    def test_size(self) -> tuple[int, int]:
        """The words in all of test's conditions together, and its speakers."""
        words = self._errors_and_words(self.plain, "test", MEAN)[1]
        return int(words.sum()), len(words)

    def data_name(self, corpus: str = "") -> str:
        name = corpus or self.facts.corpus
        speech = f"synthetic speech ({name})" if self.facts.is_synthetic_speech else name
        return f"{speech} with synthetic noise" if self.facts.is_synthetic_noise else speech

    @cached_property
    def setting(self) -> str:
        """The data and its SNR, for captions."""
        snrs = ", ".join(map(snr_label, self.snrs))
        return f"{self.data_name()}, noise added at an SNR of {snrs}" if snrs else f"{self.data_name()}, as recorded"
