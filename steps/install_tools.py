#!/usr/bin/env python3
"""Install Kaldi, SCTK and flite from conda-forge into the cache, unless they are there."""

import os

from hushvote import cli, installation, tools


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--print-path", type=cli.boolean, default=False, help="only print their folders, for PATH")
    if parser.parse().print_path:
        print(os.pathsep.join(map(str, tools.folders())))
    else:
        installation.install()


if __name__ == "__main__":
    # rattler's threads can still call into Python after its work is done, and crash an interpreter that is closing.
    os._exit(cli.exit_code(main))
