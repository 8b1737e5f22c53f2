import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import RATE, decibels, hiss, syllables, vowel
from hushvote.arrays import seeded
from hushvote.audio.level import active_power
from hushvote.audio.mix import Noise, band_limit, join, mix
from hushvote.audio.stft import Stft
from hushvote.errors import UserError


def literal_p56(samples):
    """Method B, sample by sample, with thresholds a factor of two apart. In dB."""
    g, hangover = np.exp(-1 / (RATE * 0.03)), round(0.2 * RATE)
    thresholds = 2.0 ** np.arange(-15, 0)
    active, waited, p, q = np.zeros(15), np.full(15, hangover), 0.0, 0.0
    for x in samples:
        p = g * p + (1 - g) * abs(x)
        q = g * q + (1 - g) * p
        waited = np.where(q >= thresholds, 0, waited + 1)
        active += waited <= hangover
    levels = 10 * np.log10(np.sum(samples.astype(float) ** 2) / active[active > 0])
    excess = levels - 20 * np.log10(thresholds[active > 0])
    j = np.argmax(excess <= 15.9)
    return np.interp(15.9, excess[[j, j - 1]], levels[[j, j - 1]])


def test_active_level_is_p56s_and_ignores_pauses():
    speech = syllables(2)
    paused = np.pad(speech, 2 * RATE)
    assert 10 * np.log10(active_power(paused)) == pytest.approx(literal_p56(paused), abs=0.1)
    assert 10 * np.log10(active_power(paused) / active_power(np.pad(speech, RATE // 2))) == pytest.approx(0, abs=0.05)


@given(st.floats(-10, 30), st.sampled_from([0.01, 1, 10, -10]), st.sampled_from([0.3, 5]))
def test_mixture_has_the_snr_asked_for_even_if_it_would_clip(snr, gain, noise_seconds):
    speech, noise = np.float32(gain) * syllables(1), Noise(hiss(noise_seconds), "hiss")
    mixture = mix(speech, noise, (snr, snr), seeded(1))
    generator = seeded(1)
    generator.uniform()
    parts = np.column_stack([speech, noise.draw(len(speech), generator)]).astype(float)
    scaled = parts * np.linalg.lstsq(parts, mixture)[0]
    assert np.abs(mixture).max() <= 1
    assert np.abs(scaled.sum(axis=1) - mixture).max() < 1e-5
    assert 10 * np.log10(active_power(scaled[:, 0]) / np.mean(scaled[:, 1] ** 2)) == pytest.approx(snr, abs=0.01)


def test_snrs_fill_their_range():
    speech, noise = 0.3 * vowel(0.5), Noise(hiss(), "hiss")
    snrs = [decibels(speech, mix(speech, noise, (5, 15), seeded(seed)) - speech) for seed in range(100)]
    assert 4.5 < min(snrs) < 6 and 14 < max(snrs) < 15


def test_loops_and_joins_have_no_clicks():
    hum = np.sin(2 * np.pi * 53 * np.arange(5000) / RATE).astype(np.float32)
    for samples in (Noise(hum, "hum").draw(40000, seeded(0)), join([hum, -hum, hum[1234:]])):
        assert np.abs(np.diff(samples)).max() < 2 * np.abs(np.diff(hum)).max()


def test_silent_stretches_are_drawn_again_and_silent_noise_is_refused():
    gappy = Noise(np.pad(hiss(1), 10 * RATE), "gappy")
    assert all(gappy.draw(4000, seeded(seed)).any() for seed in range(50))
    with pytest.raises(UserError, match="mute is silent"):
        Noise(np.zeros(100, np.float32), "mute")


@pytest.mark.parametrize(("hertz", "gain"), [(15, 0), (200, 1), (6000, 1), (7900, 0)])
def test_band_limit(hertz, gain):
    tone = np.sin(2 * np.pi * hertz * np.arange(2 * RATE) / RATE).astype(np.float32)
    assert band_limit(tone)[RATE:].std() / tone.std() == pytest.approx(gain, abs=0.01)


@given(st.sampled_from([Stft(64, 32, False), Stft(480, 160), Stft(512, 128)]), st.integers(1, 3000))
def test_a_unit_filter_returns_its_input(stft, length):
    samples = hiss(1)[:length]
    assert stft.synthesise(stft.analyse(samples), length) == pytest.approx(samples, abs=1e-6)


def test_a_dc_offset_does_not_move_the_snr():
    speech, noise = 0.1 * syllables(2), Noise(hiss(), "hiss")
    plain, offset = (mix(speech + dc, noise, (5, 5), seeded(0)) - dc for dc in (np.float32(0), np.float32(0.1)))
    assert decibels(plain - speech, offset - speech) == pytest.approx(0, abs=0.05)
