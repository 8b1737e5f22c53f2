#!/usr/bin/env python3
"""Pick the systems to fuse by dev WER and diversity (the fusion paper's eq. 1), and print them in merge order.

DEV_DIR holds one CTM or Kaldi text file for each system, and REF is their reference.
"""

from pathlib import Path

from hushvote import cli
from hushvote.files import is_visible, refuse_overwriting
from hushvote.pipeline.options import default


def hypothesis_files(folder: Path, not_these: list[Path]) -> dict[str, Path]:
    excluded = [path.resolve() for path in not_these]
    files = (path for path in sorted(folder.iterdir()) if path.is_file() and path.resolve() not in excluded)
    return {path.name: path for path in files if is_visible(path.name) and path.stem.upper() != "README"}


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--size", type=cli.count, default=default("subset_size"), help="systems to pick [%(default)s]")
    parser.add_argument("--test-dir", type=Path, help="the same file names on test, where diversity is then measured")
    parser.add_argument("--output", type=Path, help="write the picked systems' fusion here (on test, if given)")
    parser.add_argument("reference", type=Path, metavar="REF")
    parser.add_argument("dev_dir", type=Path, metavar="DEV_DIR")
    options = parser.parse()
    outputs = [options.output] if options.output else []
    dev_files, test_files = (
        hypothesis_files(each, [options.reference]) for each in (options.dev_dir, options.test_dir or options.dev_dir)
    )
    refuse_overwriting(outputs, [options.reference, *dev_files.values(), *test_files.values()])

    from hushvote.fusion.ctm import read_hypotheses, write_hypotheses
    from hushvote.fusion.rover import rover
    from hushvote.fusion.selection import select_subset

    dev = {name: read_hypotheses(path) for name, path in dev_files.items()}
    test = {name: read_hypotheses(test_files[name]) for name in dev.keys() & test_files} if options.test_dir else None
    choice = select_subset(read_hypotheses(options.reference).text, dev, test, size=options.size)
    voting = choice.voting
    cli.notice(f"gamma is {choice.gamma:.3f}, and eq. 1 predicts a WER of {choice.predicted_wer:.2f}")
    cli.notice(f"fuse with: rover.py --split false -m {voting.method} -a {voting.alpha} -c {voting.null_confidence}")
    print(*choice.members, sep="\n")
    for output in outputs:
        fused = rover([(test or dev)[name] for name in choice.members], voting, split=False)
        write_hypotheses(output, fused.with_rising_starts())


if __name__ == "__main__":
    cli.run(main)
