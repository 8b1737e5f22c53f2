import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM

from helpers import hiss, put
from hushvote.errors import UserError
from hushvote.hmm.em import ErgodicGmmHmm
from hushvote.hmm.features import KINDS
from hushvote.hmm.model import load_hmm
from hushvote.hmm.training import train_noise_hmm, train_speech_hmm


def with_known_parameters(model):
    model.startprob_ = np.array([0.5, 0.3, 0.2])
    model.transmat_ = np.array([[0.9, 0.07, 0.03], [0.1, 0.8, 0.1], [0.05, 0.25, 0.7]])
    model.weights_ = np.array([[0.3, 0.7], [0.5, 0.5], [0.8, 0.2]])
    model.means_ = np.array([[[-9, -2], [-9, 2]], [[0, -2], [0, 2]], [[9, -2], [9, 2]]], float)
    model.covars_ = np.linspace(0.5, 1.5, 12).reshape(3, 2, 2)
    return model


@pytest.fixture(scope="module")
def known():
    model = with_known_parameters(GMMHMM(3, 2, init_params="", n_iter=1, random_state=0))
    return model, model.sample(6000)[0]


def test_em_recovers_a_known_model_and_never_lowers_the_likelihood(known):
    truth, frames = known
    model = ErgodicGmmHmm(3, 2, 15).fit(frames.astype(np.float32), [2000] * 3)
    states = np.argsort(model.means_[:, 0, 0])
    order = states[:, None], np.argsort(model.means_[states, :, 1], axis=1)
    assert model.transmat_[np.ix_(states, states)] == pytest.approx(truth.transmat_, abs=0.03)
    assert model.weights_[order] == pytest.approx(truth.weights_, abs=0.04)
    assert model.means_[order] == pytest.approx(truth.means_, abs=0.25)
    assert model.covars_[order] == pytest.approx(truth.covars_, rel=0.3)

    history = np.array(ErgodicGmmHmm(4, 3, 25).fit(frames.astype(np.float32)).monitor_.history)
    assert history[-1] > history[0] + 10
    assert np.diff(history).min() > -1e-6 * abs(history[-1])


def test_one_iteration_is_hmmlearns_own(known):
    _, frames = known
    theirs = with_known_parameters(GMMHMM(3, 2, init_params="", n_iter=1)).fit(frames, [4000, 2000])
    ours = with_known_parameters(ErgodicGmmHmm(3, 2, 1)).fit(frames, [4000, 2000])
    assert ours.monitor_.history[0] == pytest.approx(theirs.monitor_.history[0], rel=1e-5)
    assert ours.score(frames) == pytest.approx(theirs.score(frames), rel=1e-3)
    for name in ("startprob_", "transmat_", "weights_", "means_"):
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name), abs=1e-3)


def test_digital_silence_and_unused_mixtures_leave_a_sound_model():
    model = train_speech_hmm([[np.pad(hiss(0.02), 8000)]], KINDS["cepstra"], (5, 5), 8)
    assert np.isfinite(model.coefficients).all()
    assert model.variances.min() >= 0.01
    assert model.transitions.min() > 0


def test_a_file_of_format_1_opens(tmp_path):
    parameters = {"start": [1.0], "transitions": [[1.0]], "weights": [[1.0]]}
    parameters |= {"means": np.full((1, 1, 26), 3.0), "variances": np.full((1, 1, 26), 2.0)}
    np.savez(tmp_path / "stored.npz", format=1, features=[480, 160, 26, 700, 1e-8], **parameters)
    model = load_hmm(tmp_path / "stored.npz")
    assert model.features == KINDS["mel"]
    assert all(np.array_equal(getattr(model, name), values) for name, values in parameters.items())


def test_model_files(tmp_path):
    model = train_noise_hmm(hiss(0.05), KINDS["mel"], (4, 4), 2)
    model.save(tmp_path / "a.npz")
    loaded = load_hmm(tmp_path / "a.npz")
    assert loaded.features == KINDS["mel"]
    assert np.array_equal(loaded.coefficients, model.coefficients)
    np.savez(tmp_path / "later.npz", format=2)
    with pytest.raises(UserError, match="upgrade"):
        load_hmm(tmp_path / "later.npz")
    with pytest.raises(UserError, match="not a hushvote model"):
        load_hmm(put(tmp_path / "junk.npz", "junk"))
