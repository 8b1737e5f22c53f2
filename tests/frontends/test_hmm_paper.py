"""The fast enhancer against the paper's equations, written out one by one."""

import itertools

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from helpers import decibels, hiss, syllables, versions_of
from hushvote.frontends.hmm import HmmFilter
from hushvote.frontends.models import Models, find_models

L, D = 64, 33
C = np.array(
    [[np.sqrt((2 if i else 1) / D) * np.cos(i * (j + 0.5) * np.pi / D) for j in range(D)] for i in range(D)]
)  # 9


def linear(model, j, k):
    inverse = np.linalg.inv(C)
    mean, covariance = inverse @ model.means[j, k], inverse @ np.diag(model.variances[j, k]) @ inverse.T  # 17
    mean = np.exp(mean + np.diag(covariance) / 2)
    return mean, np.outer(mean, mean) * (np.exp(covariance) - 1)  # 18


def literal(x, speech, noise, g, a, floor_db, posterior_weights):
    states = list(itertools.product(range(len(speech.start)), range(len(noise.start))))
    mixtures = list(itertools.product(range(speech.weights.shape[1]), range(noise.weights.shape[1])))
    pi = np.array([speech.start[i] * noise.start[u] for i, u in states])  # 14
    A = np.array([[speech.transitions[i, j] * noise.transitions[u, v] for j, v in states] for i, u in states])  # 15
    c = np.array([[speech.weights[j, k] * noise.weights[v, m] for k, m in mixtures] for j, v in states])  # 16
    densities, speech_p, noise_p = [], [], []
    for (j, v), (k, m) in itertools.product(states, mixtures):
        (s_mean, s_covariance), (w_mean, w_covariance) = linear(speech, j, k), linear(noise, v, m)
        mean, covariance = s_mean + g * w_mean, s_covariance + g**2 * w_covariance  # 19
        log_mean = np.log(mean) - np.log(np.diag(covariance) / mean**2 + 1) / 2  # 20
        log_covariance = np.log(covariance / np.outer(mean, mean) + 1)
        densities.append(multivariate_normal(C @ log_mean, np.diag(C @ log_covariance @ C.T)))  # 21, 11
        speech_p.append([*s_mean, *s_mean[-2:0:-1]])  # 22
        noise_p.append([*w_mean, *w_mean[-2:0:-1]])

    level = (1 + g) / np.mean(x.astype(float) ** 2)
    padded = np.pad(x, L // 2, mode="reflect")
    y, windows, alpha = np.zeros(len(padded)), np.zeros(len(padded)), None
    for start in range(0, len(padded) - L + 1, L // 2):
        block = np.fft.fft(padded[start : start + L] * np.hamming(L))
        cepstrum = C @ np.log(level * np.abs(block[:D]) ** 2 + (1 + g) * 1e-4 * L)  # 3, 7, 8
        b = c * np.reshape([density.pdf(cepstrum) for density in densities], c.shape)
        alpha = (pi if alpha is None else alpha @ A) * b.sum(axis=1)  # 12
        alpha /= alpha.sum()
        theta = (alpha[:, None] * (b / b.sum(axis=1, keepdims=True) if posterior_weights else c)).ravel()  # 23
        s, w = theta @ np.power(speech_p, a / 2), theta @ np.power(noise_p, a / 2)  # 24
        H = np.maximum((s / (s + g ** (a / 2) * w)) ** (1 / a), 10 ** (floor_db / 20))  # 25, 26
        y[start : start + L] += np.fft.ifft(block * H).real  # 27
        windows[start : start + L] += np.hamming(L)
    return (y / windows)[L // 2 : -L // 2]


@pytest.mark.parametrize(("a", "posterior_weights"), [(1, False), (2, False), (1, True)])
def test_enhancer_agrees_with_a_literal_loop(model_dir, a, posterior_weights):
    models, noisy = find_models(model_dir, "cepstra").load(), (syllables(1) + hiss(1, 0.05))[3200:6400]
    variant = {"a": a, "floor_db": -24, "posterior_weights": posterior_weights}
    (fast,) = versions_of(
        noisy, [HmmFilter(features="cepstra", snrs=(3,), **variant)], Models(models.speech, models.noises[1:])
    )
    slow = literal(noisy, models.speech, models.noises[1], 10**-0.3, **variant)
    assert decibels(slow, fast - slow) > 70


def test_noise_model_and_gain_are_found_by_likelihood(model_dir):
    models, speech = find_models(model_dir, "cepstra").load(), syllables(3)
    noisy, variant = speech + hiss(3, speech.std() / 10**0.5), {"a": 1, "floor_db": -24, "posterior_weights": False}
    (blind,) = versions_of(
        noisy,
        [
            HmmFilter(
                features="cepstra",
                snrs=(
                    -10,
                    0,
                    10,
                    20,
                    30,
                ),
                **variant,
            )
        ],
        models,
    )
    (told,) = versions_of(
        noisy, [HmmFilter(features="cepstra", snrs=(10,), **variant)], Models(models.speech, models.noises[1:])
    )
    assert np.array_equal(blind, told)
