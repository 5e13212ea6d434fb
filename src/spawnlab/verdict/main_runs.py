"""Chooses the run that each start method is judged by. It is the method's first, unless that may mislead."""

from __future__ import annotations

from dataclasses import replace

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.fork_faults import fork_faults
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, PINNED, Control, Role, RunSpec
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import Observation, probe_faults
from spawnlab.verdict.subset import reachable, why_the_subset_misleads

LATE_BY = 1.0  # seconds
_MAY_COME_FROM_LOAD = (ORDINARY, "timed-out", "worker-died", "shared-memory", "too-many-handles")
_SAMPLES_ALONE = (1, 3, 5)  # those that `sampling` does not hold back
_WHOLE = "the whole command"


def main_runs(inquiry: Inquiry) -> Cases:
    cases = _first_runs(inquiry)
    if inquiry.unanswered():
        return cases
    if any(map(_may_share_a_timestamp_by_luck, cases.values())) and not _is_pinned(cases):
        return {method: _started_late(case, inquiry) for method, case in cases.items()}
    return {
        method: _alone(case, inquiry) if _may_be_due_to_company(case) else case
        for method, case in cases.items()
    }


def _first_runs(inquiry: Inquiry) -> dict[str, Case]:
    conditions, cases = inquiry.conditions, {}
    if conditions.fork_from and (fork := inquiry.ask(RunSpec("fork"), _WHOLE, is_first=True)):
        cases["fork"] = Case.of(fork)
    lead: Observation | None = None
    for method in conditions.methods:
        spec = RunSpec(method)
        if lead is None or spec in inquiry.ledger.runs:  # it may have been started before the lead had ended
            seen = inquiry.ask(spec, _WHOLE, is_first=True)
            lead = lead or seen
        elif conditions.is_a_check and _ignores_the_default(lead):
            seen = replace(lead, run=replace(lead.run, spec=spec))
        else:
            seen = _reachable_tests(method, lead, inquiry)
        if seen:
            cases[method] = Case.of(seen)
    if lead and conditions.is_a_check and _ignores_the_default(lead):
        text = "the program pins its methods and never looks at the default, so one run stands for all"
        return {method: case.because(PINNED, text, [lead.run.spec]) for method, case in cases.items()}
    return cases


def _reachable_tests(method: str, lead: Observation, inquiry: Inquiry) -> Observation | None:
    subset = reachable(lead) if inquiry.conditions.chooses_tests else None
    why = "the tests that a start method can reach" if subset else _WHOLE
    seen = inquiry.ask(RunSpec(method, subset), why, is_first=True)
    if seen and subset and (why_all := why_the_subset_misleads(seen, lead)):
        return inquiry.ask(RunSpec(method), f"all the tests, since {why_all}", is_first=True) or seen
    return seen


def _ignores_the_default(seen: Observation) -> bool:
    """Returns whether the program is known to do the same whichever method is the default."""
    evidence = seen.run.evidence
    is_fully_seen = not (evidence.unobserved or probe_faults(evidence) or seen.run.answer.hang == "timeout")
    return is_fully_seen and bool(evidence.all(protocol.Pinned)) and not evidence.all(protocol.UsedDefault)


def _is_pinned(cases: Cases) -> bool:
    return any(case.is_pinned for case in cases.values())


def _may_share_a_timestamp_by_luck(case: Case) -> bool:
    evidence = case.run.evidence
    is_late_anyway = start_up.latency(evidence) >= LATE_BY
    return bool(evidence.all(protocol.HoldsTheTime)) and not (
        case.findings or case.run.is_a_suite or is_late_anyway
    )


def _may_be_due_to_company(case: Case) -> bool:
    """Returns whether the run went wrong in a way that a busy machine can cause.

    Failed tests are left to `retests`, which runs them alone. A race that company brings out is still a race.
    """
    run = case.run
    if not run.had_company or any(fault.is_race for fault in fork_faults(run.evidence)):
        return False
    if not run.is_a_suite and start_up.wait_that_ran_out(run):
        return True
    causes = [finding for finding in case.findings if finding.role is Role.CAUSE and finding.test is None]
    is_vague = bool(causes) and all(cause.signature in _MAY_COME_FROM_LOAD for cause in causes)
    is_only_a_status = all(cause.signature == ORDINARY and not cause.error_type for cause in causes)
    # A status is compared with the other methods' instead, and a run that stood still was not short of time.
    return is_vague and not (is_only_a_status or run.answer.proof)


def _started_late(case: Case, inquiry: Inquiry) -> Case:
    why = "a child that starts within its parent's second takes the same timestamp by luck"
    late = None if case.findings else inquiry.ask(replace(case.run.spec, control=Control.LATE), why)
    return Case.of(late) if late else case


def _alone(case: Case, inquiry: Inquiry) -> Case:
    """Returns the first run alone that fails. Only if several pass is a failure put down to the company."""
    passed: list[Case] = []
    for sample in _SAMPLES_ALONE if case.findings else _SAMPLES_ALONE[:1]:
        spec = replace(case.run.spec, control=Control.ALONE, sample=sample)
        again = inquiry.ask(spec, "whether what went wrong came from sharing the machine with another run")
        if again is None or again.findings:
            return Case.of(again) if again else case
        passed.append(Case.of(again))
    note = f"it failed while another run shared the machine, and passed {len(passed)} times alone"
    return passed[0].noting(note) if case.findings else passed[0]
