"""What came of a bisection."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from spawnlab.errors import ExitStatus
from spawnlab.model import Results

PYTHON = "Python"  # as a subject


class Side(StrEnum):
    GOOD = "good"
    BAD = "bad"
    SKIPPED = "skipped"  # it says nothing about the boundary


@dataclass(frozen=True)
class Step:
    version: str
    side: Side
    reason: str
    results: Results | None = None  # of its check, if it was tried

    @property
    def pythons(self) -> list[str]:
        """Those that its check ran on."""
        cells = self.results.cells if self.results else ()
        return sorted({cell.environment.python for cell in cells if cell.environment.python})


@dataclass(frozen=True)
class Boundary:
    older: Step
    newer: Step
    skipped: tuple[Step, ...]  # those between the two

    @property
    def is_fix(self) -> bool:
        return self.newer.side is Side.GOOD

    @property
    def bad(self) -> Step:
        return self.older if self.is_fix else self.newer


@dataclass(frozen=True)
class Bisection:
    subject: str  # a package, or PYTHON
    versions: tuple[str, ...]  # all that were in range
    tried: tuple[Step, ...]  # the oldest first
    boundary: Boundary | None
    interrupted: bool = False

    @property
    def exit_status(self) -> ExitStatus:
        if self.interrupted:
            return ExitStatus.INTERRUPTED
        if self.boundary:
            return ExitStatus.OK
        statuses = {step.results.exit_status for step in self.tried if step.results}
        return ExitStatus.HARNESS if statuses == {ExitStatus.HARNESS} else ExitStatus.PROBLEM
