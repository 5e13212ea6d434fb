"""Learns from runs which statements a program reaches, and which expressions always have one plain value.

The program itself reports them, on standard error, so it works alike in every environment. They are only hints.
"""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from spawnlab.debug import log
from spawnlab.reducing.rewrites.program import Program, text_of

_VARIES = "?"
_REPORT = re.compile(r"@seen (\d+) (.+)")
_CUT_SHORT = re.compile(r"^\[\.\.\. \d+ bytes left out \.\.\.\]$", re.MULTILINE)
_EXPRESSIONS = (
    ast.Name,
    ast.Attribute,
    ast.Subscript,
    ast.Call,
    ast.BinOp,
    ast.BoolOp,
    ast.Compare,
    ast.UnaryOp,
    ast.IfExp,
)
_NOT_EVALUATED_AS_VALUES = ("func", "annotation", "returns", "pattern", "type_params")
# It runs on Python 3.6, and uses no global name, since the program may have its own `type` or `len`.
_REPORTER = f"""
def _spawnlab_seen(number, value=None, known={{}}, os=__import__('os'), plain=(int, float, bool, str)):
    if known.get(number) != {_VARIES!r}:
        is_plain = value.__class__ in plain and (value.__class__ is not int or value.bit_length() < 64)
        text = '%a' % (value,) if is_plain else {_VARIES!r}
        if text[60:] or known.get(number, text) != text:
            text = {_VARIES!r}
        if known.get(number) != text:
            known[number] = text
            os.write(2, ('@seen %d %s\\n' % (number, text)).encode())
    return value
"""


@dataclass(frozen=True)
class Trace:
    """Of one run, in all its processes."""

    reached: frozenset[ast.AST]
    values: Mapping[ast.AST, str]  # as literals


def traces(
    program: Program, trees: Mapping[str, ast.Module], error_output: Callable[[Program], Sequence[str]]
) -> list[Trace]:
    """One for each run. There are none if a run's reports are missing or incomplete."""
    nodes: list[ast.AST] = []
    try:
        reporting = {file: _reporting(tree, nodes) for file, tree in trees.items()}
    except RecursionError:
        log.debug("the program is nested too deeply to be traced")
        return []
    outputs = error_output({**program, **reporting})
    if any(_CUT_SHORT.search(text) or not _REPORT.search(text) for text in outputs):
        return []
    return [_trace(text, nodes) for text in outputs]


def _trace(output: str, nodes: Sequence[ast.AST]) -> Trace:
    seen: dict[ast.AST, str] = {}
    for number, text in _REPORT.findall(output):
        for node in nodes[int(number) : int(number) + 1]:
            seen[node] = text if seen.get(node, text) == text else _VARIES
    return Trace(frozenset(seen), {node: text for node, text in seen.items() if text != _VARIES})


def _reporting(tree: ast.Module, nodes: list[ast.AST]) -> str:
    """Each report's number is its node's place in `nodes`."""
    twin = copy.deepcopy(tree)
    originals = dict(zip(ast.walk(twin), ast.walk(tree), strict=True))

    def report(node: ast.AST, *value: ast.expr) -> ast.Call:
        nodes.append(originals[node])
        return ast.Call(ast.Name("_spawnlab_seen", ast.Load()), [ast.Constant(len(nodes) - 1), *value], [])

    def rewritten(node: object) -> list[object]:
        if not isinstance(node, ast.AST):
            return [node]
        for field, held in ast.iter_fields(node):
            if field == "func" and isinstance(held, ast.Attribute):
                (held.value,) = rewritten(held.value)  # type: ignore[assignment]
            elif field not in _NOT_EVALUATED_AS_VALUES:
                is_a_list = isinstance(held, list)
                new = [part for one in (held if is_a_list else [held]) for part in rewritten(one)]
                setattr(node, field, new if is_a_list else new[0])
        if isinstance(node, ast.stmt):
            return [ast.Expr(report(node)), node]
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return [report(node, node) if isinstance(node, _EXPRESSIONS) and is_read else node]

    futures = [one for one in twin.body if getattr(one, "module", None) == "__future__"]
    twin.body = [one for one in twin.body if one not in futures]
    rewritten(twin)
    return text_of(ast.Module([*futures, *ast.parse(_REPORTER).body, *twin.body], []))
