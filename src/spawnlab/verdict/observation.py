"""What went wrong in one run, before it is compared with any other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from spawnlab.diagnosis.live.evidence import Evidence, Run, location
from spawnlab.diagnosis.live.failures import Failures, ending
from spawnlab.diagnosis.live.ranking import rank
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Control, Finding, FindingKey, Role

_ONLY_PRINTED = ("fork-unsafe-runtime", "frozen-without-freeze-support")
_FULL_DISK = re.compile(r"No space left on device|Disk quota exceeded|or disk is full|WinError 112")
_WINE_STUB = 0x80000100  # the exit status after a call to an unimplemented function
# WinError 10042 is a socket option that is not known, as those of TCP keep-alive are not to Wine 8.
_WINE_GAP = re.compile(
    r"DLL load failed.*|Call not implemented|Could not find module .*\.dll.*|WinError 10042"
)


@dataclass(frozen=True)
class Observation:
    run: Run
    findings: tuple[Finding, ...] = ()  # its failures
    handled: tuple[Finding, ...] = ()  # recognised errors that the program caught
    error: str | None = None  # why the run says nothing about the program

    @property
    def is_hung(self) -> bool:
        return bool(self.findings and self.run.answer.hang and (self.hung_tests or not self.run.hung_tests))

    @cached_property
    def hung_tests(self) -> frozenset[str]:
        return self.run.hung_tests

    @cached_property
    def keys(self) -> frozenset[FindingKey]:
        return frozenset(finding.key for finding in self.findings)

    @cached_property
    def failed_tests(self) -> frozenset[str]:
        return frozenset(one.test for one in self.findings if one.test and one.role is Role.CAUSE)

    @cached_property
    def fails_outside_tests(self) -> bool:
        return any(one.test is None and one.role is Role.CAUSE for one in self.findings)

    def has_passed(self, test: str) -> bool:
        record = self.run.evidence.tests.get(test)
        return record is not None and record.outcome == "pass" and test not in self.failed_tests


def observe(run: Run) -> Observation:
    failures = Failures(run.evidence)
    findings = _findings(run, failures)
    if findings and run.under_wine and (gap := _wine_gap(run, findings)):
        return Observation(run, error=f"Wine cannot run this, though Windows may: {gap}")
    is_ordinary = findings and findings[0].signature == ORDINARY and not run.evidence.tests
    if is_ordinary and _FULL_DISK.search(findings[0].message):
        return Observation(run, error=f"a disk is full: {findings[0].message}")
    return Observation(run, findings, tuple(failures.handled()))


def probe_faults(evidence: Evidence) -> tuple[str, ...]:
    return tuple(f"the probe failed while {one.doing}: {one.error}" for one in evidence.all(protocol.Fault))


def only_chose_its_status(seen: Observation) -> bool:
    """Returns whether all that is wrong is a status that the program gave on purpose, as a linter does."""
    run = seen.run
    if len(seen.findings) != 1 or run.answer.exit_code not in range(1, 126) or not run.evidence.root:
        return False
    is_only_a_status = seen.findings[0].signature == ORDINARY and not seen.findings[0].error_type
    has_worked = any(child.did_work for child in run.evidence.children)
    return is_only_a_status and has_worked and not run.is_a_suite and _prints_only_handled_failures(run)


def why_untested(run: Run) -> str | None:
    """Returns why no work was done by a process of the run's method, if none was."""
    evidence = run.evidence
    workers = {child.start.method for child in evidence.children if child.did_work}
    if not workers and any("pickling" in one.error.marks for one in evidence.errors):
        # A task was given, and the program dealt with its failed hand-off.
        workers = {child.start.method for child in evidence.children if child.start.purpose != "manager"}
    if {child.start.purpose for child in evidence.children} == {"manager"}:
        workers = set(evidence.starts)
    if run.spec.control is Control.UNOBSERVED:
        return None if run.method in evidence.starts else "no process of this method was seen to start"
    if run.method in workers:
        return None
    if evidence.root is None:
        return "the probe never loaded: the command runs no Python 3.6+, uses -I, -E or -S, or sets PYTHONPATH itself"
    if not evidence.starts:
        asked = next(iter(evidence.all(protocol.AskedForMethod)), None)
        return "no process was started by a start method" + (
            f"; {location(asked.place)} calls get_start_method()" if asked else ""
        )
    if not workers:
        return "a pool was started, but it got no task"
    # A dependency may ask for a context that it never uses.
    pins = sorted(evidence.all(protocol.Pinned), key=lambda pin: pin.place.origin != "own")
    if pin := next((pin for pin in pins if pin.method in workers), None):
        return f"{pin.method} is pinned at {location(pin.place)}"
    if direct := next((child for child in evidence.children if child.start.purpose == "fork"), None):
        return f"{location(direct.start.place)} calls os.fork()"
    return f"all the work was done by processes of {' and '.join(sorted(workers))}"


def _prints_only_handled_failures(run: Run) -> bool:
    """A traceback means a crash that was dressed up, unless it is a task's and other tasks returned."""
    tracebacks = run.answer.stderr.split("Traceback (most recent call last)")[1:]
    if not tracebacks:
        return True
    fetched = "|".join(re.escape(one.type) for one in run.evidence.all(protocol.FailureFetched))
    are_of_tasks = fetched and all(re.search(rf"(?m)^(\w+\.)*({fetched})\b", one) for one in tracebacks)
    return bool(are_of_tasks) and any("() returned " in line for line in run.lines("tasks"))


def _findings(run: Run, failures: Failures) -> tuple[Finding, ...]:
    findings = failures.findings(run.ended_badly, hung=bool(run.answer.hang))
    findings += list(_of_tests_with_no_cause(run, failures, findings))
    if findings and run.answer.hang == "timeout" and run.evidence.tests and not run.hung_tests:
        findings.append(_last_resort(run.answer))  # a test that has failed does not explain the deadline
    if not findings and not run.ended_badly:
        return ()
    if run.answer.hang != "timeout" and not any(finding.role is Role.CAUSE for finding in findings):
        findings += failures.handled() or _from_output(run)
    findings += [one for one in failures.with_fate("ignored") if findings and one.role is Role.SYMPTOM]
    return rank(findings or [_last_resort(run.answer)], _root_failure(run, failures))


def _of_tests_with_no_cause(run: Run, failures: Failures, findings: Sequence[Finding]) -> Iterator[Finding]:
    explained = {finding.test for finding in findings if finding.role is Role.CAUSE}
    with_symptoms = {finding.test for finding in findings}
    for test in run.evidence.tests.values():
        is_cut_off = test.outcome == "unfinished" and run.answer.exit_code is not None
        if test.id in explained or not (is_cut_off or test.outcome == "fail" or test.id in run.hung_tests):
            continue
        if handled := [one for one in failures.handled() if one.test == test.id]:
            yield from handled
        elif test.id in run.hung_tests and test.id not in with_symptoms:
            yield replace(_last_resort(run.answer), test=test.id)
        elif test.id not in with_symptoms:
            message = (
                "the process that ran the test ended in the middle of it" if is_cut_off else "the test failed"
            )
            yield Finding(ORDINARY, Role.CAUSE, message, test=test.id)


def _from_output(run: Run) -> list[Finding]:
    """Native runtimes and frozen programs only print, and so does a program that the probe never loaded into."""
    answer, is_probed = run.answer, run.evidence.root is not None
    if not answer.stderr and is_probed:
        return []
    from spawnlab.diagnosis.logs.diagnose import diagnose_log

    if not is_probed:
        return list(diagnose_log(f"{answer.stdout}\n{answer.stderr}").findings)
    printed = diagnose_log(answer.stderr).findings
    return [
        one
        for one in printed
        if one.signature in _ONLY_PRINTED
        and not one.likely
        and (not one.error_type or one.signature != "fork-unsafe-runtime")
    ]


def _last_resort(answer: protocol.Answer) -> Finding:
    if answer.hang == "proved":
        return Finding("deadlock", Role.CAUSE, answer.proof or "")
    if answer.hang:
        return Finding(
            "timed-out", Role.CAUSE, answer.proof or f"still running after {answer.duration:.0f} s"
        )
    last_words = answer.stderr.strip().rpartition("\n")[2][:300]
    message = f"the program {ending(answer.exit_code)}" + (f": {last_words}" if last_words else "")
    return Finding(ORDINARY, Role.CAUSE, message)


def _root_failure(run: Run, failures: Failures) -> Finding | None:
    """An ordinary error that ended the main process before anything else went wrong."""
    fatal, root = failures.fatal(run.ended_badly), run.evidence.root
    if not (fatal and root and fatal[0].fate == "uncaught" and fatal[0].pid == root.pid):
        return None
    first = failures.findings(run.ended_badly)[0]
    return first if first.signature == ORDINARY else None


def _wine_gap(run: Run, findings: Sequence[Finding]) -> str | None:
    if _WINE_STUB in (run.answer.exit_code, *(child.exit_code for child in run.evidence.children)):
        return "it called a function that Wine does not implement"
    texts = [finding.message for finding in findings]
    texts += [
        raised.message for one in run.evidence.errors if one.fate != "raised" for raised in one.error.chain
    ]
    return next((found[0][:200] for text in texts if (found := _WINE_GAP.search(text))), None)
