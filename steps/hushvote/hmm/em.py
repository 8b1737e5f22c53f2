"""k-means and EM for ergodic GMM-HMMs (Nilsson et al., section 3), on hmmlearn."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM
from hmmlearn.hmm import GMMHMM
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from hushvote.arrays import Array
from hushvote.hmm.densities import coefficients, even_bounds, expand, sum_components

LEAST_PROBABILITY = 1e-6  # keeps the model ergodic and every mixture alive
KMEANS_FRAMES = 30_000


def _cluster(frames: Array, clusters: int) -> Array:
    if len(frames) <= clusters:
        return np.arange(len(frames))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # digital silence repeats frames
        sample = frames[:: len(frames) // KMEANS_FRAMES + 1]
        kmeans = KMeans(clusters, n_init=1, max_iter=30, random_state=0).fit(sample)
    return kmeans.predict(frames)


def probabilities(counts: Array) -> Array:
    shares = np.maximum(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300), LEAST_PROBABILITY)
    return shares / shares.sum(axis=-1, keepdims=True)


class ErgodicGmmHmm(GMMHMM):
    """hmmlearn's model and forward-backward, with densities and statistics as matrix products.

    Unlike its parent it centres variances on the new means, floors them at every step, and survives unused mixtures.
    """

    def __init__(self, n_components: int = 1, n_mix: int = 1, n_iter: int = 20, min_covar: float = 1e-2) -> None:
        super().__init__(n_components, n_mix, min_covar, n_iter=n_iter, tol=-np.inf, implementation="scaling")

    def _init(self, frames: Array, lengths: Sequence[int] | None = None) -> None:
        """Cluster into states, then each state into mixtures. Parameters that are already set stay."""
        self.n_features = frames.shape[1]
        if hasattr(self, "means_"):
            return
        states = _cluster(frames, self.n_components)
        shape = (self.n_components, self.n_mix, self.n_features)
        self.means_ = np.broadcast_to(frames.mean(axis=0, dtype=np.float64), shape)
        self.covars_ = np.broadcast_to(frames.var(axis=0, dtype=np.float64) + self.min_covar, shape)
        stats = self._initialize_sufficient_statistics()
        stats["start"] += np.bincount(states, minlength=self.n_components)
        np.add.at(stats["trans"], (states[:-1], states[1:]), 1)
        for state in np.unique(states):
            members = frames[states == state]
            membership = _cluster(members, self.n_mix) == np.arange(self.n_mix)[:, None]
            stats["moments"][state] = membership.astype(np.float32) @ expand(members).T
        self._do_mstep(stats)

    def _initialize_sufficient_statistics(self) -> dict[str, Any]:
        moments = np.zeros((self.n_components, self.n_mix, 2 * self.n_features + 1))
        return BaseHMM._initialize_sufficient_statistics(self) | {"moments": moments}

    def _evaluate(self, frames: Array) -> tuple[Array, Array, Array, Array]:
        expanded = expand(frames)
        terms = coefficients(self.weights_, self.means_, self.covars_) @ expanded
        return expanded, terms, *sum_components(terms, even_bounds(self.n_components, self.n_mix))

    def _compute_log_likelihood(self, frames: Array) -> Array:
        return self._evaluate(frames)[2].T.astype(np.float64)

    def _compute_likelihood(self, frames: Array) -> Array:
        """Likelihoods relative to each frame's best state, which cannot underflow. The callers below undo that."""
        self._expanded, self._terms, log_densities, self._totals = self._evaluate(frames)
        best = log_densities.max(axis=0)
        self._log_scale = best.sum(dtype=np.float64)
        return np.ascontiguousarray(np.exp(np.maximum(log_densities - best, -80)).T, np.float64)

    def _fit_scaling(self, frames: Array) -> tuple[Any, ...]:
        lattice, log_probability, *rest = super()._fit_scaling(frames)
        return lattice, log_probability + self._log_scale, *rest

    def _score_scaling(self, *arguments: Any, **options: Any) -> Any:
        return self._score_log(*arguments, **options)

    def _accumulate_sufficient_statistics(
        self, stats: dict[str, Any], frames: Array, lattice: Array, posteriors: Array, forward: Array, backward: Array
    ) -> None:
        stats["nobs"] += 1
        stats["start"] += posteriors[0]
        stats["trans"] += self.transmat_ * (forward[:-1].T @ (lattice[1:] * backward[1:]))
        shares = self._terms.reshape(self.n_components, self.n_mix, -1)
        shares *= np.maximum(posteriors.T, 1e-15).astype(np.float32)[:, None] / self._totals[:, None]
        stats["moments"] += (self._terms @ self._expanded.T).reshape(stats["moments"].shape)

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        counts = stats["moments"][..., -1:]
        used = counts > 1e-3
        means, squares = np.split(stats["moments"][..., :-1] / np.maximum(counts, 1e-3), 2, axis=-1)
        self.startprob_, self.transmat_ = probabilities(stats["start"]), probabilities(stats["trans"])
        self.weights_ = probabilities(counts[..., 0])
        self.means_ = np.where(used, means, self.means_)
        self.covars_ = np.where(used, np.maximum(squares - means**2, self.min_covar), self.covars_)
