"""Orders a live cell's findings by which explains which."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from spawnlab.diagnosis.folding import fold
from spawnlab.model import ORDINARY, Finding, Role


def is_specific(finding: Finding) -> bool:
    return finding.role is Role.CAUSE and finding.signature != ORDINARY


def rank(findings: Iterable[Finding], root_failure: Finding | None) -> tuple[Finding, ...]:
    """Gives each test's findings one leading cause, and puts the causes before all symptoms."""
    by_test: dict[str | None, list[Finding]] = {}
    for finding in fold(findings):
        by_test.setdefault(finding.test, []).append(finding)
    ranked: list[Finding] = []
    for group in sorted(by_test.values(), key=lambda group: group[0].test is None):
        group.sort(key=_explains)
        explained = group[0].test is None and ranked and group[0].role is Role.SYMPTOM
        ranked.append(group[0] if explained else replace(group[0], role=Role.CAUSE))
        # An ordinary error in the parent follows from whatever went wrong in a child.
        follows = group[0].signature != ORDINARY or group[0].process == "child"
        for other in group[1:]:
            if follows and _is_parents_own(other):
                other = replace(other, role=Role.SYMPTOM)
            elif _is_silent_death(group[0]) and _is_silent_death(other) and not explained:
                other = replace(
                    other, role=Role.CAUSE
                )  # at another start site, so the first does not explain it
            ranked.append(other)
    if root_failure:
        ranked = [root_failure, *(other for other in ranked if other.key != root_failure.key)]
        return tuple(sorted(ranked, key=lambda finding: finding.role is Role.SYMPTOM))
    return causes_first(ranked)


def causes_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Returns the specific causes, then the ordinary errors, then the symptoms."""
    return tuple(sorted(findings, key=lambda one: (one.role is Role.SYMPTOM, one.signature == ORDINARY)))


def _is_parents_own(finding: Finding) -> bool:
    return finding.signature == ORDINARY and finding.process != "child"


def _is_silent_death(finding: Finding) -> bool:
    return finding.signature == "worker-died" and not finding.error_type


def _explains(finding: Finding) -> int:
    """Lower explains higher."""
    if is_specific(finding):
        return 0
    if finding.signature == ORDINARY and finding.process == "child":
        return 1
    if _is_silent_death(finding):
        return 2
    return 3 if finding.signature == ORDINARY else 4
