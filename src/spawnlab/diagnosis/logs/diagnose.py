"""Recognises the errors of a log, and ranks them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial

from spawnlab.diagnosis.engine import Error, Recognition, recognise, with_marks
from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.logs.parser import parse_errors
from spawnlab.diagnosis.logs.repair import repair
from spawnlab.diagnosis.signatures import squeeze
from spawnlab.model import ORDINARY, Finding, Role, default_start_method

_MAX_REPEATS = 5  # of one message; a respawn loop prints thousands
_WRAPPER = -4  # the priority of "could not pickle the task" and the like, which give way to the error itself
_NEARBY = 20_000
_OS_SIGNS = {
    "windows": r"\b[A-Za-z]:[\\/]\w|popen_spawn_win32|WinError|\\multiprocessing\\",
    "macos": r"(?<![:\w])/Users/|/Library/Frameworks|/opt/homebrew|/Applications/|objc\[|/Cellar/",
    "linux": r"/usr/(?:local/)?lib(?:64)?/python|/home/|/opt/conda|/root/|linux",
}
_METHOD_SIGNS = {
    "forkserver": r"forkserver\.py|ForkServer(?:Process|PoolWorker)",
    "spawn": r"popen_spawn|spawn_main|Spawn(?:Process|PoolWorker)",
    "fork": r"popen_fork\.py|Fork(?:Process|PoolWorker)|forked subprocess",
}


@dataclass(frozen=True)
class LogDiagnosis:
    findings: tuple[Finding, ...]
    os: str | None = None
    python: str | None = None
    start_method: str | None = None
    last_error: str | None = None  # of those that have nothing to do with processes

    @property
    def cause(self) -> str | None:
        return next((finding.signature for finding in self.findings if finding.role is Role.CAUSE), None)


def diagnose_log(text: str) -> LogDiagnosis:
    text = repair(text)
    seen = [recognise(error) for error in _share_marks(_distinct_errors(text))]
    known = [one for one in seen if one.signature.id != ORDINARY]
    ordinary = [one.error for one in seen if one.signature.id == ORDINARY and one.error.type]
    last = f"{ordinary[-1].type}: {ordinary[-1].message}".partition("\n")[0][:300] if ordinary else None
    os = _commonest({name: len(re.findall(sign, text)) for name, sign in _OS_SIGNS.items()})
    python = _python(text)
    method = next((name for name, sign in _METHOD_SIGNS.items() if re.search(sign, text)), None)
    method = method or (default_start_method(os, python) if os == "windows" else None)
    return LogDiagnosis(_rank(known), os, python, method, last)


def _distinct_errors(text: str) -> list[Error]:
    nearby = squeeze(text if len(text) < 2 * _NEARBY else text[:_NEARBY] + text[-_NEARBY:])
    surroundings = with_marks(Error("", ""), nearby).marks - {"bare"}
    errors, repeats = [], Counter[tuple[str, str, str]]()
    for error in parse_errors(text):
        key = (error.type, re.sub(r"\d+", "", error.message), error.frames[-1].source if error.frames else "")
        repeats[key] += 1
        if repeats[key] <= _MAX_REPEATS:
            errors.append(with_marks(error).marked(surroundings))
    return errors


def _share_marks(errors: list[Error]) -> list[Error]:
    """One error is often printed twice, by the worker and by the parent, and each copy knows half."""
    shared: defaultdict[str, set[str]] = defaultdict(set)
    for error in errors:
        if error.type:
            shared[_type_and_opening(error)] |= error.marks & {
                "pickling",
                "unpickling",
                "plain",
                "storing",
                "task",
                "shipping",
                "exception",
            }
    return [error.marked(shared[_type_and_opening(error)]) if error.type else error for error in errors]


def _type_and_opening(error: Error) -> str:
    return error.type.rpartition(".")[2] + squeeze(error.message.partition("\n")[0])[:60]


def _rank(known: list[Recognition]) -> tuple[Finding, ...]:
    causes = [one for one in known if one.signature.role is Role.CAUSE]
    causes = [one for one in causes if one.priority > _WRAPPER] or causes
    lost = [one for one in causes if one.signature.id == "exception-not-picklable"]
    causes = [one for one in causes if not any(_is_reason_of(one, whole) for whole in lost)]
    findings = fold(
        (one.finding() for one in sorted(causes, key=partial(_weaknesses, causes))), by_place=False
    )
    named = {finding.signature for finding in findings if finding.object and finding.error_type}
    findings = [f for f in findings if f.signature not in named or (f.object and f.error_type)]
    symptoms = [one for one in known if one.signature.role is Role.SYMPTOM]
    symptoms.sort(key=lambda one: one.signature.id != "worker-died")
    return (*findings, *fold((replace(one.finding(), object=None) for one in symptoms), by_place=False))


def _is_reason_of(one: Recognition, whole: Recognition) -> bool:
    """The pickling error inside an exception that could not be sent."""
    return (
        one.signature is not whole.signature
        and one.signature.stage == "pickle"
        and "errorsending" in whole.error.squeezed
    )


def _weaknesses(causes: list[Recognition], one: Recognition) -> tuple[bool, ...]:
    """Warnings, catch-all matches and errors with no frames come last. Otherwise the log's order holds."""
    framed = any(other.signature is one.signature and "bare" not in other.error.marks for other in causes)
    about_pickling = one.signature.stage == "pickle"
    return one.error.type.endswith("Warning"), one.priority < 0, about_pickling and not framed


def _python(text: str) -> str | None:
    versions = re.findall(r"(?i)(?:[/\\]c?python-?|\bPython[ :=]{1,2})([23])\.?(\d{1,2})(?!\d)", text)
    return _commonest(Counter(f"{major}.{minor}" for major, minor in versions))


def _commonest(counts: dict[str, int]) -> str | None:
    return max(counts, key=lambda name: counts[name]) if any(counts.values()) else None
