import bz2
import gzip
import lzma

import pytest

from helpers import SAVED_AS, put
from hushvote.errors import UserError
from hushvote.recognisers.kaldi.lm import END, START, estimate_bigram, read_arpa, restrict

ARPA = r"""made by hand
\data\
ngram 1=5
ngram 2=2

\1-grams:
-99 <s> -0.5
-0.7 </s>
-0.4 unknown
-0.5 café -0.25
-2 rare

\2-grams:
-0.1 <s> café
-0.2 café rare
\end\
"""


@pytest.mark.parametrize("saved", sorted(SAVED_AS.keys() - {"unsorted"}))
def test_a_model_is_cut_down_to_its_likeliest_usable_words(tmp_path, saved):
    path = put(tmp_path / "lm.gz", gzip.compress(SAVED_AS[saved](ARPA).encode()))
    words, ngrams = restrict(read_arpa(path), {"CAFÉ", "RARE"}, 1)
    assert words == ["CAFÉ"]
    assert ngrams == {
        (START,): (-99, -0.5),
        (END,): (-0.7, None),
        ("CAFÉ",): (-0.5, -0.25),
        (START, "CAFÉ"): (-0.1, None),
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ARPA[:-8], "not a whole"),
        (ARPA.replace("-0.7", "-0,7"), "lm:8: expected"),
        (ARPA.encode("latin-1"), "lm:10: not UTF-8"),
    ],
)
def test_a_broken_model_is_refused(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        list(read_arpa(put(tmp_path / "lm", content)))


def test_the_estimated_bigram_sums_to_one():
    ngrams = estimate_bigram(["ABAB", "BC", "AXC", ""], set("ABC"))
    for history in (START, *"ABC"):
        backed_off = {word: ngrams[history,][1] + ngrams[word,][0] for word in (*"ABC", END)}
        assert sum(10 ** ngrams.get((history, word), [log])[0] for word, log in backed_off.items()) == pytest.approx(1)
    assert sum(10 ** scores[0] for ngram, scores in ngrams.items() if len(ngram) == 1) == pytest.approx(1)


def test_a_preamble_odd_spaces_and_other_compressions(tmp_path):
    quoting = "\\data\\\nngram 1=nr\n\\1-grams:\np_1 wd_1\n\\end\\\n" + ARPA.replace("rare", "10\xa0000")
    for suffix, module in ((".bz2", bz2), (".xz", lzma)):
        assert ("CAFÉ", "10\xa0000") in dict(
            read_arpa(put(tmp_path / f"lm{suffix}", module.compress(quoting.encode())))
        )


def test_an4s_own_model(real_data):
    assert len(list(read_arpa(real_data / "an4/etc/an4.lm"))) == 108
