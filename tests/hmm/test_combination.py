import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM

from hushvote.hmm.densities import expand
from hushvote.hmm.features import Features
from hushvote.hmm.model import Hmm
from hushvote.hmm.pmc import combine, linear_moments
from hushvote.hmm.vts import Pairs

FEATURES = Features(8, 4)


def random_hmm(states, mixtures, seed, spread=0.15):
    generator = np.random.default_rng(seed)
    start, transitions, weights = (
        generator.dirichlet(np.ones(shape[-1]) * 3, shape[:-1])
        for shape in ((states,), (states, states), (states, mixtures))
    )
    means, variances = (
        generator.normal(size=(states, mixtures, 5)),
        spread * generator.uniform(0.3, 1, (states, mixtures, 5)),
    )
    return Hmm(start, transitions, weights, means, variances, FEATURES)


def test_pmc_agrees_with_monte_carlo():
    speech, noise, gain = random_hmm(2, 3, 0), random_hmm(3, 2, 1), 2.5
    combined, generator = combine(speech, noise, gain), np.random.default_rng(0)
    linear_mean, linear_covariance = linear_moments(speech)

    def powers(model, state, mixture):
        cepstra = generator.normal(model.means[state, mixture], np.sqrt(model.variances[state, mixture]), (200_000, 5))
        return np.exp(np.linalg.solve(FEATURES.dct, cepstra.T).T)

    for i, k, u, m in [(0, 0, 0, 0), (1, 2, 1, 0), (0, 1, 2, 1)]:
        clean = powers(speech, i, k)
        assert linear_mean[i, k] == pytest.approx(clean.mean(axis=0), rel=0.01)
        assert linear_covariance[i, k] == pytest.approx(np.cov(clean.T), abs=0.02 * clean.var(axis=0).max())
        cepstra = np.log(clean + gain * powers(noise, u, m)) @ FEATURES.dct.T
        assert combined.means[3 * i + u, 2 * k + m] == pytest.approx(cepstra.mean(axis=0), abs=0.01)
        assert combined.variances[3 * i + u, 2 * k + m] == pytest.approx(cepstra.var(axis=0), rel=0.06)
        assert combined.weights[3 * i + u, 2 * k + m] == pytest.approx(speech.weights[i, k] * noise.weights[u, m])
        assert combined.transitions[3 * i + u, 5] == pytest.approx(speech.transitions[i, 1] * noise.transitions[u, 2])


def test_factored_posteriors_are_those_of_the_whole_product_model():
    speech, noise = random_hmm(3, 2, 0, 1), random_hmm(2, 2, 1, 1)
    pairs = Pairs(speech, noise, np.zeros(5), np.ones(5))
    product = GMMHMM(6, 4)
    product.startprob_, product.transmat_ = (
        np.kron(noise.start, speech.start),
        np.kron(noise.transitions, speech.transitions),
    )
    product.weights_ = np.kron(noise.weights, speech.weights)
    product.means_, product.covars_ = (each.reshape(6, 4, 5).astype(float) for each in (pairs.means, pairs.variances))
    frames = product.sample(200, random_state=0)[0]

    posteriors, _ = pairs.posteriors(expand(frames), 1, sequential=True)
    assert pytest.approx(product.predict_proba(frames), abs=1e-3) == posteriors.reshape(6, 4, -1).sum(axis=1).T
    assert pairs.means.reshape(2, 3, 2, 2, 5)[1, 2, 0, 1] == pytest.approx(
        np.logaddexp(speech.means[2, 1], noise.means[1, 0] + 1), abs=1e-5
    )
