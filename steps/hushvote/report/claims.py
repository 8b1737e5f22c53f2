"""The papers' claims, held against this run."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np

from hushvote.report.results import Results
from hushvote.report.wording import difference_text
from hushvote.transcripts.significance import Comparison, compare


class Verdict(Enum):
    """From the weakest support to the strongest."""

    NOT_HELD = "Not held"
    TOO_CLOSE = "Too close to tell"
    HELD = "Held"


@dataclass(frozen=True)
class Claim:
    paper: str
    text: str
    verdict: Verdict
    evidence: str
    about: dict[str, str]  # the systems that it names


def verdict_on(low: float, high: float, limit: float = 0) -> Verdict:
    """On the claim that a difference with this interval is below the limit."""
    if high < limit - 1e-9:
        return Verdict.HELD
    return Verdict.NOT_HELD if low > limit + 1e-9 else Verdict.TOO_CLOSE


def _wer_claim(results: Results, text: str, system: str, others: list[str], margin: float = 0) -> Claim:
    """It holds if it does against every other system, so the hardest one decides."""
    comparisons = {other: results.compare(system, other) for other in others}
    verdicts = {other: verdict_on(each.low, each.high, margin) for other, each in comparisons.items()}
    hardest = min(others, key=lambda other: (list(Verdict).index(verdicts[other]), -comparisons[other].difference))
    means = results.means()
    ours, theirs = results.systems[system], results.systems[hardest]
    evidence = (
        f"{ours.label} has a WER of {means[system]:.2f}, and {theirs.label} {means[hardest]:.2f}: "
        + difference_text(comparisons[hardest], "points")
    )
    return Claim("fusion", text, verdicts[hardest], evidence, {each.name: each.about for each in (ours, theirs)})


def _above(by_speaker: list[list[float]], level: float) -> Comparison:
    """The utterances' mean SNR, less the level."""
    sums, counts = (np.array([[total(each)] for each in by_speaker], float) for total in (sum, len))
    return compare(sums / 100, level * counts / 100, counts)


def _snr_claims(results: Results) -> Iterator[Claim]:
    published = results.papers["snr"]
    for measurement, scores in zip(results.facts.measurements, results.snr_scores):
        if measurement.method != published["method"]:
            continue
        levels = {f"The method raises the SNR in {measurement.noise} noise": scores["snr_in"]}
        if measurement.noise in published["output"] and round(scores["snr_in"], 1) == published["input"]:
            level = published["output"][measurement.noise]
            levels[f"From {published['input']} dB it reaches {level} dB in {measurement.noise} noise"] = level
        for text, level in levels.items():
            gain = _above(scores.get("by_speaker", [[scores["snr_out"]]]), level)
            evidence = f"the output has {scores['snr_out']:.1f} dB, against {level:.1f}: {difference_text(gain, 'dB')}"
            yield Claim("HMM", text, verdict_on(-gain.high, -gain.low), evidence, {})


def claims(results: Results) -> Iterator[Claim]:
    for text, claim in results.papers["claims"].items():
        if results.systems.keys() >= {claim["system"], *claim["others"]}:
            yield _wer_claim(results, text, **claim)
    yield from _snr_claims(results)
