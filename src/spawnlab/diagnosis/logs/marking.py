"""The errors of a log, each with the marks that it and the rest of the log show."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from spawnlab.diagnosis.engine import Error, with_marks
from spawnlab.diagnosis.logs.parser import parse_errors
from spawnlab.diagnosis.logs.platforms import Platform
from spawnlab.diagnosis.signatures import log_data, squeeze

_MAX_REPEATS = 5  # of one message; a respawn loop prints thousands
_NEARBY = 20_000


def marked_errors(text: str, prefixes: str, platform: Platform) -> list[Error]:
    """`prefixes` is the text before its repair, where a line's prefix may name the worker that wrote it."""
    nearby = squeeze(_ends(text) + _ends(prefixes))
    surroundings = with_marks(Error("", ""), nearby).marks - {"bare"}
    errors = _with_chains_marked(_without_finished_copies(_distinct_errors(text)))
    return _with_shared_marks([error.marked(surroundings | platform.of(error).marks()) for error in errors])


def _ends(text: str) -> str:
    return text if len(text) < 2 * _NEARBY else text[:_NEARBY] + text[-_NEARBY:]


def _distinct_errors(text: str) -> list[Error]:
    errors, repeats = [], Counter[tuple[object, ...]]()
    for error in parse_errors(text):
        ends = [frame.source for frame in error.frames[:1] + error.frames[-1:]]
        key = (error.type, re.sub(r"\d+", "", error.message), error.marks, *ends)
        repeats[key] += 1
        if repeats[key] <= _MAX_REPEATS:
            errors.append(with_marks(error))
    return errors


def _without_finished_copies(errors: list[Error]) -> list[Error]:
    """A traceback only seems cut if another process broke in on it, and the log has the whole of it too."""
    finished = {
        (frame.location.file, frame.location.line)
        for error in errors
        if error.type and "cut" not in error.marks
        for frame in error.frames
    }
    return [
        error
        for error in errors
        if "cut" not in error.marks
        or (error.frames[-1].location.file, error.frames[-1].location.line) not in finished
    ]


def _with_chains_marked(errors: list[Error]) -> list[Error]:
    """An error that was handled has no frames above its handler. The one that it led to shows the process."""
    marked: list[Error] = []
    in_child = False
    for error in reversed(errors):
        if "handled" in error.marks and in_child:
            error = error.marked(["child"])
        if error.type or "cut" in error.marks:
            in_child = "child" in error.marks
        marked.append(error)
    return marked[::-1]


def _with_shared_marks(errors: list[Error]) -> list[Error]:
    """One error is often printed twice, by the worker and by the parent, and each copy knows half."""
    shared: defaultdict[str, set[str]] = defaultdict(set)
    for error in errors:
        if error.type:
            shared[_type_and_opening(error)] |= error.marks.intersection(log_data().shared_marks)
    return [error.marked(shared[_type_and_opening(error)]) if error.type else error for error in errors]


def _type_and_opening(error: Error) -> str:
    return error.type.rpartition(".")[2] + squeeze(error.message.partition("\n")[0])[:60]
