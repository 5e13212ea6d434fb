"""The smallest program so far, as syntax trees. An edit stays only if the failure does."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from spawnlab.reduction.names import undefined_names
from spawnlab.reduction.program import ENTRY, Program, imported_files, python_files, text_of, tree_of

T = TypeVar("T")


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


class Draft:
    def __init__(self, program: Program, still_fails: Callable[[Program], bool]) -> None:
        self.program = program
        self.needed: set[ast.AST] = set()  # statements that nothing names, and that could not go
        self.refused: set[tuple[str, str]] = set()  # small edits, as the text before and after
        self._still_fails = still_fails
        self._trees: dict[str, ast.Module] = {}

    def tree(self, file: str) -> ast.Module:
        if file not in self._trees:
            self._trees[file] = tree_of(self.program, file)
        return self._trees[file]

    def imported(self) -> list[str]:
        """The files that the entry leads to, nearest first."""
        found = [ENTRY]
        for file in found:
            found += [name for name in imported_files(self.program, self.tree(file)) if name not in found]
        return found

    def trees(self) -> dict[str, ast.Module]:
        return {file: self.tree(file) for file in (*self.imported(), *python_files(self.program))}

    def slots(self) -> Iterator[Slot]:
        """Every field that holds nodes, outermost first. Callers tend to follow what they call, so they lead."""
        for file, tree in self.trees().items():
            pending: list[ast.AST] = [tree]
            for node in pending:
                for field, _ in ast.iter_fields(node):
                    slot = Slot(file, node, field)
                    if file in self.program and _children(slot):
                        yield slot
                        pending += reversed(_children(slot))

    def blocks(self) -> Iterator[Slot]:
        return (slot for slot in self.slots() if isinstance(_children(slot)[0], ast.stmt))

    def holds(self, slot: Slot) -> bool:
        return slot.file in self.program and any(one is slot.node for one in ast.walk(self.tree(slot.file)))

    def become(self, program: Program) -> bool:
        if program == self.program or not self._still_fails(program):
            return False
        self._trees = {
            file: tree for file, tree in self._trees.items() if program.get(file) is self.program[file]
        }
        self.program = program
        return True

    def attempt(self, *edits: Edit) -> bool:
        before = {slot.file: undefined_names(text_of(self.tree(slot.file))) for slot, _ in edits}
        undoing = [(slot, slot.value) for slot, _ in edits]
        _apply(edits)
        texts = {file: text_of(self.tree(file)) for file in before}
        program = {**self.program, **texts}
        # Most variants would only stop on a name that has gone, and need no run to show it.
        is_whole = all(undefined_names(texts[file]) <= before[file] for file in texts)
        if is_whole and program != self.program and self._still_fails(program):
            self.program = program
            return True
        _apply(undoing)
        return False


def remove_what_can_go(items: Sequence[T], remove: Callable[[Sequence[T]], bool]) -> list[T]:
    """Tries all, then each half, the later one first. Returns those that had to stay."""
    if not items or remove(items):
        return []
    if len(items) == 1:
        return list(items)
    half = len(items) // 2
    later = remove_what_can_go(items[half:], remove)
    return remove_what_can_go(items[:half], remove) + later


def _children(slot: Slot) -> list[ast.AST]:
    value = slot.value
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, ast.AST)]


def _apply(edits: Sequence[Edit]) -> None:
    for slot, value in edits:
        is_a_suite = slot.field == "body" and not isinstance(slot.node, ast.Module)
        is_all_that_a_try_has = slot.field == "finalbody" and not getattr(slot.node, "handlers", ())
        if isinstance(value, list):
            value = [one for one in value if not isinstance(one, ast.Pass)]
        is_missing = value == [] and (is_a_suite or is_all_that_a_try_has)
        setattr(slot.node, slot.field, [ast.Pass()] if is_missing else value)
