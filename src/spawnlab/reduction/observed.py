"""The leaps that a trace allows: code that never ran goes, and what always had one value becomes that value."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, dropwhile
from typing import TypeVar

from spawnlab.reduction.draft import Draft, Edit, Slot, remove_what_can_go, replacements
from spawnlab.reduction.names import reads
from spawnlab.reduction.program import MAIN_GUARD, Program
from spawnlab.reduction.tracing import Trace, traces

T = TypeVar("T")
_TRIES = 10  # for each leap. A misleading trace must not cost more than it could save.


def shrink(error_output: Callable[[Program], Sequence[str]], draft: Draft) -> None:
    """`error_output` is that of the failing run, and then of those that work."""
    found = traces(draft.program, {file: draft.tree(file) for file in draft.imported()}, error_output)
    if not found:
        return
    if not _cut(draft, found[0].reached, tries=1):
        _cut(draft, frozenset().union(*(trace.reached for trace in found)), _TRIES)
    _fold(draft, found)


def _cut(draft: Draft, reached: Collection[ast.AST], tries: int) -> bool:
    """Whether every block now ends where the runs left it."""
    tails = [
        (slot, tail)
        for slot in draft.blocks()
        if slot.node in reached or not isinstance(slot.node, ast.stmt)
        if (tail := list(dropwhile(lambda one: one in reached or _is_a_future(one), slot.value)))
    ]
    return not _by_halves(draft, tails, lambda some: [slot.without(tail) for slot, tail in some], tries)


def _fold(draft: Draft, found: Sequence[Trace]) -> None:
    """A string must be one of the program's own, so that nothing from the environment gets into a bug report."""
    own = {
        repr(node.value)
        for tree in draft.trees().values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
    }

    def literal(node: ast.AST) -> ast.expr | None:
        text = found[0].values.get(node)
        if text is None or not reads(node) or any(trace.values.get(node) != text for trace in found):
            return None
        is_a_number = text.removeprefix("-").replace(".", "", 1).isdigit()
        return ast.parse(text, mode="eval").body if is_a_number or text in (*own, "True", "False") else None

    def edits(some: Sequence[tuple[Slot, ast.AST]]) -> list[Edit]:
        return replacements(
            {node: literal(node) or node for _, node in some}, {node: slot for slot, node in some}
        )

    def places(with_calls: bool) -> list[tuple[Slot, ast.AST]]:
        def is_wanted(node: ast.AST) -> bool:
            return bool(literal(node)) and _calls(node) is with_calls

        return [place for file in draft.imported() for place in _outermost(file, draft.tree(file), is_wanted)]

    # A call may also have an effect, so calls are kept apart from what is only read.
    for with_calls in (False, True):
        _by_halves(draft, places(with_calls), edits, _TRIES)


def _outermost(
    file: str, node: ast.AST, is_wanted: Callable[[ast.AST], bool]
) -> Iterator[tuple[Slot, ast.AST]]:
    for field, held in ast.iter_fields(node):
        for child in (
            one for one in (held if isinstance(held, list) else [held]) if isinstance(one, ast.AST)
        ):
            if isinstance(child, ast.Compare) and ast.unparse(child) == MAIN_GUARD:
                continue
            if is_wanted(child):
                yield Slot(file, node, field), child
            else:
                yield from _outermost(file, child, is_wanted)


def _by_halves(
    draft: Draft, items: Sequence[T], edits: Callable[[Sequence[T]], list[Edit]], tries: int
) -> list[T]:
    made = count()
    return remove_what_can_go(items, lambda some: next(made) < tries and draft.attempt(*edits(some)))


def _calls(node: ast.AST) -> bool:
    return any(isinstance(one, ast.Call) for one in ast.walk(node))


def _is_a_future(statement: ast.stmt) -> bool:
    return getattr(statement, "module", None) == "__future__"
