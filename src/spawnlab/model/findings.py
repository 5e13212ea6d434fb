"""What went wrong, and when two failures are the same."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

ORDINARY = "ordinary-error"
SHARED_AFTER_FORK = "shared-after-fork"
UNEXPLAINED = "unexplained-difference"


class Role(StrEnum):
    CAUSE = "cause"
    SYMPTOM = "symptom"


@dataclass(frozen=True)
class Location:
    file: str
    line: int | None = None
    package: str | None = None
    version: str | None = None
    function: str | None = None
    source: str | None = field(default=None, compare=False)
    cell: int | None = None  # of a notebook, counting those of code from 1

    def __str__(self) -> str:
        file = f"{self.file} cell {self.cell}" if self.cell else self.file
        place = f"{file}:{self.line}" if self.line else file
        owner = " ".join(filter(None, (self.package, self.version)))
        return f"{place} ({owner})" if owner else place

    def without_line(self) -> str:
        return f"{self.file}::{self.function or '<module>'}"


@dataclass(frozen=True)
class Holder:
    """The outermost third-party object on the way to a culprit."""

    path: str
    type: str


@dataclass(frozen=True)
class Culprit:
    path: str
    type: str
    defined_at: Location | None = None
    holder: Holder | None = None
    test_method: str | None = None  # the method of a TestCase that brings it along
    captures: tuple[str, ...] = ()  # what a closure holds that cannot cross either, each with its type


@dataclass(frozen=True)
class Inherited:
    """Something that a child should have had from its parent, or should not have shared with it."""

    name: str
    parent: str
    child: str
    set_at: Location | None = None


@dataclass(frozen=True)
class Difference:
    """Lines of one effect that only this cell's start method had, and those that only another had."""

    effect: str  # stdout, stderr, tasks, messages, files, children or status
    method: str
    lines: tuple[str, ...]
    other_method: str
    other_lines: tuple[str, ...]


@dataclass(frozen=True)
class Advice:
    """A fix that fits one finding better than its signature's general one."""

    text: str
    scenario: str | None = None  # the library scenario that shows it to work


@dataclass(frozen=True)
class FindingKey:
    """Two findings are the same if their keys are. Folding, ranking, allow lists and reports all go by it.

    It holds no line number, address or message, so it survives edits, repeats and a change of Python.
    """

    signature: str
    test: str | None
    place: str | None  # FILE::FUNCTION, in own code where the failure passes through any
    subject: str  # the culprits' paths, the names that were lost, or the type of an ordinary error
    occurrence: int = 1  # tells apart lines of one function that fail alike, in their order

    def in_any_test(self) -> FindingKey:
        return replace(self, test=None)

    def anywhere(self) -> FindingKey:
        return replace(self, place=None, occurrence=1)


@dataclass(frozen=True)
class Finding:
    signature: str
    role: Role
    message: str = ""
    error_type: str | None = None
    location: Location | None = None  # the innermost frame outside the standard library
    test: str | None = None
    culprits: tuple[Culprit, ...] = ()
    process: str | None = None  # "parent" or "child"
    started_at: Location | None = None  # where the process concerned was started
    globals: tuple[str, ...] = ()  # the variables that `inherited` is about
    object: str | None = None  # what the message itself names
    count: int = 1
    called_from: Location | None = None  # the innermost frame of own code, where `location` is not one
    occurrence: int = 1
    proved_by: str | None = None  # the control that proved this cause, and what it showed
    likely: str | None = None  # why the evidence suggests this cause, where it does not prove it
    inherited: tuple[Inherited, ...] = ()
    differences: tuple[Difference, ...] = ()
    refines: str | None = None  # the signature that it had before other evidence explained it
    advice: tuple[Advice, ...] = ()  # the likeliest first; it replaces the signature's fix
    either_side: bool = False  # it is known what makes the difference, but not which method is right
    minor: bool = False  # a hazard that nobody need act on, which only the page shows

    @property
    def place(self) -> Location | None:
        """The line that the user would look at first."""
        return self.called_from or self.location or self.started_at

    @cached_property
    def key(self) -> FindingKey:
        place = self.place.without_line() if self.place else None
        return FindingKey(self.signature, self.test, place, self._subject(), self.occurrence)

    def _subject(self) -> str:
        if self.culprits:
            paths = {re.sub(r"\[[^\[\]]*\]", "[]", (one.holder or one).path) for one in self.culprits}
            return ", ".join(sorted(paths)[:3])
        if self.globals:
            return ", ".join(sorted(self.globals))
        if self.inherited:
            return re.sub(r" \d+", "", self.inherited[0].name)
        if self.signature in (ORDINARY, UNEXPLAINED):
            return self.error_type or ""
        # Without what differs between runs, and what Markdown eats in a log.
        return re.sub(r"0x\w+|\d+|<?(locals|lambda)>?|[\W_]", "", self.object or "")
