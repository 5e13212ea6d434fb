"""Goes through a program from what runs last to what runs first, making each statement as small as it can be.

By the time it comes to the code that makes a value, little is left that needs the value. So that code tends to go
whole, with no variant spent on its inside.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from spawnlab.reducing.rewrites import removing, simplifying
from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.names import DEFINITIONS, FUNCTIONS, is_special, spelling, statements_in
from spawnlab.reducing.rewrites.slots import Slot, blocks_of, first_line, own_nodes

_REMOVALS = (removing.all_statements, removing.statements_up_to, simplifying.result)
_HANDS_OVER = re.compile(r"(Process|\bpartial|\.submit|\.(i|star)?map(_unordered|_async)?|\.apply(_async)?)$")


@dataclass(frozen=True)
class _Visit:
    step: Callable[..., object]
    block: Slot
    nodes: tuple[ast.AST, ...]  # of the block, or within it

    def key(self) -> tuple[object, ...]:
        """By text, since tidying makes new nodes."""
        return self.step, first_line(self.block.node), self.block.field, *map(first_line, self.nodes)


_Route = Iterator["_Visit | _Route"]


def after_the_workers(tidy: Callable[[Draft], None], draft: Draft) -> None:
    """Only removes statements, and only until it comes to a worker. What reads the workers' results is then gone."""

    def visits() -> Iterator[_Visit]:
        walk = _Walk(draft)
        workers = {worker for _, worker in walk.workers()}
        early = takewhile(lambda visit: visit.block.node not in workers, walk.visits())
        return (visit for visit in early if workers and visit.step in _REMOVALS)

    _make(visits, tidy, draft)


def shrink(tidy: Callable[[Draft], None], draft: Draft) -> None:
    """The workers come first: they read what the parent sends, whether it does so before their start or after."""
    _make(lambda: _Walk(draft).visits(workers_first=True), tidy, draft)


def _make(visits: Callable[[], Iterator[_Visit]], tidy: Callable[[Draft], None], draft: Draft) -> None:
    done: set[tuple[object, ...]] = set()
    before = None
    while draft.program is not before:
        before = draft.program
        for visit in visits():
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

    def workers(self) -> Iterator[tuple[str, ast.stmt]]:
        """The functions that are handed to processes, and the `run` of a subclass."""
        nodes = [node for tree in self._draft.trees().values() for node in ast.walk(tree)]
        for call in (
            node
            for node in nodes
            if isinstance(node, ast.Call) and _HANDS_OVER.search(ast.unparse(node.func))
        ):
            for given in [*call.args[:1], *(one.value for one in call.keywords if one.arg == "target")]:
                yield from self._definitions.get(spelling(given), ())
        members = {
            one for node in nodes if isinstance(node, ast.ClassDef) and node.bases for one in node.body
        }
        yield from ((file, one) for file, one in self._definitions.get("run", ()) if one in members)

    def visits(self, workers_first: bool = False) -> Iterator[_Visit]:
        """With a stack of its own, since a chain of calls can be longer than Python's."""
        starts = [self._inside(file, worker) for file, worker in (self.workers() if workers_first else ())]
        starts += [self._block(Slot(file, tree, "body")) for file, tree in self._draft.trees().items()]
        stack: list[_Route] = [iter(starts)]
        while stack:
            match next(stack[-1], None):
                case None:
                    stack.pop()
                case _Visit() as visit:
                    yield visit
                case detour:
                    stack.append(detour)

    def _block(self, block: Slot) -> _Route:
        if isinstance(block.node, FUNCTIONS):
            yield _Visit(removing.all_statements, block, ())
        for statement in reversed(block.value):
            for step in (removing.statements_up_to, simplifying.result, removing.repetition):
                yield _Visit(step, block, (statement,))
            yield self._inside(block.file, statement)
            for node in own_nodes(statement):
                if isinstance(node, ast.Call) and spelling(node.func) in self._definitions:
                    yield _Visit(simplifying.stand_in, block, (statement, node))
                yield from (self._inside(*found) for found in self._definitions.get(spelling(node), ()))
            yield _Visit(removing.nesting, block, (statement,))
            yield _Visit(simplifying.expressions, block, (statement,))

    def _inside(self, file: str, statement: ast.stmt) -> _Route:
        if statement in self._seen:
            return
        self._seen.add(statement)
        if isinstance(statement, ast.ClassDef):
            # What a library calls, such as `run`, comes before the `__init__` that sets it up.
            for method_file, method in self._methods(file, statement, frozenset()):
                if not is_special(method.name):
                    yield self._inside(method_file, method)
        yield from map(self._block, reversed(blocks_of(file, statement)))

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
