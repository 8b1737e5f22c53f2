"""What all steps share: Kaldi's manner of options, and errors without tracebacks."""

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from hushvote.errors import UserError
from hushvote.transcripts.normalising import NORMALISATIONS
from hushvote.values import SNRS

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
NORMALISE_HELP = "basic drops punctuation; english also unifies numbers and spellings; none compares words as they are"


def boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise argparse.ArgumentTypeError(f"expected true or false, not '{text}'")
    return text.lower() == "true"


def number(kind: type, least: float, most: float = sys.float_info.max) -> Callable[[str], Any]:
    """An option type for numbers within a range."""

    def parse(text: str) -> Any:
        try:
            if least <= kind(text) <= most:
                return kind(text)
        except ValueError:
            pass
        bounds = f"of at least {least:g}" if most == sys.float_info.max else f"from {least:g} to {most:g}"
        noun = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"expected {noun} {bounds}, not '{text}'")

    return parse


count = number(int, 1)
share = number(float, 0, 1)
decibels = number(float, *SNRS)


def snr_range(text: str) -> tuple[float, float]:
    """`5:15`, or one value, in dB."""
    ends = [decibels(end) for end in text.split(":", 1)]
    if ends[0] > ends[-1]:
        raise argparse.ArgumentTypeError(f"expected LOW:HIGH, not '{text}'")
    return ends[0], ends[-1]


class Parser(argparse.ArgumentParser):
    """Takes `-` and `_` alike in option names, and values such as `-5:5`."""

    def __init__(self, description: str | None, **options: Any) -> None:
        super().__init__(
            description=description, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )

    def parse(self, arguments: Sequence[str] | None = None) -> argparse.Namespace:
        return self.parse_intermixed_args(join_options(sys.argv[1:] if arguments is None else arguments))

    def add_normalise(self) -> None:
        self.add_argument("--normalise", choices=NORMALISATIONS, help=NORMALISE_HELP)

    def add_utt2spk(self) -> None:
        self.add_argument("--utt2spk", type=Path, metavar="FILE", help="the speakers, unless REF itself names them")

    def add_learning(self) -> None:
        self.add_argument("--save-vote", type=Path, metavar="FILE", help="keep the learnt vote, for rover.py --vote")
        self.add_argument("--text", type=Path, metavar="FILE", help="training transcripts, for the words' context")
        self.add_utt2spk()

    def refuse_given(self, options: argparse.Namespace, names: Sequence[str], when: str) -> None:
        for name in (name for name in names if getattr(options, name) != self.get_default(name)):
            self.error(f"{'-' if len(name) == 1 else '--'}{name.replace('_', '-')} has no effect {when}")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def join_options(arguments: Sequence[str]) -> list[str]:
    """Rewrite `--some_name value` as `--some-name=value`. Every long option but --help takes a value."""
    joined, rest = [], list(arguments)
    while rest:
        argument = rest.pop(0)
        if option := re.fullmatch(r"(--\w[\w-]*)(=.*)?", argument, re.DOTALL):
            argument = option[1].replace("_", "-") + (option[2] or "")
            if not option[2] and argument != "--help" and rest and not rest[0].startswith("--"):
                argument += "=" + rest.pop(0)
        joined.append(argument)
    return joined


def _interrupt_once(*_: object) -> NoReturn:
    """Ctrl-C arrives twice, from the terminal and from run.sh, and the second must not cut the cleaning up short."""
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt


def _failure(message: object) -> int:
    print(f"{Path(sys.argv[0]).name}: error: {message}", file=sys.stderr)
    return 1


def exit_code(main: Callable[[], object]) -> int:
    """Run a step on one BLAS thread, so that its results do not depend on the machine's cores."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    for stop in STOP_SIGNALS:
        signal.signal(stop, _interrupt_once)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        main()
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os._exit(141)
    except (UserError, OSError) as error:
        return _failure(error)
    except ModuleNotFoundError as error:
        return _failure(f"{error}; in a checkout, set up and run `. ./path.sh` first")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0


def run(main: Callable[[], object]) -> NoReturn:
    sys.exit(exit_code(main))
