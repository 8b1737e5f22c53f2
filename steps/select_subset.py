#!/usr/bin/env python3
"""Pick the systems to fuse by dev WER and diversity (the fusion paper's eq. 1), and print them in merge order.

DEV_DIR holds one transcript, a file or a folder, for each system, and REF is their reference.
"""

from pathlib import Path

from hushvote import cli
from hushvote.errors import notice
from hushvote.experiment.options import default
from hushvote.files import is_visible, refuse_overwriting


def hypothesis_files(folder: Path, not_these: list[Path]) -> dict[str, Path]:
    excluded = [path.resolve() for path in not_these]
    files = (path for path in sorted(folder.iterdir()) if path.resolve() not in excluded)
    return {path.name: path for path in files if is_visible(path.name) and path.stem.upper() != "README"}


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--size", type=cli.count, default=default("subset_size"), help="systems to pick [%(default)s]")
    parser.add_argument("--test-dir", type=Path, help="the same file names on test, where diversity is then measured")
    parser.add_argument("--output", type=Path, help="write the picked systems' fusion here (on test, if given)")
    parser.add_normalise()
    parser.add_argument("reference", type=Path, metavar="REF")
    parser.add_argument("dev_dir", type=Path, metavar="DEV_DIR")
    options = parser.parse()
    outputs = [options.output] if options.output else []
    dev_files, test_files = (
        hypothesis_files(each, [options.reference]) for each in (options.dev_dir, options.test_dir or options.dev_dir)
    )
    refuse_overwriting(outputs, [options.reference, *dev_files.values(), *test_files.values()])

    from hushvote.fusion.selection import select_subset
    from hushvote.transcripts.reading import read_hypotheses
    from hushvote.transcripts.scoring import Scoring
    from hushvote.transcripts.writing import write_hypotheses

    references = read_hypotheses(options.reference, is_reference=True)
    dev = {name: read_hypotheses(path) for name, path in dev_files.items()}
    test = {name: read_hypotheses(test_files[name]) for name in dev.keys() & test_files} if options.test_dir else None
    choice, fused, notices = select_subset(references, dev, test, options.size, Scoring(options.normalise))
    for message in notices:
        notice(message)
    voting = choice.voting
    notice(f"gamma is {choice.gamma:.3f}, and eq. 1 predicts a WER of {choice.predicted_wer:.2f}")
    notice(f"fuse with: rover.py --split false -m {voting.method} -a {voting.alpha} -c {voting.null_confidence}")
    print(*choice.members, sep="\n")
    for output in outputs:
        write_hypotheses(output, fused.with_rising_starts())


if __name__ == "__main__":
    cli.run(main)
