"""Goes through a program from what runs last to what runs first, making each statement as small as it can be.

By the time it comes to the code that makes a value, little is left that needs the value. So that code tends to go
whole, with no variant spent on its inside.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spawnlab.reduction import removing, simplifying
from spawnlab.reduction.draft import Draft, Slot, blocks_of, first_line, own_nodes
from spawnlab.reduction.names import DEFINITIONS, FUNCTIONS, is_special, spelling, statements_in


@dataclass(frozen=True)
class _Visit:
    step: Callable[..., object]
    block: Slot
    nodes: tuple[ast.AST, ...]  # of the block, or within it

    def key(self) -> tuple[object, ...]:
        """By text, since tidying makes new nodes."""
        return self.step, first_line(self.block.node), self.block.field, *map(first_line, self.nodes)


def shrink(tidy: Callable[[Draft], None], draft: Draft) -> None:
    done: set[tuple[object, ...]] = set()
    before = None
    while draft.program is not before:
        before = draft.program
        for visit in _Walk(draft).visits():
            if (key := visit.key()) not in done:
                visit.step(draft, visit.block, *visit.nodes)
                done |= {key, visit.key()}
            if draft.program is not before:
                tidy(draft)
                break


class _Walk:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._seen: set[ast.AST] = set()
        self._definitions: dict[str, list[tuple[str, ast.stmt]]] = defaultdict(list)
        for file, tree in draft.trees().items():
            for statement in (one for one in statements_in(tree) if isinstance(one, DEFINITIONS)):
                self._definitions[statement.name].append((file, statement))

    def visits(self) -> Iterator[_Visit]:
        for file, tree in self._draft.trees().items():
            yield from self._block(Slot(file, tree, "body"))

    def _block(self, block: Slot) -> Iterator[_Visit]:
        if isinstance(block.node, FUNCTIONS):
            yield _Visit(removing.all_statements, block, ())
        for statement in reversed(block.value):
            yield _Visit(removing.statements_up_to, block, (statement,))
            yield _Visit(simplifying.result, block, (statement,))
            yield from self._inside(block.file, statement)
            for node in own_nodes(statement):
                if isinstance(node, ast.Call) and spelling(node.func) in self._definitions:
                    yield _Visit(simplifying.stand_in, block, (statement, node))
                for file, definition in self._definitions.get(spelling(node), ()):
                    yield from self._inside(file, definition)
            yield _Visit(removing.nesting, block, (statement,))
            yield _Visit(simplifying.expressions, block, (statement,))

    def _inside(self, file: str, statement: ast.stmt) -> Iterator[_Visit]:
        if statement in self._seen:
            return
        self._seen.add(statement)
        if isinstance(statement, ast.ClassDef):
            # What a library calls, such as `run`, comes before the `__init__` that sets it up.
            for method_file, method in self._methods(file, statement, frozenset()):
                if not is_special(method.name):
                    yield from self._inside(method_file, method)
        for block in reversed(blocks_of(file, statement)):
            yield from self._block(block)

    def _methods(
        self, file: str, owner: ast.ClassDef, heirs: frozenset[ast.AST]
    ) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
        """Those of its own bases too."""
        for base_file, base in (
            one for name in map(spelling, owner.bases) for one in self._definitions.get(name, ())
        ):
            if isinstance(base, ast.ClassDef) and base not in heirs | {owner}:
                yield from self._methods(base_file, base, heirs | {owner})
        yield from ((file, one) for one in reversed(owner.body) if isinstance(one, FUNCTIONS))
