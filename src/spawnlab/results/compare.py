"""What changed between a baseline and a later run."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from spawnlab.model import ORDINARY, UNEXPLAINED, Cell, Finding, Outcome, Results, Role, TestOutcome


class ChangeKind(StrEnum):
    REGRESSION = "regression"
    FIX = "fix"
    CAUSE = "changed cause"
    MISSING = "missing"


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    old: Cell
    new: Cell | None


@dataclass(frozen=True)
class NewRelease:
    package: str
    old: str
    new: str
    changes: tuple[Change, ...]  # in the cells that had both releases


def new_releases(baseline: Results, results: Results) -> list[NewRelease]:
    """Those that changed a cell first."""
    now = {cell.key: cell for cell in results.cells}
    changed = {change.old.key: change for change in changes(baseline, results)}
    found: dict[tuple[str, str, str], list[Change]] = {}
    for old in (cell for cell in baseline.cells if cell.key in now):
        for package, version in now[old.key].packages.items():
            if old.packages.get(package, version) != version:
                own = found.setdefault((package, old.packages[package], version), [])
                own += [changed[old.key]] if old.key in changed else []
    releases = [NewRelease(*key, tuple(own)) for key, own in found.items()]
    return sorted(releases, key=lambda one: (not one.changes, one.package))


def changes(baseline: Results, results: Results) -> list[Change]:
    """Regressions first."""
    now = {cell.key: cell for cell in results.cells}
    # A check in an environment that the baseline lacks has no failure that is known.
    before = {
        cell.key: Cell(cell.scenario, cell.variant, cell.start_method, cell.environment, Outcome.NOT_RUN)
        for cell in results.cells
        if cell.is_check
    } | {cell.key: cell for cell in baseline.cells}
    found = [
        Change(kind, old, now.get(key)) for key, old in before.items() if (kind := _kind(old, now.get(key)))
    ]
    return sorted(found, key=lambda change: list(ChangeKind).index(change.kind))


def new_causes(old: Cell, new: Cell) -> list[Finding]:
    """Returns those that `old` does not have. A new test that meets a known cause is nothing new."""

    def identity(finding: Finding) -> object:
        key = finding.key if finding.signature in (ORDINARY, UNEXPLAINED) else finding.key.in_any_test()
        # One function may start the processes of a whole project, each with a fault of its own.
        return key, frozenset(culprit.type for culprit in finding.culprits)

    known = set(map(identity, old.findings))
    passed = {test.id for test in old.tests if test.outcome == TestOutcome.PASS}
    causes = (one for one in new.findings if one.role is Role.CAUSE)
    return [one for one in causes if identity(one) not in known or one.test in passed]


def _kind(old: Cell, new: Cell | None) -> ChangeKind | None:
    # A check is one cell for a whole suite, so a failure that is known must not hide a new one.
    if new and new.is_check and new.is_surprise and new_causes(old, new):
        return ChangeKind.REGRESSION
    if not old.outcome.is_verdict:
        return None
    if new is None or not new.outcome.is_verdict:
        return ChangeKind.MISSING
    if old.outcome is not new.outcome and old.outcome in new.races and new.outcome in new.races:
        return None  # the scenario says that the platform races between the two
    if new.outcome in (Outcome.UNTESTED, Outcome.UNSURE):
        return None if old.outcome is new.outcome else ChangeKind.MISSING
    if old.outcome.is_broken != new.outcome.is_broken:
        return ChangeKind.REGRESSION if new.outcome.is_broken else ChangeKind.FIX
    differs = old.outcome is not new.outcome or old.cause != new.cause
    return ChangeKind.CAUSE if new.outcome.is_broken and differs else None
