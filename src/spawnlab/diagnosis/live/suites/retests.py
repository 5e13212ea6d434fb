"""Runs a test again before it is blamed on a start method."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from spawnlab.diagnosis.live.fork_faults import fork_faults
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.start_up import wait_that_ran_out
from spawnlab.diagnosis.live.verdict import Verdict, without_failures
from spawnlab.model import ORDINARY, Outcome, Role, Selection

# Runs these tests, or all, under a method.
RunTests = Callable[[str, Selection | None], Verdict | None]


class Retests:
    def __init__(self, run: RunTests, subset: Selection | None) -> None:
        """`subset` has the tests that a method can reach."""
        self._run, self._run_anew = cache(run), run
        self._subset = subset
        self._blamed: set[str] = set()
        self._fail_alone = True

    def settle(self, first: Mapping[str, Verdict], stand_in: Verdict | None = None) -> dict[str, Verdict]:
        """`stand_in` is another environment's fork, for one that has none."""
        ran = {method: verdict for method, verdict in first.items() if verdict.outcome.is_verdict}
        settled = dict(first)
        for method, verdict in ran.items():
            others = [one for name, one in ran.items() if (name == "fork") != (method == "fork")]
            if suspects := _suspects(verdict, others or ([stand_in] if stand_in else [])):
                settled[method] = self._retested(verdict, suspects, others[0].run.method if others else None)
        return settled

    def focus(self) -> Selection | None:
        """The fewest tests that still show the failures."""
        return _only(self._blamed) if self._blamed and self._fail_alone else self._subset

    def _retested(self, verdict: Verdict, suspects: set[str], other: str | None) -> Verdict:
        """First by themselves, which is quick. Then among more tests, on which they may depend."""
        method, records = verdict.run.method, verdict.run.evidence.tests
        flaky: set[str] = set()
        needed_others: set[str] = set()
        for step, scope in enumerate(dict.fromkeys([_only(suspects), self._subset, None])):
            again = self._run(method, scope) if suspects else None
            if again is None or not again.outcome.is_verdict:
                break
            failed = suspects & again.failed_tests
            # With nothing to say why, it must fail twice running: some tests fail on every other run.
            unexplained = {test for test in failed if _is_unexplained(verdict, test)}
            if unexplained and step == 0 and (second := self._run_anew(method, scope)):
                flaky |= unexplained - second.failed_tests
                suspects, failed = suspects - flaky, failed - flaky
            passed = suspects - failed
            if step == 0:  # one that uses processes may fail only after another has, as with a fork server
                passed = {test for test in passed if _has_run(again, test) and not records[test].is_reached}
            is_wider = scope is None and verdict.run.selection is not None
            (needed_others if is_wider else flaky).update(passed)
            control = self._run(other, scope) if failed and other else None
            blamed = failed - control.failed_tests if control else failed
            self._blamed |= blamed
            self._fail_alone &= step == 0 or not blamed
            suspects = suspects - passed - blamed
        else:
            flaky |= suspects  # the other method has now failed it as well as passed it
        # A race that a fork has caused need not be lost every time.
        flaky = {test for test in flaky if not _races(verdict, test)}
        return _excused(verdict, flaky, needed_others)


def _suspects(verdict: Verdict, others: list[Verdict]) -> set[str]:
    """A hand-off that has failed is its own proof."""
    proved = {one.test for one in verdict.findings if one.role is Role.CAUSE and one.culprits}
    return {
        test
        for test in verdict.failed_tests - proved
        if test in verdict.run.evidence.tests
        and others
        and not any(test in one.failed_tests for one in others)
    }


def _is_unexplained(verdict: Verdict, test: str) -> bool:
    is_ordinary = all(one.signature == ORDINARY for one in verdict.findings if one.test == test)
    evidence = verdict.run.evidence
    return is_ordinary and not (
        LostState(evidence).certain(test)
        or fork_faults(evidence, test)
        or wait_that_ran_out(verdict.run, test)
    )


def _has_run(verdict: Verdict, test: str) -> bool:
    record = verdict.run.evidence.tests.get(test)
    return record is not None and record.outcome != "not-run"


def _races(verdict: Verdict, test: str) -> bool:
    is_hung = test in verdict.run.hung_tests
    return any(
        fault.is_race or (is_hung and fault.kind == "lock")
        for fault in fork_faults(verdict.run.evidence, test)
    )


def _only(tests: set[str]) -> Selection:
    return Selection("only", tuple(sorted(tests)))


def _excused(verdict: Verdict, flaky: set[str], needed_others: set[str]) -> Verdict:
    excused = flaky | needed_others
    if not excused:
        return verdict
    run = verdict.run
    tests = {
        name: replace(test, outcome="pass") if name in excused else test
        for name, test in run.evidence.tests.items()
    }
    run = replace(run, evidence=replace(run.evidence, tests=tests), hung_tests=run.hung_tests - excused)
    findings = tuple(finding for finding in verdict.findings if finding.test not in excused)
    verdict = replace(verdict, run=run, findings=findings, flaky=frozenset(flaky))
    if not any(finding.role is Role.CAUSE for finding in findings):
        return without_failures(verdict)
    return verdict if run.hung_tests else replace(verdict, outcome=Outcome.FAIL, reason=None)
