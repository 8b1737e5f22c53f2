"""Which functions, classes and constants a job depends on, and their digests.

Comments, docstrings, annotations, layout and the wording of messages do not count.
"""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from hushvote.jobs.digests import FileCache, digest_value
from hushvote.paths import PACKAGE

Symbol = tuple[str, str]  # a module, and a name at its top level
ON_IMPORT = ""  # the name for a module's statements that define nothing
MESSAGES = ("notice", "print", "problems.append")


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_message = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) in MESSAGES
        return None if is_message or isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise()

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | None:
        return None if ast.unparse(node.target) == "problems" else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = ast.Constant(None)
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def imports_in(tree: ast.AST) -> dict[str, Symbol]:
    """The names that come from this library, at the top or inside functions."""
    return {
        alias.asname or alias.name: (node.module, alias.name)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module and node.module.split(".")[0] == PACKAGE.name
        for alias in node.names
    }


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    stored = (node for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    return [node.id for node in stored] or [ON_IMPORT]


def _used_by(statement: ast.stmt, imported: dict[str, Symbol]) -> Iterator[Symbol]:
    """Every name that might be the library's. Its module is "" if it is not imported."""
    imported = imported | imports_in(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield imported.get(node.id, ("", node.id))
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in imported:
            yield ".".join(imported[node.value.id]), node.attr


def analyse_module(path: Path) -> dict[str, tuple[str, list[Symbol]]]:
    """For each name at the module's top level: the digest of its code, and the names that this uses."""
    tree = _WithoutProse().visit(ast.parse(path.read_bytes()))
    imported = {
        name: at for each in tree.body if isinstance(each, ast.ImportFrom) for name, at in imports_in(each).items()
    }
    statements: dict[str, list[ast.stmt]] = {}
    for statement in tree.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom | ast.If):  # an `if` there guards imports or a script
            for name in _defined_by(statement):
                statements.setdefault(name, []).append(statement)
    analysis = {name: ("", [origin]) for name, origin in imported.items()}
    for name, group in statements.items():
        used = {symbol for each in group for symbol in _used_by(each, imported) if symbol[0] or symbol[1] in statements}
        analysis[name] = digest_value(list(map(ast.unparse, group))), sorted(used)
    return analysis


class Code:
    def __init__(self, cache: FileCache) -> None:
        self.cache = cache
        self.modules: dict[str, dict[str, tuple[str, list[Symbol]]]] = {}
        self.known: dict[frozenset[type], dict[str, str]] = {}

    def _analysis(self, module: str) -> dict[str, tuple[str, list[Symbol]]]:
        if module not in self.modules:
            path = f"{PACKAGE.parent}/{module.replace('.', '/')}.py"
            self.modules[module] = self.cache.get(path, analyse_module) or {}
        return self.modules[module]

    def reached_from(self, classes: Iterable[type]) -> dict[Symbol, str]:
        """The digest of each class, and of all in the library that they use at any depth."""
        found: dict[Symbol, str] = {}
        waiting = [(each.__module__, each.__name__) for each in classes]
        while waiting:
            module, name = symbol = waiting.pop()
            if symbol not in found and (entry := self._analysis(module).get(name)):
                found[symbol], used = entry
                waiting += [(module, ON_IMPORT), *((other or module, each) for other, each in used)]
        return found

    def digests(self, classes: frozenset[type]) -> dict[str, str]:
        """The same, as one digest for each module."""
        if classes not in self.known:
            by_module: dict[str, list[str]] = {}
            for (module, _), digest in sorted(self.reached_from(classes).items()):
                if digest:
                    by_module.setdefault(module, []).append(digest)
            self.known[classes] = {module: digest_value(each) for module, each in by_module.items()}
        return self.known[classes]
