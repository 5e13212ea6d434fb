"""Lists the differences in inheritance that explain none of a run's findings, and finds the lines that made them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.evidence import location
from spawnlab.diagnosis.live.fork_faults import fork_faults
from spawnlab.diagnosis.live.lost_state import NOT_INHERITED, Lost, LostState
from spawnlab.guest import protocol
from spawnlab.model import Control, Finding, Role, RunSpec
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.retests import only

_MAX_LOST = 20
_TESTS_TRACED = 10
Traced = dict[str, protocol.Differed]  # by name


def with_hazards(cases: Cases, inquiry: Inquiry) -> Cases:
    judged = {}
    for method, case in cases.items():
        traced = _traced(case, inquiry)
        judged[method] = replace(
            case,
            findings=tuple(_with_lines(finding, traced) for finding in case.findings),
            differences=tuple(_with_lines(finding, traced) for finding in case.differences),
            hazards=_hazards(case, traced),
        )
    return judged


def _traced(case: Case, inquiry: Inquiry) -> Traced:
    """Returns what traced runs saw. One is asked for if a line would be shown that is not known to have run."""

    def seen_in(*controls: Control) -> Traced:
        runs = [seen.run for seen in inquiry.ledger.observations() if seen.run.spec.control in controls]
        return {one.name: one for run in runs for one in run.evidence.all(protocol.Differed)}

    state, traced = LostState(case.run.evidence), seen_in(Control.RESET)
    named = {one.name for finding in case.findings or case.differences for one in finding.inherited}
    shown = [one for one in state.of() if one.name in named] + list(
        filter(_is_read_by_own_code, state.certain())
    )
    known = {one.variable for one in shown if one.has_run or one.name in traced}
    unsure = [one for one in shown if one.set_at and one.variable not in known]
    conditions = inquiry.conditions
    if unsure and not (conditions.most_samples or conditions.is_open or case.is_hung):
        one_test_for_each = {one.variable: one.test for one in unsure}
        tests = list(one_test_for_each.values())
        selection = case.run.selection if None in tests else only(filter(None, tests[:_TESTS_TRACED]))
        spec = RunSpec(case.run.method, selection, control=Control.TRACED)
        # One is enough, since the parent runs the same lines under every method.
        spec = next((one for one in inquiry.questions if one.control is Control.TRACED), spec)
        inquiry.ask(spec, "which line set what a child lacks")
    return seen_in(Control.RESET, Control.TRACED)


def _with_lines(finding: Finding, traced: Traced) -> Finding:
    inherited = [
        replace(one, set_at=location(traced[one.name].set_at))
        if one.name in traced and traced[one.name].has_run and not one.set_at
        else one
        for one in finding.inherited
    ]
    return replace(finding, inherited=tuple(inherited))


def _hazards(case: Case, traced: Traced) -> tuple[Finding, ...]:
    evidence, findings = case.run.evidence, case.findings or case.differences
    at_import = start_up.import_actions(evidence)
    hazards = [
        *(replace(hazard, minor=not case.doubts) for hazard in case.hazards),
        *sorted(_lost(LostState(evidence), traced), key=lambda hazard: hazard.minor)[:_MAX_LOST],
        *(
            replace(
                fault.finding, minor=not any(use.seen_in_use and _is_own(use.place) for use in fault.uses)
            )
            for fault in fork_faults(evidence)
        ),
        *(finding for action, finding in at_import if action.action != "opened for writing"),
    ]
    named = {thing.name for finding in findings for thing in finding.inherited}
    said = {finding.message for finding in findings if not finding.inherited}
    return tuple(
        hazard
        for hazard in hazards
        if hazard.message not in said and named.isdisjoint(thing.name for thing in hazard.inherited)
    )


def _lost(state: LostState, traced: Traced) -> Iterator[Finding]:
    """Yields one for each object, however many names and tests lead to it."""
    variable_of: dict[int, str] = {}
    by_object: dict[str, Lost] = {}
    for one in (*state.certain(), *state.hash_seeds(), *state.made_anew()):
        if not one.has_run and (again := traced.get(one.name)):
            one = replace(one, set_at=again.set_at, set_later=again.set_later, has_run=again.has_run)
        is_the_runners = one.kind == "setting" and one.name != protocol.HASH_SEED and not _is_changed(one)
        variable = variable_of.setdefault(one.object_id, one.variable) if one.object_id else one.variable
        if variable == one.variable and not is_the_runners:
            by_object.setdefault(variable, []).append(one)
    for lost in by_object.values():
        pressing = [one for one in lost if _is_read_by_own_code(one) and one.set_later]
        hazard = Finding(
            NOT_INHERITED, Role.CAUSE, "the child has another value than its parent", minor=not pressing
        )
        yield state.explaining(hazard, pressing or lost)


def _is_read_by_own_code(lost: protocol.Differed) -> bool:
    return _is_own(lost.read_at)


def _is_changed(lost: protocol.Differed) -> bool:
    """Whether a line of own code is known to have changed it after the import."""
    return lost.set_later and lost.has_run


def _is_own(place: protocol.Place | None) -> bool:
    return place is not None and place.origin == "own"
