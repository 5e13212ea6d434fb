"""Names the cause behind a failure that says little itself: an ordinary error, a death or a hang."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.fork_faults import fork_faults, in_native_runtime
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.ranking import causes_first
from spawnlab.model import ORDINARY, UNEXPLAINED, Control, Doubt, Finding, Role, RunSpec, Timing
from spawnlab.verdict.case import Case, Cases, counterparts
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import Observation, only_chose_its_status

_HANGS = ("deadlock", "timed-out")
# A worker that raises only under spawn is the root, even if its exception then gets lost on the way back.
_VAGUE = (ORDINARY, "worker-died", "exception-not-picklable", *_HANGS)
_CANNOT_BE_REPEATED = Doubt(
    "it failed, and so does fork when it runs again, so the command cannot be repeated",
    "close the sandbox, or have the command start from the same state each time",
)


def with_causes(cases: Cases, inquiry: Inquiry) -> Cases:
    """A status that the program chose is left until its effects have been compared."""
    return {
        method: case if only_chose_its_status(case) else explained(case, counterparts(method, cases), inquiry)
        for method, case in cases.items()
    }


def explained(case: Case, others: Sequence[Case], inquiry: Inquiry | None) -> Case:
    """`others` ran the same work with the other kind of child. With no `inquiry`, no run is asked for."""
    explainer = _Explainer(case, others, inquiry)
    findings = [
        better
        for finding in case.findings
        for better in (
            explainer.explain(finding)
            if finding.role is Role.CAUSE and finding.signature in _VAGUE
            else [finding]
        )
    ]
    if findings != list(case.findings):
        case = case.keeping(fold(causes_first(findings)))
    if explainer.cannot_be_repeated:
        return replace(case.doubting(_CANNOT_BE_REPEATED), is_cut_short=not case.findings)
    return case


def fails_alike(seen: Observation, finding: Finding) -> bool:
    """Returns whether a run failed in the same way."""
    if finding.signature in _HANGS:
        return finding.test in seen.hung_tests if finding.test else seen.is_hung
    return finding.key in seen.keys


def caught_only_here(case: Case, others: Sequence[Case], test: str | None) -> list[Finding]:
    elsewhere = {finding.key for other in others for finding in other.handled}
    return [finding for finding in case.handled if finding.test == test and finding.key not in elsewhere]


class _Explainer:
    def __init__(self, case: Case, others: Sequence[Case], inquiry: Inquiry | None) -> None:
        self.cannot_be_repeated = False
        self._case, self._run, self._others, self._inquiry = case, case.run, others, inquiry
        self._lost = LostState(case.run.evidence)

    def explain(self, finding: Finding) -> list[Finding]:
        alike = [other for other in self._others if fails_alike(other, finding)]
        # The same failure counts against an explanation only in a run that lacks the same evidence.
        is_only_here = any(_gets_past(other, finding) for other in self._others) and not alike
        better = self._by_fork(finding, alike, is_only_here) or self._by_lost_state(
            finding, alike, is_only_here
        )
        if better or alike or finding.signature == "exception-not-picklable":
            return [better or finding]
        if finding.signature == ORDINARY and is_only_here:
            if caught := caught_only_here(self._case, self._others, finding.test):
                return [*caught, replace(finding, role=Role.SYMPTOM)]
            if finding.process == "child" and finding.error_type in ("ImportError", "ModuleNotFoundError"):
                return [replace(finding, signature="child-import-error")]
        if finding.signature == ORDINARY and (slow := start_up.wait_that_ran_out(self._run, finding.test)):
            return [replace(slow, test=finding.test, refines=ORDINARY), replace(finding, role=Role.SYMPTOM)]
        best = self._by_less_evidence(finding) if is_only_here else finding
        return [best] if best else []

    def _by_fork(self, finding: Finding, alike: Sequence[Case], is_only_here: bool) -> Finding | None:
        if any(not other.run.evidence.starts.get("fork") for other in alike):
            return None
        faults, is_hang = fork_faults(self._run.evidence, finding.test), finding.signature in _HANGS
        faults.sort(key=lambda fault: not (is_hang and fault.kind == "lock"))
        for fault in faults:
            can_hang = fault.kind in ("lock", "thread", "socket")
            is_telling = (
                fault.is_race or (fault.kind == "thread" and fault.was_seen_in_use) or (is_hang and can_hang)
            )
            if (
                (is_telling or is_only_here)
                and (can_hang or not is_hang)
                and finding.signature != "worker-died"
            ):
                return fault.explaining(finding)
        return (
            in_native_runtime(self._run, finding) if finding.signature in ("worker-died", *_HANGS) else None
        )

    def _by_lost_state(self, finding: Finding, alike: Sequence[Case], is_only_here: bool) -> Finding | None:
        if any(not LostState(other.run.evidence).possible(finding.test) for other in alike):
            return None
        lost = self._lost.behind(finding, only_the_parents=not is_only_here)
        if not lost and (is_only_here or finding.signature != "worker-died"):
            lost = self._lost.certain(finding.test)
        return self._lost.explaining(finding, lost) if lost else None

    def _by_less_evidence(self, finding: Finding) -> Finding | None:
        """Returns None for a failure that an earlier run's real effects have caused."""
        if self._run.method == "fork":
            return (
                replace(finding, signature=UNEXPLAINED, refines=ORDINARY)
                if finding.signature == ORDINARY
                else finding
            )
        lost = self._lost.possible(finding.test)
        is_read = any(one.read_at for one in lost)
        if finding.signature != ORDINARY:
            return self._lost.explaining(finding, lost) if is_read else finding
        if not is_read and self._fork_fails_too(finding, Timing.AS_SLOW):
            if (
                self._inquiry
                and self._inquiry.conditions.is_open
                and self._fork_fails_too(finding, Timing.NORMAL)
            ):
                self.cannot_be_repeated = True
                return None
            return replace(finding, signature=start_up.SLOW_START, refines=ORDINARY)
        return (
            self._lost.explaining(finding, lost)
            if lost
            else replace(finding, signature=UNEXPLAINED, refines=ORDINARY)
        )

    def _fork_fails_too(self, finding: Finding, timing: Timing) -> bool:
        spec = RunSpec("fork", self._case.focus or self._run.selection, timing, Control.ALONE, sample=3)
        why = "whether fork fails alike " + (
            "when it runs again" if timing is Timing.NORMAL else "with slow children"
        )
        again = self._inquiry.ask(spec, why) if self._inquiry else None
        if again and finding.test and finding.test not in again.run.evidence.tests:  # others stood for it
            return finding.key.in_any_test() in {key.in_any_test() for key in again.keys}
        return bool(again and fails_alike(again, finding))


def _gets_past(case: Case, finding: Finding) -> bool:
    """Returns whether a run got through what failed here: the whole program, or that one test."""
    if not case.findings:
        return True
    has_ended = not case.is_hung
    by_test = (
        finding.test
        and finding.test not in case.failed_tests
        and (
            case.run.evidence.has_failed(finding.test) is False
            or (has_ended and not case.fails_outside_tests)
        )
    )
    return bool(by_test) or (has_ended and case.run.answer.exit_code == 0)
