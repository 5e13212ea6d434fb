"""What a codemod is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass

from spawnlab.model import Culprit, Finding, Location


@dataclass(frozen=True)
class Problem:
    """A finding, or one of its culprits."""

    finding: Finding
    culprit: Culprit | None = None
    sites: tuple[Location, ...] = ()  # the lines that made a Process, a pool or a Manager, and their callers
    frames: tuple[Location, ...] = ()  # those of own code in a child's error, outermost first
    is_forks: bool = False  # fork is at fault, and spawn is not

    @property
    def subject(self) -> tuple[str, ...]:
        """With its place, this says whether a repair has left it as it was."""
        if self.culprit:
            defined_at = self.culprit.defined_at
            return (self.culprit.path, self.culprit.type, (defined_at and defined_at.source) or "")
        names = [one.name for one in self.finding.inherited] or [self.finding.key.subject]
        return (self.finding.signature, *sorted(names))

    @property
    def place(self) -> Location | None:
        return self.finding.started_at or self.finding.place


@dataclass(frozen=True)
class Repair:
    file: str
    data: bytes
    summary: str
    caveat: str | None = None  # what no run can show
    also: Repair | None = None  # its part in another file
