"""EM and the front-ends, each on one core."""

import importlib.util
import os
import sys
import tracemalloc
from pathlib import Path

import numpy as np
from clock import fastest, timed
from hmmlearn.hmm import GMMHMM
from hushvote.frontends.registry import enhance_variants

from hushvote.audio.reading import read
from hushvote.audio.source import RATE
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.frontends.models import load_models
from hushvote.frontends.presets import LISTENING, read_hd_grid, read_presets, settings_of
from hushvote.hmm.em import ErgodicGmmHmm


def em(options):
    generator = np.random.default_rng(0)
    means = generator.normal(size=(5, 5, 33))
    frames, lengths = (
        means.reshape(25, 33)[generator.integers(25, size=600_000)] + generator.normal(size=(600_000, 33)),
        [1500] * 400,
    )

    def iteration(model, frames):
        """Without the initialisation, where hmmlearn spends longer still."""
        model.startprob_, model.transmat_, model.weights_ = np.full(5, 0.2), np.full((5, 5), 0.2), np.full((5, 5), 0.2)
        model.means_, model.covars_ = means.copy(), np.ones((5, 5, 33))
        model._check()
        model._do_mstep(model._do_estep(frames, lengths)[0])

    theirs, single = fastest(lambda: iteration(GMMHMM(5, 5), frames), 2), frames.astype(np.float32)
    ours = fastest(lambda: iteration(ErgodicGmmHmm(5, 5), single))
    tracemalloc.start()
    iteration(ErgodicGmmHmm(5, 5), single)
    megabytes = (tracemalloc.get_traced_memory()[1] + single.nbytes) / 1e6
    tracemalloc.stop()
    yield "one EM iteration, 600,000 x 33, 5x5", "hmmlearn GMMHMM", theirs, ours, f"{megabytes:.0f} MB of arrays"


def front_ends(options):
    if not all(map(importlib.util.find_spec, ("noisereduce", "pyrnnoise"))):
        print("skipped the front-ends: install noisereduce and pyrnnoise", file=sys.stderr)
        return
    import noisereduce
    import rnnoise

    os.chdir(options.an4)
    groups = by_speaker(read_sound_data_dir(Path("data/test_babble"))).values()
    speakers = [[read(each.source) for each in group] for group in groups]
    utterances = [samples for speaker in speakers for samples in speaker]
    presets, grid = read_presets(), [settings_of(each) for each in read_hd_grid().values()][:23]

    for name, inputs in (
        (f"{len(utterances)} utterances", speakers),
        ("one recording", [[np.concatenate(utterances)]]),
    ):
        flat = [samples for speaker in inputs for samples in speaker]
        seconds = sum(map(len, flat)) / RATE
        peers = {
            "noisereduce": fastest(lambda flat=flat: [noisereduce.reduce_noise(samples, RATE) for samples in flat]),
            "RNNoise": timed(lambda flat=flat: [rnnoise.denoise(samples, RATE) for samples in flat])[0],
        }
        for label in ("wf", "ss", "hmm", "hd", "hd, 23 settings", "hmm-mmse", LISTENING):
            preset = presets[label.partition(",")[0]]
            models = load_models(Path("exp/hmm"), preset["features"]) if "features" in preset else None
            arguments = grid if "," in label else [settings_of(preset)], models

            def enhance(method=preset["method"], arguments=arguments, inputs=inputs):
                return [len(versions) for each in inputs for versions in enhance_variants(method, each, *arguments)]

            ours, peer = fastest(enhance), "RNNoise" if "mmse" in label else "noisereduce"
            yield f"{label}, {name}", peer, peers[peer], ours, f"{seconds / ours:.0f} times real time"
