"""Failures that the program means to have."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import Child, Evidence, Run
from spawnlab.diagnosis.live.explanation import has_too
from spawnlab.diagnosis.live.failures import Failures
from spawnlab.diagnosis.live.verdict import Verdict, without_failures
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Finding, Outcome, Role


def without_handled_failures(verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """A child's failure is intended if the program deals with it, and it is the same under every method."""
    cleared = dict(verdicts)
    for method, verdict in verdicts.items():
        others = [other for other in verdicts.values() if other is not verdict]
        causes = [finding for finding in verdict.findings if finding.role is Role.CAUSE]
        intended = [
            cause
            for cause in causes
            if (cause.signature in (ORDINARY, "worker-died") or (others and cause.test))
            and all(has_too(other, cause) for other in others)
            and _is_dealt_with(cause, verdict, is_compared=bool(others))
        ]
        if intended == causes and causes and (verdict.flaky or not verdict.run.ended_badly):
            cleared[method] = without_failures(
                verdict, "a child fails, and the program or its test deals with that"
            )
        elif intended and intended != causes:
            cleared[method] = replace(
                verdict,
                findings=tuple(one for one in verdict.findings if not _goes_with(one, intended, causes)),
            )
    return cleared


def _goes_with(finding: Finding, intended: list[Finding], causes: list[Finding]) -> bool:
    if finding.role is Role.CAUSE or finding.test is None:
        return finding in intended
    return all(cause in intended for cause in causes if cause.test == finding.test)


def only_chose_its_status(verdict: Verdict) -> bool:
    """Whether all that is wrong is a status that the program gave on purpose, as a linter does."""
    run = verdict.run
    if (
        verdict.outcome is not Outcome.FAIL
        or run.answer.exit_code not in range(1, 126)
        or not run.evidence.root
    ):
        return False
    first = verdict.findings[0]
    has_worked = any(child.did_work for child in run.evidence.children)
    is_quiet = not run.evidence.all(protocol.TestsBegan) and _prints_only_handled_failures(run)
    return (
        len(verdict.findings) == 1
        and first.signature == ORDINARY
        and not first.error_type
        and has_worked
        and is_quiet
    )


def _prints_only_handled_failures(run: Run) -> bool:
    """A traceback means a crash that was dressed up, unless it is a task's and other tasks returned."""
    tracebacks = run.answer.stderr.split("Traceback (most recent call last)")[1:]
    if not tracebacks:
        return True
    fetched = "|".join(re.escape(one.type) for one in run.evidence.all(protocol.FailureFetched))
    are_of_tasks = fetched and all(re.search(rf"(?m)^(\w+\.)*({fetched})\b", one) for one in tracebacks)
    return bool(are_of_tasks) and any("() returned " in line for line in run.lines("tasks"))


def _is_dealt_with(cause: Finding, verdict: Verdict, is_compared: bool) -> bool:
    evidence = verdict.run.evidence
    if (has_failed := evidence.has_failed(cause.test)) is not None:
        return not (has_failed and verdict.run.ended_badly) and (
            is_compared or has_failed or cause.process == "child"
        )
    if verdict.run.answer.hang or cause.process != "child":
        return False
    children = _children_behind(cause, evidence)
    return is_compared and bool(children) and all(_was_noticed(child, evidence) for child in children)


def _children_behind(cause: Finding, evidence: Evidence) -> list[Child]:
    if not cause.error_type:
        return [
            child for child in evidence.children if child.exit_code and not (child.was_ended or child.raised)
        ]
    recogniser = Failures(evidence).recogniser
    alike = [
        one
        for one in evidence.errors
        if one.fate in ("uncaught", "thread") and recogniser.finding(one).place == cause.place
    ]
    return [one.child for one in alike if one.child] if all(one.fate == "uncaught" for one in alike) else []


def _was_noticed(child: Child, evidence: Evidence) -> bool:
    if child.start.purpose == "pool":  # it died before it took a task, and the Pool's next one did the work
        later = (other for other in evidence.children if other.start.time > child.start.time)
        return not child.got_task and any(other.got_task for other in later)
    if child.start.purpose == "executor":
        return any(failure.type == "BrokenProcessPool" for failure in evidence.all(protocol.FailureFetched))
    return child.status_read
