"""Which source a unit depends on, and its digest without comments, docstrings or layout."""

import ast
from collections.abc import Iterable
from pathlib import Path

from hushvote.jobs.digests import FileCache, digest_value
from hushvote.places import PACKAGE


def analyse_source(path: Path) -> tuple[str, list[str]]:
    """The digest of a module's code, and every name that it imports, at the top or inside functions."""
    tree, imported = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    return digest_value(ast.unparse(tree)), [name for name in imported if name.startswith(f"{PACKAGE.name}.")]


class Code:
    def __init__(self, cache: FileCache) -> None:
        self.cache = cache
        self.known: dict[tuple[str, ...], dict[str, str]] = {}

    def digests(self, modules: Iterable[str]) -> dict[str, str]:
        """The digest of each module and of all the library modules that they import."""
        key = tuple(modules)
        if key not in self.known:
            found, waiting = {}, list(key)
            while waiting:
                name = waiting.pop()
                path = f"{PACKAGE.parent}/{name.replace('.', '/')}.py"
                if name not in found and (analysis := self.cache.get(path, analyse_source)):
                    found[name] = analysis[0]
                    waiting += analysis[1]
            self.known[key] = found
        return self.known[key]
