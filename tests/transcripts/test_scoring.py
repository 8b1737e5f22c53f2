import random
import re

import pytest

from helpers import execute, put, step
from hushvote import api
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
    for mistake in (lambda: api.score("text", "a.ctm"), lambda: api.rover(["a.ctm"])):
        with pytest.raises(api.UserError, match="expected"):
            mistake()


def sclite(reference, hypothesis, kinds):
    """Its errors and reference words."""
    arguments = "-r", reference, kinds[0], "-h", hypothesis, kinds[1], "-i", "spu_id", "-D", "-o", "rsum", "stdout"
    total = re.search(r"\| +Sum +\|(.*)\|(.*)\|", execute([find("sclite"), *arguments]).stdout)
    return int(total[2].split()[4]), int(total[1].split()[1])


def ours(reference, hypothesis):
    errors = api.score(api.read_hypotheses(reference), api.read_hypotheses(hypothesis))
    return errors.total, errors.words


def test_nists_demo_scores_as_in_sclite(real_data):
    demo = real_data / "nist-rover"
    assert "[ 22 / 336," in step("score", demo / "ref.stm", demo / "sys1.ctm").stdout
    for name in ("sys2.ctm", "sys3.ctm"):
        assert ours(demo / "ref.stm", demo / name) == sclite(demo / "ref.stm", demo / name, ("stm", "ctm"))


def test_alternatives_optional_words_and_segments_score_as_in_sclite(tmp_path):
    chance, trn, said, stm, ctm = random.Random(0), [], [], [], []
    forms = {
        "{0}": ["{0}"],
        "({0})": ["{0}", ""],
        "{{ {0} / {0}b {0}c }}": ["{0}", "{0}b {0}c"],
        "{{ {0} / @ }}": ["{0}", ""],
    }
    for number in range(300):
        tokens = [(form, f"w{at}") for at, form in enumerate(chance.choices(list(forms), [5, 1, 1, 1], k=6))]
        reference = "first " + " ".join(form.format(word) for form, word in tokens)
        heard = ["first", *" ".join(chance.choice(forms[form]).format(word) for form, word in tokens).split()]
        heard[chance.randrange(len(heard))] = chance.choice(["wrong", "first"])
        trn.append(f"{reference} (s_{number})\n")
        said.append(f"{' '.join(heard)} (s_{number})\n")
        reference = reference if number % 9 else "IGNORE_TIME_SEGMENT_IN_SCORING"
        stm.append(f"call A s {20 * number} {20 * number + 15} <o,f> {reference}\n")
        ctm += [f"call A {20 * number + 1.5 * at + 5:.1f} 0.5 {word}\n" for at, word in enumerate(heard)]
    files = {
        kind: put(tmp_path / name, "".join(lines))
        for kind, name, lines in (
            ("r", "ref.trn", trn),
            ("h", "hyp.trn", said),
            ("s", "ref.stm", stm),
            ("c", "hyp.ctm", ctm),
        )
    }
    assert ours(files["r"], files["h"]) == sclite(files["r"], files["h"], ("trn", "trn"))
    assert ours(files["s"], files["c"]) == sclite(files["s"], files["c"], ("stm", "ctm"))


@pytest.mark.parametrize(
    ("said", "heard", "errors"),
    [
        ("sınır kır", "sinir kir", 2),
        ("in maßen", "in massen", 1),
        ("İzmir ÜBER ΟΔΟΣ", "izmir über οδος", 0),
        ("café", "cafe\u0301", 0),
        ("a b", "a <unk> <eps> b", 0),
    ],
)
def test_which_words_are_the_same(said, heard, errors):
    assert api.score({"u": said}, {"u": heard}).total == errors


def test_ids_are_the_same_however_their_accents_are_encoded_and_must_match():
    assert api.score({"é": "a"}, {"e\u0301": "a"}).total == 0
    with pytest.raises(api.UserError, match="shares no id"):
        api.score({"u": "a"}, {"v": "a"})
    with pytest.warns(UserWarning, match="lacks 1 utterance"):
        assert api.score({"u": "a", "v": "b"}, {"u": "a"}).deletions == 1


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors"),
    [
        ("c-A good\nc-B hello", "c-A A 0.0 0.3 good\nc-B B 1.0 0.3 hello", 0),
        ("c A 0.0 0.3 good\nc B 1.0 0.3 hello", "c B 1.0 0.3 hello", 1),
        ("c A 0.0 0.3 good\nc B 1.0 0.3 hello", "c 0 0.0 0.3 good\nc 1 1.0 0.3 hello", 0),
        ("c A 0.0 0.3 good\nc B 1.0 0.3 hello", "c 2 0.0 0.3 good\nc 1 1.0 0.3 hello", 2),
        ("c 1 0.0 0.3 good", "c NA 0.0 0.3 good", 0),
        ("m good day sir", "m s0 0.0 0.3 good\nm s1 0.4 0.3 day\nm s0 1.0 0.3 sir", 0),
    ],
)
@pytest.mark.filterwarnings("ignore:.*lacks")
def test_channels(tmp_path, reference, hypothesis, errors):
    assert ours(put(tmp_path / "ref", reference), put(tmp_path / "hyp", hypothesis))[0] == errors


def test_punctuation_and_digits_on_one_side_stop_every_step(tmp_path):
    put(tmp_path / "ref", "u MISTER GREY WON'T PAY TWENTY FIVE\n")
    for name in "ab":
        put(tmp_path / f"dev/{name}", "u Mr. Grey won’t pay, 25.\n")
    for command in (
        "score ref dev/a",
        "compare ref dev/a dev/b",
        "rover -o out ref dev/a",
        "select_subset --size 2 ref dev",
    ):
        assert "--normalise" in step(*command.split(), cwd=tmp_path, ok=False).stderr
        step(*command.split(), "--normalise", "english", cwd=tmp_path)
    references, heard = api.read_hypotheses(tmp_path / "ref"), api.read_hypotheses(tmp_path / "dev/a")
    assert [api.score(references, heard, normalise=how).total for how in ("none", "basic", "english")] == [5, 3, 0]
    with pytest.raises(api.UserError, match="has digits"):
        api.score({"u": "two"}, {"u": "2"})


def test_normalised_words_keep_their_times():
    words = [("Well,", 0, 1, 0.9), ("twenty", 1, 1, 0.8), ("five", 2, 1, 0.6), ("dogs.", 3, 1, 0.7)]
    fused = api.rover([api.Hypotheses.from_words({"u": words})] * 2, normalise="english")
    assert fused.words == ["well", "25", "dogs"]
    assert fused.numbers.ravel() == pytest.approx([0, 1, 0.9, 1, 2, 0.6, 3, 1, 0.7])
