"""Lists the differences in inheritance that explain none of a run's findings."""

from __future__ import annotations

from dataclasses import replace

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.fork_faults import fork_faults
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.model import Finding
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry


def with_hazards(cases: Cases, inquiry: Inquiry) -> Cases:
    return {method: replace(case, hazards=_hazards(case)) for method, case in cases.items()}


def _hazards(case: Case) -> tuple[Finding, ...]:
    evidence, findings = case.run.evidence, case.findings or case.differences
    at_import = start_up.import_actions(evidence)
    hazards = [
        *case.hazards,
        *LostState(evidence).hazards(),
        *(fault.finding for fault in fork_faults(evidence)),
        *(finding for action, finding in at_import if action.action != "opened for writing"),
    ]
    named = {thing.name for finding in findings for thing in finding.inherited}
    said = {finding.message for finding in findings if not finding.inherited}
    return tuple(
        hazard
        for hazard in hazards
        if hazard.message not in said and named.isdisjoint(thing.name for thing in hazard.inherited)
    )
