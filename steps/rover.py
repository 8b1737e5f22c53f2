#!/usr/bin/env python3
"""Fuse hypotheses by NIST's ROVER. Inputs are in any format, and joined by id; their order decides ties."""

import argparse
import gc
import sys
from pathlib import Path

from hushvote import cli
from hushvote.errors import notice
from hushvote.files import refuse_overwriting
from hushvote.fusion.voting import BY_FREQUENCY, METHODS, Voting


def parse() -> argparse.Namespace:
    parser = cli.Parser(__doc__, add_help=False)
    parser.add_argument("--help", action="help", help="show this text")
    parser.add_argument(
        "-h", nargs=2, action="append", default=[], metavar=("FILE", "ctm"), help="an input, as NIST gives it"
    )
    parser.add_argument("-o", type=Path, required=True, metavar="OUT", help="a CTM, or text if an input has no times")
    parser.add_argument("-m", choices=METHODS, default=BY_FREQUENCY.method, help="how confidences count [%(default)s]")
    parser.add_argument(
        "-a",
        type=cli.share,
        default=BY_FREQUENCY.alpha,
        metavar="ALPHA",
        help="the votes' weight against confidences [%(default)s]",
    )
    parser.add_argument(
        "-c",
        type=cli.number(float, -1e6, 1),
        default=BY_FREQUENCY.null_confidence,
        metavar="CONF",
        help="NULL's confidence [%(default)s]",
    )
    parser.add_argument("-s", action="store_true", help="keep case; otherwise words are put in lower case")
    parser.add_argument("-T", action="store_true", help="align by times and not by words")
    parser.add_argument("-f", "-l", metavar="N", help="NIST's options for its own chatter, which are ignored")
    parser.add_argument(
        "--split", type=cli.boolean, default=True, help="cut at shared pauses first, as NIST does [true]"
    )
    parser.add_normalise()
    parser.add_argument("files", type=Path, nargs="*", metavar="HYP")
    options = parser.parse()
    options.files = [*(Path(file) for file, _ in options.h), *options.files]
    if len(options.files) < 2 or any(kind != "ctm" for _, kind in options.h):
        parser.error("give at least two inputs, as HYP or as -h FILE ctm")
    return options


def main() -> None:
    options = parse()
    refuse_overwriting([options.o], options.files)
    gc.disable()  # all that is read lives to the end, and looking through it again and again doubles the time
    sys.modules["scipy"] = None  # type: ignore[assignment]  # or numba would load all of its linear algebra, unused

    from hushvote.fusion.rover import matched_among, rover
    from hushvote.transcripts.reading import read_hypotheses
    from hushvote.transcripts.rewriting import as_scored
    from hushvote.transcripts.scoring import Scoring
    from hushvote.transcripts.writing import write_hypotheses

    scoring = Scoring(options.normalise, case_sensitive=options.s)
    systems, notices = matched_among([read_hypotheses(file) for file in options.files], scoring)
    for message in notices:
        notice(message)
    if scoring.rewrites:
        systems = [as_scored(each, scoring) for each in systems]
    voting = Voting(options.m, options.a, options.c)
    write_hypotheses(
        options.o, rover(systems, voting, by_time=options.T, split=options.split, case_sensitive=options.s)
    )
    gc.freeze()  # spares the last collection, at exit


if __name__ == "__main__":
    cli.run(main)
