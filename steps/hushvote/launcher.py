"""The installed command: `hushvote run` is run.sh, and `hushvote STEP` is steps/STEP.py."""

import os
import sys
from importlib import metadata

from hushvote.paths import RECIPE
lazy from hushvote.stages.stages import STAGES

COMMANDS = {
    "run": "the whole experiment, from a corpus to its report",
    "transcribe": "sound to text or subtitles, with denoising and a vote",
    "enhance": "denoise sound",
    "export": "pack a run's system for transcribe",
    "score": "a transcript's word error rate",
    "compare": "whether two systems differ by more than chance",
    "rover": "fuse transcripts, by NIST's rules or a learnt vote",
    "select_subset": "pick the transcripts to fuse, by WER and diversity",
    "mix_noise": "add noise to speech",
    "train_hmm": "train a model of speech or of a noise, for enhance",
}


def usage() -> str:
    commands = [f"  {name:<16} {about}" for name, about in COMMANDS.items()]
    stages = [f"  {stage.step:<16} {stage.title}" for stage in STAGES]
    heading = "usage: hushvote COMMAND ...   (each has --help)\n       hushvote --version\n"
    return "\n".join([heading, *commands, "", "The stages of `run`, which take its options:", *stages])


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    step = name.replace("-", "_").removesuffix(".py")
    if name == "run":
        environment = os.environ | {"HUSHVOTE_PYTHON": sys.executable, "HUSHVOTE_COMMAND": "hushvote run"}
        os.execvpe("bash", ["bash", str(RECIPE / "run.sh"), *arguments], environment)
    elif step in (path.stem for path in (RECIPE / "steps").glob("*.py")):
        os.execv(sys.executable, [sys.executable, "-Xutf8", str(RECIPE / f"steps/{step}.py"), *arguments])
    elif name == "--version":
        print(f"hushvote {metadata.version('hushvote')}")
    elif name in ("--help", "-h"):
        print(usage())
    else:
        sys.exit(f"hushvote: error: no command called {name}\n{usage()}")
