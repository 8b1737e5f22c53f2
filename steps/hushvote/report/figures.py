"""The report's figures, as PNG and PDF of the width of one column."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hushvote.report.results import MEAN, Results
from hushvote.report.tables import MEAN_HEADING, MEASURES, RANKINGS, signal_means

BLUE, RED, GREY = "#1f63a8", "#c8452d", "#8a8f98"
COLUMN = 3.3  # inches
STYLE = {
    "text.parse_math": False,
    "font.size": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Picture:
    name: str
    section: str
    caption: str


def _figure(height: float) -> Figure:
    return Figure((COLUMN, height), layout="constrained")


def _ranking(results: Results) -> Figure:
    systems = [results.systems[name] for name in reversed(results.ranking)]
    wers, low, high = (results.by_condition(column)[MEAN] for column in ("wer", "low", "high"))
    figure = _figure(0.6 + 0.15 * len(systems))
    axes = figure.subplots()
    for height, system in enumerate(systems):
        colour = GREY if system.is_oracle else BLUE
        axes.hlines(height, low[system.name], high[system.name], color=colour, alpha=0.45, linewidth=2)
        axes.plot(wers[system.name], height, "o", color=colour)
    axes.axvline(wers[results.baseline], color=RED, linewidth=0.8, linestyle=":")
    axes.set_yticks(range(len(systems)), [f"{each.name} (oracle)" if each.is_oracle else each.name for each in systems])
    axes.set(xlabel="Mean test WER (%)", xlim=(0, None))
    return figure


def _subsets(results: Results, folder: Path) -> Figure:
    figure, (truth, with_test, with_dev, *_) = _figure(2.8), RANKINGS
    axes, values = figure.subplots(), np.load(folder / "estimates.npz")
    size = np.clip(2000 / len(values[truth]), 1, 10)
    for name, colour, label in ((with_test, BLUE, "test WERs (oracle)"), (with_dev, RED, "dev WERs")):
        if (correlation := results.search["picks"][name]["pearson"]) is not None:
            label += f", r = {correlation:.2f}"
        axes.scatter(values[name], values[truth], size, colour, alpha=0.5, linewidths=0, label=label, rasterized=True)
    axes.set(xlabel="Members' mean WER − γ · diversity (%)", ylabel="Fusion's test WER (%)")
    figure.legend(loc="outside upper center", frameon=False, markerscale=4 / np.sqrt(size))
    return figure


def _waveforms(example: Path, noise: str) -> Figure:
    signals = np.load(example)
    panels = {
        "Clean speech": signals["clean"],
        f"Noise: {noise}": signals["noisy"] - signals["clean"],
        "Noisy speech": signals["noisy"],
        "Enhanced speech": signals["enhanced"],
    }
    figure = _figure(3.2)
    for axes, (title, samples) in zip(figure.subplots(4, sharex=True, sharey=True), panels.items()):
        axes.plot(np.arange(len(samples)) / signals["rate"], samples, color=BLUE, linewidth=0.3)
        axes.set_title(title, loc="left", fontsize=7.5)
    axes.set_xlabel("Time (s)")
    return figure


def _hd_parameters(results: Results) -> Figure:
    figure, grid = _figure(1.9), pd.DataFrame.from_dict(results.facts.hd_grid, orient="index")
    wers = results.means()[grid.index]
    panels = figure.subplots(1, grid.shape[1], sharey=True)
    for axes, parameter in zip(panels, grid):
        values, places = np.unique(grid[parameter], return_inverse=True)
        axes.plot(places, wers, ".", color=GREY, markersize=2)
        axes.plot(wers.groupby(places).mean().to_numpy(), "o-", color=BLUE, markersize=3)
        axes.set_xticks(range(len(values)), [f"{value:g}" for value in values], rotation=90)
        axes.set(xlabel=parameter, xlim=(-0.4, len(values) - 0.6))
    panels[0].set_ylabel("Mean test WER (%)")
    return figure


def _against_snr(results: Results) -> Figure:
    wers = results.by_snr()
    systems = [name for name in wers.index if not results.systems[name].is_oracle]
    figure = _figure(2.3 + 0.08 * len(systems))
    axes = figure.subplots()
    for index, system in enumerate(systems):
        axes.plot(wers.columns, wers.loc[system], marker="osv^D"[index // 10 % 5], linewidth=1, label=system)
    axes.set(xlabel="SNR", ylabel="Test WER (%), mean over noises")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _against_signal(results: Results) -> Figure:
    wers = results.by_condition()[results.noisy_conditions].mean(axis=1)
    figure = _figure(2.3 + 0.08 * len(results.measured_singles))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (measure, (name, unit, _)) in zip(panels, MEASURES.items()):
        for index, (system, value) in enumerate(signal_means(results, measure)[MEAN_HEADING].items()):
            axes.plot(value, wers[system], "osv^D"[index % 5], color=f"C{(index + index // 10) % 10}", label=system)
        axes.set_xlabel(name + unit)
    panels[0].set_ylabel("Test WER (%), mean over noises")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def _all_figures(results: Results) -> Iterator[tuple[Picture, Figure]]:
    facts = results.facts
    if results.systems and len(results.ranking) > 1:
        intervals = " with 95% intervals" if results.by_condition("low")[MEAN].notna().any() else ""
        caption = f"Mean test WER{intervals}, on {results.setting}. The dotted line is {results.baseline}."
        yield Picture("systems", "overview", caption), _ranking(results)
    if results.systems and len(results.snrs) > 1:
        yield (
            Picture("wer_against_snr", "overview", f"WER against SNR, on {results.data_name()}."),
            _against_snr(results),
        )
    if facts.subsets:
        caption = f"Figure 1. Each subset's predicted WER against its true one, on {results.setting}."
        yield Picture("figure1", "fusion", caption), _subsets(results, facts.subsets)
    if len(facts.hd_grid) > 1:
        caption = (
            f"How WER moves with each of HD's parameters, on {results.setting}: a dot for each setting, and their "
            "mean. vsm is the noise tracker's window, nfl its floor, rfs the subtraction in speech, and nsa the noise "
            "added back."
        )
        yield Picture("hd_parameters", "fusion", caption), _hd_parameters(results)
    examples = [each for each in facts.measurements if each.method == results.papers["snr"]["method"]]
    for number, each in enumerate(examples, 2):
        caption = (
            f"Figure {number}. The HMM paper's method in {each.noise} noise, on {results.data_name(facts.snr_corpus)}."
        )
        yield Picture(f"figure{number}", "hmm", caption), _waveforms(each.folder / "example.npz", each.noise)
    if results.systems and results.measured_singles and results.noisy_conditions:
        caption = (
            f"Each single system's WER against how near its front-end comes to the clean speech, on {results.setting}."
        )
        yield Picture("wer_against_signal", "signal", caption), _against_signal(results)


def write_figures(results: Results, out: Path) -> list[Picture]:
    pictures = []
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        for picture, figure in _all_figures(results):
            figure.savefig(out / f"{picture.name}.png", dpi=260)
            figure.savefig(out / f"{picture.name}.pdf", dpi=300, metadata={"CreationDate": None})
            pictures.append(picture)
    return pictures
