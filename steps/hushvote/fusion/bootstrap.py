"""How sure a WER is: resampling speakers, each with all of their conditions."""

from dataclasses import dataclass

import numpy as np

from hushvote.arrays import Array, seeded

RESAMPLES = 10_000


@dataclass(frozen=True)
class Certainty:
    """For each condition, and last for their mean."""

    wer: Array
    low: Array  # the 95% percentile interval
    high: Array
    p: Array  # two-sided, for a WER equal to the baseline's


def bootstrap(errors: Array, baseline_errors: Array, words: Array) -> Certainty:
    """Shapes: (speakers, conditions). With one speaker nothing can be said, and the results are NaN."""
    speakers = len(words)
    draws = seeded("bootstrap").multinomial(speakers, np.full(speakers, 1 / speakers), RESAMPLES)
    draws = np.vstack([np.ones(speakers), draws])

    def rates(counts: Array) -> Array:
        by_condition = 100 * (draws @ counts) / np.maximum(draws @ words, 1)
        return np.column_stack([by_condition, by_condition.mean(axis=1)])

    wers, differences = rates(errors), rates(errors - baseline_errors)[1:]
    low, high = np.percentile(wers[1:], [2.5, 97.5], axis=0)
    tail = np.minimum((differences <= 1e-9).sum(axis=0), (differences >= -1e-9).sum(axis=0))
    unknown = 0 if speakers > 1 else np.nan
    return Certainty(wers[0], low + unknown, high + unknown, np.minimum(2 * (tail + 1) / (RESAMPLES + 1), 1) + unknown)
