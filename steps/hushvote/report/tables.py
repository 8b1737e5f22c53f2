"""The report's tables, apart from any markup."""

from dataclasses import dataclass, field

import numpy as np

from hushvote.report.results import MEAN, ORACLES, Results

LADDER = {
    "mono0a": ("Monophone", "CMN", "flat start"),
    "tri1": ("Triphone", "CMN", "mono0a"),
    "tri2a": ("Triphone", "CMN", "tri1"),
    "tri2b": ("Triphone", "CMN + LDA + MLLT", "tri2a"),
    "tri3b": ("Triphone", "CMN + LDA + MLLT + SAT", "tri2b"),
}
ESTIMATES = {
    "hd-delta0": "true ROVER WER",
    "hd-delta1": "eq. 1, test WERs",
    "hd-delta2": "eq. 1, dev WERs",
    "pairwise-oracle": "pairwise distances, test WERs",
    "pairwise": "pairwise distances, dev WERs",
}


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[str]
    tips: list[str] = field(default_factory=list)  # more about each cell, where there is room
    published: bool = False

    @property
    def marks(self) -> list[str]:
        is_oracle = self.name in ORACLES or self.name in (ESTIMATES.get(name) for name in ORACLES)
        return ["published"] * self.published + ["oracle"] * is_oracle

    @property
    def label(self) -> str:
        return f"{self.name} ({', '.join(self.marks)})" if self.marks else self.name


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[Row]
    numeric: bool = True


def number(value: float | None, digits: int = 1) -> str:
    return "n/a" if value is None or np.isnan(value) else f"{value:.{digits}f}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3)


def interval(results: Results, system: str, condition: str = MEAN) -> str:
    row = results.at(system, condition)
    return "n/a" if np.isnan(row.low) else f"{row.low:.1f} to {row.high:.1f}"


def change(results: Results, system: str) -> float | None:
    """The mean test WER against cmn's, in percent."""
    baseline = results.at("cmn").wer
    return 100 * (results.at(system).wer / baseline - 1) if baseline else None


def overview(results: Results) -> Table:
    rows = []
    for system in results.ranking:
        relative = change(results, system)
        against = (
            ["", ""]
            if system == "cmn"
            else ["n/a" if relative is None else f"{relative:+.0f}%", p_value(results.at(system).p_vs_cmn)]
        )
        rows.append(
            Row(
                system,
                [
                    number(results.at(system).wer),
                    interval(results, system),
                    *against,
                    number(results.at(system, set_name="dev").wer),
                ],
            )
        )
    note = f"Mean WER (%) over the conditions, on {results.data_name()}. Intervals and p come from resampling speakers."
    return Table("All systems", note, ["System", "Test WER", "95% interval", "Against cmn", "p", "Dev WER"], rows)


def _wer_table(results: Results, title: str, *systems: str) -> Table:
    published, columns = results.published["wer"]["systems"], [*results.conditions, MEAN]
    compared = any(system in published for system in systems if system != "cmn")
    rows = []
    for system in results.present(*systems):
        cells = [number(results.at(system, condition).wer) for condition in columns]
        tips = [
            f"95%: {interval(results, system, each)}; p against cmn {p_value(results.at(system, each).p_vs_cmn)}"
            for each in columns
        ]
        if compared and not results.like_aurora4:
            cells.append(number(published[system][-1]) if system in published else "")
        rows.append(Row(system, cells, tips))
        if compared and results.like_aurora4 and system in published:
            rows.append(Row(system, list(map(number, published[system])), published=True))
    header = ["System", *results.conditions, "Mean", *["Published mean"] * (compared and not results.like_aurora4)]
    note = (
        f"Test WER (%) on {results.data_name()}." + " Published figures are the fusion paper's, on Aurora4." * compared
    )
    return Table(title, note, header, rows)


def fusion_paper(results: Results) -> list[Table]:
    ladder = [Row(system, list(LADDER[system])) for system in results.present(*LADDER)]
    tables = [
        Table(
            "Table 1. The acoustic models",
            "All are trained on clean speech.",
            ["System", "Context", "Features", "Aligned by"],
            ladder,
            False,
        ),
        _wer_table(results, "Table 2. The ladder, without denoising", *LADDER),
        _wer_table(results, "Table 3. The denoisers", "cmn", "wf", "ss", "hd-star"),
        _wer_table(results, "Table 4. Fusion", "hd", "hd-delta2", "hd-delta1", "hd-delta0", "wfr", "cfr", "cfr-dev"),
    ]
    return [table for table in tables if table.rows]


def hmm_paper(results: Results) -> list[Table]:
    if results.snr.empty:
        return []
    noises, rows = list(dict.fromkeys(results.snr.noise)), []
    for method, group in results.snr.groupby("method", sort=False):
        rows.append(
            Row(
                str(method),
                [cell for each in group.itertuples() for cell in (number(each.snr_out), number(each.stoi, 2))],
            )
        )
        if method == "hmm" and any(noise in results.published["snr"] for noise in noises):
            rows.append(
                Row(
                    "hmm",
                    [cell for noise in noises for cell in (number(results.published["snr"].get(noise)), "")],
                    published=True,
                )
            )
    note = (
        f"Output SNR (dB) and STOI from {results.snr.snr_in.iloc[0]:g} dB, on {results.data_name('snr_corpus')}. "
        "Only hmm is told the noise and g. hmm-oracle is its filter built from the true spectra, and so its ceiling. "
        "hmm-mmse uses its listening preset. Published figures are from -5 dB on TIMIT."
    )
    header = ["Method", *(f"{noise} {measure}" for noise in noises for measure in ("SNR", "STOI"))]
    return [Table("The HMM paper's experiment", note, header, rows)]


def beyond_the_papers(results: Results) -> list[Table]:
    ours = [*(system for system in results.choices if system.startswith("hmm")), *results.facts["own_front_ends"]]
    tables = []
    if results.present(*ours, "best"):
        tables.append(_wer_table(results, "HMM front-ends, other front-ends and the best fusion", "cmn", *ours, "best"))
    if results.by_snr and results.ranking:
        groups = results.by_snr.values()
        rows = [
            Row(system, [number(np.mean([results.at(system, each).wer for each in group])) for group in groups])
            for system in results.ranking
        ]
        tables.append(
            Table(
                "WER against SNR",
                f"Test WER (%), the mean over noises, on {results.data_name()}.",
                ["System", *results.by_snr],
                rows,
            )
        )
    if search := results.search:
        best = search["picks"]["hd-delta0"]["test_wer"]
        rows = [
            Row(
                ESTIMATES[name],
                [number(pick["spearman"], 2), number(pick["test_wer"], 2), f"{pick['test_wer'] - best:+.2f}"],
            )
            for name, pick in search["picks"].items()
        ]
        gammas = search["gammas"]
        note = (
            f"{search['fused']:,} of {search['possible']:,} subsets of HD's settings were fused exactly. "
            f"Fitted on dev, gamma is {gammas['diversity']:.2f} for eq. 1 "
            f"and {gammas['pairwise']:.2f} for pairwise distances, which need no ROVER."
        )
        tables.append(
            Table(
                "Ranking subsets", note, ["Ranked by", "Rank correlation", "WER of its pick", "From the oracle's"], rows
            )
        )
    return tables


def _describe_choice(choice: dict) -> str:
    if "lm_weight" in choice:
        return (
            f"LM weight {choice['lm_weight']:g}, penalty {choice['penalty']:g}"
            + " (at the edge of the range tried)" * choice["at_edge"]
        )
    voting = choice.get("voting")
    how = (
        f"; {voting['method']}, alpha {voting['alpha']:g}, NULL confidence {voting['null_confidence']:g}"
        if voting
        else ""
    )
    return ", ".join(choice["members"]) + how


def details(results: Results) -> list[Table]:
    grid, parameters = results.facts["hd_grid"], ["vsm", "nfl", "rfs", "nsa"]
    settings = [
        Row(
            name,
            [
                *(f"{values[each]:g}" for each in parameters),
                *(number(results.at(name, set_name=each).wer) for each in ("dev", "test")),
            ],
        )
        for name, values in grid.items()
    ]
    chosen = [Row(system, [_describe_choice(choice)]) for system, choice in results.choices.items()]
    tables = [
        Table(
            "HD's settings", f"Mean WER (%) on {results.data_name()}.", ["System", *parameters, "Dev", "Test"], settings
        ),
        Table(
            "What was chosen",
            "On dev, except for the oracles. Fusions list their members in merge order.",
            ["System", "Choice"],
            chosen,
            False,
        ),
    ]
    return [table for table in tables if table.rows]
