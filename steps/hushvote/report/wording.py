"""How figures are put into words."""

import math

from hushvote.transcripts.significance import Comparison

TOO_FEW = "too few speakers"


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def range_text(low: float, high: float, sign: str = "") -> str:
    return f"{low:{sign}.1f} to {high:{sign}.1f}" if math.isfinite(low) else TOO_FEW


def difference_text(comparison: Comparison, unit: str) -> str:
    if comparison.too_few:
        return f"{comparison.difference:+.2f} {unit}, with too few speakers ({comparison.speakers}) to tell"
    interval = f"95% interval {comparison.low:+.2f} to {comparison.high:+.2f}"
    p = "p < 0.001" if comparison.p < 0.001 else f"p = {comparison.p:.3f}"
    return f"{comparison.difference:+.2f} {unit} ({interval}, {p})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
