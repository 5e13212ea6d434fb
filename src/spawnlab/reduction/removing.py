"""The steps that take files and statements away."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from spawnlab.reduction.draft import Draft, Edit, Slot, remove_what_can_go
from spawnlab.reduction.names import DEFINITIONS, FUNCTIONS, IMPORTS, defined_by, sort_by_use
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
    """Names are given up by halves, each with all that only it keeps in use."""
    homes = {statement: slot for slot in draft.blocks() for statement in slot.value}
    names: dict[str, None] = {}
    # An unused definition may hold more of them.
    while found := sort_by_use(draft.trees(), {*draft.needed, *names})[1]:
        names |= dict.fromkeys(name for one in found for name in defined_by(one))
    kept = set(names)

    def give_up(doomed: Sequence[str]) -> bool:
        found = sort_by_use(draft.trees(), draft.needed | kept.difference(doomed))[1]
        if found and not draft.attempt(*(slot.without(found) for slot in {homes[one] for one in found})):
            return False
        kept.difference_update(doomed)
        return True

    draft.needed.update(remove_what_can_go(list(names), give_up))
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


def statements(tidy: Callable[[Draft], None], draft: Draft) -> None:
    """Block by block. What one has left unused is tidied away, so that no variant is spent on that."""
    tried: set[tuple[str, str]] = set()
    before = None
    while draft.program is not before:
        before = draft.program
        for slot in by_depth(draft, draft.blocks()):
            known_as = {one: (getattr(slot.node, "name", ""), _first_line(one)) for one in _removable(slot)}
            remove_what_can_go(
                [one for one, key in known_as.items() if key not in tried], partial(_remove, draft, slot)
            )
            tried.update(known_as.values())
            if draft.program is not before:
                tidy(draft)
                break


def idle_statements(draft: Draft) -> None:
    """Such as an `if` with nothing left in it, or a constant by itself."""
    edits = [slot.without(idle) for slot in draft.blocks() if (idle := list(filter(_is_idle, slot.value)))]
    if edits:
        draft.attempt(*edits)


def definitions(draft: Draft) -> None:
    """Those that share their name with one that is used, or that were needed once."""
    for slot in draft.blocks():
        for statement in reversed(slot.value) if draft.holds(slot) else ():
            if statement not in _removable(slot):
                _remove(draft, slot, [statement])


def nesting(draft: Draft) -> None:
    """Puts a block in the place of the statement that it is in. The main guard stays: the lack of it is a fault."""
    for slot in draft.blocks():
        for statement in list(slot.value) if draft.holds(slot) else ():
            if not (isinstance(statement, DEFINITIONS) or is_main_guard(statement)):
                any(draft.attempt(edit) for edit in _unwrapped(slot, statement))


def _removable(slot: Slot) -> list[ast.stmt]:
    """Definitions and a module's imports go once nothing uses them."""
    spared = (*DEFINITIONS, ast.Pass, *(IMPORTS if isinstance(slot.node, ast.Module) else ()))
    return [one for one in slot.value if not isinstance(one, spared) and not is_main_guard(one)]


def _first_line(statement: ast.stmt) -> str:
    return ast.unparse(ast.fix_missing_locations(statement)).partition("\n")[0]


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If) and not is_main_guard(statement):
        return all(isinstance(one, ast.Pass) or _is_idle(one) for one in (*statement.body, *statement.orelse))
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant | ast.Name)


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
