#!/usr/bin/env python3
"""Pick the systems to fuse by dev WER and diversity (the fusion paper's eq. 1), and print them in merge order.

DEV_DIR holds one transcript, a file or a folder, for each system, and REF is their reference.
"""

from pathlib import Path

from hushvote import cli
from hushvote.errors import notice
from hushvote.experiment.options import default
from hushvote.files import is_visible, refuse_overwriting
lazy from hushvote.corpora.datadir import speakers_beside
lazy from hushvote.fusion.members import fuse_by, learn_from, member_names
lazy from hushvote.fusion.selection import select_subset
lazy from hushvote.transcripts.reading import read_hypotheses
lazy from hushvote.transcripts.scoring import Scoring
lazy from hushvote.transcripts.writing import write_hypotheses


def hypothesis_files(folder: Path, not_these: list[Path]) -> dict[str, Path]:
    excluded = [path.resolve() for path in not_these]
    files = (path for path in sorted(folder.iterdir()) if path.resolve() not in excluded)
    return {path.name: path for path in files if is_visible(path.name) and path.stem.upper() != "README"}


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--size", type=cli.count, default=default("subset_size"), help="systems to pick [%(default)s]")
    parser.add_argument("--test-dir", type=Path, help="the same file names on test, where diversity is then measured")
    parser.add_argument("--output", type=Path, help="write the picked systems' fusion here (on test, if given)")
    parser.add_argument("--rule", choices=("nist", "learnt"), default="nist", help="how they vote [%(default)s]")
    parser.add_learning()
    parser.add_normalise()
    parser.add_argument("reference", type=Path, metavar="REF")
    parser.add_argument("dev_dir", type=Path, metavar="DEV_DIR")
    options = parser.parse()
    if options.rule == "nist":
        parser.refuse_given(options, ["save_vote", "text", "utt2spk"], "without --rule learnt")
    dev_files, test_files = (
        hypothesis_files(each, [options.reference]) for each in (options.dev_dir, options.test_dir or options.dev_dir)
    )
    inputs = [options.reference, options.text, options.utt2spk, *dev_files.values(), *test_files.values()]
    refuse_overwriting(filter(None, [options.output, options.save_vote]), filter(None, inputs))

    references = read_hypotheses(options.reference, is_reference=True)
    dev = {name: read_hypotheses(path) for name, path in dev_files.items()}
    test = {name: read_hypotheses(test_files[name]) for name in dev.keys() & test_files} if options.test_dir else None
    scoring = Scoring(options.normalise)
    choice, fused, notices = select_subset(references, dev, test, options.size, scoring)
    notices.append(f"gamma is {choice.gamma:.3f}, and eq. 1 predicts a WER of {choice.predicted_wer:.2f}")
    if options.rule == "learnt":
        names = dict(zip(member_names([dev_files[file] for file in choice.members]), choice.members))
        text = read_hypotheses(options.text, is_reference=True) if options.text else None
        speakers = speakers_beside(options.reference, options.utt2spk)
        members = {name: dev[file] for name, file in names.items()}
        vote, fused, more_notices = learn_from(references, members, scoring, speakers, text)
        notices += [*more_notices, f"the learnt vote's cross-validated WER on dev is {vote.dev_wer:.2f}"]
        if test:
            fused, _ = fuse_by(vote, {name: test[file] for name, file in names.items()})
        if options.save_vote:
            vote.save(options.save_vote)
    else:
        voting = choice.voting
        notices.append(
            f"fuse with: rover.py --split false -m {voting.method} -a {voting.alpha} -c {voting.null_confidence}"
        )
    for message in dict.fromkeys(notices):
        notice(message)
    print(*choice.members, sep="\n")
    if options.output:
        write_hypotheses(options.output, fused.with_rising_starts())


if __name__ == "__main__":
    cli.run(main)
