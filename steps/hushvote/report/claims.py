"""The answer in words, and the papers' claims held against this run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hushvote.report.cells import interval, p_value
from hushvote.report.results import ORACLES, Results

# Each claim says that the first system's mean test WER is below that of each other one.
ORDERINGS = {
    "tri3b is the best of the ladder": ("tri3b", "mono0a", "tri1", "tri2a", "tri2b"),
    "The Wiener filter improves on CMN": ("wf", "cmn"),
    "Spectral subtraction improves on CMN": ("ss", "cmn"),
    "HD* is the best single denoiser": ("hd-star", "cmn", "wf", "ss"),
    "A subset chosen by eq. 1 beats the one best HD setting": ("hd-delta2", "hd"),
    "Fusing the four denoisers beats each of them": ("cfr", "cmn", "wf", "ss", "hd-star"),
    "Confidences improve the vote": ("cfr", "wfr"),
    "Fusing different denoisers beats fusing HD's settings": ("cfr", "hd-delta0"),
}
COMPARABLE = 0.5  # points of WER


@dataclass(frozen=True)
class Claim:
    paper: str
    text: str
    held: bool
    evidence: str


def answer(results: Results) -> str:
    if not results.ranking:
        best = results.snr[~results.snr.method.isin(ORACLES)].groupby("method").snr_out.mean()
        if best.empty:
            return "This run has no results."
        return f"{best.idxmax()} gives the highest mean output SNR: {best.max():.1f} dB."
    system = next(system for system in results.ranking if system not in ORACLES)
    row, relative = results.at(system), results.change(system)
    text = f"{system} has the lowest mean test WER: {row.wer:.1f}% (95% interval {interval(row)})."
    if system == "cmn" or not relative:
        return text + " Nothing here improves on doing no denoising." * (len(results.ranking) > 1)
    text += f" That is {-relative:.0f}% fewer errors than cmn's {results.at('cmn').wer:.1f}%"
    if np.isnan(row.p_vs_cmn):
        return text + ", but the test speakers are too few to tell whether that is chance."
    p = p_value(row.p_vs_cmn)
    verdict = "is unlikely to be chance" if row.p_vs_cmn < 0.05 else "may be chance"
    return text + f", a difference that {verdict} (sign flips over speakers, p {'= ' * (p[0] != '<')}{p})."


def warnings(results: Results) -> Iterator[str]:
    if stale := results.facts["stale_stages"]:
        yield f"STALE: made with --allow-stale from out-of-date stages ({', '.join(map(str, stale))})."
    if shared := results.facts["shared_speakers"]:
        yield f"{shared} of the test speakers are also in the training set, so WERs are lower than for new speakers."
    if results.facts["synthetic_speech"] or results.facts["synthetic_noise"]:
        yield f"SYNTHETIC data: {results.data_name()}. These figures say nothing about real sound."


def claims(results: Results) -> Iterator[Claim]:
    def wers(*systems: str) -> str:
        return ", ".join(f"{system} {results.at(system).wer:.2f}" for system in systems)

    for text, systems in ORDERINGS.items():
        if len(results.present(*systems)) == len(systems):
            held = all(results.at(systems[0]).wer < results.at(other).wer for other in systems[1:])
            yield Claim("Fusion", text, held, wers(*systems))
    if len(results.present("hd-delta1", "hd-delta0")) == 2:
        held = results.at("hd-delta1").wer - results.at("hd-delta0").wer <= COMPARABLE
        text = f"Eq. 1 with test WERs comes close to the best subset (within {COMPARABLE})"
        yield Claim("Fusion", text, held, wers("hd-delta1", "hd-delta0"))
    if results.search:
        with_test, with_dev = (results.search["picks"][name]["pearson"] for name in ("hd-delta1", "hd-delta2"))
        if None not in (with_test, with_dev):
            text = "Eq. 1 follows the ROVER WER, and more closely with test WERs than with dev WERs"
            yield Claim("Fusion", text, with_test > with_dev > 0, f"correlations {with_test:.2f} and {with_dev:.2f}")

    for row in results.snr[results.snr.method == "hmm"].itertuples():
        evidence = f"{row.snr_in:.1f} to {row.snr_out:.1f} dB"
        yield Claim("HMM", f"The method raises the SNR in {row.noise} noise", row.snr_out > row.snr_in, evidence)
        if published := results.published["snr"].get(row.noise):
            yield Claim("HMM", f"It reaches {published} dB in {row.noise} noise", row.snr_out >= published, evidence)
