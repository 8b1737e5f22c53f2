"""Errors that are the user's to fix, and so are shown without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Bad input or a missing tool. The message names the cause."""


def notice(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)


class Problems(list[str]):
    """Collects what is wrong, so that the user sees all of it at once."""

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.append(str(error))

    def refuse(self) -> None:
        distinct = list(dict.fromkeys(self))
        if len(distinct) == 1:
            raise UserError(distinct[0])
        if distinct:
            raise UserError(f"{len(distinct)} problems:\n" + "\n".join(f"  {problem}" for problem in distinct))
