"""The learnt vote, on made-up systems whose faults are known."""

import itertools
import json
import math
import random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize

from helpers import put, step
from hushvote import api
from hushvote.fusion.ballots import NOTHING, UNHEARD, Ballots
from hushvote.fusion.context import END, START, LanguageModel, count_ngrams
from hushvote.fusion.logit import fit

WORDS = [f"W{number}" for number in range(40)]


def references(seed, count=150):
    """A word is mostly followed by the next of the list, which a language model can learn."""
    chance, text = random.Random(seed), {}
    for number in range(count):
        steps = [chance.choice([1, 1, 1, 1, chance.randrange(40)]) for _ in range(8)]
        text[f"{seed}-{number}"] = [WORDS[at % 40] for at in itertools.accumulate(steps, initial=chance.randrange(40))]
    return text


def system(said, seed, error_rate):
    """Its confidences are lower where it is wrong. Rivals are few, so that bad systems can agree."""
    chance, utterances = random.Random(f"{seed}{min(said)}"), {}
    for key, words in said.items():
        utterances[key] = []
        for at, word in enumerate(words):
            rival = WORDS[(WORDS.index(word) + 20) % 40]
            is_right = chance.random() > error_rate
            for text in [word] if is_right else chance.choice([[rival], [rival], [], [word, rival]]):
                utterances[key].append((text, 0.4 * at, 0.3, chance.betavariate(*(4, 2) if text == word else (2, 3))))
    return api.Hypotheses.from_words(utterances)


DEV, TEST = references(1), references(2, 300)
SPEAKERS = {key: f"s{number % 6}" for number, key in enumerate(DEV)}
RATES = {"poor": 0.45, "good": 0.17, "worse": 0.5, "fair": 0.25}


def systems(said, rates=RATES):
    return {name: system(said, name, rate) for name, rate in rates.items()}


def wer(hypotheses):
    return api.score(TEST, hypotheses).wer


@pytest.fixture(scope="module")
def vote():
    return api.learn_vote(DEV, systems(DEV), SPEAKERS)


def test_the_fit_is_the_literal_penalised_likelihoods_maximum():
    generator = np.random.default_rng(0)
    features, slot, prior = generator.normal(size=(90, 4)), np.arange(90) // 3, np.array([1.0, 0, 0, 0])
    is_right = np.concatenate([generator.permutation([True, False, False]) for _ in range(30)])

    def loss(weights):
        scores = [math.exp(row @ weights) for row in features]
        chances = [scores[row] / sum(scores[row - row % 3 :][:3]) for row in np.flatnonzero(is_right)]
        return -sum(map(math.log, chances)) + sum((weights - prior) ** 2)

    assert fit(features, slot, is_right, prior, 2) == pytest.approx(minimize(loss, prior).x, abs=2e-3)


def test_the_targets_are_a_best_path_through_the_network():
    said = {key: words[:4] for key, words in list(DEV.items())[:40]}
    ballots = Ballots([system(said, seed, 0.6) for seed in range(3)], api.Hypotheses.from_text(said))
    right, spelling = ballots.right_words(), ballots.pool.spelling
    assert {NOTHING, UNHEARD} < set(right.tolist())
    for words, (first, end) in zip(said.values(), itertools.pairwise(ballots.utterance_bounds)):

        def errors(path, words=words):
            return Levenshtein.distance(words, [spelling[word] for word in path if word > NOTHING])

        every_path = itertools.product(*({*row, NOTHING} for row in ballots.words[first:end].tolist()))
        assert errors(right[first:end]) == min(map(errors, every_path))


def test_the_contexts_probabilities_leave_only_the_room_for_unknown_words():
    model = LanguageModel(count_ngrams([["A", "B", "C"], ["A", "B"], ["C"]]))
    for history in [(START,) * 3, (START, "A", "B"), ("C", "C", "X")]:
        known = sum(model.probability((*history, word)) for word in ("A", "B", "C", END))
        assert known + 8 * model.probability((*history, "X")) == pytest.approx(1)


def test_it_beats_its_best_member_and_nists_rules_and_knows_its_wer(vote):
    members = systems(TEST)
    fused = api.rover(members, vote)
    by_nist = [
        api.rover([members[name] for name in sorted(RATES, key=RATES.get)], api.Voting("maxconf", a, 0.6))
        for a in (0.3, 0.7, 1)
    ]
    assert wer(fused) < 0.8 * min(map(wer, [members["good"], *by_nist]))
    assert vote.dev_wer == pytest.approx(wer(fused), abs=1.5)


def test_confidences_are_calibrated(vote):
    fused = api.rover(systems(TEST), vote)
    pairs = api.align(TEST, fused)
    is_right = np.array([said == heard for key in fused.spans for said, heard in pairs[key] if heard])
    for low, high in ((0, 0.8), (0.8, 0.97), (0.97, 1)):
        group = (low < fused.numbers[:, 2]) & (fused.numbers[:, 2] <= high)
        assert is_right[group].mean() == pytest.approx(fused.numbers[group, 2].mean(), abs=0.08)


def test_the_dev_wer_is_of_speakers_that_it_has_not_learnt_from():
    """Each speaker says one word, which only one of the two members gets. That teaches nothing about the others."""
    said = {f"u{number}": [f"A{number % 5}"] for number in range(200)}
    rival = {key: [word.replace("A", "B")] for key, (word,) in said.items()}
    a = {key: (said if number % 2 else rival)[key] for number, key in enumerate(said)}
    b = {key: (rival if number % 2 else said)[key] for number, key in enumerate(said)}
    learnt = api.learn_vote(said, [a, b], {key: word for key, (word,) in said.items()})
    assert api.score(said, api.rover([a, b], learnt)).wer == 0
    assert learnt.dev_wer > 30


def test_bad_members_cost_next_to_nothing(vote):
    rates = RATES | {"x": 0.9, "y": 0.95, "z": 1}
    with pytest.warns(match="leaves out .* x, y, z"):
        with_bad = api.learn_vote(DEV, systems(DEV, rates), SPEAKERS)
    assert with_bad.dev_wer < vote.dev_wer + 0.2
    assert with_bad.explain(list(systems(DEV, rates).values()), min(DEV))[0].offered[-3:] == ["(left out)"] * 3


def test_plain_text_will_do_and_a_text_gives_context():
    dev, test = ({name: each.text for name, each in systems(said).items()} for said in (DEV, TEST))
    plain, with_text = (api.learn_vote(DEV, dev, SPEAKERS, text=text) for text in (None, references(3, 500)))
    assert wer(api.rover(test, with_text)) < 0.7 * wer(api.rover(test, plain)) < 0.7 * wer(test["good"])
    assert api.rover(test, plain).has_confidences
    with pytest.warns(match="did not help"):
        assert not api.learn_vote(DEV, dev, SPEAKERS, text=DEV | {"other": ["X", "Y"]}).ngrams


def test_too_little_dev_gives_equal_weights_and_says_so():
    few = dict(list(DEV.items())[:5])
    with pytest.warns(match="equal weights"):
        learnt = api.learn_vote(few, [each.text for each in systems(few).values()][:3])
    for odd_one in range(3):
        members = [{"u": "A X" if place == odd_one else "A B"} for place in range(3)]
        assert api.rover(members, learnt).text == {"u": ["A", "B"]}


def test_case_punctuation_and_digits_are_those_of_a_member():
    written = [
        "Well, Mr. Brown paid $21 to Ann.",
        "Well Mr. Crown paid twenty one dollars to Anne!",
        "well mister brown made $21 to Anne",
    ]
    members = [{"u": text} for text in written]
    with pytest.warns(match="equal weights"):
        learnt = api.learn_vote(members[0], members, normalise="english")
    assert " ".join(api.rover(members, learnt).words) == "Well, Mr. Brown paid $21 to Anne!"


def test_one_long_recording_is_dev_enough():
    said = {"long": [word for words in DEV.values() for word in words]}
    assert wer(api.rover(systems(TEST), api.learn_vote(said, systems(said)))) < 0.8 * wer(systems(TEST)["good"])


def test_the_steps_learn_save_and_apply_it_whatever_the_order_of_the_files(vote, tmp_path):
    for split, said in (("dev", DEV), ("test", TEST)):
        for name, hypotheses in systems(said).items():
            api.write_hypotheses(tmp_path / f"{split}/{name}.ctm", hypotheses)
    api.write_hypotheses(tmp_path / "ref/text", DEV)
    put(tmp_path / "utt2spk", "".join(f"{key} {speaker}\n" for key, speaker in SPEAKERS.items()))
    dev, test = [f"dev/{name}.ctm" for name in RATES], [f"test/{name}.ctm" for name in sorted(RATES)]

    def rover(*arguments, **options):
        return step("rover", *arguments, cwd=tmp_path, **options)

    said = rover("--learn-from=ref/text", "--utt2spk=utt2spk", "--save-vote=vote.json", *dev).stderr
    assert f"cross-validated WER on dev is {vote.dev_wer:.2f}" in said
    put(tmp_path / "out.ctm", rover("--vote=vote.json", "-o", "-", *test).stdout)
    assert api.read_hypotheses(tmp_path / "out.ctm").text == api.rover(systems(TEST), vote).text
    assert "has the members poor, good, worse, fair" in rover("--vote=vote.json", "-o", "x", *test[:3], ok=False).stderr
    assert (
        "-m has no effect with --vote" in rover("--vote=vote.json", "-m", "maxconf", "-o", "x", *test, ok=False).stderr
    )

    arguments = "--rule=learnt", "--size=3", "--test-dir=test", "--output=picked.ctm", "--save-vote=picked.json"
    picked = step("select_subset", *arguments, "ref/text", "dev", cwd=tmp_path).stdout.split()
    members = {name.removesuffix(".ctm"): api.read_hypotheses(tmp_path / "test" / name) for name in picked}
    expected = api.rover(members, api.read_vote(tmp_path / "picked.json"))
    assert api.read_hypotheses(tmp_path / "picked.ctm").text == expected.text


def test_what_does_not_fit_a_vote_is_named(vote, tmp_path):
    with pytest.raises(api.UserError, match="has no confidences"):
        api.rover([each.text for each in systems(TEST).values()], vote)
    vote.save(path := tmp_path / "vote.json")
    stored = json.loads(path.read_text())
    for change, cause in (
        ({"hushvote_vote": 2}, "upgrade"),
        ({"merge_order": [9]}, "not a vote"),
        ({"weights": 1}, "not a vote"),
    ):
        with pytest.raises(api.UserError, match=cause):
            api.read_vote(put(path, json.dumps(stored | change)))
