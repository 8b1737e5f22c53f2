"""A table apart from any markup, and its text as CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}"}
LATEX |= {">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': "{''}"}
LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"}
LATIN = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")  # what pdflatex has without further packages


@dataclass(frozen=True)
class Cell:
    column: str
    text: str
    is_best: bool = False
    is_number: bool = False
    interval: str = ""


@dataclass(frozen=True)
class Row:
    name: str
    about: str
    is_oracle: bool
    cells: list[Cell]

    @property
    def label(self) -> str:
        return f"{self.name} (oracle)" if self.is_oracle else self.name


@dataclass(frozen=True)
class Table:
    key: str  # for its label, anchor and files
    title: str
    note: str
    frame: pd.DataFrame  # its index names the rows
    heading: str = "System"
    digits: Mapping[str, int] = field(default_factory=dict)  # by column, where not 1
    lowest_is_best: tuple[str, ...] = ()
    highest_is_best: tuple[str, ...] = ()
    about: Mapping[str, str] = field(default_factory=dict)  # by row
    oracles: frozenset[str] = frozenset()  # rows that do not compete
    intervals: pd.DataFrame | None = None  # text for some of the cells
    is_published: bool = False

    def _number(self, value: float, column: str) -> str:
        return "" if pd.isna(value) else f"{value:.{self.digits.get(column, 1)}f}"

    @property
    def is_numeric(self) -> list[bool]:
        return [pd.api.types.is_numeric_dtype(kind) for kind in self.frame.dtypes]

    def _cells(self, position: int) -> Iterator[Cell]:
        column, values = self.frame.columns[position], self.frame.iloc[:, position]
        rivals = values.drop(list(self.oracles), errors="ignore")
        best = None
        if len(rivals) > 1 and column in self.lowest_is_best + self.highest_is_best:
            best = self._number(rivals.min() if column in self.lowest_is_best else rivals.max(), column)
        for name, value in values.items():
            if not self.is_numeric[position]:
                yield Cell(column, value)
                continue
            text = self._number(value, column)
            interval = (
                self.intervals.loc[name, column] if self.intervals is not None and column in self.intervals else ""
            )
            yield Cell(column, text, text == best and name not in self.oracles, True, interval)

    @property
    def rows(self) -> list[Row]:
        by_row = zip(*map(self._cells, range(self.frame.shape[1])))
        return [
            Row(name, self.about.get(name, ""), name in self.oracles, list(cells))
            for name, cells in zip(self.frame.index, by_row)
        ]

    @property
    def header(self) -> list[str]:
        return [self.heading, *self.frame.columns]


def _as_text_cell(value: Any) -> Any:
    """A spreadsheet would take such text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def csv_text(frame: pd.DataFrame) -> str:
    return frame.map(_as_text_cell).rename(columns=_as_text_cell).to_csv(index=False, lineterminator="\n")


def table_csv(table: Table) -> str:
    frame = table.frame.round({column: table.digits.get(column, 2) for column in table.frame})
    frame.insert(0, table.heading, [row.label for row in table.rows], allow_duplicates=True)
    return csv_text(frame)


def as_markdown(text: str) -> str:
    return re.sub(r"[\\`*|\[\]$&~]|<(?! )|(?<!\w)_|_(?!\w)", lambda match: "\\" + match[0], text)


def table_markdown(table: Table) -> str:
    """Padded, so that it also reads well in a terminal."""
    rows = [
        list(map(as_markdown, row))
        for row in (table.header, *([row.label, *(cell.text for cell in row.cells)] for row in table.rows))
    ]
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    on_right = [False, *table.is_numeric]
    rows.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in zip(widths, on_right)])
    pads = [str.rjust if right else str.ljust for right in on_right]
    lines = (" | ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths)) for row in rows)
    return "\n".join(f"| {line} |" for line in lines)


def as_latex(text: str) -> str:
    """A letter that pdflatex lacks is given by its number."""
    return "".join(LATEX.get(letter, letter if LATIN.match(letter) else f"(U+{ord(letter):04X})") for letter in text)


def table_latex(table: Table, warnings: list[str]) -> str:
    """It needs booktabs, and graphicx to shrink. LaTeX numbers tables itself, so a title loses its number."""
    caption = " ".join([*warnings, re.sub(r"^Table \d+\. ", "", table.title) + ".", table.note])
    lines = [
        r"\begin{table*}",
        r"  \centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"  \caption{{{as_latex(caption)}}}\label{{tab:{table.key}}}",
        r"  \providecommand{\resizebox}[3]{#3}\resizebox{\ifdim\width>\textwidth\textwidth\else\width\fi}{!}{%",
        rf"  \begin{{tabular}}{{l{''.join('r' if numeric else 'l' for numeric in table.is_numeric)}}}",
        r"    \toprule",
        rf"    {' & '.join(map(as_latex, table.header))} \\",
        r"    \midrule",
    ]
    for row in table.rows:
        cells = (rf"\textbf{{{cell.text}}}" if cell.is_best else as_latex(cell.text) for cell in row.cells)
        lines.append(rf"    {' & '.join([as_latex(row.label), *cells])} \\")
    return "\n".join([*lines, r"    \bottomrule", r"  \end{tabular}}", r"\end{table*}", ""])
