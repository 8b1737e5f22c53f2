"""Running Kaldi's programs, joined by pipes. No argument passes through a shell."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO

from hushvote.errors import UserError
from hushvote.tools import find

Command = list[str]
Feed = bytes | Callable[[IO[bytes]], None]
STREAM = "ark:-"
TEXT_STREAM = "ark,t:-"
# These return 1 when utterances could not be aligned in full, which heavy noise brings about. Their output is sound.
LENIENT = ("lattice-align-words", "align-compiled-mapped")


def command(program: str, *arguments: object, **options: object) -> Command:
    """`command("gmm-est", a, b, mix_up=10)` is `gmm-est --mix-up=10 a b`."""
    values = {name: str(value).lower() if isinstance(value, bool) else value for name, value in options.items()}
    return [program, *(f"--{name.replace('_', '-')}={value}" for name, value in values.items()), *map(str, arguments)]


def ark(path: object) -> str:
    return f"ark:{path}"


def _pour(feed: Feed, pipe: IO[bytes]) -> None:
    # If the reader has died, its exit code tells why.
    with contextlib.suppress(BrokenPipeError), pipe:
        if isinstance(feed, bytes):
            pipe.write(feed)
        else:
            feed(pipe)


def run(*commands: Command, feed: Feed = b"") -> bytes:
    """Run a pipeline on `feed`, or on what that function writes, and return its output."""
    print("#", " | ".join(map(shlex.join, commands)), file=sys.stderr, flush=True)
    processes: list[subprocess.Popen[bytes]] = []
    with contextlib.ExitStack() as stack:
        thread = stack.enter_context(ThreadPoolExecutor(1))
        for program, *arguments in commands:
            source = processes[-1].stdout if processes else None
            process = subprocess.Popen(
                [find(program), *arguments], stdin=source or subprocess.PIPE, stdout=subprocess.PIPE
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            processes.append(process)
            if source:
                source.close()
        assert processes[0].stdin and processes[-1].stdout
        pouring = thread.submit(_pour, feed, processes[0].stdin)
        with processes[-1].stdout as pipe:
            output = pipe.read()
        codes = [process.wait() for process in processes]
        pouring.result()
    # A program that lost its reader is a victim, not the cause.
    for code, each in sorted(zip(codes, commands), key=lambda pair: pair[0] == -signal.SIGPIPE):
        if code and not (code == 1 and each[0] in LENIENT):
            raise UserError(f"{each[0]} " + (f"failed with code {code}" if code > 0 else f"died of signal {-code}"))
    return output


def call(program: str, *arguments: object, feed: Feed = b"", **options: object) -> bytes:
    """Run one program."""
    return run(command(program, *arguments, **options), feed=feed)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Hide the programs' chatter, outside a job with its log. If one fails, its last error is added to the message."""
    with tempfile.TemporaryFile() as log:
        terminal = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        except UserError as error:
            log.seek(0)
            causes = [line.decode(errors="replace").strip() for line in log if line.startswith(b"ERROR")]
            raise UserError("\n".join([str(error), *causes[-1:]])) from None
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
