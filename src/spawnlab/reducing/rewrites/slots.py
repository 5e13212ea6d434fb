"""The places in a syntax tree, and edits of them that can be undone."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spawnlab.reducing.rewrites.names import DEFINITIONS


@dataclass(frozen=True)
class Slot:
    """One field of a node in a file."""

    file: str
    node: ast.AST
    field: str

    @property
    def value(self) -> Any:
        return getattr(self.node, self.field)

    def replacing(self, old: ast.AST, new: Sequence[ast.AST]) -> Edit:
        if not isinstance(self.value, list):
            return self, new[0]
        return self, [item for one in self.value for item in (new if one is old else [one])]

    def without(self, unwanted: Sequence[object]) -> Edit:
        gone = set(map(id, unwanted))
        return self, [one for one in self.value if id(one) not in gone]


Edit = tuple[Slot, Any]  # and its new value


def blocks_of(file: str, node: ast.AST) -> list[Slot]:
    """Those that a statement or a module holds itself, in their order."""
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    places = [(node, "body"), *((one, "body") for one in clauses), (node, "orelse"), (node, "finalbody")]
    return [Slot(file, holder, field) for holder, field in places if getattr(holder, field, None)]


def slots_in(file: str, top: ast.AST, with_blocks: bool = True) -> Iterator[Slot]:
    """Outermost first. A slot may be edited before the next is asked for."""
    pending = [top]
    for node in pending:
        for slot in (Slot(file, node, field) for field, _ in ast.iter_fields(node)):
            if (children := _children(slot)) and (with_blocks or not isinstance(children[0], ast.stmt)):
                yield slot
                pending += _children(slot)


def own_nodes(statement: ast.stmt) -> list[ast.AST]:
    """Outermost first, and without its blocks."""
    return [child for slot in slots_in("", statement, with_blocks=False) for child in _children(slot)]


def first_line(node: ast.AST) -> str:
    head = copy.copy(node)
    for field in ("body", "orelse", "finalbody") if not isinstance(node, ast.expr) else ():
        if getattr(head, field, None):
            setattr(head, field, [ast.Pass()])
    if isinstance(head, DEFINITIONS):
        head.decorator_list = []
    return ast.unparse(ast.fix_missing_locations(head)).strip().partition("\n")[0]


def parents_in(file: str, top: ast.AST) -> dict[ast.AST, Slot]:
    return {child: slot for slot in slots_in(file, top) for child in _children(slot)}


def replacements(new: Mapping[Any, ast.AST], parents: Mapping[ast.AST, Slot]) -> list[Edit]:
    return [
        (slot, [new.get(one, one) for one in slot.value] if isinstance(slot.value, list) else new[slot.value])
        for slot in dict.fromkeys(parents[old] for old in new)
    ]


def statement_around(node: ast.AST, parents: Mapping[ast.AST, Slot]) -> ast.stmt:
    while not isinstance(node, ast.stmt):
        node = parents[node].node
    return node


def _children(slot: Slot) -> list[ast.AST]:
    value = slot.value
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, ast.AST)]


def apply(edits: Sequence[Edit]) -> None:
    for slot, value in edits:
        is_a_suite = slot.field == "body" and not isinstance(slot.node, ast.Module)
        is_all_that_a_try_has = slot.field == "finalbody" and not getattr(slot.node, "handlers", ())
        if isinstance(value, list):
            value = [one for one in value if not isinstance(one, ast.Pass)]
        is_missing = value == [] and (is_a_suite or is_all_that_a_try_has)
        setattr(slot.node, slot.field, [ast.Pass()] if is_missing else value)
