"""The files of exp/results: the CSVs, RESULTS.md, report.html and tables.tex."""

from pathlib import Path

import jinja2

from hushvote.report import tables
from hushvote.report.claims import claims
from hushvote.report.figures import write_figures
from hushvote.report.listening import data_uri, load_samples
from hushvote.report.results import Results
from hushvote.report.summary import answer, warnings
from hushvote.report.table import as_markdown, csv_text, table_csv, table_latex, table_markdown

# The papers' own experiments come first.
SECTIONS = {
    "fusion": ("The fusion paper", tables.fusion_paper),
    "hmm": ("The HMM paper", tables.hmm_paper),
    "overview": ("All systems", tables.overview),
    "signal": ("How they sound", tables.signal),
}


def _write_csvs(results: Results, out: Path) -> None:
    intervals = results.intervals.round({"wer": 2, "low": 2, "high": 2, "p_vs_cmn": 4})
    for name, frame in {
        "wer": results.wer,
        "intervals": intervals,
        "snr": results.snr,
        "signal": results.signal,
    }.items():
        (out / f"{name}.csv").write_text(csv_text(frame), encoding="utf-8")


def write_report(results: Results, provenance: dict[str, str], out: Path) -> None:
    _write_csvs(results, out)
    pictures, cautions = write_figures(results, out), list(warnings(results))
    sections = []
    for key, (title, make_tables) in SECTIONS.items():
        if (results.systems or make_tables is tables.hmm_paper) and (
            made := [each for each in make_tables(results) if not each.frame.empty]
        ):
            sections.append(
                {
                    "key": key,
                    "title": title,
                    "tables": made,
                    "pictures": [each for each in pictures if each.section == key],
                }
            )
    content = {
        "data": results.data_name(),
        "answer": answer(results),
        "warnings": cautions,
        "notices": results.facts.notices,
        "claims": list(claims(results)),
        "sections": sections,
        "details": list(tables.details(results)) if results.systems else [],
        "systems": results.systems,
        "samples": load_samples(results.facts.samples) if results.facts.samples else [],
        "citations": results.papers["citations"],
        "provenance": provenance,
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "markdown": as_markdown,
        "table_markdown": table_markdown,
        "table_csv": table_csv,
        "table_latex": lambda table: table_latex(table, cautions),
        "text_uri": lambda text: data_uri(text.encode(), "text/plain;charset=utf-8"),
        "embedded": lambda picture: data_uri((out / f"{picture.name}.png").read_bytes(), "image/png"),
    }
    for name in ("RESULTS.md", "report.html", "tables.tex"):
        (out / name).write_text(environment.get_template(name).render(content), encoding="utf-8", errors="replace")
