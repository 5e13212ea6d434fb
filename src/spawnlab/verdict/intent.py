"""Failures that the program means to have."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PurePosixPath

from spawnlab.diagnosis.live.evidence import Child, Evidence
from spawnlab.diagnosis.live.failures import Failures
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, UNEXPLAINED, Doubt, Finding, Role
from spawnlab.verdict.case import Case, Cases, counterparts
from spawnlab.verdict.explanation import explained, fails_alike
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import only_chose_its_status
from spawnlab.verdict.subset import is_in

_MAY_BE_MEANT = Doubt(
    "a child raised and its test passed, and one method cannot show whether lost state made it raise",
    "check it under fork too",
)


def without_intended_failures(cases: Cases, inquiry: Inquiry) -> Cases:
    """A child's failure is intended if the program deals with it, and it is the same under every method."""
    cleared = dict(cases)
    for method, case in cases.items():
        others = [other for other in cases.values() if other is not case]
        causes = [finding for finding in case.findings if finding.role is Role.CAUSE]
        intended = [
            cause
            for cause in causes
            if (
                cause.signature in (ORDINARY, "worker-died")
                or (cause.test and (others or _may_be_meant(cause, case.run.evidence)))
            )
            and all(fails_alike(other, cause) for other in others)
            and _is_dealt_with(cause, case, is_compared=bool(others))
        ]
        if intended == causes and causes and (case.excused or not case.run.ended_badly):
            cleared[method] = case.keeping(()).noting(
                "a child fails, and the program or its test deals with that"
            )
        elif intended and intended != causes:
            cleared[method] = case.keeping(
                one for one in case.findings if not _goes_with(one, intended, causes)
            )
        if not others and cleared[method] is not case and any(cause.likely for cause in intended):
            cleared[method] = cleared[method].doubting(_MAY_BE_MEANT)
    return cleared


def without_tests_of_the_default(cases: Cases, inquiry: Inquiry) -> Cases:
    """A test that only asserts which method is the default fails because spawnlab has changed that."""
    cleared = dict(cases)
    for method, case in cases.items():
        tests = {
            finding.test
            for finding in case.findings
            if finding.test
            and _only_asks_for_the_default(finding, case.run.evidence)
            and any(other.has_passed(finding.test) for other in cases.values())
        }
        if tests:
            case = case.keeping(finding for finding in case.findings if finding.test not in tests)
            cleared[method] = replace(case, not_run=case.not_run | tests).noting(
                f"{min(tests)} asserts the platform's default, which spawnlab has changed, so it counts as not run"
            )
    return cleared


def _only_asks_for_the_default(finding: Finding, evidence: Evidence) -> bool:
    """The answer must go straight into the assertion: in the code under test, it changes what that does."""
    test, place = evidence.tests.get(finding.test or ""), finding.location
    questions = [one for one in evidence.all(protocol.AskedForMethod) if one.test == finding.test]
    is_an_assertion = (finding.signature, finding.error_type) == (ORDINARY, "AssertionError")
    if not (is_an_assertion and test and place and questions) or test.processes:
        return False
    own = [one.place for one in questions if one.pid == test.pid or not one.is_in_a_snippet]
    calls = (
        re.findall(r"(\w+)\(", " ".join([place.source or "", *(one.source for one in own)])) if own else []
    )
    is_only_compared = all(call.startswith(("assert", "get_start_method", "get_all_start")) for call in calls)
    return (
        is_in(test.id, PurePosixPath(place.file))
        and is_only_compared
        and all(one.file == place.file for one in own)
    )


def without_chosen_statuses(cases: Cases, inquiry: Inquiry) -> Cases:
    """A status that the program chose is its answer if the other kind of child gives it too, as a linter's is."""
    is_another_at_fault = any(
        one.signature != UNEXPLAINED for case in cases.values() for one in case.differences
    )

    def judged(method: str, case: Case) -> Case:
        if not only_chose_its_status(case):
            return case
        status, others = case.run.answer.exit_code, counterparts(method, cases)
        is_shared = any(other.run.answer.exit_code == status for other in others)
        is_an_answer = case.is_compared and (is_shared or (method == "fork" and is_another_at_fault))
        if is_an_answer and inquiry.conditions.status_may_be_an_answer:
            return case.keeping(()).noting(f"it exits with status {status}, which is taken for its answer")
        if case.differences:
            return case.keeping(replace(one, refines=one.refines or ORDINARY) for one in case.differences)
        return explained(case, others, inquiry)

    return {method: judged(method, case) for method, case in cases.items()}


def _goes_with(finding: Finding, intended: list[Finding], causes: list[Finding]) -> bool:
    if finding.role is Role.CAUSE or finding.test is None:
        return finding in intended
    return all(cause in intended for cause in causes if cause.test == finding.test)


def _is_dealt_with(cause: Finding, case: Case, is_compared: bool) -> bool:
    evidence = case.run.evidence
    if (has_failed := evidence.has_failed(cause.test)) is not None:
        return not (has_failed and case.run.ended_badly) and (
            is_compared or has_failed or cause.process == "child"
        )
    if case.run.answer.hang or cause.process != "child":
        return False
    children = _children_behind(cause, evidence)
    return is_compared and bool(children) and all(_was_noticed(child, evidence) for child in children)


def _may_be_meant(cause: Finding, evidence: Evidence) -> bool:
    """Whether a cause that is only guessed stands against a `raise` in a child whose status was read."""
    is_a_guess = bool(cause.likely) and cause.refines == ORDINARY
    if not (is_a_guess and cause.location and (cause.location.source or "").startswith("raise ")):
        return False
    children = _children_behind(cause, evidence)
    return bool(children) and all(child.status_read for child in children)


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
