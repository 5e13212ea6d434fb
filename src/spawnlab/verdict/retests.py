"""Runs a failed test again before it is blamed on a start method."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum, auto

from spawnlab.diagnosis.live.fork_faults import fork_faults
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.start_up import wait_that_ran_out
from spawnlab.model import ORDINARY, Control, Doubt, Finding, Role, RunSpec, Selection
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry

TESTS_PER_CAUSE = 3  # the others with that cause share their result


class _Result(IntEnum):
    """The gravest first."""

    FAILS_ALONE = auto()
    FAILS_AMONG_OTHERS = auto()
    OPEN = auto()  # a run that would tell was not made
    NEEDS_OTHER_TESTS = auto()  # which were left out
    FLAKY = auto()


def without_flaky_tests(cases: Cases, inquiry: Inquiry) -> Cases:
    settled = dict(cases)
    for method in inquiry.conditions.methods if inquiry.conditions.is_a_check else ():
        if method in cases and (groups := _suspects_by_cause(cases[method], cases)):
            suspects = [test for tests in groups for test in tests]
            other = max(cases.values(), key=lambda case: sum(map(case.has_passed, suspects)))
            settled[method] = _retested(cases[method], other, groups, inquiry)
    return settled


def only(tests: Iterable[str]) -> Selection:
    return Selection("only", tuple(sorted(tests)))


def kind_of_failure(cause: Finding, lost: LostState) -> object:
    """Returns what the failed tests have in common for which a few can stand."""
    variables = frozenset(thing.variable for thing in lost.certain(cause.test))
    return (variables, cause.error_type) if len(variables) == 1 else (variables, cause.key.in_any_test())


def _suspects_by_cause(case: Case, cases: Cases) -> list[list[str]]:
    """Returns the tests that failed here and passed under another method. A failed hand-off needs no repeat."""
    causes = [finding for finding in case.findings if finding.role is Role.CAUSE and finding.test]
    proved = {cause.test for cause in causes if cause.culprits}
    lost = LostState(case.run.evidence)
    groups: dict[object, list[str]] = {}
    for test, cause in {cause.test or "": cause for cause in reversed(causes)}.items():
        is_suspect = any(other.has_passed(test) for other in cases.values())
        if is_suspect and test not in proved and test in case.run.evidence.tests:
            groups.setdefault(kind_of_failure(cause, lost), []).append(test)
    return [sorted(tests) for tests in groups.values()]


def _retested(case: Case, other: Case, groups: list[list[str]], inquiry: Inquiry) -> Case:
    chosen = {test for tests in groups for test in tests[:TESTS_PER_CAUSE]}
    results = _alone(case, other, chosen, inquiry)
    results |= _among_others(case, other, chosen - results.keys(), inquiry)
    for tests in groups:
        gravest = min(results[test] for test in tests[:TESTS_PER_CAUSE])
        results |= dict.fromkeys(tests[TESTS_PER_CAUSE:], gravest)

    def having(*wanted: _Result) -> frozenset[str]:
        # A race that a fork has caused need not be lost every time.
        return frozenset(
            test for test, result in results.items() if result in wanted and not _races(case, test)
        )

    excused = having(_Result.FLAKY, _Result.NEEDS_OTHER_TESTS, _Result.OPEN)
    blamed = chosen - excused
    fails_alone = blamed and all(results[test] is _Result.FAILS_ALONE for test in blamed)
    case = replace(
        case.keeping(finding for finding in case.findings if finding.test not in excused),
        excused=excused,
        flaky=having(_Result.FLAKY, _Result.OPEN),
        focus=only(blamed) if fails_alone else None,
    )
    if unsettled := sorted(having(_Result.OPEN)):
        question = f"{unsettled[0]} failed once, and there was no time to see whether it does so steadily"
        case = case.doubting(Doubt(question, "check that test, or its file, by itself"))
    own = [seen for seen in inquiry.ledger.observations() if seen.run.method == case.run.method]
    if never := sorted(
        one for one in having(_Result.FLAKY) & chosen if not any(run.has_passed(one) for run in own)
    ):
        question = (
            f"{never[0]} never passed under {case.run.method}, and only sometimes under {other.run.method}"
        )
        case = case.doubting(Doubt(question, "mend its race, or check it on an idle machine"))
    text = f"of {len(results):,} that fail under this method only, {len(excused):,} did not do so steadily"
    return case.because("retest", text)


def _alone(case: Case, other: Case, tests: set[str], inquiry: Inquiry) -> dict[str, _Result]:
    """Returns the results that running these tests by themselves can settle, which is quick."""
    spec = RunSpec(case.run.method, only(tests), control=Control.ALONE)
    again = inquiry.ask(spec, "whether the tests that failed also do so by themselves")
    if again is None:
        return dict.fromkeys(tests, _Result.FAILS_AMONG_OTHERS)  # the one run that there is stands
    failed, flaky = tests & again.failed_tests, set()
    if unexplained := {test for test in failed if _is_unexplained(case, test)}:
        second = inquiry.ask(
            replace(spec, sample=2), "whether a failure that nothing explains comes every time"
        )
        flaky = unexplained - second.failed_tests if second else set()
    failed -= flaky
    why = "whether the tests that failed under another method pass by themselves under this one"
    if failed and (control := inquiry.ask(replace(spec, method=other.run.method), why)):
        failed -= control.failed_tests
    return dict.fromkeys(flaky, _Result.FLAKY) | dict.fromkeys(failed, _Result.FAILS_ALONE)


def _among_others(case: Case, other: Case, tests: set[str], inquiry: Inquiry) -> dict[str, _Result]:
    """Returns a result for each of the tests that depend on others, or on chance."""
    if not tests or inquiry.unanswered():
        return dict.fromkeys(tests, _Result.OPEN)
    subset = case.run.selection or other.run.selection
    spec = RunSpec(case.run.method, subset, control=Control.ALONE, sample=2)
    again = inquiry.ask(spec, "whether the tests that failed do so again among the others")
    if again is None:
        return dict.fromkeys(tests, _Result.OPEN)
    results = dict.fromkeys(tests, _Result.FLAKY)
    failed = tests & again.failed_tests
    why = "whether the tests that failed under another method pass again under this one"
    control = inquiry.ask(replace(spec, method=other.run.method), why) if failed else None
    under_both = failed & control.failed_tests if control else set()
    results |= dict.fromkeys(failed - under_both, _Result.FAILS_AMONG_OTHERS)
    if under_both and case.run.selection:
        why = "all the tests, since some fail without those that were left out"
        whole = inquiry.ask(RunSpec(case.run.method, control=Control.ALONE), why, is_first=True)
        for test in under_both:
            has_passed = whole and whole.has_passed(test)
            results[test] = _Result.NEEDS_OTHER_TESTS if has_passed else _Result.FAILS_AMONG_OTHERS
    return results


def _is_unexplained(case: Case, test: str) -> bool:
    is_ordinary = all(finding.signature == ORDINARY for finding in case.findings if finding.test == test)
    evidence = case.run.evidence
    return is_ordinary and not (
        LostState(evidence).certain(test) or fork_faults(evidence, test) or wait_that_ran_out(case.run, test)
    )


def _races(case: Case, test: str) -> bool:
    is_hung = test in case.run.hung_tests
    faults = [fault for fault in fork_faults(case.run.evidence, test) if not fault.is_only_held]
    return any(fault.is_race or (is_hung and fault.kind == "lock") for fault in faults)
