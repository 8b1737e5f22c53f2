"""Gathering every result into exp/results, and reporting on it."""

import itertools
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from hushvote.files import read_json, read_text
from hushvote.report.documents import write_report
from hushvote.report.results import MEAN, Results, write_csv
from hushvote.transcripts.significance import compare, wer_interval
from hushvote.transcripts.wer import Errors


def _wer_rows(errors: dict[str, Any], conditions: list[dict[str, Any]]) -> tuple[list[list[Any]], list[list[Any]]]:
    """The rows of wer.csv and of intervals.csv."""
    wers, intervals = [], []
    for system, set_name in itertools.product(errors, conditions[0]["parts"] if conditions else ()):
        parts = [condition["parts"][set_name] for condition in conditions]
        speakers = sorted({speaker for part in parts for speaker in errors[system][part]})
        own, baseline = (
            np.array([[errors[name][part].get(speaker, [0] * 4) for part in parts] for speaker in speakers])
            for name in (system, "cmn")
        )
        names = [condition["name"] for condition in conditions]
        for name, counts in zip(names, own.sum(axis=0).tolist()):
            wers.append([system, set_name, name, *counts, round(Errors(*counts).wer, 2)])
        for name, columns in zip([*names, MEAN], [*([index] for index in range(len(names))), list(range(len(names)))]):
            counts, words = own[:, columns, 1:].sum(axis=-1), own[:, columns, 0]
            against = compare(counts, baseline[:, columns, 1:].sum(axis=-1), words)
            p = np.nan if against.too_few else round(against.p, 4)
            intervals.append([system, set_name, name, *np.round(wer_interval(counts, words), 2), p])
    return wers, intervals


def report(
    out: Path,
    *,
    systems: dict[str, Path],
    snr: list[Path],
    published: Path,
    facts: dict[str, Any],
    provenance: dict[str, str],
    samples: Path | None = None,
    subsets: Path | None = None,
) -> None:
    wers, intervals = _wer_rows(
        {name: read_json(folder / "errors.json") for name, folder in systems.items()}, facts["conditions"]
    )
    measured = {tuple(key): folder for key, folder in zip(facts["measurements"], snr)}
    scores = {key: read_json(folder / "scores.json") for key, folder in measured.items()}
    snrs = [
        [*key, round(each["snr_in"], 2), round(each["snr_out"], 2), round(each["stoi"], 3)]
        for key, each in scores.items()
    ]
    results = Results(
        facts=facts | {"provenance": provenance},
        wer=write_csv(out / "wer.csv", "system,set,condition,words,sub,del,ins,wer", wers),
        intervals=write_csv(out / "intervals.csv", "system,set,condition,wer,low,high,p_vs_cmn", intervals),
        snr=write_csv(out / "snr.csv", "method,noise,snr_in,snr_out,stoi", snrs),
        choices={name: read_json(folder / "choice.json") for name, folder in systems.items()},
        published=tomllib.loads(read_text(published)),
        examples={noise: folder / "example.npz" for (method, noise), folder in measured.items() if method == "hmm"},
        samples=samples,
        subsets=subsets,
    )
    write_report(results, out)
