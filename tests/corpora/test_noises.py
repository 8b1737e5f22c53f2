import numpy as np
import pytest

from helpers import RATE, hiss, put, save
from hushvote.corpora.noise_parts import cut_into_parts, load_noise
from hushvote.corpora.noises import find_noises, noise_at
from hushvote.errors import Problems, UserError


def test_files_and_subfolders_are_noises(tmp_path):
    for name in (
        "car.flac",
        "cafe\u0301 1.wav",
        "DKITCHEN/ch01.wav",
        "DKITCHEN/ch02.wav",
        "clips/a/1.wav",
        "clips/b/1.wav",
    ):
        save(tmp_path / name, hiss(0.2))
    for name in (".DS_Store", "._car.wav", "README.txt", "docs/LICENSE"):
        put(tmp_path / name, "not audio")
    problems = Problems()
    noises = {each.name: each for each in find_noises(tmp_path, (), problems)}
    assert not problems
    assert {name: len(each.clips) for name, each in noises.items()} == {
        "car": 1,
        "café 1": 1,
        "DKITCHEN": 1,
        "clips": 2,
    }
    assert noises["DKITCHEN"].clips[0].name == "ch01.wav"
    assert len(load_noise(noises["clips"])) == pytest.approx(0.38 * RATE)
    assert [each.name for each in find_noises(tmp_path, ("clips", "car"), problems)] == ["clips", "car"]


def test_clashes_are_named(tmp_path):
    for name in ("Clean.wav", "car.wav", "car.flac"):
        save(tmp_path / name, hiss(0.2))
    find_noises(tmp_path, (), problems := Problems())
    assert "cannot be called clean" in problems[0]
    assert "car.flac and" in problems[1]
    find_noises(tmp_path, ("bus",), problems := Problems())
    assert "no noise called bus" in problems[0]


def test_parts_share_no_sample_and_silence_is_refused(tmp_path):
    noise = noise_at(save(tmp_path / "mute.wav", np.zeros(RATE)))
    parts = cut_into_parts(np.arange(1000), noise)
    assert [(part[0], part[-1]) for part in parts.values()] == [(0, 299), (300, 549), (550, 999)]
    with pytest.raises(UserError, match="noise mute is silent"):
        load_noise(noise)
    with pytest.raises(UserError, match="its test part"):
        cut_into_parts(np.pad(hiss(1), (0, RATE)), noise)
