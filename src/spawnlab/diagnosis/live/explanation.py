"""Names the cause behind a failure that says little itself: an ordinary error, a death or a hang."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.fork_faults import fork_faults, in_native_runtime
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.model import ORDINARY, Delays, Finding, Outcome, Role

UNEXPLAINED = "unexplained-difference"
_HANGS = ("deadlock", "timed-out")
# A worker that raises only under spawn is the root, even if its exception then gets lost on the way back.
_VAGUE = (ORDINARY, "worker-died", "exception-not-picklable", *_HANGS)

RepeatFork = Callable[[Delays], Verdict | None]


def explained(
    verdict: Verdict, others: Sequence[Verdict], repeat_fork: RepeatFork, repeats_may_differ: bool
) -> Verdict:
    """`others` ran the same work the other way: by fork if this is by a fresh child, and the reverse."""
    explainer = _Explainer(verdict, others, repeat_fork, repeats_may_differ)
    findings = [
        better
        for finding in verdict.findings
        for better in (
            explainer.explain(finding)
            if finding.role is Role.CAUSE and finding.signature in _VAGUE
            else [finding]
        )
    ]
    if findings == list(verdict.findings):
        return replace(verdict, notes=(*verdict.notes, *explainer.notes))
    findings.sort(key=lambda finding: (finding.role is Role.SYMPTOM, finding.signature == ORDINARY))
    return replace(verdict, findings=tuple(fold(findings)), notes=(*verdict.notes, *explainer.notes))


def has_too(verdict: Verdict, finding: Finding) -> bool:
    """Whether a run failed in the same way."""
    if finding.signature in _HANGS:
        return finding.test in verdict.run.hung_tests if finding.test else verdict.outcome is Outcome.HANG
    return finding.key in verdict.keys


def caught_only_here(verdict: Verdict, others: Sequence[Verdict], test: str | None) -> list[Finding]:
    elsewhere = {finding.key for other in others for finding in other.handled}
    return [finding for finding in verdict.handled if finding.test == test and finding.key not in elsewhere]


class _Explainer:
    def __init__(
        self, verdict: Verdict, others: Sequence[Verdict], repeat_fork: RepeatFork, repeats_may_differ: bool
    ) -> None:
        self.notes: dict[str, None] = {}
        self._verdict, self._run, self._others = verdict, verdict.run, others
        self._repeat_fork = repeat_fork
        self._repeats_may_differ = repeats_may_differ
        self._lost = LostState(verdict.run.evidence)

    def explain(self, finding: Finding) -> list[Finding]:
        alike = [other for other in self._others if has_too(other, finding)]
        # The same failure counts against an explanation only in a run that lacks the same evidence.
        is_only_here = any(_gets_past(other, finding) for other in self._others) and not alike
        better = self._by_fork(finding, alike, is_only_here) or self._by_lost_state(
            finding, alike, is_only_here
        )
        if better or alike or finding.signature == "exception-not-picklable":
            return [better or finding]
        if finding.signature == ORDINARY and is_only_here:
            if caught := caught_only_here(self._verdict, self._others, finding.test):
                return [*caught, replace(finding, role=Role.SYMPTOM)]
            if finding.process == "child" and finding.error_type in ("ImportError", "ModuleNotFoundError"):
                return [replace(finding, signature="child-import-error")]
        if finding.signature == ORDINARY and (slow := start_up.wait_that_ran_out(self._run, finding.test)):
            return [replace(slow, test=finding.test, refines=ORDINARY), replace(finding, role=Role.SYMPTOM)]
        return [self._by_less_evidence(finding) if is_only_here else finding]

    def _by_fork(self, finding: Finding, alike: Sequence[Verdict], is_only_here: bool) -> Finding | None:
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

    def _by_lost_state(
        self, finding: Finding, alike: Sequence[Verdict], is_only_here: bool
    ) -> Finding | None:
        if any(not LostState(other.run.evidence).possible(finding.test) for other in alike):
            return None
        lost = self._lost.behind(finding, only_the_parents=not is_only_here)
        if not lost and (is_only_here or finding.signature != "worker-died"):
            lost = self._lost.certain(finding.test)
        return self._lost.explaining(finding, lost) if lost else None

    def _by_less_evidence(self, finding: Finding) -> Finding:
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
        slowed = None if is_read else self._repeat_fork(start_up.as_slow_as(self._run))
        if slowed and has_too(slowed, finding):
            again = self._repeat_fork(Delays()) if self._repeats_may_differ else None
            if again and has_too(again, finding):
                self.notes[
                    "fork fails like this too when it is run again, so the command cannot be repeated"
                ] = None
                return finding
            return replace(finding, signature=start_up.SLOW_START, refines=ORDINARY)
        return (
            self._lost.explaining(finding, lost)
            if lost
            else replace(finding, signature=UNEXPLAINED, refines=ORDINARY)
        )


def _gets_past(verdict: Verdict, finding: Finding) -> bool:
    """Whether a run got through what failed here: the whole program, or that one test."""
    by_test = (
        finding.test
        and finding.test not in verdict.failed_tests
        and (
            verdict.run.evidence.has_failed(finding.test) is False
            or (verdict.outcome is Outcome.FAIL and not verdict.fails_outside_tests)
        )
    )
    is_other_cause = verdict.outcome is Outcome.FAIL and verdict.run.answer.exit_code == 0
    return not verdict.outcome.is_broken or bool(by_test) or is_other_cause
