"""For state that a child lacks: one leap past all that carries work to the reader and results back.

Each of those parts needs the others, so taking them out one by one seldom succeeds.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from spawnlab.model import Finding, Outcome
from spawnlab.reduction.draft import Draft, Slot
from spawnlab.reduction.names import FUNCTIONS, defined_by
from spawnlab.reduction.program import ENTRY, count_lines, is_main_guard

_SMALL = 60  # lines. Such a program is quickly reduced as it is, and then has only the user's own statements.
_MAX_PLACES = 8


def start_the_reader_directly(finding: Finding, outcome: Outcome, draft: Draft) -> None:
    """Where a process is started, one that only reads the variables is started instead, and the program ends."""
    tree = draft.tree(ENTRY)
    reader = finding.place.function if finding.place else None
    known = {name for statement in ast.walk(tree) for name in defined_by(statement)}
    variables = [name.rpartition(".")[2] for name in finding.globals]
    is_large = count_lines(draft.program) > _SMALL
    if not (is_large and reader and reader.isidentifier() and variables and known.issuperset(variables)):
        return
    top = Slot(ENTRY, tree, "body")
    start = ast.parse(f"multiprocessing.Process(target={reader}).start()\nraise SystemExit").body
    for reading in _readings(finding, outcome, variables):
        added = ast.parse(f"import multiprocessing\ndef {reader}():\n    {reading}").body
        others = [one for one in tree.body if getattr(one, "name", None) != reader]
        at = next((n for n, one in enumerate(others) if is_main_guard(one)), len(others))
        for block in _starting_blocks(tree, finding):
            for position in range(len(block.value))[::-1][:_MAX_PLACES]:
                edits = (
                    (top, [*others[:at], *added, *others[at:]]),
                    (block, [*block.value[:position], *start]),
                )
                if draft.attempt(*edits):
                    return


def _readings(finding: Finding, outcome: Outcome, variables: list[str]) -> Iterator[str]:
    if outcome is Outcome.DIVERGED:
        yield f"print({', '.join(variables)})"
    elif outcome is Outcome.FAIL:
        yield f"assert {' and '.join(variables)}"
        if len(variables) == 1 and re.fullmatch(r"[\w.\[\]']+", (lost := finding.inherited[0]).name):
            name = variables[0] + lost.name.partition(variables[0])[2]
            yield f"assert repr({name}) != {lost.child!r}"


def _starting_blocks(tree: ast.Module, finding: Finding) -> Iterator[Slot]:
    function = finding.started_at.function if finding.started_at else None
    for node in ast.walk(tree):
        is_named = isinstance(node, FUNCTIONS) and node.name == function
        if is_named or (function == "<module>" and is_main_guard(node)):
            yield Slot(ENTRY, node, "body")
