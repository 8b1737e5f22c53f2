#!/usr/bin/env python3
"""Fuse several systems' transcripts, by NIST's ROVER or by a vote that is learnt on dev.

Inputs are in any format, and joined by id. Under NIST's rules, their order decides ties.

  rover.py -o OUT A B C                                    NIST's vote
  rover.py --learn-from REF --save-vote V dev/A dev/B ...  learn a vote; -o is its cross-validated fusion of dev
  rover.py --vote V -o OUT test/A test/B ...               apply it
"""

import argparse
import gc
import sys
from pathlib import Path

from hushvote import cli
from hushvote.errors import notice
from hushvote.files import refuse_overwriting
from hushvote.fusion.voting import BY_FREQUENCY, METHODS, Voting
from hushvote.transcripts.scoring import Scoring
lazy from hushvote.corpora.datadir import speakers_beside
lazy from hushvote.fusion.learnt import read_vote
lazy from hushvote.fusion.members import fuse_by, learn_from, member_names
lazy from hushvote.fusion.rover import matched_among, rover
lazy from hushvote.transcripts.hypotheses import Hypotheses
lazy from hushvote.transcripts.reading import read_hypotheses
lazy from hushvote.transcripts.rewriting import as_scored
lazy from hushvote.transcripts.writing import write_hypotheses


def parse() -> argparse.Namespace:
    parser = cli.Parser(__doc__, add_help=False)
    parser.add_argument("--help", action="help", help="show this text")
    parser.add_argument(
        "-h", nargs=2, action="append", default=[], metavar=("FILE", "ctm"), help="an input, as NIST gives it"
    )
    parser.add_argument("-o", type=Path, metavar="OUT", help="a CTM, or text if an input has no times; - is stdout")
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
    parser.add_argument("--vote", type=Path, metavar="FILE", help="a learnt vote, in place of NIST's rules")
    parser.add_argument("--learn-from", type=Path, metavar="REF", help="learn a vote from the inputs' reference")
    parser.add_learning()
    parser.add_argument("files", type=Path, nargs="*", metavar="HYP")
    options = parser.parse()
    options.files = [*(Path(file) for file, _ in options.h), *options.files]
    if len(options.files) < 2 or any(kind != "ctm" for _, kind in options.h):
        parser.error("give at least two inputs, as HYP or as -h FILE ctm")
    if not (options.o or options.save_vote):
        parser.error("give -o OUT")
    nists_rule, learning = ("m", "a", "c", "T", "split"), ("save_vote", "text", "utt2spk")
    if options.vote:
        parser.refuse_given(options, [*nists_rule, *learning, "learn_from", "normalise", "s"], "with --vote")
    elif options.learn_from:
        parser.refuse_given(options, nists_rule, "with --learn-from")
    else:
        parser.refuse_given(options, learning, "without --learn-from")
    return options


def by_nists_rule(options: argparse.Namespace, systems: list[Hypotheses]) -> tuple[Hypotheses, list[str]]:
    scoring = Scoring(options.normalise, case_sensitive=options.s)
    systems, notices = matched_among(systems, scoring)
    if scoring.rewrites:
        systems = [as_scored(each, scoring) for each in systems]
    voting = Voting(options.m, options.a, options.c)
    return rover(systems, voting, by_time=options.T, split=options.split, case_sensitive=options.s), notices


def by_learnt_vote(options: argparse.Namespace, systems: list[Hypotheses]) -> tuple[Hypotheses, list[str]]:
    members = dict(zip(member_names(options.files), systems))
    if options.vote:
        return fuse_by(read_vote(options.vote), members)
    references = read_hypotheses(options.learn_from, is_reference=True)
    text = read_hypotheses(options.text, is_reference=True) if options.text else None
    speakers = speakers_beside(options.learn_from, options.utt2spk)
    vote, fused, notices = learn_from(references, members, Scoring(options.normalise, options.s), speakers, text)
    if options.save_vote:
        vote.save(options.save_vote)
    return fused, [*notices, f"the vote's cross-validated WER on dev is {vote.dev_wer:.2f}"]


def main() -> None:
    options = parse()
    inputs = [*options.files, options.vote, options.learn_from, options.text, options.utt2spk]
    refuse_overwriting(filter(None, [options.o, options.save_vote]), filter(None, inputs))
    gc.disable()  # all that is read lives to the end, and looking through it again and again doubles the time
    if not options.learn_from:
        sys.modules["scipy"] = None  # type: ignore[assignment]  # or numba would load its linear algebra, unused

    fuse = by_learnt_vote if options.vote or options.learn_from else by_nists_rule
    fused, notices = fuse(options, [read_hypotheses(file) for file in options.files])
    for message in notices:
        notice(message)
    if options.o:
        write_hypotheses(options.o, fused)
    gc.freeze()  # spares the last collection, at exit


if __name__ == "__main__":
    cli.run(main)
