"""Which names a program defines and uses. It goes by spelling alone, since a run has the last word."""

from __future__ import annotations

import ast
import builtins
import re
import symtable
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_ATTRIBUTE = re.compile(r"\b(\w+)(?=\(self[,)].*:$|: | = )", re.MULTILINE)  # where one is defined
_LABELS = ("__all__", "__version__")
_DOES_NOT_COMPILE = "<syntax>"


@lru_cache(maxsize=64)
def undefined_names(text: str) -> frozenset[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(text, "", "exec")]
    except (SyntaxError, ValueError):
        return frozenset([_DOES_NOT_COMPILE])
    used, bound = set(), set(dir(builtins))
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_global() or table is tables[0]:
                if symbol.is_assigned() or symbol.is_imported():
                    bound.add(symbol.get_name())
                elif symbol.is_referenced():
                    used.add(symbol.get_name())
    attributes = set(re.findall(r"\bself\.(\w+)", text)) - set(_ATTRIBUTE.findall(text))
    return frozenset(name for name in used - bound if not name.startswith("__")) | {
        f".{one}" for one in attributes
    }


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def defined_by(statement: ast.AST) -> list[str]:
    """For a statement whose purpose is to define names or attributes."""
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    if isinstance(statement, IMPORTS):
        return [bound_by(alias) for alias in statement.names]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        if all(isinstance(target, ast.Name | ast.Attribute) for target in targets):
            return [ast.unparse(target).rpartition(".")[2] for target in targets]
    return []


def spelling(node: ast.AST) -> str:
    """Of a name or an attribute. It is empty for anything else."""
    return getattr(node, "id", None) or getattr(node, "attr", "")


def calls(node: ast.AST) -> bool:
    return any(isinstance(one, ast.Call) for one in ast.walk(node))


def reads(tree: ast.AST) -> Counter[str]:
    return Counter(
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    )


def unused_in(trees: Mapping[str, ast.Module], needed: Collection[str]) -> list[ast.stmt]:
    """The definitions, imports and assignments that nothing leads to, but not those inside them."""
    live: set[tuple[str | None, str]] = {(None, name) for name in needed}  # in one file, or from anywhere
    waiting: dict[ast.stmt, tuple[str, list[str]]] = {}
    functions = {
        one.name for tree in trees.values() for one in statements_in(tree) if isinstance(one, FUNCTIONS)
    }

    def take(file: str, node: ast.AST) -> None:
        live.update((None if is_from_afar else file, name) for name, is_from_afar in _mentions(node))
        for child in ast.iter_child_nodes(node):
            if (
                isinstance(child, ast.stmt)
                and (names := defined_by(child))
                and not _counts_unnamed(child, node, functions)
            ):
                waiting[child] = (file, names)
            else:
                take(file, child)

    for file, tree in trees.items():
        take(file, tree)
    while used := [
        statement
        for statement, (file, names) in waiting.items()
        if any((file, name) in live or (None, name) in live for name in names)
    ]:
        for statement in used:
            take(waiting.pop(statement)[0], statement)
    return list(waiting)


def statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """At any depth. It is several times quicker than walking the expressions too."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            if isinstance(child, ast.stmt):
                yield child
            yield from statements_in(child)


def _counts_unnamed(statement: ast.stmt, parent: ast.AST, functions: Collection[str]) -> bool:
    """What Python itself looks for, a dataclass's field, or work whose result nobody reads."""
    if any(name == "*" or (is_special(name) and name not in _LABELS) for name in defined_by(statement)):
        return True
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    if isinstance(parent, ast.ClassDef):
        return isinstance(statement, ast.AnnAssign)
    made = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(name in functions for call in made for node in ast.walk(call) for name, _ in _mentions(node))


def _mentions(node: ast.AST) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it may be another file's."""
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
        yield node.id, False
    elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield node.target.id, False
    elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        yield node.attr, True
    elif isinstance(node, ast.ImportFrom):
        yield from ((alias.name, True) for alias in node.names)
