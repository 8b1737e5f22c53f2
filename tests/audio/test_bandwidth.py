import pytest
import soxr

from helpers import RATE, hiss
from hushvote.audio.bandwidth import occupied_bandwidth
from hushvote.audio.reading import read
from hushvote.audio.synthetic import generate
from hushvote.audio.writing import to_pcm


def passed_through(samples, rate):
    """As a 16-bit file that was once at another rate."""
    return to_pcm(soxr.resample(soxr.resample(samples, RATE, rate), rate, RATE)) / 32768


@pytest.mark.parametrize("rate", [6000, 8000, 11025])
def test_an_earlier_rate_is_found(rate):
    assert 0.45 * rate < occupied_bandwidth([passed_through(hiss(1), rate)]) < 0.5 * rate


@pytest.mark.parametrize("name", ["rumble", "surf", "machinegun"])
def test_a_sloping_spectrum_has_no_end(name):
    assert occupied_bandwidth([generate(name)]) == RATE / 2


def test_real_speech_is_told_from_its_telephone_copy(real_data):
    for path in sorted((real_data / "librispeech/dev-clean").rglob("*.flac"))[::10]:
        assert occupied_bandwidth([read(path)]) == RATE / 2
        assert 3400 < occupied_bandwidth([passed_through(read(path), 8000)]) < 4000
