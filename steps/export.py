#!/usr/bin/env python3
"""Pack one system of a run into a small folder, which transcribe.py --from takes anywhere."""

from pathlib import Path

from hushvote import cli
from hushvote.errors import notice
lazy from hushvote.recognisers.ready_made import Pretrained
lazy from hushvote.transcribing.export import export
lazy from hushvote.transcribing.stored import StoredSystem


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--system", default="", help="by default best")
    parser.add_argument("work_dir", type=Path, metavar="WORK_DIR")
    parser.add_argument("output", type=Path, metavar="OUT_DIR")
    options = parser.parse()

    system = StoredSystem(options.work_dir, options.system)
    files = export(system, options.output)
    outside = [f"`{command.text}`" for each in system.decoded.values() for command in each.commands]
    outside += [each.recogniser.pinned for each in system.decoded.values() if isinstance(each.recogniser, Pretrained)]
    if outside:
        notice(f"the export does not hold these, and needs them: {', '.join(dict.fromkeys(outside))}")
    print(f"{system.name} is in {options.output}: {sum(file.stat().st_size for file in files) / 1e6:.1f} MB")


if __name__ == "__main__":
    cli.run(main)
