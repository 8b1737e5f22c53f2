#!/usr/bin/env python3
"""Time each peer and hushvote side by side, on the same input and in CPU time, and print a table.

The inputs come from finished runs of conf/an4.conf and conf/librispeech.conf. The peers are in the extra `peers`.
"""

import importlib
import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "steps"), str(ROOT / "local")]

from hushvote import cli  # noqa: E402

GROUPS = {
    "em": "signals.em",
    "frontends": "signals.front_ends",
    "subsets": "fusion.subsets",
    "rover": "fusion.whole_process",
    "librispeech": "decoding.librispeech",
    "an4": "decoding.an4",
    "pretrained": "pretrained.against_the_pipeline",
    "earlier": "earlier.one_system",
}


def main():
    parser = cli.Parser(__doc__)
    parser.add_argument("--an4", type=Path, default="work/an4", help="its work directory [%(default)s]")
    parser.add_argument("--librispeech", type=Path, default="work/librispeech", help="likewise [%(default)s]")
    parser.add_argument("--deepfilternet", metavar="LIBRARY,MODEL", help="as local/deepfilternet.py takes them")
    parser.add_argument("--earlier", metavar="CHECKOUT,WORK_DIR", help="another version, and its run of AN4")
    parser.add_argument("--only", default=",".join(GROUPS), help="[%(default)s]")
    options = parser.parse()
    options.an4, options.librispeech = options.an4.absolute(), options.librispeech.absolute()
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else 'Unknown processor'}, {len(os.sched_getaffinity(0))} cores\n")
    print("| Work | Peer | Peer (s) | Ours (s) | Ratio | Notes |\n| --- | --- | ---: | ---: | ---: | --- |")
    for group in options.only.split(","):
        module, function = GROUPS[group].split(".")
        for work, peer, theirs, ours, notes in getattr(importlib.import_module(module), function)(options):
            print(f"| {work} | {peer} | {theirs:.4g} | {ours:.4g} | {theirs / ours:.1f}x | {notes} |", flush=True)


if __name__ == "__main__":
    cli.run(main)
