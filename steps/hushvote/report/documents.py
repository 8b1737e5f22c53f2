"""RESULTS.md, report.html and tables.tex, from the templates."""

import re
from pathlib import Path

import jinja2

from hushvote.report.cells import Table
from hushvote.report.claims import answer, claims, warnings
from hushvote.report.figures import write_figures
from hushvote.report.listening import data_uri, load_samples
from hushvote.report.results import Results
from hushvote.report.tables import tables_by_section

SECTIONS = {"overview": "Overview", "fusion": "The fusion paper", "hmm": "The HMM paper", "beyond": "Beyond the papers"}
LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}
LATEX |= {"|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


def as_markdown(text: str) -> str:
    return re.sub(r"[\\`*|\[\]$&~]|<(?! )|(?<!\w)_|_(?!\w)", lambda match: "\\" + match[0], text)


def as_latex(text: str) -> str:
    return text.translate(str.maketrans(LATEX))


def markdown_table(table: Table) -> str:
    """Padded, so that it also reads well in a terminal."""
    rows = [list(map(as_markdown, row)) for row in (table.header, *([row.label, *row.cells] for row in table.rows))]
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    on_right = [table.numeric and column > 0 for column in range(len(widths))]
    rows.insert(1, ["-" * (width - 1) + "-:"[right] for width, right in zip(widths, on_right)])
    pads = [str.rjust if right else str.ljust for right in on_right]
    lines = (" | ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths)) for row in rows)
    return "\n".join(f"| {line} |" for line in lines)


def write_report(results: Results, out: Path) -> None:
    pictures, tables = write_figures(results, out), tables_by_section(results)
    sections = [
        {
            "key": key,
            "title": title,
            "tables": tables[key],
            "pictures": [each for each in pictures if each.section == key],
        }
        for key, title in SECTIONS.items()
        if tables[key]
    ]
    content = {
        "data": results.data_name(),
        "answer": answer(results),
        "warnings": list(warnings(results)),
        "claims": list(claims(results)),
        "sections": sections,
        "details": tables["details"],
        "samples": load_samples(results.samples) if results.samples else [],
        "provenance": results.facts["provenance"],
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
        "markdown_table": markdown_table,
        "latex": as_latex,
        "embedded": lambda picture: data_uri((out / f"{picture.name}.png").read_bytes(), "image/png"),
    }
    for name in ("RESULTS.md", "report.html", "tables.tex"):
        (out / name).write_text(environment.get_template(name).render(content), encoding="utf-8", errors="replace")
