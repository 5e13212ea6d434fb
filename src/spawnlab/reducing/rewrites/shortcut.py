"""For state that a child lacks: one leap past all that carries work to the reader and results back.

Each of those parts needs the others, so taking them out one by one seldom succeeds.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator

from spawnlab.guest import protocol
from spawnlab.guest.main_guard import is_main_guard
from spawnlab.model import Finding, Location, Outcome
from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.names import DEFINITIONS, FUNCTIONS, defined_by, statements_in
from spawnlab.reducing.rewrites.program import ENTRY, count_lines
from spawnlab.reducing.rewrites.slots import Edit, Slot, blocks_of, parents_in

_SMALL = 60  # lines. Such a program is quickly reduced as it is, and then has only the user's own statements.
_MAX_PLACES = 8
_PATH = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*|\[(\d+|'[\w -]*')\])*")
_FALSE = (protocol.MISSING, "None", "False", "0", "0.0", "''", "[]", "{}", "()", "set()")
_EQUAL_TO_ITS_COPY = re.compile(r"[-\d'\"\[{(]|b'|True|False|None|(frozen)?set\b")


def start_the_reader_directly(finding: Finding, outcome: Outcome, draft: Draft) -> None:
    """Once the variables are set, a process that only reads them is started, and the program ends."""
    tree = draft.tree(ENTRY)
    variables = [_as_merged(name, tree) for name in finding.globals]
    if count_lines(draft.program) <= _SMALL or not (finding.inherited and variables and all(variables)):
        return
    function = (finding.place and finding.place.function) or ""
    reader = function if function.isidentifier() else "read"
    at = next((n for n, one in enumerate(tree.body) if is_main_guard(one)), len(tree.body))
    for reading, compared in _readings(outcome, variables, finding, tree):
        parameter, arguments = ("expected", f", args=({compared},)") if compared else ("", "")
        added = ast.parse(f"import multiprocessing\ndef {reader}({parameter}):\n    {reading}").body
        start = ast.parse(
            f"multiprocessing.Process(target={reader}{arguments}).start()\nraise SystemExit"
        ).body
        edits = [
            *_renaming(tree, reader),
            (Slot(ENTRY, tree, "body"), [*tree.body[:at], *added, *tree.body[at:]]),
        ]
        for block, end in _places(tree, finding):
            before = block.value[:end]
            if draft.attempt(*edits, *_outer_ends(tree, block), (block, [*before, *start])):
                # While the program's own workers still run, the failure could be theirs.
                while before and draft.attempt((block, [*before[:-1], *start])):
                    before.pop()
                return


def _outer_ends(tree: ast.Module, block: Slot) -> Iterator[Edit]:
    """What follows in the same function is not reached any more, and may use names that have gone."""
    parents, node = parents_in(ENTRY, tree), block.node
    while not (isinstance(node, FUNCTIONS) or is_main_guard(node)):
        outer = parents[node]
        if isinstance(node, ast.stmt):
            yield outer, outer.value[: outer.value.index(node) + 1]
        node = outer.node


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


def _readings(
    outcome: Outcome, variables: list[str], finding: Finding, tree: ast.Module
) -> Iterator[tuple[str, str]]:
    """A statement, and what the parent is to pass it. It must fail for want of the value, and for no other reason."""
    lost = finding.inherited[0]
    # A variable may be a class or another object, and lack only an attribute.
    part = _as_merged(lost.name.partition(" (")[0], tree)
    parts = [part, *variables[1:]] if _PATH.fullmatch(part) else []
    if outcome is Outcome.DIVERGED:
        for read in dict.fromkeys(", ".join(one) for one in (variables, parts) if one):
            yield f"print({read})", ""
    elif outcome is Outcome.FAIL:
        error = finding.error_type or "AssertionError"
        defined = {name for statement in tree.body for name in defined_by(statement)}
        # These fail by themselves, as the user's own line did.
        attribute = re.search(r"'NoneType' object has no attribute '(\w+)'", finding.message)
        for read in (
            (*parts[:1], variables[0]) if error in ("AttributeError", "KeyError", "NameError") else ()
        ):
            yield f"{read}.{attribute[1]}" if attribute else read, ""
        is_known = hasattr(builtins, error) or error in defined
        if parts and lost.child == protocol.MISSING and is_known and finding.error_type:
            yield f"try: {part}\n    except (LookupError, AttributeError, NameError): raise {error}", ""
        conditions = [(" and ".join(variables), "")]
        if parts and _EQUAL_TO_ITS_COPY.match(lost.parent):
            conditions.insert(0, (" and ".join([f"{part} == expected", *parts[1:]]), part))
        if parts and lost.child in _FALSE and lost.parent not in _FALSE:
            conditions.insert(0, (" and ".join(parts), ""))
        for condition, compared in conditions if is_known else ():
            is_an_assertion = error == "AssertionError"
            yield (
                f"assert {condition}" if is_an_assertion else f"if not ({condition}): raise {error}",
                compared,
            )


def _places(tree: ast.Module, finding: Finding) -> Iterator[tuple[Slot, int]]:
    """A block, and how much of it stays: up to where the variable is set, or the process is started, or else all."""
    guards = [node for node in tree.body if is_main_guard(node)]
    functions = [node for node in statements_in(tree) if isinstance(node, FUNCTIONS)]
    for place, is_kept in ((finding.inherited[0].set_at, True), (finding.started_at, False)):
        for holder in (*functions, *guards):
            if place and _is_in(holder, place):
                yield from _beside(Slot(ENTRY, holder, "body"), place, is_kept)
    for block in (Slot(ENTRY, guard, "body") for guard in guards):
        yield from ((block, end) for end in range(len(block.value), 0, -1)[:_MAX_PLACES])


def _beside(block: Slot, place: Location, is_kept: bool) -> Iterator[tuple[Slot, int]]:
    """The innermost first, since a `with` or a `finally` may put the old value back."""
    found = next((one for one in block.value if _has_the_line(one, place)), None)
    if found is None:
        yield block, len(block.value) - isinstance(block.value[-1], ast.Return)
        return
    for inner in blocks_of(ENTRY, found) if not isinstance(found, DEFINITIONS) else ():
        if any(_has_the_line(one, place) for one in inner.value):
            yield from _beside(inner, place, is_kept)
        elif is_kept and isinstance(found, ast.With):
            yield inner, 0
    yield block, block.value.index(found) + is_kept


def _is_in(holder: ast.stmt, place: Location) -> bool:
    """A comprehension has no name, so it is known by its line."""
    if (place.function or "").isidentifier():
        return getattr(holder, "name", None) == place.function
    return _has_the_line(holder, place)


def _has_the_line(statement: ast.stmt, place: Location) -> bool:
    """By its words, less those of modules, which merging has taken away."""
    words = set(re.findall(r"\w+\b(?!\.)", (place.source or "").partition("#")[0]))
    return bool(words) and words <= set(re.findall(r"\w+", ast.unparse(statement)))
