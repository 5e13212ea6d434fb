"""The leaps that a trace allows: code that never ran goes, and what always had one value becomes that value."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, dropwhile, islice
from typing import TypeVar

from spawnlab.guest.main_guard import is_main_test
from spawnlab.reducing.rewrites.draft import Draft, remove_what_can_go
from spawnlab.reducing.rewrites.names import (
    FUNCTIONS,
    calls,
    defined_by,
    is_special,
    reads,
    spelling,
    unused_in,
)
from spawnlab.reducing.rewrites.program import Program
from spawnlab.reducing.rewrites.slots import Edit, Slot, own_nodes, replacements
from spawnlab.reducing.rewrites.tracing import Trace, traces

T = TypeVar("T")
_TRIES = 10  # for each leap. A misleading trace must not cost more than it could save.
_MOST_WAITS = 2
_JOIN_THE_CHILDREN = (
    "import multiprocessing\nfor child in multiprocessing.active_children():\n    child.join()"
)


def shrink(error_output: Callable[[Program], Sequence[str]], draft: Draft) -> None:
    """`error_output` is that of the failing run, and then of those that work."""
    found = traces(draft.program, {file: draft.tree(file) for file in draft.imported()}, error_output)
    if not found:
        return
    reached = frozenset().union(*(trace.reached for trace in found))
    # What ran though nothing names it, such as a Process's `run`, need not be found by trial.
    called = {
        one
        for one in unused_in(draft.trees(), draft.needed)
        if isinstance(one, FUNCTIONS) and one.body[0] in reached
    }
    if not _end_at_the_failure(draft, found[0]):
        _by_halves(draft, _cuts(draft, reached), list, _TRIES)
    draft.needed.update(one.name for one in called if not isinstance(one.body[0], ast.Pass))
    _fold(draft, found)


def _end_at_the_failure(draft: Draft, failing: Trace) -> bool:
    """Where the parent then waits for what its workers no longer send, it waits for the workers instead."""
    cuts = dict(_cuts(draft, failing.reached))
    if not cuts or draft.attempt(*cuts.items()):
        return True
    for block, wait in islice(_unfinished_reads(draft, failing), _MOST_WAITS):
        kept = cuts.get(block, block.value)
        joining = [*kept[: kept.index(wait)], *ast.parse(_JOIN_THE_CHILDREN).body]
        if draft.attempt(*{**cuts, block: joining}.items()):
            return True
    return False


def _unfinished_reads(draft: Draft, failing: Trace) -> Iterator[tuple[Slot, ast.stmt]]:
    for block in draft.blocks():
        for statement in (one for one in block.value if one in failing.reached):
            begun = [
                node
                for node in own_nodes(statement)
                if isinstance(node, ast.Call) and node not in failing.reached
            ]
            if any(spelling(call.func) in ("get", "recv") and not call.args for call in begun):
                yield block, statement


def _cuts(draft: Draft, reached: Collection[ast.AST]) -> list[Edit]:
    """With these, every block ends where the runs left it."""
    # A function that is only handed to something may have to exist all the same.
    nodes = [node for tree in draft.trees().values() for node in ast.walk(tree)]
    callees = {
        node.func for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    }
    named = {
        spelling(node)
        for node in nodes
        if node not in callees and not isinstance(getattr(node, "ctx", None), ast.Store)
    }

    def is_dead(one: ast.stmt) -> bool:
        never_ran = isinstance(one, FUNCTIONS) and one.body[0] not in reached
        return never_ran and not any(name in named or is_special(name) for name in defined_by(one))

    return [
        slot.without(gone)
        for slot in draft.blocks()
        if slot.node in reached or not isinstance(slot.node, ast.stmt)
        if (gone := [*filter(is_dead, slot.value), *_tail(slot.value, reached)])
    ]


def _tail(block: Sequence[ast.stmt], reached: Collection[ast.AST]) -> list[ast.stmt]:
    rest = dropwhile(lambda one: one in reached or _is_a_future(one), block)
    return [one for one in rest if not isinstance(one, ast.Pass)]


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
            return bool(literal(node)) and calls(node) is with_calls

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
            if is_main_test(child):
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


def _is_a_future(statement: ast.stmt) -> bool:
    return getattr(statement, "module", None) == "__future__"
