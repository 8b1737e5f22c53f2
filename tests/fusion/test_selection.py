import itertools
import random

import numpy as np
import pytest

from helpers import put, step
from hushvote import api
from hushvote.api import score
from hushvote.fusion.diversity import Ensemble, pairwise_diversity
from hushvote.fusion.rover import rover
from hushvote.fusion.selection import best_by_pairs, candidates, fit_gamma
from hushvote.fusion.voting import BY_FREQUENCY, Voting
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.writing import write_hypotheses

REFERENCES = {f"u{n}": random.Random(n).choices("ABCDEFGH", k=n % 9) for n in range(120)}
SAID = Hypotheses.from_text(REFERENCES)


def system(seed, error_rate):
    chance, utterances = random.Random(seed), {}
    for key, said in REFERENCES.items():
        heard = [
            each
            for word in said
            for each in ([word] if chance.random() > error_rate else chance.choices("ABCDEFGH", k=chance.randint(0, 2)))
        ]
        utterances[key] = [(word, 0.3 * at, 0.3, chance.random()) for at, word in enumerate(heard)]
    return Hypotheses.from_words(utterances)


def test_all_subsets_at_once_equal_one_rover_each():
    systems, voting = [system(seed, 0.15) for seed in range(6)], Voting("maxconf", 0.7, 0.6)
    subsets = np.array([*itertools.combinations(range(6), 3), (5, 2, 0)])
    fused = Ensemble(systems, SAID, Scoring()).fuse(subsets, voting)
    for subset, wer, diversity in zip(subsets, fused.wer, fused.diversity):
        text = rover([systems[index] for index in subset], voting, split=False, case_sensitive=True).text
        assert wer == pytest.approx(score(REFERENCES, text).wer)
        assert diversity == pytest.approx(np.mean([score(text, systems[index].text).wer for index in subset]))


def test_gamma_is_least_squares():
    wers, diversity = np.random.default_rng(0).uniform(5, 20, (2, 50))
    neighbours, average = np.column_stack([range(50), range(-1, 49)]), (wers + np.roll(wers, 1)) / 2
    assert fit_gamma(wers, neighbours, diversity, average - 0.4 * diversity) == pytest.approx(0.4)
    assert fit_gamma(wers, neighbours, 0 * diversity, average) == 0


@pytest.mark.parametrize(("systems", "size"), [(30, 4), (18, 9), (5, 5), (5, 1)])
def test_pairwise_search_finds_the_best_of_all_subsets(systems, size):
    generator = np.random.default_rng(size)
    wers, points = generator.uniform(10, 12, systems), generator.normal(size=(systems, 4))
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    subsets = np.array(list(itertools.combinations(range(systems), size)))
    ranked = subsets[np.argsort(wers[subsets].mean(axis=1) - 0.5 * pairwise_diversity(distances, subsets))]
    assert best_by_pairs(wers, distances, 0.5, size, 20).tolist() == ranked[:20].tolist()


def test_the_shortlist_holds_the_good_and_diverse():
    dev = [Ensemble([system(seed, 0.1 if seed in (3, 7, 11) else 0.4) for seed in range(14)], SAID, Scoring())]
    shortlist = candidates(dev, dev, 3, BY_FREQUENCY, most=20)
    assert len(shortlist) <= 20
    assert {3, 7, 11} in map(set, shortlist.tolist())


def test_step_prefers_diversity_to_copies_of_the_best(tmp_path):
    systems = {
        "best": (0, 0.15),
        "copy1": (0, 0.15),
        "copy2": (0, 0.15),
        "other1": (1, 0.19),
        "other2": (2, 0.19),
        "poor": (3, 0.9),
    }
    for name, recipe in systems.items():
        write_hypotheses(tmp_path / f"dev/{name}.ctm", system(*recipe))
    reference = put(
        tmp_path / "dev/text", "".join(f"{key} {' '.join(words).lower()}\n" for key, words in REFERENCES.items())
    )
    done = step("select_subset", "--size", 3, "--output", tmp_path / "fused.ctm", reference, tmp_path / "dev")
    assert sorted(done.stdout.split()) == ["best.ctm", "other1.ctm", "other2.ctm"]
    assert float(step("score", reference, tmp_path / "fused.ctm").stdout.split()[1]) < 12


def test_one_long_recording_is_fused_in_short_pieces_to_nearly_the_same_figures():
    systems, subsets = [system(seed, 0.15) for seed in range(5)], np.array([[0, 1, 2], [2, 3, 4]])
    apart = Ensemble(systems, SAID, Scoring())
    *whole, said = (Hypotheses.from_text({"talk": each.words}) for each in (*systems, SAID))
    together = Ensemble(whole, said, Scoring())
    assert max(map(len, together.references)) < 100 < len(said.words) / 4
    assert together.system_wers() == pytest.approx([score(said, each).wer for each in whole], abs=0.5)
    assert together.fuse(subsets, BY_FREQUENCY).wer == pytest.approx(apart.fuse(subsets, BY_FREQUENCY).wer, abs=1.5)


def test_selection_scores_as_score_does_and_refuses_mismatched_ids():
    marked = {key: ["<unk>", *words] for key, words in REFERENCES.items()}
    assert api.select_subset(REFERENCES, {"a": marked, "b": marked}, size=2).predicted_wer == 0
    renamed = {key.replace("u1", "v1"): words for key, words in REFERENCES.items()}
    for dev, test in (({"a": marked, "b": renamed}, None), ({"a": marked, "b": marked}, {"a": marked, "b": renamed})):
        with pytest.raises(api.UserError, match="does not have the ids"):
            api.select_subset(REFERENCES, dev, test, size=2)
