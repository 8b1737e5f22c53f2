import numpy as np
import pytest
from pystoi import stoi

from helpers import RATE, hiss, syllables
from hushvote.audio.metrics import Meter, si_sdr
from hushvote.audio.reading import read


def test_si_sdr_ignores_scale():
    clean = syllables(3)
    noise = hiss(3, clean.std() / 10 ** (5 / 20))
    assert si_sdr(clean, 0.1 * (clean + noise)) == pytest.approx(5, abs=0.1)
    assert si_sdr(clean, clean) == 100


def test_estoi_is_pystois(real_data):
    for path in sorted((real_data / "librispeech/dev-clean").rglob("*.flac"))[::20]:
        clean = read(path)
        for level in (0.3, 3):
            noisy = clean + hiss(40, level * clean.std())[: len(clean)]
            assert Meter(clean).estoi(noisy) == pytest.approx(stoi(clean, noisy, RATE, extended=True), abs=0.003)


@pytest.mark.parametrize("clean", [np.zeros(0, np.float32), np.zeros(RATE, np.float32)])
def test_silence_has_no_measures(clean):
    assert np.isnan(list(Meter(clean).measure(clean, pesq=False).values())).all()
