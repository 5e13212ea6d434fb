"""The steps that take files and statements away."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from spawnlab.guest.main_guard import is_main_guard
from spawnlab.reducing.rewrites.draft import Draft, remove_what_can_go
from spawnlab.reducing.rewrites.names import DEFINITIONS, FUNCTIONS, defined_by, unused_in
from spawnlab.reducing.rewrites.slots import Edit, Slot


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
    """Names are given up by halves, each with all that only it keeps in use."""
    homes = {statement: slot for slot in draft.blocks() for statement in slot.value}
    names: dict[str, None] = {}
    # An unused definition may hold more of them.
    while found := unused_in(draft.trees(), {*draft.needed, *names}):
        names |= dict.fromkeys(name for one in found for name in defined_by(one))
    kept = set(names)

    def give_up(doomed: Sequence[str]) -> bool:
        found = unused_in(draft.trees(), draft.needed | kept.difference(doomed))
        if found and not draft.attempt(*(slot.without(found) for slot in {homes[one] for one in found})):
            return False
        kept.difference_update(doomed)
        return True

    draft.needed.update(remove_what_can_go(list(names), give_up))
    if len(draft.program) > len(imported := draft.imported()):
        draft.become(
            {name: one for name, one in draft.program.items() if name in imported or not name.endswith(".py")}
        )


def all_statements(draft: Draft, block: Slot) -> None:
    draft.attempt((block, []))


def statements_up_to(draft: Draft, block: Slot, last: ast.stmt) -> None:
    """That one, and if it can go, ever more of those before it. The main guard stays."""
    end, count = block.value.index(last) + 1, 1
    while doomed := [one for one in block.value[max(0, end - count) : end] if not is_main_guard(one)]:
        if not draft.attempt(block.without(doomed)):
            return
        end, count = max(0, end - count), count * 2


def idle_statements(draft: Draft) -> None:
    """Such as an `if` whose way is known or that has nothing left in it, or a constant by itself."""
    for block in reversed(list(draft.blocks())):
        if (kept := [part for one in block.value for part in _what_counts(one)]) != block.value:
            draft.attempt((block, kept))


def repetition(draft: Draft, block: Slot, statement: ast.stmt) -> None:
    """A `while` or a `try` is worth unwrapping before any variant is spent on its inside."""
    if isinstance(statement, ast.While | ast.Try):
        draft.attempt(next(_unwrapped(block, statement), block.without([statement])))


def nesting(draft: Draft, block: Slot, statement: ast.stmt) -> None:
    """Puts a block in the place of the statement that it is in. The main guard stays: the lack of it is a fault."""
    if not (isinstance(statement, DEFINITIONS) or is_main_guard(statement)):
        any(draft.attempt(edit) for edit in _unwrapped(block, statement))


def _what_counts(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.If(ast.Constant(holds), body, otherwise):
            return body if holds else otherwise
        case ast.If(_, [ast.Pass()], [] | [ast.Pass()]) if not is_main_guard(statement):
            return []
        case ast.Expr(ast.Constant() | ast.Name()):
            return []
        case ast.Assign([target], value) if ast.unparse(target) == ast.unparse(value):
            return []
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return [ast.Assign([target], value) for target, value in zip(targets, values, strict=True)]
    return [statement]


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
