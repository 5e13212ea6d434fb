"""All that makes one run of a command differ from another."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from spawnlab.model.suites import Selection


class Timing(StrEnum):
    """Whether children are held back before they run, which shows what depends on timing alone."""

    NORMAL = "normal"
    LAST_FIRST = "held back, last child first"
    IN_TURN = "held back, one child after another"
    AS_SLOW = "as slow to start as a fresh child"


class Control(StrEnum):
    """The one thing that a run changes, to test a suspicion."""

    ALONE = "alone"  # no other run shares the machine
    LATE = "a second late"  # the first child starts in another second than the program did
    SURVEY = "survey"  # a process whose hand-off fails is forked instead
    UNOBSERVED = "unobserved"  # the default method is set, and nothing watches the processes
    RESET = "reset"  # a forked child has its subjects as a fresh child would
    DETACHED = "detached"  # a forked child has its subjects, which are descriptors, closed or opened anew
    TRACED = "traced"  # the lines of own code that run are recorded


@dataclass(frozen=True)
class RunSpec:
    method: str
    tests: Selection | None = None  # None is for all of them, and for a script
    timing: Timing = Timing.NORMAL
    control: Control | None = None
    sample: int = 1
    subjects: tuple[str, ...] = ()  # what the control changes

    @property
    def runs_alone(self) -> bool:
        return self.control not in (None, Control.SURVEY)

    def __str__(self) -> str:
        """Returns a name such as `fork #2 (held back, last child first)`."""
        details = [
            self.tests and f"{self.tests.kind} {len(self.tests.tests):,} of the tests",
            self.timing is not Timing.NORMAL and self.timing,
            f"{self.control}: {self._subjects()}" if self.subjects else self.control,
        ]
        said = "; ".join(detail for detail in details if detail)
        return f"{self.method} #{self.sample}" + (f" ({said})" if said else "")

    def _subjects(self) -> str:
        """Returns a few of them, without the keys inside them, which are the program's data."""
        names = [re.sub(r"[\[(].*", "[...]", subject) for subject in self.subjects]
        return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
