#!/usr/bin/env python3
"""Print Kaldi's %WER line. REF and HYP are in any format; an utterance without a hypothesis is all deletions."""

from pathlib import Path

from hushvote import cli
from hushvote.errors import notice
lazy from hushvote.transcripts.reading import read_hypotheses
lazy from hushvote.transcripts.scoring import Scoring
lazy from hushvote.transcripts.wer import align, count_errors, describe, matched


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument(
        "--alignments", type=cli.boolean, default=False, help="true also prints each utterance, word by word"
    )
    parser.add_argument("--case-sensitive", type=cli.boolean, default=False)
    parser.add_normalise()
    parser.add_argument("reference", type=Path, metavar="REF")
    parser.add_argument("hypothesis", type=Path, metavar="HYP")
    options = parser.parse()

    scoring = Scoring(options.normalise, options.case_sensitive)
    references = read_hypotheses(options.reference, is_reference=True)
    references, (hypotheses,), notices = matched(references, [read_hypotheses(options.hypothesis)], scoring)
    for message in notices:
        notice(message)
    aligned = align(references, hypotheses, scoring)
    for each in aligned if options.alignments else ():
        print(describe(each))
    print(count_errors(aligned))


if __name__ == "__main__":
    cli.run(main)
