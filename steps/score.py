#!/usr/bin/env python3
"""Print Kaldi's %WER line. Either file is Kaldi text or a CTM; an utterance without a hypothesis is all deletions."""

from pathlib import Path

from hushvote import cli


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument(
        "--alignments", type=cli.boolean, default=False, help="true also prints each utterance, word by word"
    )
    parser.add_argument("--case-sensitive", type=cli.boolean, default=False)
    parser.add_argument("reference", type=Path, metavar="REF")
    parser.add_argument("hypothesis", type=Path, metavar="HYP")
    options = parser.parse()

    from hushvote.fusion.ctm import read_hypotheses
    from hushvote.fusion.wer import align, count_errors, describe, mismatches

    references, hypotheses = (read_hypotheses(path).text for path in (options.reference, options.hypothesis))
    for message in mismatches(references, hypotheses, str(options.hypothesis)):
        cli.notice(message)
    aligned = align(references, hypotheses, case_sensitive=options.case_sensitive)
    for key, pairs in aligned.items() if options.alignments else ():
        print(describe(key, pairs))
    print(count_errors(aligned.values()))


if __name__ == "__main__":
    cli.run(main)
