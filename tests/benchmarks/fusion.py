"""ROVER against NIST's binary on one core, on made-up hypotheses of Aurora4's size."""

import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from clock import fastest, timed

from hushvote.fusion.diversity import Ensemble
from hushvote.fusion.voting import Voting
from hushvote.paths import RECIPE
from hushvote.tools import find
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.reading import read_hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.writing import write_hypotheses

OPTIONS = ["-m", "maxconf", "-a", "0.7", "-c", "0.7"]


def write_systems(folder, count):
    """As in real output, systems go wrong in the same hard places, with a few rivals for each: about 19% WER."""
    chance, references, systems = random.Random(0), {}, [{} for _ in range(count)]
    for number in range(2310):
        key, said = f"u{number:04}", [f"w{chance.randrange(5000)}" for _ in range(17)]
        references[key] = said
        risks = [0.55 if chance.random() < 0.33 else 0.01 for _ in said]
        for system in systems:
            rivals = ([[f"{word}a"], [f"{word}b"], [f"{word}a"], [], [word, "the"]] for word in said)
            heard = [
                each
                for word, risk, rival in zip(said, risks, rivals)
                for each in (chance.choice(rival) if chance.random() < risk else [word])
            ]
            system[key] = [(word, at / 4, 0.25, round(chance.uniform(0.3, 1), 2)) for at, word in enumerate(heard)]
    paths = [Path(folder, f"{index}.ctm") for index in range(count)]
    for path, system in zip(paths, systems):
        write_hypotheses(path, Hypotheses.from_words(system))
    return references, paths


def fuse(program, paths, rule=OPTIONS):
    inputs = [word for path in paths for word in ("-h", path, "ctm")]
    subprocess.run([*program, *inputs, "-o", paths[0].with_name("out"), *rule], check=True, capture_output=True)


def subsets(options):
    with tempfile.TemporaryDirectory() as folder:
        references, paths = write_systems(folder, 23)
        rows = list(itertools.combinations(range(23), 4))
        sample = random.Random(0).sample(rows, 5)
        theirs = timed(lambda: [fuse([find("rover")], [paths[index] for index in row]) for row in sample])[0]

        def search(rows):
            return Ensemble(list(map(read_hypotheses, paths)), Hypotheses.from_text(references), Scoring()).fuse(
                np.array(rows), Voting("maxconf", 0.7, 0.7)
            )

        search(sample)
        ours = timed(lambda: search(rows))[0]
    yield (
        "8,855 subsets, with WER and diversity",
        "NIST rover per subset",
        theirs / 5 * len(rows),
        ours,
        "peer timed on 5",
    )


def whole_process(options):
    with tempfile.TemporaryDirectory() as folder:
        references, paths = write_systems(folder, 4)
        write_hypotheses(text := Path(folder, "text"), Hypotheses.from_text(references))
        rover, vote = [sys.executable, RECIPE / "steps/rover.py"], Path(folder, "vote.json")
        theirs = fastest(lambda: fuse([find("rover")], paths), 5)
        for work, arguments in {
            "by NIST's rule": OPTIONS,
            "learning a vote, with five folds": ["--learn-from", text, "--save-vote", vote],
            "applying that vote": ["--vote", vote],
        }.items():
            ours = fastest(lambda arguments=arguments: fuse(rover, paths, arguments), 5)
            yield f"steps/rover.py on four CTMs, {work}", "NIST rover", theirs, ours, ""
