"""The demo's synthetic corpus: flite's voices, varied into speakers, reading commands from a small grammar."""

import random
import shlex

from hushvote.audio.source import Source
from hushvote.corpora.corpus import Corpus, Utterance, transcript

VOICES = ("slt", "rms", "awb", "kal16")
# No speed is in two sets, so dev and test have speakers of their own.
SPEEDS = {"train": (0.9, 1.0, 1.1), "dev": (0.95,), "test": (1.05,)}
GRAMMAR = (
    ("move", "bring", "send", "place", "lift", "leave"),
    ("the", "one", "two", "three", "four", "five", "nine"),
    ("red", "green", "grey", "blue", "black", "white", "light"),
    ("box", "blocks", "ball", "bowl", "cup", "cap", "map", "mat"),
    ("left", "right", "north", "south", "back", "up", "down"),
    ("now", "please", "soon", "again", "slowly", ""),
)


def read(flite: str, sentences: int) -> Corpus:
    """`sentences` is the number for each speaker."""
    sets: dict[str, list[Utterance]] = {}
    for name, speeds in SPEEDS.items():
        for voice, speed in ((voice, speed) for voice in VOICES for speed in speeds):
            speaker = f"{voice}_{round(100 * speed):03}"
            chance = random.Random(speaker)
            for number in range(sentences):
                text = " ".join(words[int(chance.random() * len(words))] for words in GRAMMAR).strip()
                pace = f"duration_stretch={0.85 + 0.3 * chance.random():.2f}"
                command = shlex.join([flite, "-voice", voice, "--setf", pace, "-t", text, "-o", "/dev/stdout"])
                source = Source("/", command=command, speed=speed)
                utterance = Utterance(f"{speaker}-{number:03}", speaker, transcript(text), source, "the demo")
                sets.setdefault(name, []).append(utterance)
    return Corpus("flite voices", sets, synthetic=True)
