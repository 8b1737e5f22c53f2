import numpy as np
import pytest
import scipy.io
import soundfile

from helpers import RATE, decibels, put, save, vowel
from hushvote.audio.io import read, write
from hushvote.audio.source import Source, audio_files
from hushvote.errors import UserError


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype", "container", "least_db"),
    [
        ("a.wav", 44100, 2, "PCM_24", None, 60),
        ("a.wav", 8000, 1, "PCM_U8", None, 20),
        ("a.wav", 48000, 1, "FLOAT", None, 60),
        ("a.flac", 22050, 2, "PCM_16", None, 60),
        ("a.ogg", 44100, 2, None, None, 15),
        ("a.mp3", 44100, 1, None, None, 15),
        ("A.WAV", 16000, 1, "PCM_16", "NIST", 60),
    ],
)
def test_any_form_reads_as_the_same_sound(tmp_path, name, rate, channels, subtype, container, least_db):
    def tones(rate):
        return sum(0.2 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate) for hertz in (300, 1100))

    samples = read(save(tmp_path / name, np.column_stack([tones(rate)] * channels), rate, subtype, format=container))
    assert len(samples) == RATE
    assert decibels(tones(RATE)[800:-800], (samples - tones(RATE))[800:-800]) > least_db


def test_noisex_matlab_file_is_at_19980_hz(tmp_path):
    scipy.io.savemat(
        tmp_path / "volvo.mat", {"volvo": 9000 * np.sin(2 * np.pi * 500 * np.arange(19980) / 19980)[:, None]}
    )
    samples = read(tmp_path / "volvo.mat")
    assert len(samples) == RATE
    assert np.abs(np.fft.rfft(samples)).argmax() == 500


def test_headerless_is_big_endian(tmp_path):
    path = put(tmp_path / "a.wv1", np.array([1, -2, 300], ">i2").tobytes())
    assert (read(Source(str(path), headerless=True)) * 32768).tolist() == [1, -2, 300]


def test_segment_of_a_command(tmp_path):
    save(tmp_path / "a b.wav", vowel(2), subtype="FLOAT")
    source = Source(str(tmp_path), command="cat 'a b.wav'", start=0.5, end=1.25)
    assert np.array_equal(read(source), vowel(2)[8000:20000])


@pytest.mark.parametrize("sign", [1, -1])
def test_writing_scales_instead_of_clipping(tmp_path, sign):
    samples = np.array([0.1, sign * 2.0, 0.5], np.float32)
    write(tmp_path / "a.wav", samples)
    assert read(tmp_path / "a.wav") == pytest.approx(samples / 2, abs=1e-4)


def test_bad_files_are_refused_by_name(tmp_path):
    header = b"NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\nsample_rate -i 16000\nend_head\n"
    soundfile.write(tmp_path / "nan.wav", [0.1, np.nan], RATE, "FLOAT")
    for path, cause in [
        (put(tmp_path / "packed.sph", header.ljust(2000)), "shorten.*sph2pipe"),
        (tmp_path / "nan.wav", "NaN"),
        (put(tmp_path / "text.wav", "hello"), "cannot be read"),
        (put(tmp_path / "text.mat", "hello"), "MATLAB"),
        (tmp_path / "absent.wav", "no such file"),
    ]:
        with pytest.raises(UserError, match=f"{path.name}.*{cause}"):
            read(path)


def test_clutter_and_converted_copies_are_passed_over(tmp_path):
    for name in (".DS_Store", "._x.wav", "README", "__MACOSX/x.wav", "SA1.WAV", "SA1.WAV.wav", "x.wav"):
        put(tmp_path / name, "")
    assert [path.name for path in audio_files(tmp_path)] == ["SA1.WAV", "x.wav"]


def test_a_file_named_opus_is_opus(tmp_path):
    write(tmp_path / "a.opus", vowel())
    assert soundfile.info(tmp_path / "a.opus").subtype == "OPUS"
