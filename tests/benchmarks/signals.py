"""EM and the front-ends, each on one core."""

import contextlib
import importlib.util
import sys
import tracemalloc
from pathlib import Path

import numpy as np
from clock import fastest, timed
from hmmlearn.hmm import GMMHMM

from hushvote.audio.reading import read
from hushvote.audio.source import RATE
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.files import Page
from hushvote.frontends.enhancing import enhance_speakers
from hushvote.frontends.models import find_models
from hushvote.frontends.presets import LISTENING, read_hd_grid, read_presets
from hushvote.hmm.em import ErgodicGmmHmm
from hushvote.paths import CONF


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
    if not (importlib.util.find_spec("noisereduce") and options.deepfilternet):
        print("skipped the front-ends: install noisereduce, and give --deepfilternet", file=sys.stderr)
        return
    import noisereduce
    from deepfilternet import DeepFilterNet

    network = DeepFilterNet(*map(Path, options.deepfilternet.split(",")))
    with contextlib.chdir(options.an4):
        groups = by_speaker(read_sound_data_dir(Path("data/test_babble"))).values()
        speakers = [{each.id: read(each.source) for each in group} for group in groups]
    utterances = [samples for speaker in speakers for samples in speaker.values()]
    presets, grid = read_presets(), list(read_hd_grid(Page.read(CONF / "hd_grid.txt")).values())[:23]
    variants = {name: [presets[name]] for name in ("wf", "ss", "hmm", "hd", "hmm-mmse", LISTENING)}

    for name, inputs in (
        (f"{len(utterances)} utterances", speakers),
        ("one recording", [{"all": np.concatenate(utterances)}]),
    ):
        flat = [samples for speaker in inputs for samples in speaker.values()]
        peers = {
            "noisereduce": fastest(lambda flat=flat: [noisereduce.reduce_noise(samples, RATE) for samples in flat]),
            "DeepFilterNet3": timed(lambda flat=flat: [network.denoise(samples, RATE) for samples in flat])[0],
        }
        for label, denoisers in (variants | {"hd, 23 settings": grid}).items():
            models = find_models(options.an4 / "exp/hmm", denoisers[0].hmm_features).load()

            def enhance(inputs=inputs, denoisers=denoisers, models=models):
                return [len(versions) for versions in enhance_speakers(inputs, denoisers, models)]

            ours, peer = fastest(enhance), "DeepFilterNet3" if "mmse" in label else "noisereduce"
            yield (
                f"{label}, {name}",
                peer,
                peers[peer],
                ours,
                f"{sum(map(len, flat)) / RATE / ours:.0f} times real time",
            )
