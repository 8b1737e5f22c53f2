import numpy as np
import pytest
import scipy.io
import soundfile

from helpers import RATE, decibels, encode, hiss, put, save, vowel
from hushvote.audio.reading import read
from hushvote.audio.source import Source, audio_files
from hushvote.audio.writing import write
from hushvote.errors import UserError
from miniatures import shorten_sphere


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
    assert len(samples) == pytest.approx(RATE, abs=50 if name == "a.ogg" else 0)  # FFmpeg's, on a one-page Ogg
    assert decibels(tones(RATE)[800:15000], samples[800:15000] - tones(RATE)[800:15000]) > least_db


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
    soundfile.write(tmp_path / "nan.wav", [0.1, np.nan], RATE, "FLOAT")
    for path, cause in [
        (save(tmp_path / "huge.wav", 1e20 * vowel(), subtype="FLOAT"), "far beyond full scale"),
        (save(tmp_path / "opposite.wav", np.column_stack([vowel(), -vowel()])), "channels cancel"),
        (put(tmp_path / "cut.flac", save(tmp_path / "a.flac", hiss(3)).read_bytes()[:30000]), "not to its end"),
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


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.m4a", "aac"), ("a.mp4", "aac"), ("a.webm", "libopus"), ("a.oga", "flac"), ("a:b%d.mka", "pcm_s24le")],
)
def test_what_phones_and_browsers_record(tmp_path, name, codec):
    samples = read(encode(tmp_path / name, vowel(2), codec))
    assert audio_files(tmp_path) == [tmp_path / name]
    assert len(samples) == pytest.approx(2 * RATE, abs=1024)
    assert decibels(vowel(2)[:30000], samples[:30000] - vowel(2)[:30000]) > 10


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_streamed_wav_is_read_to_its_end(tmp_path, size):
    wave = save(tmp_path / "a.wav", vowel()).read_bytes()
    assert len(read(put(tmp_path / "b.wav", wave[:40] + size.to_bytes(4, "little") + wave[44:]))) == RATE


def test_an_mp3_is_whole_across_blocks_without_a_header_and_when_joined(tmp_path):
    samples = np.concatenate([hiss(3, 0.2), vowel(40)])
    path = save(tmp_path / "a.mp3", samples, bitrate_mode="VARIABLE", compression_level=0.3)
    assert read(path) == pytest.approx(soundfile.read(path)[0], abs=1e-3)
    frames = path.read_bytes()
    headerless = put(tmp_path / "b.mp3", frames[frames.index(frames[:2], 200) :])
    assert len(read(headerless)) == pytest.approx(len(samples), abs=3000)
    tagged = encode(tmp_path / "c.mp3", vowel(2), "libmp3lame").read_bytes()
    assert len(read(put(tmp_path / "d.mp3", 2 * tagged))) == pytest.approx(4 * RATE, abs=3000)


def test_shorten_sphere(tmp_path):
    samples = vowel(1)[:15872]
    assert read(put(tmp_path / "a.wv1", shorten_sphere(samples))) == pytest.approx(samples, abs=2**-15)
