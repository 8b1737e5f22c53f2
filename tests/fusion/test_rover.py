import random
import re

import numpy as np
import pytest

from helpers import SAVED_AS, execute, put, step
from hushvote.errors import UserError
from hushvote.fusion.rover import rover
from hushvote.fusion.voting import METHODS, Voting
from hushvote.tools import find
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.reading import read_hypotheses
from hushvote.transcripts.writing import write_hypotheses


def random_ctms(folder, seed, *, utterances, systems, pauses):
    """Noisy copies of random sentences, from a vocabulary small enough for many ties."""
    chance, lines = random.Random(seed), [[] for _ in range(systems)]
    for number in range(utterances):
        truth = [
            (chance.choice("abcde"), chance.choice([0, 0, 0, 0.6, 1.5]) * pauses) for _ in range(chance.randint(2, 12))
        ]
        for system in lines:
            time, heard = 0.0, []
            for word, pause in truth:
                heard += [
                    (chance.choice([word] * 4 + list("abC")), pause) for _ in range(chance.choice([0, 1, 1, 1, 1, 2]))
                ]
            for word, pause in heard if len(heard) > 1 else truth:
                duration = chance.randint(10, 40) / 100 if pauses else chance.randint(1, 4) / 8  # eighths abut exactly
                system.append(f"u{number:05} A {time:.3f} {duration:.3f} {word} {chance.randint(1, 10) / 10}\n")
                time += duration + pause
            if pauses:  # where a system runs out of words, NIST's binary wrongly takes the next utterance's first
                system.append(f"u{number:05} A 90.0 0.5 end 1\n")
    return [put(folder / f"{index}.ctm", "".join(system)) for index, system in enumerate(lines)]


def nist(files, output, *options):
    execute([find("rover"), *(word for file in files for word in ("-h", file, "ctm")), "-o", output, *options])
    return output


def assert_same(ours, theirs):
    """Line for line, up to the last digit of a mean time."""
    our_rows, their_rows = (
        np.array([line.split() for line in path.read_text().splitlines()]) for path in (ours, theirs)
    )
    assert our_rows[:, [0, 4]].tolist() == their_rows[:, [0, 4]].tolist()
    assert np.char.lower(our_rows[:, 1]).tolist() == np.char.lower(their_rows[:, 1]).tolist()
    assert np.abs(our_rows[:, [2, 3, 5]].astype(float) - their_rows[:, [2, 3, 5]].astype(float)).max() < 0.0011


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("systems", "alpha", "null"), [(3, 1, 0), (4, 0.7, 0.7), (5, 0.3, 0.4)])
def test_whole_utterances_as_nists_binary(tmp_path, method, systems, alpha, null):
    files = random_ctms(tmp_path, systems, utterances=1000, systems=systems, pauses=False)
    ours = rover(list(map(read_hypotheses, files)), Voting(method, alpha, null), split=False)
    write_hypotheses(tmp_path / "ours.ctm", ours)
    assert_same(tmp_path / "ours.ctm", nist(files, tmp_path / "nist.ctm", "-m", method, "-a", alpha, "-c", null))


@pytest.mark.parametrize("flags", [[], ["-T"], ["-s"]])
def test_step_replaces_nists_binary_pauses_included(tmp_path, flags):
    files = random_ctms(tmp_path, 0, utterances=500, systems=3, pauses=True)
    options = ["-m", "maxconf", "-a", "0.7", "-c", "0.5", *flags]
    step("rover", *(word for file in files for word in ("-h", file, "ctm")), "-o", tmp_path / "ours.ctm", *options)
    assert_same(tmp_path / "ours.ctm", nist(files, tmp_path / "nist.ctm", *options))


def test_nists_own_demo(real_data, tmp_path):
    demo = real_data / "nist-rover"
    step("rover", "-m", "avgconf", "-o", tmp_path / "out.ctm", *(demo / f"sys{number}.ctm" for number in (1, 2, 3)))
    assert_same(tmp_path / "out.ctm", demo / "rover.ctm")


@pytest.mark.parametrize("saved", SAVED_AS)
def test_files_as_people_save_them(tmp_path, saved):
    ctm = ";; a comment\nu1 1 0.00 0.50 a;b 0.9\nu1 1 0.50 0.50 <b>é 0.8\nu2 1 0.00 0.10 @ 1\n"
    for name, text in (("hyp", ctm), ("text", "u1 a;b <b>e\u0301\nu2\n")):
        assert read_hypotheses(put(tmp_path / name, SAVED_AS[saved](text))).text == {"u1": ["a;b", "<b>é"], "u2": []}


@pytest.mark.parametrize("line", ["u1 1 0,5 0,1 b 0,9", "u1 1 0.5 0.1", "u1 1 0.5 0.1 two words", "u1 1 nan 0.1 b 1"])
def test_bad_lines_are_named(tmp_path, line):
    with pytest.raises(UserError, match="hyp:2: expected"):
        read_hypotheses(put(tmp_path / "hyp", f"u1 1 0.0 0.5 a 0.9\n{line}\n"))


def test_a_missing_utterance_votes_null_and_is_named(tmp_path):
    texts = ["u1 a b\nu2 x\n", "u1 a c\n", "u1 A c d\n"]
    done = step("rover", "-o", tmp_path / "out", *(put(tmp_path / f"{n}.txt", text) for n, text in enumerate(texts)))
    assert (tmp_path / "out").read_text() == "u1 a c\nu2\n"
    assert "1.txt lacks 1 utterance(s), which count as empty: u2" in done.stderr


def test_what_cannot_be_fused_is_refused(tmp_path):
    a, b, other = put(tmp_path / "a", "u1 x\n"), put(tmp_path / "b", "u1 y\n"), put(tmp_path / "c", "v1 y\n")
    assert "without a confidence" in step("rover", "-a", "0.5", "-o", tmp_path / "out", a, b, ok=False).stderr
    assert "shares no id" in step("rover", "-o", tmp_path / "out", a, other, ok=False).stderr
    assert "also an input" in step("rover", "-o", a, a, b, ok=False).stderr
    assert "a CTM needs times" in step("rover", "-o", tmp_path / "out.ctm", a, b, ok=False).stderr
    assert not (tmp_path / "out.ctm").exists()
    percent = put(tmp_path / "percent.ctm", "u1 1 0.0 0.1 y 35\n")
    assert (
        "percent.ctm has confidences above 1"
        in step("rover", "-a", "0.5", "-o", "out", percent, percent, ok=False).stderr
    )


def test_a_long_text_is_cut_where_the_systems_agree():
    words = random.Random(0).choices("abcdefghijklm", k=40_000)
    copies = [[word for at, word in enumerate(words) if at % 30 != skipped] for skipped in (0, 10, 20)]
    assert rover([Hypotheses.from_text({"u": each}) for each in copies]).words == words


def test_log_scores_a_negative_null_and_missing_confidences_as_nists_binary(tmp_path):
    files = random_ctms(tmp_path, 0, utterances=300, systems=3, pauses=False)
    for path in files:
        put(path, re.sub(r"(?m) (\S+)$", r" -\1", path.read_text()))
    for options in (["-m", "meth1", "-a", "0.7", "-c", "-0.5"], ["-m", "maxconfa", "-a", "0.7"], ["-m", "meth1"]):
        if len(options) == 2:
            put(files[0], re.sub(r"(?m) \S+$", "", files[0].read_text()))
        step("rover", "-o", tmp_path / "ours.ctm", *options, *files)
        assert_same(tmp_path / "ours.ctm", nist(files, tmp_path / "nist.ctm", *options))


def test_alternatives_offer_what_the_others_heard(tmp_path):
    either = "u 1 * * <ALT_BEGIN>\nu 1 0.0 0.1 fox\nu 1 * * <ALT>\nu 1 0.0 0.1 box\nu 1 * * <ALT_END>\n"
    systems = [read_hypotheses(put(tmp_path / "a.ctm", text)) for text in (either, "u 1 0.0 0.1 box\n")]
    assert rover(systems).words == ["box"]


def test_one_side_of_a_call_does_not_vote_on_the_other(tmp_path):
    both, side = (
        put(tmp_path / "a", "c A 0.0 0.3 good\nc B 1.0 0.3 hello\n"),
        put(tmp_path / "b", "c B 1.0 0.3 hello\n"),
    )
    step("rover", "-o", tmp_path / "out.ctm", both, side, side)
    assert (tmp_path / "out.ctm").read_text().split()[:5] == ["c", "B", "1.000", "0.300", "hello"]


def test_weights():
    systems = [Hypotheses.from_text({"u": [word]}) for word in "aab"]
    assert rover(systems).words == ["a"]
    assert rover(systems, weights=[1, 1, 2.5]).words == ["b"]


def test_a_long_recording_is_cut_at_its_pauses():
    words = [(str(index % 50), index * 0.3 + index // 20 * 2, 0.3, 1.0) for index in range(40_000)]
    fused = rover([Hypotheses.from_words({"talk": each}) for each in (words[::2], words, words)])
    assert np.array_equal(fused.words, [word for word, *_ in words])


def test_a_stored_fusion_keeps_its_word_order(tmp_path):
    fused = rover(list(map(read_hypotheses, random_ctms(tmp_path, 0, utterances=50, systems=3, pauses=False))))
    write_hypotheses(tmp_path / "fused.ctm", fused.with_rising_starts())
    assert read_hypotheses(tmp_path / "fused.ctm").text == fused.text


def test_two_channels_stay_apart_however_they_are_labelled(tmp_path):
    files = [
        put(tmp_path / f"{a}.ctm", f"call {a} 0.0 1.0 hello\ncall {b} 0.0 1.0 bye\n") for a, b in ("AB", "12", "ab")
    ]
    step("rover", "-o", tmp_path / "out.ctm", *files)
    assert [line.split()[1::3] for line in (tmp_path / "out.ctm").read_text().splitlines()] == [
        ["A", "hello"],
        ["B", "bye"],
    ]
