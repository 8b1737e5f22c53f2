"""A table apart from any markup, and how figures are written in it."""

import math
from dataclasses import dataclass, field
from typing import Any

from hushvote.report.results import ORACLES

TOO_FEW = "too few speakers"


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[str]
    tips: list[str] = field(default_factory=list)  # more about each cell, where there is room
    published: bool = False
    system: str = ""  # what the row is of, if its name does not say

    @property
    def marks(self) -> list[str]:
        return ["published"] * self.published + ["oracle"] * ((self.system or self.name) in ORACLES)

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
    mean_column: int | None = None  # among the cells; it stays in view on a narrow screen


def number(value: float | None, digits: int = 1) -> str:
    return "n/a" if value is None or math.isnan(value) else f"{value:.{digits}f}"


def p_value(p: float) -> str:
    if math.isnan(p):
        return TOO_FEW
    return "< 0.001" if p < 0.001 else number(p, 3)


def interval(wer: Any) -> str:
    """Of a row of intervals.csv."""
    return TOO_FEW if math.isnan(wer.low) else f"{wer.low:.1f} to {wer.high:.1f}"
