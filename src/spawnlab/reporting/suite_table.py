"""A suite's tests by start methods."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from spawnlab.model import LEFT_OUT, Cell, Role, TestOutcome
from spawnlab.reporting.grid import environments


class Kind(IntEnum):
    """The most pressing first."""

    DIFFERS = 0
    FAILS_WHERE_TRIED = 1  # so nothing shows that another method would pass it
    FLAKY = 2
    ALWAYS_FAILS = 3
    SOMETIMES_UNTRIED = 4  # it is skipped, or not run, under some methods only
    PASSES = 5
    UNTRIED = 6


@dataclass(frozen=True)
class TestRow:
    __test__ = False

    id: str
    outcomes: tuple[TestOutcome | None, ...]
    causes: tuple[str, ...]
    starts_processes: bool

    @property
    def kind(self) -> Kind:
        seen = {outcome for outcome in self.outcomes if outcome}
        if any(outcome.is_broken for outcome in seen):
            if seen & {TestOutcome.PASS, TestOutcome.FLAKY} or len(self.outcomes) == 1:
                return Kind.DIFFERS
            is_always = all(outcome and outcome.is_broken for outcome in self.outcomes)
            return Kind.ALWAYS_FAILS if is_always else Kind.FAILS_WHERE_TRIED
        if TestOutcome.FLAKY in seen:
            return Kind.FLAKY
        if TestOutcome.PASS not in seen:
            return Kind.UNTRIED
        return Kind.PASSES if len(seen) == 1 else Kind.SOMETIMES_UNTRIED


@dataclass(frozen=True)
class SuiteTable:
    columns: tuple[str, ...]
    rows: tuple[TestRow, ...]

    def of(self, *kinds: Kind) -> list[TestRow]:
        return [row for row in self.rows if row.kind in kinds]


def suite_table(cells: Sequence[Cell]) -> SuiteTable:
    ran = [cell for cell in cells if cell.outcome.is_verdict and cell.test_counts]
    is_one = len(environments(ran)) == 1
    columns = (
        cell.start_method if is_one else f"{cell.environment.name} {cell.start_method}" for cell in ran
    )
    tests = [{test.id: test for test in cell.tests} for cell in ran]
    causes: dict[str | None, dict[str, None]] = {}
    for finding in (one for cell in ran for one in cell.findings if one.role is Role.CAUSE):
        causes.setdefault(finding.test, {})[finding.signature] = None
    rows = [
        TestRow(
            name,
            tuple(own[name].outcome if name in own else None for own in tests),
            tuple(causes.get(name, ())),
            any(own[name].processes for own in tests if name in own),
        )
        for name in dict.fromkeys(name for own in tests for name in own)
    ]
    return SuiteTable(tuple(columns), tuple(sorted(rows, key=lambda row: row.kind)))


def tally(cell: Cell) -> str:
    counts = cell.test_counts
    return ", ".join(f"{counts[name]:,} {name}" for name in (*TestOutcome, LEFT_OUT) if counts.get(name))
