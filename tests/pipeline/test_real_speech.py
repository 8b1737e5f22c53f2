"""A small experiment on AN4 in real noise."""

from helpers import put, recipe
from hushvote.corpora import an4
from hushvote.corpora.datadir import by_speaker, write_data_dir
from hushvote.errors import Problems
from tiny import Run

CONFIG = """. "$recipe/conf/an4.conf"
mmse_speech_hmm=32x2 hmm_iterations=3 mono_gaussians=300 tri1_size=200x600 tri2_size=200x800 training_effort=0.2
noises=train snr=5 systems=hmm-mmse first_passes=2
"""


def test_hmm_mmse_lowers_the_wer_in_noise(real_data, tmp_path):
    sets = an4.read(real_data / "an4", Problems()).sets
    for name, speakers in (("train", 30), ("dev", 3), ("test", 6)):
        utterances = [each for group in list(by_speaker(sets[name]).values())[:speakers] for each in group]
        (folder := tmp_path / "corpus" / name).mkdir(parents=True)
        write_data_dir(folder, utterances, {each.id: each.source.path for each in utterances})
    put(tmp_path / "small.conf", CONFIG)
    data = f"--noise-dir={real_data}/noise", f"--lexicon={real_data}/an4/etc/an4.dic", "--corpus-dir=corpus"
    recipe("--config=small.conf", *data, cwd=tmp_path)
    rows = Run(tmp_path, "work/small").table("wer.csv")
    wers = {row["system"]: float(row["wer"]) for row in rows if (row["set"], row["condition"]) == ("test", "train")}
    assert wers["hmm-mmse"] < 0.8 * wers["cmn"]
