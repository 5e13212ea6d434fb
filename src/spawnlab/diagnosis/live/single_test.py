"""The findings behind one failed test, in a test run that is still under way."""

from __future__ import annotations

from dataclasses import replace

from spawnlab.diagnosis.live.evidence import gather
from spawnlab.diagnosis.live.failures import Failures
from spawnlab.diagnosis.live.ranking import rank
from spawnlab.diagnosis.live.verdict import missing_globals
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Finding, Role


def diagnose_test(testimony: protocol.Testimony, test: str) -> tuple[Finding, ...]:
    """Empty where no process has a part in the failure."""
    evidence = gather(testimony)
    evidence.errors = [error for error in evidence.errors if error.test == test]
    failing = [error.child for error in evidence.errors]
    evidence.children = [child for child in evidence.children if child.start.test == test or child in failing]
    failures = Failures(evidence)
    findings, missing = failures.findings(reported=True), missing_globals(failures)
    if not any(finding.role is Role.CAUSE for finding in findings):
        findings += failures.handled()
    ranked = tuple(
        replace(one, signature="state-not-inherited", globals=missing[one.key])
        if one.signature == ORDINARY and one.key in missing
        else one
        for one in rank(findings, None)
    )
    return ranked if any(one.signature != ORDINARY or one.process == "child" for one in ranked) else ()
