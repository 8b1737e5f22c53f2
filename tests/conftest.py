import fcntl
import os
from pathlib import Path

import pytest
from hypothesis import settings

import tiny
from helpers import hiss, put, syllables
from hushvote.hmm.features import KINDS
from hushvote.hmm.training import train_noise_hmm, train_speech_hmm

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("HUSHVOTE_TEST_DATA"):
        pytest.skip("HUSHVOTE_TEST_DATA does not name the folder of real data")
    return Path(os.environ["HUSHVOTE_TEST_DATA"])


@pytest.fixture(scope="session")
def model_dir(tmp_path_factory):
    """Small models of `syllables`, of hiss, and of a noise that is nothing like hiss."""
    folder = tmp_path_factory.mktemp("models")
    for kind, features in KINDS.items():
        speakers = [[syllables(6, seed)] for seed in range(10, 14)]
        train_speech_hmm(speakers, features, (5, 3), 5).save(folder / kind / "speech.npz")
        train_noise_hmm(hiss(3, seed=8).cumsum(), features, (2, 2), 3).save(folder / kind / "a_rumble.npz")
        train_noise_hmm(hiss(3, seed=9), features, (2, 2), 3).save(folder / kind / "hiss.npz")
    return folder


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory, worker_id):
    """All stages through real Kaldi, once for all of pytest's workers. Tests that change it take a copy."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    run, printed = tiny.Run(shared / "tiny"), shared / "tiny.out"
    with (shared / "tiny.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not printed.exists():
            tiny.build(run.folder)
            put(printed, run("--nj=2").stdout)
    run.printed = printed.read_text()
    return run
