"""The report's tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from hushvote.report.results import MEAN, Results
from hushvote.report.table import Table
from hushvote.report.wording import TOO_FEW, p_text, range_text

MEAN_HEADING = "Mean of all"
# By their names in summary.json: what ranks the subsets, and whether that has seen the test references.
RANKINGS = {
    "hd-delta0": ("their true WER", True),
    "hd-delta1": ("test WERs and diversity", True),
    "hd-delta2": ("dev WERs and diversity", False),
    "pairwise-oracle": ("test WERs and pairwise distances", True),
    "pairwise": ("dev WERs and pairwise distances", False),
}
MEASURES = {"si_sdr": ("SI-SDR", " (dB)", 1), "estoi": ("ESTOI", "", 3), "pesq": ("PESQ", "", 2)}  # name, unit, digits


def _of_systems(results: Results, key: str, title: str, note: str, frame: pd.DataFrame, **more: Any) -> Table:
    """Each row is a system, and says what that is and how it was trained."""
    systems = [results.systems[name] for name in frame.index]
    frame = frame.assign(
        **{
            "Trained on": [each.trained_on for each in systems],
            "Heard the noise": [each.heard_noise for each in systems],
        }
    )
    about, oracles = (
        {each.name: each.about for each in systems},
        frozenset(each.name for each in systems if each.is_oracle),
    )
    return Table(key, title, note, frame, about=about, oracles=oracles, **more)


def _wers(results: Results, key: str, title: str, systems: Sequence[str]) -> Table:
    present = [name for name in systems if name in results.systems]
    wers, low, high = (
        results.by_condition(column).loc[present].rename(columns={MEAN: MEAN_HEADING})
        for column in ("wer", "low", "high")
    )
    intervals = pd.DataFrame(
        {column: list(map(range_text, low[column], high[column])) for column in wers}, index=present
    )
    note = f"Test WER (%) on {results.setting}."
    return _of_systems(results, key, title, note, wers, lowest_is_best=tuple(wers.columns), intervals=intervals)


def _ranking(results: Results) -> Table:
    comparisons = {name: results.compare(name, results.baseline) for name in results.ranking}
    tested = {name: each for name, each in comparisons.items() if name != results.baseline}
    frame = pd.DataFrame(
        {
            "Dev WER": results.means("dev")[results.ranking],
            "Test WER": results.means()[results.ranking],
            f"Against {results.baseline}": pd.Series(
                {name: each.difference for name, each in tested.items()}, dtype=float
            ),
            "95% interval": {name: range_text(each.low, each.high, "+") for name, each in tested.items()}
            | {results.baseline: ""},
            "p": {name: TOO_FEW if each.too_few else p_text(each.p) for name, each in tested.items()}
            | {results.baseline: ""},
        },
        index=results.ranking,
    )
    note = f"Mean WER (%) on {results.setting}. The interval and p are those of the paired difference on test."
    return _of_systems(
        results, "ranking", "The systems, ranked on dev", note, frame, lowest_is_best=("Dev WER", "Test WER")
    )


def overview(results: Results) -> Iterator[Table]:
    yield _ranking(results)
    apart = [name for name in results.systems if name not in results.ranking and name not in results.facts.hd_grid]
    yield _wers(results, "conditions", "Every system, by condition", [*results.ranking, *apart])
    if len(results.snrs) > 1:
        frame, note = results.by_snr(), f"Test WER (%) on {results.setting}, as the mean over the noises."
        yield _of_systems(results, "snr", "WER against SNR", note, frame, lowest_is_best=tuple(frame.columns))


def _subset_rankings(results: Results) -> Table:
    search = results.search
    picks = pd.DataFrame(search["picks"]).T.rename(index=lambda name: RANKINGS[name][0])
    wers = picks["test_wer"].astype(float)
    frame = pd.DataFrame(
        {
            "Rank correlation": picks["spearman"].astype(float),
            "WER of its pick": wers,
            "Above the best": wers - wers.min(),
        }
    )
    note = (
        "The paper's eq. 1 predicts a fusion's WER as its members' mean WER less gamma times their diversity, which is "
        f"their mean distance from the fusion. {search['fused']:,} of {search['possible']:,} subsets were fused, on "
        f"{results.setting}. Fitted on dev, gamma is {search['gammas']['diversity']:.2f}; for pairwise distances, "
        f"which need no ROVER, it is {search['gammas']['pairwise']:.2f}."
    )
    oracles = frozenset(label for label, is_oracle in RANKINGS.values() if is_oracle)
    return Table("subsets", "Ranking the subsets", note, frame, "Ranked by", dict.fromkeys(frame, 2), oracles=oracles)


def fusion_paper(results: Results) -> Iterator[Table]:
    ladder, published = results.papers["ladder"], results.papers["wer"]
    rungs = {name: row for name, row in ladder.items() if name in results.systems}
    frame = pd.DataFrame.from_dict(rungs, orient="index", columns=["Context", "Features", "Aligned by"])
    yield Table("table1", "Table 1. The acoustic models", "All are trained on clean speech.", frame)
    for number, (title, systems) in enumerate(results.papers["tables"].items(), 2):
        ours = _wers(results, f"table{number}", title, systems)
        yield ours
        if not ours.frame.empty:
            rows = {name: published["systems"][name] for name in systems if name in published["systems"]}
            frame = pd.DataFrame.from_dict(rows, orient="index", columns=[*published["conditions"], MEAN_HEADING])
            note = "Published by the fusion paper, not measured here: test WER (%) on Aurora4, at an SNR of 5 to 15 dB."
            yield Table(
                f"table{number}-published",
                f"{title}, as published",
                note,
                frame,
                oracles=ours.oracles,
                is_published=True,
            )
    if results.search:
        yield _subset_rankings(results)


def hmm_paper(results: Results) -> Iterator[Table]:
    if results.snr.empty:
        return
    measurements, published = results.facts.measurements, results.papers["snr"]
    frame = pd.DataFrame(index=results.snr.method.unique())
    for noise, rows in results.snr.groupby("noise", sort=False):
        frame[[f"{noise} SNR", f"{noise} STOI"]] = rows.set_index("method")[["snr_out", "stoi"]]
    note = (
        f"Output SNR (dB) and STOI from an input SNR of {results.snr.snr_in.mean():g} dB, on "
        f"{results.data_name(results.facts.snr_corpus)}. hmm-mmse has its settings for listening."
    )
    yield Table(
        "hmm",
        "The HMM paper's experiment",
        note,
        frame,
        "Method",
        digits=dict.fromkeys(frame.columns[1::2], 2),
        highest_is_best=tuple(frame.columns),
        about={each.method: each.about for each in measurements},
        oracles=frozenset(each.method for each in measurements if each.is_oracle),
    )
    outputs = {f"{noise} SNR": snr for noise, snr in published["output"].items() if noise in set(results.snr.noise)}
    if outputs and published["method"] in frame.index:
        note = f"Published by the HMM paper, not measured here: output SNR (dB) on TIMIT, from {published['input']} dB."
        frame = pd.DataFrame(outputs, index=[published["method"]])
        yield Table(
            "hmm-published", "The HMM paper's experiment, as published", note, frame, "Method", is_published=True
        )


def signal_means(results: Results, measure: str) -> pd.DataFrame:
    """A row for each measured system, and a column for each added noise and for their mean."""
    table = results.signal.pivot(index="front_end", columns="condition", values=measure)
    rows = table.reindex(index=list(results.measured_singles.values()), columns=results.noisy_conditions)
    rows = rows.set_axis(list(results.measured_singles)).rename_axis(columns=None)
    return rows.assign(**{MEAN_HEADING: rows.mean(axis=1)})


def signal(results: Results) -> Iterator[Table]:
    front_ends = results.measured_singles
    first_with = {front_end: system for system, front_end in reversed(front_ends.items())}
    about = {
        front_end: ("" if system == front_end else f"as in {system}: ") + results.systems[system].about
        for front_end, system in first_with.items()
    }
    for measure, (name, unit, digits) in MEASURES.items():
        if measure in results.signal and results.noisy_conditions and front_ends:
            frame = signal_means(results, measure).rename(index=front_ends)
            frame = frame[~frame.index.duplicated()]
            note = f"{name}{unit} against the clean test speech, on {results.setting}. Higher is better."
            yield Table(
                measure.replace("_", "-"),
                f"{name} of each front-end",
                note,
                frame,
                "Front-end",
                dict.fromkeys(frame, digits),
                highest_is_best=tuple(frame.columns),
                about=about,
            )


def describe_choice(choice: dict[str, Any]) -> str:
    parts = []
    if "members" in choice:
        parts.append(", ".join(choice["members"]))
    if choice.get("left_out"):
        parts.append(f"left out as far worse on dev: {', '.join(choice['left_out'])}")
    if "lm_weight" in choice:
        edge = " (at the edge of the range tried)" if choice["at_edge"] else ""
        parts.append(f"LM weight {choice['lm_weight']:g}, word penalty {choice['penalty']:g}{edge}")
    if "add_back" in choice:
        parts.append(f"{choice['add_back']:.0%} of the noisy signal added back")
    if "equal_weights" in choice:
        learnt = "weights learnt on dev" + (", with the training text as context" if choice["context"] else "")
        parts.append("equal weights, as dev is too small" if choice["equal_weights"] else learnt)
    if voting := choice.get("voting"):
        parts.append(
            f"NIST's {voting['method']}, alpha {voting['alpha']:g}, NULL confidence {voting['null_confidence']:g}"
        )
    return "; ".join(parts)


def details(results: Results) -> Iterator[Table]:
    if grid := results.facts.hd_grid:
        settings = {name: ", ".join(f"{key} {value:g}" for key, value in each.items()) for name, each in grid.items()}
        wers = _wers(results, "hd", "HD's settings, by condition", list(grid))
        frame = wers.frame.assign(**{"Dev mean": results.means("dev")[list(grid)], "Setting": settings})
        yield Table(
            wers.key,
            wers.title,
            wers.note,
            frame,
            lowest_is_best=(*wers.lowest_is_best, "Dev mean"),
            intervals=wers.intervals,
        )
    frame = pd.DataFrame({"Choice": {name: describe_choice(choice) for name, choice in results.choices.items()}})
    note = "On dev, except for the oracles. Members merge in order of dev WER."
    yield Table(
        "choices",
        "What was chosen",
        note,
        frame,
        oracles=frozenset(name for name, each in results.systems.items() if each.is_oracle),
    )
