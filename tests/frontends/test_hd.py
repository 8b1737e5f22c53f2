import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import ROOT, decibels, hiss, put, syllables, versions_of, vowel
from hushvote.errors import UserError
from hushvote.files import Page
from hushvote.frontends.filters.harmonic_decomposition import NOISE_KEPT
from hushvote.frontends.filters.harmonics import fit_residual, remove_voicing
from hushvote.frontends.filters.pitch import track_pitch
from hushvote.frontends.filters.tracking import running_minimum
from hushvote.frontends.presets import read_hd_grid

GRID = list(read_hd_grid(Page.read(ROOT / "conf/hd_grid.txt")).values())


@given(st.integers(40, 270), st.floats(0.5, 2))
def test_harmonic_removal_is_least_squares(period, growth):
    segment, n = hiss(1, 1, period)[: 2 * period], np.arange(2 * period)
    ramp = np.interp(n, [0, 2 * period], [0, 2]) + 0.5 / period
    ramp = 1 + (growth - 1) * (ramp - 0.5)  # 1 in the middle of the first period, `growth` in that of the second
    angles = 2 * np.pi * np.outer(n, np.arange(period // 2 + 1)) / period
    basis = ramp[:, None] * np.hstack([np.cos(angles), np.sin(angles)])
    residual = np.empty_like(segment)
    fit_residual(segment, growth, residual)
    assert residual == pytest.approx(segment - basis @ np.linalg.lstsq(basis, segment, rcond=1e-8)[0], abs=1e-4)


@pytest.mark.parametrize("pitch", [(80, 80), (110, 160), (300, 220)])
def test_a_gliding_vowel_is_tracked_and_removed(pitch):
    samples = vowel(1, pitch)
    tracked = track_pitch(samples + hiss(1))
    assert tracked[5:-5] == pytest.approx(np.linspace(*pitch, len(tracked))[5:-5], rel=0.03)
    assert decibels(samples[800:-800], remove_voicing(samples)[800:-800]) > 20


def test_the_residual_keeps_the_stated_share_of_noise():
    assert remove_voicing(hiss()).var() / hiss().var() == pytest.approx(NOISE_KEPT, abs=0.02)


@given(st.integers(1, 60), st.integers(1, 45))
def test_running_minimum(frames, window):
    values = hiss(1)[:frames, None]
    firsts = [max(0, min(t - min(window, frames) // 2, frames - window)) for t in range(frames)]
    assert running_minimum(values, window)[:, 0].tolist() == [values[first : first + window].min() for first in firsts]


def test_the_grid_is_the_papers_and_its_first_23_are_even():
    grid = [tuple(preset.parameters.values()) for preset in GRID]
    assert sorted(grid) == list(itertools.product((10, 20, 40), (0.05, 0.1, 0.2), (0.25, 0.5, 1), (0.05, 0.1, 0.125)))
    assert all(sorted(Counter(column).values()) == [7, 8, 8] for column in zip(*grid[:23]))


def test_every_fault_of_a_grid_is_named(tmp_path):
    grid = put(tmp_path / "grid", "p1 20 0.1 0.5 0.1\np1 20 0.1 0.5 0.1\np2 20 0,1 0.5 0.1\np3 20 0.1 -1 0.1\n")
    with pytest.raises(UserError, match=r"(?s)grid:2: p1 is listed twice.*grid:3: expected.*grid:4: rfs must be"):
        read_hd_grid(Page.read(grid))


def test_settings_differ_and_sharing_their_analysis_changes_nothing():
    noisy, grid = syllables(1) + np.pad(hiss(0.5), 4000), GRID
    together = versions_of(noisy, grid)
    assert len({version.tobytes() for version in together}) == 81
    assert np.array_equal(together[40], versions_of(noisy, grid[40:41])[0])
