"""For state that a child lacks: one leap past all that carries work to the reader and results back.

Each of those parts needs the others, so taking them out one by one seldom succeeds.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from spawnlab.model import Finding, Outcome
from spawnlab.reduction.draft import Draft, Edit, Slot
from spawnlab.reduction.names import FUNCTIONS, defined_by, statements_in
from spawnlab.reduction.program import ENTRY, count_lines, is_main_guard

_SMALL = 60  # lines. Such a program is quickly reduced as it is, and then has only the user's own statements.
_MAX_PLACES = 8


def start_the_reader_directly(finding: Finding, outcome: Outcome, draft: Draft) -> None:
    """Where a process is started, one that only reads the variables is started instead, and the program ends."""
    tree = draft.tree(ENTRY)
    at_the_top = {name for statement in tree.body for name in defined_by(statement)}
    anywhere = {name for statement in statements_in(tree) for name in defined_by(statement)}
    variables = [_as_merged(name, at_the_top) or _as_merged(name, anywhere) for name in finding.globals]
    if count_lines(draft.program) <= _SMALL or not (variables and all(variables)):
        return
    function = (finding.place and finding.place.function) or ""
    reader = function if function.isidentifier() else "read"
    at = next((n for n, one in enumerate(tree.body) if is_main_guard(one)), len(tree.body))
    for reading, compared in _readings(outcome, ", ".join(variables)):
        parameter, arguments = ("expected", f", args=(({compared}),)") if compared else ("", "")
        added = ast.parse(f"import multiprocessing\ndef {reader}({parameter}):\n    {reading}").body
        start = ast.parse(
            f"multiprocessing.Process(target={reader}{arguments}).start()\nraise SystemExit"
        ).body
        edits = [
            *_renaming(tree, reader),
            (Slot(ENTRY, tree, "body"), [*tree.body[:at], *added, *tree.body[at:]]),
        ]
        for block in _starting_blocks(tree, finding):
            for position in range(len(block.value))[::-1][:_MAX_PLACES]:
                if draft.attempt(*edits, (block, [*block.value[:position], *start])):
                    return


def _renaming(tree: ast.Module, name: str) -> Iterator[Edit]:
    """The function that had the name may also be what sets the variables, as a test is."""
    for function in (one for one in tree.body if getattr(one, "name", None) == name):
        yield Slot(ENTRY, function, "name"), f"original_{name}"
        uses = (node for node in ast.walk(tree) if getattr(node, "id", None) == name)
        yield from ((Slot(ENTRY, node, "id"), f"original_{name}") for node in uses)


def _as_merged(variable: str, known: Collection[str]) -> str:
    """Without its module, but with its class. It is empty if the program does not define it."""
    parts = variable.split(".")
    return next((".".join(parts[start:]) for start, part in enumerate(parts) if part in known), "")


def _readings(outcome: Outcome, variables: str) -> Iterator[tuple[str, str]]:
    """A statement, and what the parent is to pass it."""
    if outcome is Outcome.DIVERGED:
        yield f"print({variables})", ""
    elif outcome is Outcome.FAIL:
        yield f"assert ({variables}) == expected", variables
        yield f"assert {variables.replace(', ', ' and ')}", ""


def _starting_blocks(tree: ast.Module, finding: Finding) -> Iterator[Slot]:
    """The main guard, where the least has to stay. Then the function that starts the process."""
    function = finding.started_at.function if finding.started_at else None
    yield from (
        Slot(ENTRY, node, "body")
        for node in tree.body
        if is_main_guard(node) and len(getattr(node, "body", ())) > 1
    )
    for node in statements_in(tree):
        if isinstance(node, FUNCTIONS) and node.name == function:
            yield Slot(ENTRY, node, "body")
