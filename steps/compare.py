#!/usr/bin/env python3
"""Tell whether two systems' WERs differ by more than chance, by flipping the signs of speakers' differences."""

from pathlib import Path

from hushvote import cli
from hushvote.errors import notice
lazy from hushvote.corpora.datadir import speakers_beside
lazy from hushvote.transcripts.comparing import compare_systems
lazy from hushvote.transcripts.reading import read_hypotheses
lazy from hushvote.transcripts.scoring import Scoring
lazy from hushvote.transcripts.wer import matched, score


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_utt2spk()
    parser.add_normalise()
    parser.add_argument("--case-sensitive", type=cli.boolean, default=False)
    parser.add_argument("reference", type=Path, metavar="REF")
    parser.add_argument("a", type=Path, metavar="HYP_A")
    parser.add_argument("b", type=Path, metavar="HYP_B")
    options = parser.parse()

    scoring = Scoring(options.normalise, options.case_sensitive)
    references = read_hypotheses(options.reference, is_reference=True)
    references, (a, b), notices = matched(references, [read_hypotheses(options.a), read_hypotheses(options.b)], scoring)
    for message in notices:
        notice(message)

    speakers = speakers_beside(options.reference, options.utt2spk)
    if speakers is None and not references.names_speakers:
        notice("without --utt2spk, each utterance counts as a speaker; if they share speakers, p is too small")
    comparison = compare_systems(references, a, b, scoring, speakers)
    print(f"A: {score(references, a, scoring)} {options.a}")
    print(f"B: {score(references, b, scoring)} {options.b}")
    print(f"A - B: {comparison}")
    if not comparison.too_few:
        print(
            f"{'A' if comparison.difference < 0 else 'B'} is better." if comparison.is_clear else "Too close to tell."
        )


if __name__ == "__main__":
    cli.run(main)
