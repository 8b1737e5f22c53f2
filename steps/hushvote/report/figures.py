"""The report's figures, as PNG and PDF."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from hushvote.report.cells import number
from hushvote.report.results import ORACLES, Results

BLUE, RED, GREY = "#1f63a8", "#c8452d", "#8a8f98"
STYLE = {
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Picture:
    name: str
    section: str
    caption: str


def _figure(height: float) -> Figure:
    return Figure((7, height), layout="constrained")


def _ranking(results: Results) -> Figure:
    systems = results.ranking[::-1]
    figure = _figure(1 + 0.27 * len(systems))
    axes = figure.subplots()
    for height, system in enumerate(systems):
        row, colour = results.at(system), GREY if system in ORACLES else RED if system == "cmn" else BLUE
        axes.plot([row.low, row.high], [height, height], color=colour, alpha=0.45, linewidth=3)
        axes.plot(row.wer, height, "o", color=colour)
    axes.axvline(results.at("cmn").wer, color=RED, linewidth=0.8, linestyle=":")
    axes.set_yticks(range(len(systems)), [system + " (oracle)" * (system in ORACLES) for system in systems])
    axes.set(xlabel=f"Mean test WER (%), {results.data_name()}", xlim=(0, None))
    return figure


def _subsets(results: Results, estimates: Path) -> Figure:
    figure = _figure(4.4)
    axes, values = figure.subplots(), np.load(estimates)
    for name, colour, label in (("hd-delta1", BLUE, "test WERs (oracle)"), ("hd-delta2", RED, "dev WERs")):
        label += f", r = {number(results.search['picks'][name]['pearson'], 2)}"
        size = np.clip(8000 / len(values[name]), 3, 25)
        axes.scatter(
            values[name], values["hd-delta0"], size, colour, alpha=0.5, linewidths=0, label=label, rasterized=True
        )
    axes.set(xlabel="Average WER − γ · diversity (%)", ylabel="ROVER WER on test (%)")
    figure.legend(loc="outside upper center", ncols=2, frameon=False, markerscale=7 / np.sqrt(size))
    return figure


def _waveforms(example: Path, noise: str) -> Figure:
    signals = np.load(example)
    panels = {
        "Clean speech s(n)": signals["clean"],
        f"Noise w(n): {noise}": signals["noisy"] - signals["clean"],
        "Noisy speech x(n)": signals["noisy"],
        "Enhanced speech y(n)": signals["enhanced"],
    }
    figure = _figure(5)
    for axes, (title, samples) in zip(figure.subplots(4, sharex=True, sharey=True), panels.items()):
        axes.plot(np.arange(len(samples)) / signals["rate"], samples, color=BLUE, linewidth=0.4)
        axes.set_title(title, loc="left", fontsize=10)
    axes.set_xlabel("Time (s)")
    return figure


def _hd_parameters(results: Results) -> Figure:
    figure, grid = _figure(2.8), results.facts["hd_grid"]
    wers = np.array([results.at(name).wer for name in grid])
    panels = figure.subplots(1, len(results.hd_parameters), sharey=True)
    for axes, parameter in zip(panels, results.hd_parameters):
        values, places = np.unique([each[parameter] for each in grid.values()], return_inverse=True)
        axes.plot(places, wers, ".", color=GREY)
        axes.plot([wers[places == place].mean() for place in range(len(values))], "o-", color=BLUE)
        axes.set_xticks(range(len(values)), [f"{value:g}" for value in values])
        axes.set(xlabel=parameter, xlim=(-0.4, len(values) - 0.6))
    panels[0].set_ylabel("Mean test WER (%)")
    return figure


def _against_snr(results: Results) -> Figure:
    figure = _figure(4)
    axes = figure.subplots()
    for system in (system for system in results.ranking if system not in ORACLES):
        axes.plot(list(results.by_snr), results.wers_by_snr(system), "o-", label=system)
    axes.set(xlabel="SNR", ylabel="Test WER (%), mean over noises")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def _all_figures(results: Results) -> Iterator[tuple[Picture, Figure]]:
    data = results.data_name()
    if len(results.ranking) > 1:
        yield Picture("systems", "overview", f"Mean test WER with 95% intervals, on {data}."), _ranking(results)
    if results.subsets:
        caption = f"Figure 1. Eq. 1 against the true ROVER WER, a point for each subset of HD's settings, on {data}."
        yield Picture("figure1", "fusion", caption), _subsets(results, results.subsets / "estimates.npz")
    if len(results.facts["hd_grid"]) > 1:
        caption = f"How WER moves with each HD parameter, on {data}: a dot for each setting, and their mean."
        yield Picture("hd_parameters", "fusion", caption), _hd_parameters(results)
    for position, (noise, example) in enumerate(results.examples.items(), 2):
        caption = f"Figure {position}. The HMM paper's method in {noise} noise, on {results.data_name('snr_corpus')}."
        yield Picture(f"figure{position}", "hmm", caption), _waveforms(example, noise)
    if results.by_snr and results.ranking:
        yield Picture("wer_against_snr", "beyond", f"WER against SNR, on {data}."), _against_snr(results)


def write_figures(results: Results, out: Path) -> list[Picture]:
    pictures = []
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        for picture, figure in _all_figures(results):
            figure.savefig(out / f"{picture.name}.png", dpi=150)
            figure.savefig(out / f"{picture.name}.pdf", dpi=300, metadata={"CreationDate": None})
            pictures.append(picture)
    return pictures
