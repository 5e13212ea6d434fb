"""Orders a log's findings by which explains which."""

from __future__ import annotations

import re
from dataclasses import replace

from spawnlab.diagnosis.engine import Recognition
from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.logs.quoting import quote
from spawnlab.model import ORDINARY, Finding, Role

_WRAPPER = -4  # the priority of "could not pickle the task" and the like, which give way to the error itself
_KILLED = re.compile(r"\bSIG[A-Z]{3,4}\b|\bsignal\b")
_OF_A_WORKER = (
    "The program raised this in a worker, and nothing in it points to processes. The log does not show whether "
    "it would also come without them."
)
_UNRECOGNISED = (
    "A worker ended with this error, and its pool then reported a death. The error itself is not recognised."
)


def rank(seen: list[Recognition]) -> tuple[Finding, ...]:
    known = [one for one in seen if one.signature.id != ORDINARY]
    symptoms = [one for one in known if one.signature.role is Role.SYMPTOM]
    symptoms.sort(key=lambda one: one.signature.id != "worker-died")
    causes = _causes([one for one in known if one.signature.role is Role.CAUSE])
    if all(_is_warning(cause.error_type) for cause in causes):
        causes = _last_words_of_workers(seen, symptoms) + causes
    if not (causes or symptoms):
        return tuple(_errors_of_workers(seen)[:1])
    return (*causes, *fold((replace(_finding(one), object=None) for one in symptoms), by_place=False))


def _finding(one: Recognition) -> Finding:
    finding = replace(one, error=replace(one.error, message=quote(one))).finding()
    is_damaged = finding.object and re.search(r"^\.|\.\.|\.$", finding.object)
    return replace(finding, object=None) if is_damaged else finding


def _causes(causes: list[Recognition]) -> list[Finding]:
    if any(not _is_vague(one) and not _is_warning(one.error.type) for one in causes):
        causes = [one for one in causes if not _is_vague(one)]
    proved = {one.signature.id for one in causes if not one.match.likely and one.error.type}
    causes = [one for one in causes if not (one.match.likely and one.signature.id in proved)]
    if any(one.signature.id == "exception-not-picklable" and _was_not_sent(one) for one in causes):
        causes = [one for one in causes if one.signature.stage != "pickle"]  # what that exception held
    # A message that begins with another error's name is read as two errors, and the first has only the frames.
    taken = [one.error.frames for one in causes if one.signature.id == "import-side-effect"]
    causes = [
        one for one in causes if one.signature.id != "child-import-error" or one.error.frames not in taken
    ]
    framed = {one.signature.id for one in causes if "bare" not in one.error.marks}
    causes.sort(key=lambda one: _weaknesses(one, one.signature.id in framed))
    findings = fold(map(_finding, causes), by_place=False)
    named = {finding.signature for finding in findings if finding.object and finding.error_type}
    return [f for f in findings if f.signature not in named or (f.object and f.error_type)]


def _is_vague(one: Recognition) -> bool:
    return one.priority <= _WRAPPER or ("cut" in one.error.marks and one.match.likely is not None)


def _is_warning(error_type: str | None) -> bool:
    return (error_type or "").endswith("Warning")


def _was_not_sent(one: Recognition) -> bool:
    return "errorsending" in one.error.squeezed


def _weaknesses(one: Recognition, is_framed: bool) -> tuple[bool, ...]:
    """Warnings, guesses, catch-all matches and errors with no frames come last. Else the log's order holds."""
    return (
        _is_warning(one.error.type),
        one.match.likely is not None and one.priority < 0,
        one.priority < 0,
        one.match.likely is not None,
        one.signature.stage == "pickle" and not is_framed,
    )


def _errors_of_workers(seen: list[Recognition]) -> list[Finding]:
    """Returns the errors that the program's own code raised in a worker, which only passed them on."""
    return [
        replace(_finding(one), likely=_OF_A_WORKER, process="child")
        for one in sorted(seen, key=lambda one: "passed-on" in one.error.marks)
        if one.error.marks & {"child", "task"}
        and not one.error.marks & {"plumbing", "threaded", "cut", "start-up"}
        and one.error.location
        and one.error.type not in ("", "KeyboardInterrupt", "SystemExit")
        and not _is_warning(one.error.type)
    ]


def _last_words_of_workers(seen: list[Recognition], symptoms: list[Recognition]) -> list[Finding]:
    """Even an error that no signature knows says more than a pool's report that its worker is gone."""
    reports = [one for one in symptoms if one.signature.id == "worker-died"]
    if not reports or any(_KILLED.search(one.error.message) for one in reports):
        return []
    fatal = [
        replace(_finding(one), likely=_UNRECOGNISED)
        for one in seen
        if one.signature.id == ORDINARY
        and "fatal" in one.error.marks
        and not one.error.marks & {"plumbing", "handled"}
        and one.error.type not in ("", "KeyboardInterrupt", "SystemExit")
    ]
    return fold(fatal, by_place=False)
