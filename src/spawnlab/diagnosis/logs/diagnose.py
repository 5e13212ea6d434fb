"""From the text of a log to what it shows."""

from __future__ import annotations

import re
from dataclasses import dataclass

from spawnlab.diagnosis.engine import Error, Recognition, recognise
from spawnlab.diagnosis.logs.marking import marked_errors
from spawnlab.diagnosis.logs.platforms import platform_in
from spawnlab.diagnosis.logs.quoting import quote
from spawnlab.diagnosis.logs.ranking import rank
from spawnlab.diagnosis.logs.repair import repair
from spawnlab.model import ORDINARY, Finding, Role

_MAX_LAST_ERROR = 300
# Only a plain name goes into a command that the reader will paste into a shell.
_SCRIPT = re.compile(r"(?:^|[/\\])([A-Za-z0-9][\w.-]{0,80}\.py)$", re.ASCII)


@dataclass(frozen=True)
class LogDiagnosis:
    findings: tuple[Finding, ...]
    os: str | None = None
    python: str | None = None
    start_method: str | None = None
    last_error: str | None = None  # of those that are not recognised
    host: str | None = None  # a kind of Linux, such as Android
    check: str | None = None  # the command that would settle it, where the log proves no cause

    @property
    def cause(self) -> str | None:
        return next((finding.signature for finding in self.findings if finding.role is Role.CAUSE), None)


def diagnose_log(text: str) -> LogDiagnosis:
    repaired = repair(text)
    platform = platform_in(f"{repaired}\n{text}")  # the prefixes that repair removes may name a worker
    errors = marked_errors(repaired, text, platform)
    seen = _recognise_in_order(errors)
    findings = rank(seen)
    unknown = [one for one in seen if one.signature.id == ORDINARY and one.error.type]
    last = ": ".join(filter(None, (unknown[-1].error.type, quote(unknown[-1])))) if unknown else None
    is_open = any(one.likely for one in findings) or all(one.role is Role.SYMPTOM for one in findings)
    # No other machine can show what Android or AWS Lambda lacks.
    is_open &= not (platform.host and any(one.signature == "shared-memory" for one in findings))
    return LogDiagnosis(
        findings,
        platform.os,
        platform.python,
        platform.start_method,
        last and last[:_MAX_LAST_ERROR],
        platform.host,
        _check_command(errors) if is_open and errors else None,
    )


def _recognise_in_order(errors: list[Error]) -> list[Recognition]:
    """A parent that crashes takes with it what its starting children were about to open."""
    seen, parent_crashed = [], False
    for error in errors:
        one = recognise(error.marked(["orphaned"]) if parent_crashed and "start-up" in error.marks else error)
        seen.append(one)
        if (
            one.signature.id == ORDINARY
            and error.type
            and not error.marks & {"processes", "child", "handled"}
        ):
            parent_crashed |= bool(error.frames) and error.frames[0].location.function == "<module>"
    return seen


def _check_command(errors: list[Error]) -> str:
    outermost = (error.frames[0] for error in errors if error.frames)
    scripts = (
        _SCRIPT.search(frame.location.file)
        for frame in outermost
        if frame.location.function == "<module>" and not frame.stdlib and not frame.location.package
    )
    script = next(filter(None, scripts), None)
    return f"spawnlab check -- {f'python {script[1]}' if script else 'COMMAND'}"
