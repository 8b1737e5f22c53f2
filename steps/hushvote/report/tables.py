"""The report's tables, by section."""

from typing import Any

from hushvote.report.cells import Row, Table, interval, number, p_value
from hushvote.report.results import LADDER, MEAN, Results

ESTIMATES = {
    "hd-delta0": "true ROVER WER",
    "hd-delta1": "eq. 1, test WERs",
    "hd-delta2": "eq. 1, dev WERs",
    "pairwise-oracle": "pairwise distances, test WERs",
    "pairwise": "pairwise distances, dev WERs",
}


def _all_systems(results: Results) -> Table:
    rows = []
    for system in results.ranking:
        test, dev, change = results.at(system), results.at(system, set_name="dev"), results.change(system)
        against = (
            ["", ""] if system == "cmn" else ["n/a" if change is None else f"{change:+.0f}%", p_value(test.p_vs_cmn)]
        )
        rows.append(Row(system, [number(test.wer), interval(test), *against, number(dev.wer)]))
    note = f"Mean WER (%) over the conditions, on {results.data_name()}. Intervals and p come from how speakers differ."
    return Table("All systems", note, ["System", "Test WER", "95% interval", "Against cmn", "p", "Dev WER"], rows)


def _wers(results: Results, title: str, *systems: str) -> Table:
    """Published figures get rows of their own where the conditions are the paper's, and else one column."""
    published = results.published["wer"]["systems"]
    compared = any(system in published for system in systems if system != "cmn")
    in_a_column = compared and not results.like_aurora4
    rows = []
    for system in results.present(*systems):
        wers = [results.at(system, condition) for condition in (*results.conditions, MEAN)]
        cells = [number(each.wer) for each in wers]
        if in_a_column:
            cells.append(number(published[system][-1]) if system in published else "")
        rows.append(
            Row(system, cells, [f"95%: {interval(each)}; p against cmn {p_value(each.p_vs_cmn)}" for each in wers])
        )
        if compared and results.like_aurora4 and system in published:
            rows.append(Row(system, list(map(number, published[system])), published=True))
    header = ["System", *results.conditions, "Mean", *["Published mean"] * in_a_column]
    source = " Published figures are the fusion paper's, on Aurora4." * compared
    note = f"Test WER (%) on {results.data_name()}.{source}"
    return Table(title, note, header, rows, mean_column=len(results.conditions))


def _acoustic_models(results: Results) -> Table:
    rows = [Row(system, list(LADDER[system])) for system in results.present(*LADDER)]
    header = ["System", "Context", "Features", "Aligned by"]
    return Table("Table 1. The acoustic models", "All are trained on clean speech.", header, rows, numeric=False)


def _output_snrs(results: Results) -> Table:
    noises, published, rows = list(dict.fromkeys(results.snr.noise)), results.published["snr"], []
    for method, group in results.snr.groupby("method", sort=False):
        cells = [cell for each in group.itertuples() for cell in (number(each.snr_out), number(each.stoi, 2))]
        rows.append(Row(str(method), cells))
        if method == "hmm" and published.keys() & noises:
            cells = [cell for noise in noises for cell in (number(published.get(noise)), "")]
            rows.append(Row("hmm", cells, published=True))
    note = (
        f"Output SNR (dB) and STOI from {results.snr.snr_in.mean():g} dB, on {results.data_name('snr_corpus')}. "
        "Only hmm is told the noise and g. hmm-oracle is its filter built from the true spectra, and so its ceiling. "
        "hmm-mmse uses its listening preset. Published figures are from -5 dB on TIMIT."
    )
    header = ["Method", *(f"{noise} {measure}" for noise in noises for measure in ("SNR", "STOI"))]
    return Table("The HMM paper's experiment", note, header, rows)


def _our_systems(results: Results) -> Table:
    hmms = (system for system in results.choices if system.startswith("hmm"))
    ours = results.present(*dict.fromkeys([*hmms, *results.facts["own_front_ends"], "best"]))
    return _wers(results, "HMM front-ends, other front-ends and the best fusion", *["cmn"] * bool(ours), *ours)


def _against_snr(results: Results) -> Table:
    rows = [Row(each, list(map(number, results.wers_by_snr(each)))) for each in results.ranking if results.by_snr]
    note = f"Test WER (%), the mean over noises, on {results.data_name()}."
    return Table("WER against SNR", note, ["System", *results.by_snr], rows)


def _subset_rankings(search: dict[str, Any]) -> Table:
    best, gammas, rows = search["picks"]["hd-delta0"]["test_wer"], search["gammas"], []
    for name, pick in search["picks"].items():
        cells = [number(pick["spearman"], 2), number(pick["test_wer"], 2), f"{pick['test_wer'] - best:+.2f}"]
        rows.append(Row(ESTIMATES[name], cells, system=name))
    note = (
        f"{search['fused']:,} of {search['possible']:,} subsets of HD's settings were fused exactly. "
        f"Fitted on dev, gamma is {gammas['diversity']:.2f} for eq. 1 "
        f"and {gammas['pairwise']:.2f} for pairwise distances, which need no ROVER."
    )
    header = ["Ranked by", "Rank correlation", "WER of its pick", "From the oracle's"]
    return Table("Ranking subsets", note, header, rows)


def _hd_settings(results: Results) -> Table:
    rows = []
    for name, values in results.facts["hd_grid"].items():
        wers = (number(results.at(name, set_name=each).wer) for each in ("dev", "test"))
        rows.append(Row(name, [*(f"{value:g}" for value in values.values()), *wers]))
    header = ["System", *results.hd_parameters, "Dev", "Test"]
    return Table("HD's settings", f"Mean WER (%) on {results.data_name()}.", header, rows)


def _describe(choice: dict[str, Any]) -> str:
    if "lm_weight" in choice:
        edge = " (at the edge of the range tried)" * choice["at_edge"]
        return f"LM weight {choice['lm_weight']:g}, penalty {choice['penalty']:g}{edge}"
    members = ", ".join(choice["members"])
    if voting := choice.get("voting"):
        return (
            f"{members}; {voting['method']}, alpha {voting['alpha']:g}, NULL confidence {voting['null_confidence']:g}"
        )
    return members


def _choices(results: Results) -> Table:
    rows = [Row(system, [_describe(choice)]) for system, choice in results.choices.items()]
    note = "On dev, except for the oracles. Fusions list their members in merge order."
    return Table("What was chosen", note, ["System", "Choice"], rows, numeric=False)


def tables_by_section(results: Results) -> dict[str, list[Table]]:
    sections = {
        "overview": [_all_systems(results)],
        "fusion": [
            _acoustic_models(results),
            _wers(results, "Table 2. The ladder, without denoising", *LADDER),
            _wers(results, "Table 3. The denoisers", "cmn", "wf", "ss", "hd-star"),
            _wers(results, "Table 4. Fusion", "hd", "hd-delta2", "hd-delta1", "hd-delta0", "wfr", "cfr", "cfr-dev"),
        ],
        "hmm": [] if results.snr.empty else [_output_snrs(results)],
        "beyond": [_our_systems(results), _against_snr(results)],
        "details": [_hd_settings(results), _choices(results)],
    }
    if results.search:
        sections["beyond"].append(_subset_rankings(results.search))
    return {section: [table for table in tables if table.rows] for section, tables in sections.items()}
