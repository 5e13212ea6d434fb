"""Makes sure that a failure which nothing explains is not spawnlab's own doing, by running it without the probe."""

from __future__ import annotations

from dataclasses import replace

from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, UNEXPLAINED, Control, Doubt, Finding, Role, RunSpec, Selection
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.differences import doubt_about_lost_state
from spawnlab.verdict.explanation import fails_alike
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import Observation, only_chose_its_status, probe_faults
from spawnlab.verdict.retests import only

_WHY = "whether it fails without the probe too"
_UNSEEN_ERROR = Doubt(
    "without the probe it prints a traceback, which may be a child's end", "read its standard error"
)


def without_our_own_failures(cases: Cases, inquiry: Inquiry) -> Cases:
    if not inquiry.conditions.is_a_check or inquiry.conditions.is_open:
        return cases
    own = {method: case for method, case in cases.items() if method in inquiry.conditions.methods}
    faults = [
        fault for case in own.values() if not case.findings for fault in probe_faults(case.run.evidence)
    ]
    if faults:
        return {**cases, **_judged_unobserved(own, faults[0], inquiry)}
    suspects = {method: _unexplained(case, own) for method, case in own.items()}
    for method, case in own.items():
        if any(finding.test is None for finding in suspects[method]):
            if _passes_only_unobserved(case, case.run.selection, inquiry):
                return {**cases, **_judged_unobserved(own, "it fails only while the probe watches", inquiry)}
            break
    ours: set[str] = set()
    asked: set[str] = set()
    for method, case in own.items():
        if tests := {finding.test for finding in suspects[method] if finding.test} - asked:
            asked |= tests
            ours |= _tests_that_pass_only_unobserved(case, tests, inquiry)
    return {**cases, **_with_tests_unobserved(own, ours, inquiry)} if ours else cases


def _unexplained(case: Case, cases: Cases) -> list[Finding]:
    """Returns the causes that would be called unknown or no portability bug, of those that show with no probe."""

    def shows(finding: Finding) -> bool:
        if finding.test:
            return bool(case.run.evidence.has_failed(finding.test))
        return case.run.ended_badly and not (only_chose_its_status(case) or case.run.answer.hang == "timeout")

    def is_everywhere(finding: Finding) -> bool:
        is_vague = finding.signature in (ORDINARY, "deadlock", "timed-out", "worker-died")
        return is_vague and all(fails_alike(other, finding) for other in cases.values())

    causes = [finding for finding in case.findings if finding.role is Role.CAUSE and shows(finding)]
    return [cause for cause in causes if cause.signature == UNEXPLAINED or is_everywhere(cause)]


def _passes_only_unobserved(case: Case, tests: Selection | None, inquiry: Inquiry) -> bool:
    for sample in (1, 2):
        bare = inquiry.ask(RunSpec(case.run.method, tests, control=Control.UNOBSERVED, sample=sample), _WHY)
        if bare is None or bare.findings:
            return False
    observed = _observed_again(case, tests, inquiry)
    return bool(observed and observed.findings)


def _tests_that_pass_only_unobserved(case: Case, tests: set[str], inquiry: Inquiry) -> set[str]:
    for sample in (1, 2):
        spec = RunSpec(case.run.method, only(tests), control=Control.UNOBSERVED, sample=sample)
        bare = inquiry.ask(spec, _WHY) if tests else None
        tests = {test for test in tests if bare and bare.has_passed(test)}
    observed = _observed_again(case, only(tests), inquiry) if tests else None
    return tests & observed.failed_tests if observed else set()


def _observed_again(case: Case, tests: Selection | None, inquiry: Inquiry) -> Observation | None:
    spec = RunSpec(case.run.method, tests, control=Control.ALONE)
    return inquiry.ask(spec, "whether the probe is all that sets the runs that fail apart")


def _with_tests_unobserved(cases: Cases, tests: set[str], inquiry: Inquiry) -> Cases:
    bare = _unobserved(cases, only(tests), inquiry)
    if bare is None:
        return cases
    first, *others = sorted(tests)
    named = first + (f" and {len(others):,} more" if others else "")
    note = f"spawnlab is at fault for the failure of {named}, so that verdict is from runs without the probe"
    judged = {}
    for method, case in cases.items():
        failures = [_against(bare, one) for one in bare[method].findings if one.test in tests]
        kept = [*(finding for finding in case.findings if finding.test not in tests), *failures]
        kept += [finding for finding in _hidden_from_a_bare_run(case, cases) if finding.test in tests]
        passed = {test for test in tests if bare[method].has_passed(test)} - {
            finding.test for finding in kept
        }
        judged[method] = replace(case.keeping(kept), excused=case.excused | passed).noting(note)
    return judged


def _judged_unobserved(cases: Cases, why: str, inquiry: Inquiry) -> Cases:
    """Returns cases that are made of runs without the probe. What processes there are is known from those with it."""
    bare = _unobserved(cases, None, inquiry)
    if bare is None:
        return cases
    judged = {}
    for method, case in cases.items():
        seen, watched = bare[method], case.run.evidence
        tests = {
            name: replace(test, processes=watched.tests[name].processes) if name in watched.tests else test
            for name, test in seen.run.evidence.tests.items()
        }
        run = replace(seen.run, evidence=replace(seen.run.evidence, starts=watched.starts, tests=tests))
        findings = (*_hidden_from_a_bare_run(case, cases), *(_against(bare, one) for one in seen.findings))
        reached = tuple(one.place for one in watched.all(protocol.Reached))
        unobserved = Case(run, findings, also_reached=reached)
        if not tests:
            unseen = "a run without the probe does not show all that children do"
            unobserved = unobserved.doubting(*doubt_about_lost_state(case, unseen, "report this to spawnlab"))
        if not (seen.findings or tests) and "Traceback (most recent call last)" in run.answer.stderr:
            unobserved = unobserved.doubting(_UNSEEN_ERROR)
        judged[method] = unobserved.noting(
            f"spawnlab is at fault: {why}. The verdict is from runs without the probe"
        )
    return judged


def _hidden_from_a_bare_run(case: Case, cases: Cases) -> list[Finding]:
    """Returns the children's failures that set this method apart. The parent may end well after those."""
    of_children = [one for one in case.findings if one.process == "child" and one.signature != UNEXPLAINED]
    return [
        one
        for one in of_children
        if len(cases) == 1 or not all(fails_alike(other, one) for other in cases.values())
    ]


def _unobserved(cases: Cases, tests: Selection | None, inquiry: Inquiry) -> dict[str, Observation] | None:
    why = "the verdict, which the probe gets in the way of"
    runs = {method: inquiry.ask(RunSpec(method, tests, control=Control.UNOBSERVED), why) for method in cases}
    return {method: run for method, run in runs.items() if run} if all(runs.values()) else None


def _against(runs: dict[str, Observation], finding: Finding) -> Finding:
    """Returns the finding, as unexplained if it is an ordinary error that some method does not have."""
    is_everywhere = all(fails_alike(run, finding) for run in runs.values())
    is_vague = (finding.signature, finding.role) == (ORDINARY, Role.CAUSE)
    return (
        replace(finding, signature=UNEXPLAINED, refines=ORDINARY)
        if is_vague and not is_everywhere
        else finding
    )
