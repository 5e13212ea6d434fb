"""The smallest program so far, as syntax trees. An edit stays only if the failure does."""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from spawnlab.reducing.rewrites.names import statements_in, undefined_names
from spawnlab.reducing.rewrites.program import ENTRY, Program, imported_files, python_files, text_of, tree_of
from spawnlab.reducing.rewrites.slots import Edit, Slot, apply, blocks_of, slots_in

T = TypeVar("T")
_MOST_SETBACKS = 4  # of one batch of edits. The rest wait for the next, by when there may be less to edit.
_Change = frozenset[tuple[str, int]]  # how many more or fewer there are of each line


class Draft:
    def __init__(self, program: Program, still_fails: Callable[[Program], bool], needed: set[str]) -> None:
        self.program = program
        self.needed = needed  # names that nothing uses, and whose definitions could not go
        self.refused: set[tuple[str, str]] = set()  # small edits, as the text before and after
        self._harmful: set[_Change] = set()
        self.variants = 0  # that have been put to the test
        self._judge = still_fails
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
        """Every field that holds nodes, outermost first."""
        for file, tree in self.trees().items():
            yield from slots_in(file, tree)

    def blocks(self) -> Iterator[Slot]:
        for file, tree in self.trees().items():
            pending: list[ast.AST] = [tree]
            for block in (block for node in pending for block in blocks_of(file, node)):
                yield block
                pending += reversed(block.value)

    def holds(self, slot: Slot) -> bool:
        if slot.file not in self.program:
            return False
        tree = self.tree(slot.file)
        return slot.node is tree or slot.node in (
            statements_in if isinstance(slot.node, ast.stmt) else ast.walk
        )(tree)

    def become(self, program: Program) -> bool:
        if program == self.program or not self._still_fails(program):
            return False
        self._trees = {
            file: tree for file, tree in self._trees.items() if program.get(file) is self.program[file]
        }
        self.program = program
        return True

    def at_once(
        self, step: Callable[[Draft], None], if_it_fails: Callable[[Draft], None] | None = None
    ) -> None:
        """For edits that seldom do harm. One run tries them all, and only if it fails is the culprit looked for."""
        for _ in range(_MOST_SETBACKS):
            if len(chain := self._hoping(step)) == 1 or self.become(chain[-1]):
                return
            if if_it_fails:
                if_it_fails(self)
                if_it_fails = None
                continue
            bad = bisect_left(chain, True, 1, len(chain) - 1, key=lambda one: not self.become(one))
            self._harmful.add(_change(chain[bad - 1], chain[bad]))

    def _hoping(self, step: Callable[[Draft], None]) -> list[Program]:
        """The programs that it would go through if every edit were accepted, but those known to do harm."""
        chain = [self.program]

        def accept(program: Program) -> bool:
            if self._harmful and _change(chain[-1], program) in self._harmful:
                return False
            chain.append(program)
            return True

        step(Draft(self.program, accept, self.needed))
        return chain

    def attempt(self, *edits: Edit) -> bool:
        before = {file: undefined_names(self._text(file)) for file in {slot.file for slot, _ in edits}}
        undoing = [(slot, slot.value) for slot, _ in edits]
        apply(edits)
        texts = {file: text_of(self.tree(file)) for file in before}
        program = {**self.program, **texts}
        # Most variants would only stop on a name that has gone, and need no run to show it.
        is_whole = all(undefined_names(texts[file]) <= before[file] for file in texts)
        if is_whole and program != self.program and self._still_fails(program):
            self.program = program
            return True
        apply(undoing)
        return False

    def _still_fails(self, program: Program) -> bool:
        self.variants += 1
        return self._judge(program)

    def _text(self, file: str) -> str:
        content = self.program[file]
        return content if isinstance(content, str) else text_of(self.tree(file))


def remove_what_can_go(items: Sequence[T], remove: Callable[[Sequence[T]], bool]) -> list[T]:
    """Tries all, then each half, the later one first. Returns those that had to stay."""
    if not items or remove(items):
        return []
    if len(items) == 1:
        return list(items)
    half = len(items) // 2
    later = remove_what_can_go(items[half:], remove)
    return remove_what_can_go(items[:half], remove) + later


def _change(old: Program, new: Program) -> _Change:
    """It knows an edit again after others have been made elsewhere."""
    counts: Counter[str] = Counter()
    for file in (file for file in {*old, *new} if old.get(file) is not new.get(file)):
        counts.update(map(str.strip, str(new.get(file, "")).splitlines()))
        counts.subtract(map(str.strip, str(old.get(file, "")).splitlines()))
    return frozenset((line, count) for line, count in counts.items() if line and count)
