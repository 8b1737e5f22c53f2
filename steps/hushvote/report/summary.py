"""The report's first screen: what dev chose, how it did on test, and on what."""

from collections.abc import Iterator

from hushvote.report.facts import SystemFacts
from hushvote.report.results import MEAN, Results, snr_label
from hushvote.report.wording import TOO_FEW, counted, difference_text, range_text

HEARD = {
    "yes": "It has heard the test's noises: it was trained on other stretches of the same recordings.",
    "no": "It was not trained on the test's noises, though its few weights were tuned on dev.",
    "unknown": "The recipe did not train it on the test's noises; what it was trained on elsewhere is not known here.",
}
NORMALISATIONS = {"basic": " Punctuation is not scored.", "english": " Text goes through Whisper's English normaliser."}


def _against(results: Results, chosen: SystemFacts, other: SystemFacts, role: str) -> str:
    comparison, means = results.compare(chosen.name, other.name), results.means()
    own, theirs = means[chosen.name], means[other.name]
    change = (
        f"{abs(100 * (own / theirs - 1)):.0f}% {'fewer' if own < theirs else 'more'} errors, "
        if theirs and own != theirs
        else ""
    )
    verdict = "That is more than chance." if comparison.is_clear else "That may be chance."
    return (
        f"Against {role}, “{other.name}” at {theirs:.1f}%: {change}{difference_text(comparison, 'points')}. "
        f"{verdict} “{other.name}” is {other.about}."
    )


def answer(results: Results) -> list[str]:
    """The headline, then a line for each thing that a reader needs to judge it."""
    if not results.systems:
        return (
            ["This run has no recognition results."]
            if results.snr.empty
            else ["This run has the HMM paper's experiment alone."]
        )
    chosen, single, baseline = (
        results.chosen_on_dev(),
        results.chosen_on_dev(single=True),
        results.systems[results.baseline],
    )
    wer, low, high = (results.by_condition(column).loc[chosen.name, MEAN] for column in ("wer", "low", "high"))
    interval = f" (95% interval {range_text(low, high)})" if low >= 0 else f", with {TOO_FEW} for an interval"
    members = results.choices[chosen.name].get("members")
    lines = [
        f"Dev chose the system “{chosen.name}”. On test its mean WER is {wer:.1f}%{interval}.",
        f"“{chosen.name}” is {chosen.about}" + (f": {', '.join(members)}." if members else "."),
    ]
    if chosen is not baseline:
        lines.append(_against(results, chosen, baseline, "the baseline"))
    if single is not chosen and single is not baseline:
        lines.append(_against(results, chosen, single, "dev's best single system"))
    words, speakers = results.test_size
    snrs = (
        f", with noise added at an SNR of {', '.join(map(snr_label, results.snrs))}"
        if results.snrs
        else ", as recorded"
    )
    lines.append(
        f"Test has {counted(speakers, 'speaker')} in {counted(len(results.conditions), 'condition')}{snrs}: "
        f"{words / len(results.conditions):,.0f} words in each, on average."
        + NORMALISATIONS.get(results.facts.normalise, "")
    )
    return [*lines, HEARD[chosen.heard_noise]]


def warnings(results: Results) -> Iterator[str]:
    facts = results.facts
    if facts.stale_stages:
        yield f"STALE: made with --allow-stale from out-of-date stages ({', '.join(map(str, facts.stale_stages))})."
    if facts.is_synthetic_speech or facts.is_synthetic_noise:
        yield f"SYNTHETIC data: {results.data_name()}. These figures say nothing about real sound."
    if facts.shared_speakers:
        yield f"Training has {facts.shared_speakers} of the test's speakers, so WERs are lower than for new ones."
    if untaught := [name for name, choice in results.choices.items() if choice.get("equal_weights")]:
        yield f"Dev is too small to learn a vote from, so the members have equal weights in {', '.join(untaught)}."
    if facts.shares_first_passes:
        yield "HD's settings shared their first passes (--share-first-passes), so they are more alike than the paper's."
