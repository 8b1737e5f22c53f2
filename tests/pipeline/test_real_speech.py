"""A small experiment on AN4 in real noise."""

import pytest

from helpers import put, recipe
from hushvote.corpora import an4
from hushvote.corpora.datadir import by_speaker, write_data_dir
from hushvote.errors import Problems
from hushvote.recognisers.kaldi.decoding import Decoder
from hushvote.recognisers.kaldi.lattices import confident_words
from hushvote.recognisers.kaldi.settings import Search
from kaldi_reference import check_against_kaldi
from tiny import Run

CONFIG = """. "$recipe/conf/an4.conf"
mmse_speech_hmm=32x2 hmm_iterations=3 mono_gaussians=300 tri1_size=200x600 tri2_size=200x800 training_effort=0.2
noises=train snr=5 systems=hmm-mmse first_passes=2
"""


@pytest.fixture(scope="module")
def run(real_data, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("an4")
    sets = an4.read(real_data / "an4", Problems()).sets
    for name, speakers in (("train", 30), ("dev", 3), ("test", 6)):
        utterances = [each for group in list(by_speaker(sets[name]).values())[:speakers] for each in group]
        (folder := tmp_path / "corpus" / name).mkdir(parents=True)
        write_data_dir(folder, utterances, {each.id: each.source.path for each in utterances})
    put(tmp_path / "small.conf", CONFIG)
    data = f"--noise-dir={real_data}/noise", f"--lexicon={real_data}/an4/etc/an4.dic", "--corpus-dir=corpus"
    recipe("--config=small.conf", *data, cwd=tmp_path)
    return Run(tmp_path, "work/small")


def test_hmm_mmse_lowers_the_wer_in_noise(run):
    rows = run.table("wer.csv")
    wers = {row["system"]: float(row["wer"]) for row in rows if (row["set"], row["condition"]) == ("test", "train")}
    assert wers["hmm-mmse"] < 0.8 * wers["cmn"]


def test_our_search_finds_kaldis_paths_and_confidences(run):
    model, features = run.work / "exp/tri3b", run.work / "exp/features/hmm-mmse/dev_train/1"
    decoder = Decoder(model, model / "graph", (features / "feats.ark").read_bytes(), [])
    likelihoods = {key: decoder.gmms.log_likelihoods(frames) for key, frames in list(decoder.features.items())[:12]}
    lattices = check_against_kaldi(model / "final.mdl", model / "graph/HCLG.fst", likelihoods, Search(17, 30, 10**9), 5)
    ours, theirs = (confident_words(each, run.work / "data/lang_test", model, (17, 0)) for each in lattices)
    assert ours == [pytest.approx(row, abs=0.02) for row in theirs]
    assert min(row[4] for row in ours) < 0.8
