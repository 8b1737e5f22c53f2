"""A tiny experiment on synthetic speech: Kaldi data directories, a noise folder and a config."""

import csv
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from helpers import put, recipe, save
from hushvote.audio.reading import read
from hushvote.audio.synthetic import generate
from hushvote.corpora import demo
from hushvote.corpora.datadir import write_data_dir
from hushvote.corpora.lexicon import read_lexicon
from hushvote.tools import find

SMALL_MODELS = """
speech_hmm=3x2 noise_hmm=2x1 mmse_speech_hmm=8x2 mmse_noise_hmm=2x1 hmm_iterations=2
mono_gaussians=200 tri1_size=120x250 tri2_size=130x260 training_effort=0.15
first_passes=1 first_search=8/201 lattice_search=10/300 lattice_beam=3
hd_settings=3 subset_size=2
"""
# A name that is awkward in commands, pages, tables and spreadsheets alike.
AWKWARD = "=é $a|<b> 'c'"


def speech():
    """Few dev and test utterances, from two speakers each."""
    sets = demo.read(find("flite"), 5).sets
    return {name: each if name == "train" else each[:10] for name, each in sets.items()}


def build(folder):
    words = set()
    for name, utterances in speech().items():
        audio = {each.id: save(folder / f"corpus/{name}/{each.id}.flac", read(each.source)).name for each in utterances}
        write_data_dir(folder / "corpus" / name, utterances, audio)
        words |= {word.upper() for each in utterances for word in each.words}
    lexicon = read_lexicon(None, [])
    put(folder / "lexicon.txt", "".join(f"{word} {' '.join(lexicon[word][0])}\n" for word in sorted(words)))
    save(folder / f"noise/{AWKWARD}.wav", generate("surf")[:160000])
    save(folder / "noisex/machinegun.wav", generate("machinegun")[:160000])
    put(folder / "tiny.conf", SMALL_MODELS + "snr=15:25 snr_noises=machinegun\n")
    return folder


@dataclass
class Run:
    folder: Path
    work_name: str = "work"

    @property
    def work(self):
        return self.folder / self.work_name

    @property
    def arguments(self):
        places = {"config": "tiny.conf", "corpus-dir": "corpus", "noise-dir": "noise", "noisex-dir": "noisex"}
        places |= {"lexicon": "lexicon.txt", "work-dir": self.work_name}
        return [f"--{option}={self.folder / name}" for option, name in places.items()]

    def __call__(self, *arguments, **options):
        return recipe(*self.arguments, *arguments, **options)

    def copy(self, folder):
        return Run(shutil.copytree(self.folder, folder / "moved ü"), self.work_name)

    def table(self, name):
        with (self.work / "exp/results" / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def results(self):
        return [(self.work / "exp/results" / name).read_bytes() for name in ("wer.csv", "snr.csv")]

    def stamps(self):
        return {
            str(path.parent.relative_to(self.work)): path.stat().st_mtime_ns
            for path in self.work.glob("[de]*/**/.unit.json")
        }

    def redone_by(self, *arguments, **options):
        before = self.stamps()
        self(*arguments, **options)
        return {output for output, time in self.stamps().items() if before.get(output) != time}

    def would_run(self, *arguments, **options):
        return set(re.findall(r"would run (\S+):", self("--dry-run", "true", *arguments, **options).stdout))


def below(outputs, folder):
    """The names directly below `folder` among these outputs."""
    return {output.removeprefix(f"{folder}/").split("/")[0] for output in outputs if output.startswith(f"{folder}/")}
