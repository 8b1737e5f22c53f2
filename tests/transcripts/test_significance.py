import numpy as np
import pytest
from scipy import stats

from helpers import put, step
from hushvote import api
from hushvote.transcripts.significance import compare, wer_interval


def trial(generator, speakers, gain):
    """Speakers of unequal size and skewed difficulty, whom each system suits more or less well."""
    words = generator.integers(30, 300, (speakers, 1)).repeat(3, axis=1)
    difficulty = 0.12 * generator.lognormal(-0.18, 0.6, (speakers, 1))
    rates = (factor * difficulty * generator.lognormal(-0.02, 0.2, (speakers, 1)) for factor in (1, gain))
    return *(generator.binomial(words, np.minimum(rate, 1)) for rate in rates), words


@pytest.mark.parametrize("speakers", [2, 4, 6, 10, 40])
def test_equal_systems_are_rarely_called_different_and_intervals_cover(speakers):
    generator, trials = np.random.default_rng(speakers), 1500
    alarms = np.mean([compare(*trial(generator, speakers, 1)).p < 0.05 for _ in range(trials)])
    unequal = [trial(generator, speakers, 0.8) for _ in range(trials)]
    differences = np.mean([each.low <= 2.4 <= each.high for each in (compare(*counts) for counts in unequal)])
    wers = np.mean(
        [not (low > 12 or high < 12) for _, low, high in (wer_interval(a, words) for a, _, words in unequal)]
    )
    print(f"{speakers} speakers: {alarms:.1%} called different; {differences:.1%} and {wers:.1%} covered")
    assert alarms < 0.06
    assert min(differences, wers) >= 0.93
    assert compare(*unequal[0]).too_few == np.isnan(wer_interval(*unequal[0][1:])[1]) == (speakers < 6)


def test_p_is_scipys_and_a_real_difference_is_found():
    a, b, words = trial(np.random.default_rng(1), 11, 0.8)
    expected = stats.permutation_test([(a - b).sum(axis=1)], np.sum, permutation_type="samples")
    assert compare(a, b, words).p == pytest.approx(expected.pvalue)
    assert compare(a, a, words).p == 1
    clear = compare(a + 1, a, words)  # far inside each one's interval, but every speaker gains
    assert clear.p < 0.001 and 0 < clear.low < clear.difference < clear.high


def test_the_step_and_the_api(tmp_path):
    texts = {name: {f"u{n}": words for n in range(16)} for name, words in (("ref", "a b"), ("a", "a x"), ("b", "a b"))}
    files = [
        put(tmp_path / name, "".join(f"{key} {words}\n" for key, words in text.items())) for name, text in texts.items()
    ]
    for count, verdict in ((2, "too few to tell"), (8, "p = 0.008, 8 speakers)\nB is better")):
        speakers = {f"u{n}": f"s{n % count}" for n in range(16)}
        utt2spk = put(tmp_path / "utt2spk", "".join(f"{key} {name}\n" for key, name in speakers.items()))
        assert verdict in step("compare", "--utt2spk", utt2spk, *files).stdout
        result = api.compare(*texts.values(), speakers)
        assert (result.difference, result.p) == (50, 2 / 2**count)
    assert "each utterance counts as a speaker" in step("compare", *files).stderr
    with pytest.raises(api.UserError, match="no speaker is given"):
        api.compare(*texts.values(), {"u0": "s"})
