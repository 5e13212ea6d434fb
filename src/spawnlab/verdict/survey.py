"""Finds the problems that lie behind a failed hand-off, in one further run that goes on past each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.live.ranking import causes_first, is_specific
from spawnlab.guest import protocol
from spawnlab.model import UNEXPLAINED, Control, Finding, FindingKey, Role, RunSpec
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.explanation import explained
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.retests import TESTS_PER_CAUSE, only

# Forking a process that was not meant to be forked can cause these.
_ARTEFACTS = (
    UNEXPLAINED,
    "deadlock",
    "timed-out",
    "worker-died",
    "broken-pipe",
    "context-mismatch",
    "shared-after-fork",
    "duplicated-random-state",
    "thread-lost-in-fork",
    "fork-unsafe-runtime",
    "gpu-after-fork",
)


def with_later_causes(cases: Cases, inquiry: Inquiry) -> Cases:
    """It only ever adds causes to a run that has failed."""
    if not inquiry.conditions.is_a_check or inquiry.conditions.is_windows:
        return cases
    forks = [cases["fork"]] if "fork" in cases else []
    surveyed = dict(cases)
    for method, case in cases.items():
        if method != "fork":
            surveyed[method] = _surveyed(case, forks, inquiry)
    return surveyed


def _surveyed(case: Case, forks: Sequence[Case], inquiry: Inquiry) -> Case:
    tests_by_cause: dict[FindingKey, list[str | None]] = {}
    for finding in filter(_stopped_a_start, case.findings):
        tests_by_cause.setdefault(finding.key.in_any_test(), []).append(finding.test)
    tests = {test for own in tests_by_cause.values() for test in own[:TESTS_PER_CAUSE]}
    if not tests:
        return case
    selection = case.run.selection if None in tests else only(filter(None, tests))
    method = inquiry.conditions.methods[0] if case.is_pinned else case.run.method
    survey = inquiry.ask(
        RunSpec(method, selection, control=Control.SURVEY), "what lies behind a failed hand-off"
    )
    if survey is None or not survey.findings:
        return case
    # The program has a way round those that it caught.
    known = set(map(_identity, (*case.findings, *case.handled)))
    found = explained(Case.of(survey), forks, None).findings
    # A Pool replaces its workers from a thread of its own, where the same failure has no place.
    placed = {(one.signature, one.key.subject) for one in (*case.findings, *found) if one.place}
    further = [
        one
        for one in found
        if is_specific(one)
        and one.signature not in _ARTEFACTS
        and _identity(one) not in known
        and (one.place or (one.signature, one.key.subject) not in placed)
    ]
    findings = fold([*case.findings, *further])
    note = "the later causes come from one more run, which forked each process whose hand-off failed"
    return replace(
        case,
        findings=causes_first(findings) if further else case.findings,
        notes=(*case.notes, note) if further else case.notes,
        also_reached=tuple(one.place for one in survey.run.evidence.all(protocol.Reached)),
    )


def _stopped_a_start(finding: Finding) -> bool:
    return (
        finding.role is Role.CAUSE
        and finding.process == "parent"
        and bool(finding.started_at and finding.culprits)
    )


def _identity(finding: Finding) -> object:
    return replace(finding.key, occurrence=1), finding.place and finding.place.line
