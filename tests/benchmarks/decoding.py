"""Decoding against stock Kaldi: the same model, LM and features, on all cores, from MFCCs to confidences.

Each side is scored at the LM weight and penalty that are best for it on what it decoded.
"""

import contextlib
import gzip
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import stock
from clock import timed
from hushvote.tasks import decoding
from hushvote.tasks.lang import decoding_lang
from hushvote.tasks.tuning import choose_weights, hypotheses_of

from hushvote.corpora.datadir import read_fields
from hushvote.files import read_json, write_lines
from hushvote.fusion.rover import rover
from hushvote.fusion.voting import Voting
from hushvote.recognisers.kaldi.graph import make_graph
from hushvote.recognisers.kaldi.lang import read_words
from hushvote.recognisers.kaldi.programs import ark, call
from hushvote.transcripts.wer import score

LANG = Path("data/lang_test")
NARROWED = [
    (8, 300, 11, 700, 3),
    (9, 500, 12, 1000, 4),
    (10, 700, 13, 1500, 4),
    (10, 1000, 13, 2500, 5),
    (10, 1500, 13, 4000, 6),
]
TOLERANCE = 1.02


def recorded(system, part):
    """The arguments with which the run itself decoded."""
    job = read_json(Path(f"exp/log/exp/decode/{system}/{part}/1.json"))["calls"][0]
    return {name: Path(path) for name, path in job["inputs"].items()} | job["values"]


def lattices(job):
    return gzip.decompress((job["out"] / "lat.gz").read_bytes())


@contextlib.contextmanager
def inside(work_dir):
    """Work there with Kaldi's chatter hidden. A program that fails is still named."""
    os.chdir(work_dir)
    terminal = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    try:
        yield
    finally:
        os.dup2(terminal, 2)


def work(task, job):
    job["out"].mkdir()
    task(**job)
    if task is not decoding.supervise:
        hypotheses_of(lattices(job), LANG, job["model"], (job["lm_weight"], 0))


def on_all_cores(task, jobs):
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return timed(lambda: list(pool.map(work, [task] * len(jobs), jobs)))[0]


def tuned(jobs, references):
    """Hypotheses at the best weights."""
    weights, _ = choose_weights(list(zip(map(lattices, jobs), references)), read_words(LANG), jobs[0]["lm_weight"])
    return [hypotheses_of(lattices(job), LANG, job["model"], weights) for job in jobs]


def wers(hypotheses, references):
    return np.array([score(text, each.text).wer for each, text in zip(hypotheses, references)])


def noisy_subset(name, scratch):
    """Each speaker in two of the noises, by turns."""
    parts = sorted(path.name for path in Path("exp/decode/cmn").glob(f"{name}_*") if path.name != f"{name}_clean")
    jobs, references = [], []
    for index, part in enumerate(parts):
        job, text = recorded("cmn", part), read_fields(Path(f"data/{part}/text"))
        speakers = dict(list(read_fields(job["spk2utt"]).items())[index % 3 :: 3])
        references.append({key: text[key] for keys in speakers.values() for key in keys})
        write_lines(scratch / f"{part}.keys", references[-1])
        write_lines(scratch / f"{part}.speakers", (" ".join([speaker, *keys]) for speaker, keys in speakers.items()))
        call("subset-feats", ark(job["mfcc"]), ark(scratch / part), include=scratch / f"{part}.keys")
        jobs.append(job | {"mfcc": scratch / part, "spk2utt": scratch / f"{part}.speakers"})
    return jobs, references


def stock_graph(model, scratch):
    """The run's graph without its word penalty."""
    inputs = read_json(Path("exp/log/data/lang_test.json"))["calls"][0]
    lang, graph = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
    decoding_lang(
        lang, **{name: Path(path) for name, path in inputs["inputs"].items()}, **inputs["values"] | {"penalty": 0}
    )
    make_graph(lang, model, graph)
    return graph


def librispeech(options):
    with inside(options.librispeech), tempfile.TemporaryDirectory() as scratch:
        dev, test = (noisy_subset(name, Path(scratch)) for name in ("dev", "test"))

        def measure(task, subset, **changes):
            folder = Path(tempfile.mkdtemp(dir=scratch))
            jobs = [job | changes | {"out": folder / str(index)} for index, job in enumerate(subset[0])]
            return on_all_cores(task, jobs), wers(tuned(jobs, subset[1]), subset[1]).mean()

        as_stock = {"lm_weight": stock.LM_WEIGHT, "graph": stock_graph(dev[0][0]["model"], Path(scratch))}
        target = TOLERANCE * measure(stock.decode, dev, **as_stock)[1]

        def narrowed(**changes):
            meets = (beams for beams in NARROWED if measure(stock.decode, dev, beams=beams, **changes)[1] <= target)
            return changes | {"beams": next(meets, stock.STOCK)}

        peers = {
            "stock Kaldi": as_stock | {"beams": stock.STOCK},
            "stock, narrowed on dev": narrowed(**as_stock),
            "the same, with our acoustic scale and word penalty": narrowed(),
        }
        seconds, wer = measure(decoding.decode, test)
        for peer, changes in peers.items():
            their_seconds, their_wer = measure(stock.decode, test, **changes)
            notes = f"WER {wer:.1f} against {their_wer:.1f}; beams {changes['beams']}"
            yield "tri3b with confidences, noisy LibriSpeech", peer, their_seconds, seconds, notes


def hd_grid(options):
    """Every second test condition, clean first."""
    with inside(options.an4), tempfile.TemporaryDirectory() as scratch:
        settings = sorted(path.name for path in Path("exp/decode").glob("hd-p*"))
        noisy = sorted(path.name for path in Path("data").glob("test_*") if path.name != "test_clean")
        parts = ["test_clean", *noisy][::2]
        references = [read_fields(Path(f"data/{part}/text")) for part in parts]
        chosen = read_json(Path("exp/systems/hd-delta2/choice.json"))
        seconds, figures = {}, {}
        first = {part: recorded("hd-matched", part) | {"out": Path(scratch, part)} for part in parts}
        for side, task in (("ours", decoding.decode), ("stock", stock.decode)):
            jobs = {
                name: [
                    recorded(name, part)
                    | {"out": Path(scratch, f"{side}-{name}-{part}"), "supervision": first[part]["out"]}
                    for part in parts
                ]
                for name in settings
            }
            seconds[side] = on_all_cores(decoding.supervise, list(first.values())) if side == "ours" else 0
            seconds[side] += on_all_cores(task, [job for each in jobs.values() for job in each])
            heard = {name: tuned(each, references) for name, each in jobs.items()}
            table = np.array([wers(each, references) for each in heard.values()])
            fused = [
                rover(each, Voting(**chosen["voting"]), split=False) for each in zip(*map(heard.get, chosen["members"]))
            ]
            figures[side] = f"{table[:, 0].mean():.2f}, {table.mean():.2f}, {wers(fused, references).mean():.2f}"
    notes = f"clean, mean and fused WER {figures['ours']} against {figures['stock']}"
    yield (
        f"{len(settings)} HD settings on AN4, {len(parts)} conditions",
        "stock Kaldi",
        seconds["stock"],
        seconds["ours"],
        notes,
    )
