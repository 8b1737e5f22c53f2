from dataclasses import replace

import numpy as np
import pytest
import soxr

from helpers import RATE, decibels, hiss, syllables, versions_of
from hushvote import api
from hushvote.frontends.models import Models, find_models
from hushvote.frontends.presets import read_presets

DENOISERS = ["wf", "ss", "hd", "hmm", "hmm-mmse"]


@pytest.fixture(params=[*DENOISERS, "listening"])
def enhance(request, model_dir):
    method, listening = request.param.replace("listening", "hmm-mmse"), request.param == "listening"
    return lambda samples, rate=RATE: api.enhance(samples, rate, method, models=model_dir, listening=listening)


def test_noise_is_reduced_without_leading_silence_and_at_any_level(enhance):
    speech = syllables(4)[4000:]
    noisy = speech + hiss(4, 0.05)[4000:]
    assert decibels(speech, enhance(noisy) - speech) > decibels(speech, noisy - speech) + 2
    assert decibels(enhance(noisy), 1024 * enhance(noisy / 1024) - enhance(noisy)) > 40
    assert decibels(enhance(noisy), enhance(noisy * 2**31) / 2**31 - enhance(noisy)) > 40
    assert decibels(enhance(noisy), enhance(noisy + 0.3) - 0.3 - enhance(noisy)) > 30


@pytest.mark.parametrize("length", [0, 1, 63, 1599, 1600, 1601])
def test_short_sound_keeps_its_length(enhance, length):
    for samples in (hiss()[:length], np.zeros(length), np.ones(length)):
        enhanced = enhance(samples)
        assert enhanced.shape == (length,)
        assert np.isfinite(enhanced).all()


def test_digital_silence_mutes_nothing_after_it(enhance):
    speech = syllables(3)
    enhanced = enhance(np.concatenate([np.zeros(2 * RATE), speech + hiss(3, 0.005)]))
    assert np.abs(enhanced[:RATE]).max() < 1e-6
    assert decibels(speech, enhanced[2 * RATE :] - speech) > 5


def test_long_recordings_are_pieced_together_exactly():
    samples = hiss(130)
    assert np.array_equal(api.enhance(samples, RATE, "cmn"), samples)


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
def test_other_rates_keep_their_shape_their_channels_and_their_treble(rate):
    speech = syllables(21.3, rate=rate)
    stereo = np.column_stack([speech + hiss(21.3, 0.05, rate=rate), np.zeros_like(speech)])
    assert decibels(stereo, api.enhance(stereo, rate, "cmn") - stereo + 1e-9) > 90
    enhanced = api.enhance(stereo, rate, "wf")
    assert enhanced.shape == stereo.shape
    assert not enhanced[:, 1].any()
    assert decibels(speech, enhanced[:, 0] - speech) > decibels(speech, stereo[:, 0] - speech) + 4


def test_hmm_mmse_spares_clean_speech_and_learns_a_noise_that_it_has_no_model_for(model_dir):
    models, speech = find_models(model_dir, "mel").load(), syllables(6)
    variant = [read_presets()["hmm-mmse"]]
    (spared,) = versions_of(speech, variant, models)
    assert decibels(speech, spared - speech) > 25
    noisy = speech + hiss(6, 0.05)
    for noises in ((), models.noises[:1]):
        (enhanced,) = versions_of(noisy, variant, Models(models.speech, noises))
        assert decibels(speech, enhanced - speech) > decibels(speech, noisy - speech) + 6


@pytest.mark.parametrize(
    ("samples", "settings", "cause"),
    [
        ([0.0, np.nan], {}, "NaN"),
        ([1e20, 0.0], {}, "far beyond"),
        ([1, 2], {}, "floats"),
        (np.zeros((2, 900)), {}, "transpose"),
        ([0.0], {"flor": 1}, "flor"),
        ([0.0], {"vsm": 1}, "settings of wf.*vsm"),
        ([0.0], {"floor_db": 8}, "floor_db must be a number from -200 to 0"),
        ([0.0], {"past": "0.9"}, "past must be a number"),
    ],
)
def test_bad_input_is_refused(samples, settings, cause):
    with pytest.raises(api.UserError, match=cause):
        api.enhance(samples, RATE, "wf", **settings)


@pytest.mark.parametrize("snr", [(5, 1), np.nan, -1000, "5:15", (1, 2, 3)])
def test_a_bad_snr_is_refused(snr):
    with pytest.raises(api.UserError, match="snr must be"):
        api.mix_noise(syllables(1), hiss(1), snr)


@pytest.mark.parametrize("stored_at", [8000, 16000, 44100])
def test_hmm_mmse_ignores_the_bands_that_telephone_speech_lacks(model_dir, stored_at):
    speech = syllables(6, rate=8000)
    speech, noisy = (soxr.resample(each, 8000, stored_at) for each in (speech, speech + hiss(6, 0.05, rate=8000)))
    found, all_bands = (
        decibels(speech, api.enhance(noisy, stored_at, "hmm-mmse", models=model_dir, **each) - speech)
        for each in ({}, {"bandwidth": 8000})
    )
    assert found > max(decibels(speech, noisy - speech) + 6, all_bands)


def test_hmm_mmse_variants_of_different_bandwidths_can_share_a_call(model_dir):
    models, noisy = find_models(model_dir, "mel").load(), [syllables(2) + hiss(2, 0.05)]
    variants = [replace(read_presets()["hmm-mmse"], bandwidth=hertz) for hertz in (8000, 2000, 8000)]
    together = versions_of(noisy[0], variants, models)
    assert not np.array_equal(*together[:2])
    for variant, version in zip(variants, together, strict=True):
        assert np.array_equal(versions_of(noisy[0], [variant], models)[0], version)
