#!/usr/bin/env python3
"""Kill a tiny run at seeded random moments, resume each time, and compare its tables with an undisturbed run's.

Usage, after `. ./path.sh`: tests/soak.py [KILLS]
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tiny
from helpers import ROOT


def start(run, *arguments, **options):
    environment = os.environ | {"HUSHVOTE_PYTHON": sys.executable}
    return subprocess.Popen(
        [ROOT / "run.sh", *run.arguments, *arguments], env=environment, start_new_session=True, **options
    )


def survivors(session, patience=5):
    """The live processes of a session, after waiting a little for them to go."""
    deadline = time.monotonic() + patience
    while True:
        listing = subprocess.run(["ps", "-s", str(session), "-o", "stat=,args="], capture_output=True, text=True).stdout
        if not (alive := [line for line in listing.splitlines() if line[0] != "Z"]) or time.monotonic() > deadline:
            return alive
        time.sleep(0.05)


def kill_and_resume(run, kills, units, *arguments):
    """Each kill comes a random time after a random number of the `units` are done, so that they fall on all stages."""
    chance = random.Random(0)
    for done in sorted(chance.sample(range(units * 9 // 10), kills)):
        process, before = (
            start(run, *arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
            len(run.stamps()),
        )
        while process.poll() is None and len(run.stamps()) < max(done, before + 1):
            time.sleep(0.05)
        time.sleep(chance.uniform(0, 0.1))
        assert process.poll() is None, f"the run ended by itself, with code {process.returncode}"
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert not survivors(process.pid)
    run(*arguments)


def main(kills):
    with tempfile.TemporaryDirectory() as folder:
        runs = {name: tiny.Run(Path(folder), name) for name in ("undisturbed", "killed", "nj1", "nj3")}
        tiny.build(Path(folder))
        runs["undisturbed"]()
        kill_and_resume(runs["killed"], kills, len(runs["undisturbed"].stamps()))
        runs["nj1"]("--nj=1")
        runs["nj3"]("--nj=3")
        for name, run in runs.items():
            assert run.results() == runs["undisturbed"].results(), f"{name} differs"
    print(f"wer.csv and snr.csv are the same undisturbed, after {kills} kills, and with --nj 1 and --nj 3.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
