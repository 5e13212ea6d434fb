"""For state that a child lacks: one leap past all that carries work to the reader and results back.

Each of those parts needs the others, so taking them out one by one seldom succeeds.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from spawnlab.model import Finding, Location, Outcome
from spawnlab.reduction.draft import Draft, Edit, Slot
from spawnlab.reduction.names import FUNCTIONS, defined_by, statements_in
from spawnlab.reduction.program import ENTRY, count_lines, is_main_guard

_SMALL = 60  # lines. Such a program is quickly reduced as it is, and then has only the user's own statements.
_MAX_PLACES = 8
_ATTRIBUTE = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*|\[(\d+|'[\w -]*')\])*\.[^\W\d]\w*")


def start_the_reader_directly(finding: Finding, outcome: Outcome, draft: Draft) -> None:
    """Once the variables are set, a process that only reads them is started, and the program ends."""
    tree = draft.tree(ENTRY)
    variables = ", ".join(_as_merged(name, tree) for name in finding.globals)
    if count_lines(draft.program) <= _SMALL or not finding.globals or not all(variables.split(", ")):
        return
    # A variable may be a class, which always equals itself, and lack only an attribute.
    part = _as_merged(finding.inherited[0].name.partition(" (")[0], tree) if len(finding.globals) == 1 else ""
    function = (finding.place and finding.place.function) or ""
    reader = function if function.isidentifier() else "read"
    at = next((n for n, one in enumerate(tree.body) if is_main_guard(one)), len(tree.body))
    for reading, compared in _readings(outcome, variables, part):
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
            for position in range(len(block.value) + (not isinstance(block.value[-1], ast.Return)))[::-1][
                :_MAX_PLACES
            ]:
                if draft.attempt(*edits, (block, [*block.value[:position], *start])):
                    return


def _renaming(tree: ast.Module, name: str) -> Iterator[Edit]:
    """The function that had the name may also be what sets the variables, as a test is."""
    for function in (one for one in tree.body if getattr(one, "name", None) == name):
        yield Slot(ENTRY, function, "name"), f"original_{name}"
        uses = (node for node in ast.walk(tree) if getattr(node, "id", None) == name)
        yield from ((Slot(ENTRY, node, "id"), f"original_{name}") for node in uses)


def _as_merged(path: str, tree: ast.Module) -> str:
    """Without its module, but with its class. It is empty if the program does not define it."""
    steps = path.split(".")
    for statements in (tree.body, statements_in(tree)):
        known = {name for statement in statements for name in defined_by(statement)}
        for start, step in enumerate(steps):
            if step.partition("[")[0] in known:
                return ".".join(steps[start:])
    return ""


def _readings(outcome: Outcome, variables: str, part: str) -> Iterator[tuple[str, str]]:
    """A statement, and what the parent is to pass it."""
    is_an_attribute = _ATTRIBUTE.fullmatch(part)
    for read in dict.fromkeys([part, variables] if is_an_attribute else [variables]):
        if outcome is Outcome.DIVERGED:
            yield f"print({read})", ""
        elif outcome is Outcome.FAIL:
            yield f"assert ({read}) == expected", read
    if outcome is Outcome.FAIL:
        yield f"assert {variables.replace(', ', ' and ')}", ""


def _starting_blocks(tree: ast.Module, finding: Finding) -> Iterator[Slot]:
    """Those where the least has to stay come first: the main guard, what sets the variable, what starts the process."""
    guards = (node for node in tree.body if isinstance(node, ast.If) and is_main_guard(node))
    yield from (Slot(ENTRY, node, "body") for node in guards if len(node.body) > 1)
    functions = [node for node in statements_in(tree) if isinstance(node, FUNCTIONS)]
    places = filter(None, [*(one.set_at for one in finding.inherited[:1]), finding.started_at])
    for function in dict.fromkeys(one for place in places for one in functions if _is_in(one, place)):
        yield Slot(ENTRY, function, "body")


def _is_in(function: ast.FunctionDef | ast.AsyncFunctionDef, place: Location) -> bool:
    """A comprehension has no name, so it is known by the words of its line."""
    if (place.function or "").isidentifier():
        return function.name == place.function
    words = re.findall(r"\w+", place.source or "")
    return bool(words) and " ".join(words) in " ".join(re.findall(r"\w+", ast.unparse(function)))
