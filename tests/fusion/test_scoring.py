import random
import re

import numpy as np
import pytest
from scipy import stats

from helpers import execute, put, step
from hushvote import api
from hushvote.fusion.bootstrap import bootstrap
from hushvote.tools import find


def test_totals_are_compute_wers(tmp_path):
    chance = random.Random(0)
    for name in ("ref", "hyp"):
        lines = (f"u{n:04} {' '.join(chance.choices('ABCD', k=chance.randint(0, 12)))}\n" for n in range(1000))
        put(tmp_path / name, "".join(line for line in lines if name == "ref" or chance.random() > 0.05))
    kaldi = execute([find("compute-wer"), "--text", "--mode=all", "ark:ref", "ark:hyp"], cwd=tmp_path).stdout
    ours = step("score", "ref", "hyp", cwd=tmp_path).stdout
    assert re.fullmatch(r"%WER [\d.]+ \[ \d+ / \d+, \d+ ins, \d+ del, \d+ sub \]\n", ours)
    assert ours.split(",")[0] == kaldi.split(",")[0]


def test_alignments_case_and_noise_marks(tmp_path):
    put(tmp_path / "ref", "u1\tONE <NOISE> TWO\tTHREE FOUR\n")
    put(tmp_path / "hyp", "u1 one too three four five\n")
    assert step("score", "--alignments", "true", "ref", "hyp", cwd=tmp_path).stdout.splitlines() == [
        "u1 ref ONE  TWO  THREE  FOUR  ***",
        "u1 hyp ONE  TOO  THREE  FOUR  FIVE",
        "u1 op  C    S    C      C     I",
        "%WER 50.00 [ 2 / 4, 1 ins, 0 del, 1 sub ]",
    ]


def test_a_sentence_may_come_as_one_string():
    assert api.score({"u": "one two"}, {"u": "one too"}) == api.Errors(words=2, substitutions=1)
    assert api.Hypotheses.from_text({"u": "one two"}).text == {"u": ["one", "two"]}


def test_the_api_takes_hypotheses_and_dictionaries_alike(tmp_path):
    reference, texts = {"u": "a b c"}, {"x": {"u": "a b d"}, "y": {"u": "e b c"}, "z": {"u": "a f c"}}
    for form in (dict, api.Hypotheses.from_text):
        systems = {name: form(text) for name, text in texts.items()}
        assert api.score(form(reference), systems["x"]) == api.Errors(words=3, substitutions=1)
        assert api.align(form(reference), systems["x"])["u"][2] == ("C", "D")
        assert api.rover(list(systems.values())).text == {"u": ["a", "b", "c"]}
        assert api.select_subset(form(reference), systems, systems, size=3).members == ["x", "y", "z"]
        api.write_hypotheses(tmp_path / "text", systems["y"])
        assert (tmp_path / "text").read_text() == "u e b c\n"
    for mistake in (lambda: api.score("text", "a.ctm"), lambda: api.rover(texts), lambda: api.rover(["a.ctm"])):
        with pytest.raises(api.UserError, match="expected"):
            mistake()


def test_interval_is_scipys_and_the_test_is_paired():
    generator = np.random.default_rng(0)
    words = generator.integers(60, 100, (12, 3))
    errors = generator.binomial(words, generator.uniform(0.05, 0.5, (12, 1)))

    def mean_wer(speakers):
        return np.mean(100 * errors[speakers].sum(axis=0) / words[speakers].sum(axis=0))

    expected = stats.bootstrap([np.arange(12)], mean_wer, method="percentile", rng=0).confidence_interval
    sure = bootstrap(errors, errors + 1, words)
    assert sure.wer[-1] == pytest.approx(mean_wer(np.arange(12)))
    assert (sure.low[-1], sure.high[-1]) == pytest.approx(expected, abs=0.4)
    assert sure.p[-1] < 0.001  # far inside the interval, but every speaker gains
    assert bootstrap(errors, errors, words).p[-1] == 1
    assert bootstrap(errors, errors[::-1], words).p[-1] > 0.5
    assert np.isnan(bootstrap(errors[:1], errors[:1], words[:1]).low).all()
