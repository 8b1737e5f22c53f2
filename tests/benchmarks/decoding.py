"""Decoding against stock Kaldi: the same model, LM and features, from MFCCs to words with confidences.

Each side's beams, LM weight and word penalty are chosen on dev.
"""

import contextlib
import functools
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import stock
from clock import timed

from hushvote import api
from hushvote.corpora.datadir import read_fields
from hushvote.errors import Problems
from hushvote.experiment import layout
from hushvote.experiment.config import options_of, read_request
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.inputs import find_inputs
from hushvote.files import write_lines
from hushvote.recognisers.kaldi.graph import make_graph
from hushvote.recognisers.kaldi.programs import ark, call, quietly
from hushvote.recognisers.kaldi.tuning import choose_weights, hypotheses_of
from hushvote.stages import decode, prepare_data
from hushvote.transcripts.scoring import Scoring

MODEL, GRAPH = layout.model("tri3b"), layout.graph("tri3b")
NARROWED = [
    (8, 300, 11, 700, 3),
    (9, 500, 12, 1000, 4),
    (10, 700, 13, 1500, 4),
    (10, 1000, 13, 2500, 5),
    (10, 1500, 13, 4000, 6),
]
TOLERANCE = 1.02  # of stock's dev WER, within which a peer narrows its beams


@contextlib.contextmanager
def inside(work_dir):
    """Gives the run's experiment and a scratch folder, and hides Kaldi's chatter."""
    request = read_request(["--work-dir", str(work_dir)], resuming=True)
    options = options_of(request)
    inputs = find_inputs(options, Problems(), may_download=False, may_fetch_models=False)
    with quietly(), contextlib.chdir(work_dir), tempfile.TemporaryDirectory() as scratch:
        yield Experiment(request, options, inputs), Path(scratch)


def shards(datasets, scratch, turns=1):
    """With their references. With several turns, each dataset has only every so many speakers."""
    found = []
    for index, dataset in enumerate(datasets):
        features, text = layout.features("cmn", f"{dataset.name}/1"), read_fields(dataset.folder / "text")
        speakers = dict(list(read_fields(features / "spk2utt").items())[index % turns :: turns])
        said = {key: text[key] for keys in speakers.values() for key in keys}
        mfcc, spk2utt, keys = (scratch / f"{dataset.name}.{suffix}" for suffix in ("ark", "spk2utt", "keys"))
        write_lines(keys, said)
        write_lines(spk2utt, (" ".join([speaker, *own]) for speaker, own in speakers.items()))
        call("subset-feats", ark(features / "feats.ark"), ark(mfcc), include=keys)
        found.append((decode.ShardToDecode(MODEL, GRAPH, mfcc, spk2utt), said))
    return found


def ours(shard, options):
    decoder = shard.decoder()
    decoder.adapt_alone(decode.first_passes(options))
    return decoder.lattices(decode.lattice_pass(options))


class Side:
    """`lattices_of` takes a shard."""

    def __init__(self, lattices_of, lm_weight, dev):
        self.lattices_of = lattices_of
        decoded = [(lattices_of(shard), said) for shard, said in dev]
        self.weights, _ = choose_weights(decoded, layout.LANG_TEST, lm_weight, Scoring())
        self.dev_wer = np.mean([self._wer(lattices, said) for lattices, said in decoded])

    def _wer(self, lattices, said):
        heard = hypotheses_of(lattices, layout.LANG_TEST, MODEL, self.weights).text
        return api.score(said, {key: heard.get(key, []) for key in said}).wer

    def decode(self, shard, said):
        """Its seconds and its WER."""
        return timed(lambda: self._wer(self.lattices_of(shard), said))


def by_turns(sides, test):
    """Each side's seconds and mean WER. They take turns on each shard, so that a drift in speed hits all alike."""
    results = np.array([[side.decode(shard, said) for side in sides.values()] for shard, said in test])
    return dict(zip(sides, zip(results[..., 0].sum(axis=0), results[..., 1].mean(axis=0))))


def stock_graph(experiment, scratch):
    """The run's graph without its word penalty."""
    lang, graph = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
    (job,) = (job for job in prepare_data.jobs(experiment) if job.output == layout.LANG_TEST)
    replace(job, word_penalty=0).run(lang)
    make_graph(lang, MODEL, graph)
    return graph


def librispeech(options):
    """Each speaker in two of the six noises."""
    with inside(options.librispeech) as (experiment, scratch):
        noisy = [dataset for dataset in experiment.datasets if dataset.condition.noise]
        dev, test = (shards([each for each in noisy if each.split == split], scratch, 3) for split in ("dev", "test"))
        own_weight, plain_graph = experiment.options.lm_weight, stock_graph(experiment, scratch)

        def kaldi(**settings):
            return Side(functools.partial(stock.decode, **settings), settings["lm_weight"], dev)

        def narrowed(**settings):
            sides = (kaldi(beams=beams, **settings) for beams in [*NARROWED, stock.STOCK])
            return next((side for side in sides if side.dev_wer <= TOLERANCE * as_stock.dev_wer), as_stock)

        as_stock = kaldi(graph=plain_graph, lm_weight=stock.LM_WEIGHT, beams=stock.STOCK)
        peers = {
            "stock Kaldi": as_stock,
            "stock, narrowed on dev": narrowed(graph=plain_graph, lm_weight=stock.LM_WEIGHT),
            "the same, with our acoustic scale and word penalty": narrowed(graph=GRAPH, lm_weight=own_weight),
            "the same, with our silence weight too": narrowed(
                graph=GRAPH, lm_weight=own_weight, silence_weight=experiment.options.silence_weight
            ),
        }
        our_side = Side(functools.partial(ours, options=experiment.options), own_weight, dev)
        results = by_turns({"ours": our_side} | peers, test)
    seconds, wer = results["ours"]
    for name, peer in peers.items():
        notes = f"WER {wer:.1f} against {results[name][1]:.1f}; beams {peer.lattices_of.keywords['beams']}"
        yield "tri3b with confidences, noisy LibriSpeech", name, results[name][0], seconds, notes


def an4(options):
    with inside(options.an4) as (experiment, scratch):
        dev, test = (
            shards([each for each in experiment.datasets if each.split == split], scratch) for split in ("dev", "test")
        )
        lm_weight = experiment.options.lm_weight
        sides = {
            "ours": Side(functools.partial(ours, options=experiment.options), lm_weight, dev),
            "stock": Side(functools.partial(stock.decode, graph=GRAPH, lm_weight=lm_weight), lm_weight, dev),
        }
        (seconds, wer), (their_seconds, their_wer) = by_turns(sides, test).values()
    notes = f"WER {wer:.2f} against {their_wer:.2f}"
    yield "tri3b with confidences, AN4", "stock Kaldi, with our acoustic scale", their_seconds, seconds, notes
