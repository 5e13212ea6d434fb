"""The steps that take files and statements away."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from spawnlab.reduction.draft import Draft, Edit, Slot, remove_what_can_go
from spawnlab.reduction.names import DEFINITIONS, FUNCTIONS, IMPORTS, sort_by_use
from spawnlab.reduction.program import ENTRY, is_main_guard


def files(draft: Draft) -> None:
    """A file that is imported stays: without it, the import might find an installed copy."""
    imported = set(draft.imported())

    def remove(names: Sequence[str]) -> bool:
        gone = set(names)
        return draft.become({name: content for name, content in draft.program.items() if name not in gone})

    remove_what_can_go(sorted(set(draft.program) - imported), remove)


def remarks(draft: Draft) -> None:
    """Comments, docstrings and the annotations of functions. Each import is also put on a line of its own."""
    edits: list[Edit] = [(slot, _plain(slot.value)) for slot in draft.blocks()]
    edits += [(slot, None) for slot in draft.slots() if _annotates_a_function(slot)]
    if edits:
        draft.attempt(*edits)


def unused(draft: Draft) -> None:
    homes = {statement: slot for slot in draft.blocks() for statement in slot.value}

    def remove(statements: Sequence[ast.stmt]) -> bool:
        return draft.attempt(*(slot.without(statements) for slot in {homes[one] for one in statements}))

    # What had to stay may use more, so the others are looked at anew.
    while found := sort_by_use(draft.trees(), draft.needed)[1]:
        stayed = remove_what_can_go(found, remove)
        draft.needed.update(stayed)
        if not stayed:
            break
    if len(draft.program) > len(imported := draft.imported()):
        draft.become(
            {name: one for name, one in draft.program.items() if name in imported or not name.endswith(".py")}
        )


def by_depth(draft: Draft, slots: Iterable[Slot]) -> list[Slot]:
    """Callers come first: what they no longer call then goes whole, with no variant spent on its inside."""
    reached = [one for one in sort_by_use(draft.trees(), draft.needed)[0] if isinstance(one, FUNCTIONS)]
    entry = [one for one in draft.tree(ENTRY).body if not isinstance(one, DEFINITIONS)]
    depths = {node: depth for depth, one in enumerate([*entry, *reached]) for node in ast.walk(one)}
    return sorted(slots, key=lambda slot: depths.get(slot.node, len(depths)))


def statements(draft: Draft) -> None:
    for slot in by_depth(draft, draft.blocks()):
        before = draft.program
        # A module's definitions and imports go once nothing uses them.
        is_module = isinstance(slot.node, ast.Module)
        spared = (*DEFINITIONS, *IMPORTS, ast.Pass) if is_module else (ast.Pass,)
        doomed = [one for one in slot.value if not isinstance(one, spared) and not is_main_guard(one)]
        if doomed and draft.holds(slot):
            remove_what_can_go(doomed, partial(_remove, draft, slot))
        if draft.program is not before:
            unused(draft)


def definitions(draft: Draft) -> None:
    """Those that share their name with one that is used, or that were needed once."""
    for file, tree in draft.trees().items():
        slot = Slot(file, tree, "body")
        for statement in reversed(tree.body):
            if isinstance(statement, (*DEFINITIONS, *IMPORTS, ast.Pass)) or is_main_guard(statement):
                _remove(draft, slot, [statement])


def nesting(draft: Draft) -> None:
    """Puts a block in the place of the statement that it is in. The main guard stays: the lack of it is a fault."""
    for slot in draft.blocks():
        for statement in list(slot.value) if draft.holds(slot) else ():
            if not (isinstance(statement, DEFINITIONS) or is_main_guard(statement)):
                any(draft.attempt(edit) for edit in _unwrapped(slot, statement))


def _remove(draft: Draft, slot: Slot, doomed: Sequence[ast.stmt]) -> bool:
    return draft.attempt(slot.without(doomed))


def _unwrapped(slot: Slot, statement: ast.stmt) -> Iterator[Edit]:
    body = getattr(statement, "body", [])
    if isinstance(statement, ast.With):
        bindings = [
            ast.Assign([item.optional_vars], item.context_expr) if item.optional_vars else None
            for item in statement.items
        ]
        if any(bindings):  # it would save no line, and drop the clean-up
            yield slot.replacing(statement, body)
            return
    elif isinstance(statement, ast.Try) and (statement.orelse or statement.finalbody):
        yield slot.replacing(statement, [*body, *statement.orelse, *statement.finalbody])
    elif isinstance(statement, ast.While | ast.For):
        body = [
            one for one in body if not any(isinstance(n, ast.Break | ast.Continue) for n in ast.walk(one))
        ]
    others = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    for block in filter(None, (body, getattr(statement, "orelse", []), *(one.body for one in others))):
        yield slot.replacing(statement, block)


def _plain(block: Sequence[ast.stmt]) -> list[ast.stmt]:
    plain: list[ast.stmt] = []
    for statement in block:
        if isinstance(statement, ast.Import):
            plain += [ast.Import([alias]) for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            plain += [ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names]
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            plain.append(statement)
    return plain


def _annotates_a_function(slot: Slot) -> bool:
    return slot.field in ("annotation", "returns") and isinstance(slot.node, (ast.arg, *FUNCTIONS))
