"""The findings behind one failed test, in a test run that is still under way."""

from __future__ import annotations

from dataclasses import replace

from spawnlab.diagnosis.live.evidence import gather
from spawnlab.diagnosis.live.failures import Failures
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.ranking import rank
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Finding, Role

_UNTESTED = "the child lacks this, and `spawnlab check` can test whether that is why"


def diagnose_test(testimony: protocol.Testimony, test: str) -> tuple[Finding, ...]:
    """Empty where no process has a part in the failure."""
    evidence = gather(testimony)
    evidence.errors = [error for error in evidence.errors if error.test == test]
    failing = [error.child for error in evidence.errors]
    evidence.children = [child for child in evidence.children if child.start.test == test or child in failing]
    failures, state = Failures(evidence), LostState(evidence)
    findings = failures.findings(reported=True)
    if not any(finding.role is Role.CAUSE for finding in findings):
        findings += failures.handled()

    def explained(finding: Finding) -> Finding:
        is_vague = (finding.signature, finding.role) == (ORDINARY, Role.CAUSE)
        lost = state.suspects(finding) if is_vague else []
        return replace(state.explaining(finding, lost), likely=_UNTESTED) if lost else finding

    ranked = tuple(map(explained, rank(findings, None)))
    return ranked if any(one.signature != ORDINARY or one.process == "child" for one in ranked) else ()
