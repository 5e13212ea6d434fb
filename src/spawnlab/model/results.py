"""What came of a run: the contents of results.json."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from spawnlab.errors import ExitStatus
from spawnlab.model.environments import Environment
from spawnlab.model.findings import Finding, Location
from spawnlab.model.suites import TestResult

NOT_SET_UP = "the tests cannot run in the environment that was set up"  # begins such a cell's reason
CHECK = ("check", "main")  # the scenario and the variant of `check`'s cells
# The rules among a cell's reasons that a report looks for.
COMPARED = "effects"
PINNED = "pinned"
CONFIRMED = "confirmed"
# A project's listings that are for its bug report.
REDUCED, PATCH = "reduced", "patch"


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    HANG = "hang"
    DIVERGED = "diverged"
    UNTESTED = "untested"
    UNSURE = "unsure"
    UNSUPPORTED = "unsupported"
    NOT_RUN = "not-run"
    ERROR = "error"

    @property
    def is_broken(self) -> bool:
        """Whether the program went wrong."""
        return self in (Outcome.FAIL, Outcome.HANG, Outcome.DIVERGED)

    @property
    def is_verdict(self) -> bool:
        """Whether the program ran, so that the outcome can be held against an expectation."""
        return self not in (Outcome.UNSUPPORTED, Outcome.NOT_RUN, Outcome.ERROR)


@dataclass(frozen=True)
class Pin:
    """A place where the program asks for a start method by name."""

    method: str
    location: Location


@dataclass(frozen=True)
class Doubt:
    """A question that the runs left open."""

    question: str
    settle_by: str

    def __str__(self) -> str:
        return f"{self.question}; {self.settle_by}"


@dataclass(frozen=True)
class Reason:
    """One step on the way to an outcome."""

    rule: str
    runs: tuple[str, ...]  # those that it rests on, such as `fork #2 (held back)`
    text: str


@dataclass(frozen=True)
class Site:
    """A line of own code that makes a Process, Pool, executor or Manager, or forks."""

    file: str
    line: int
    reached: bool = False
    end_line: int | None = None


@dataclass(frozen=True)
class Stack:
    """Where one thread of a hung cell waits, outermost frame first."""

    process: str
    thread: str
    frames: tuple[Location, ...] = ()
    test: str | None = None  # the one that was running


@dataclass(frozen=True)
class Cell:
    scenario: str
    variant: str
    start_method: str
    environment: Environment
    outcome: Outcome
    cause: str | None = None
    expected: bool | None = None
    exit_code: int | None = None
    duration: float = 0.0
    methods_used: tuple[str, ...] = ()
    stdout: str = ""
    stderr: str = ""
    findings: tuple[Finding, ...] = ()
    hang: str | None = None  # "proved" or "timeout"
    stacks: tuple[Stack, ...] = ()
    processes: dict[str, int] = field(default_factory=dict)  # how many each method started
    pins: tuple[Pin, ...] = ()
    reason: str | None = None  # why the outcome is what it is, where no finding says so
    expectation: str | None = None
    rerun: str | None = None  # the command that runs exactly this cell
    measured: str | None = None  # ISO 8601, UTC
    races: tuple[Outcome, ...] = ()  # its scenario says that the platform gives any of these
    hazards: tuple[Finding, ...] = ()  # differences in inheritance that had no effect that was seen
    notes: tuple[str, ...] = ()  # what the verdict rests on, or leaves out
    faults: tuple[str, ...] = ()  # spawnlab's own, which leave a gap in the evidence
    tests: tuple[TestResult, ...] = ()  # those that start processes or did not pass
    test_counts: dict[str, int] = field(default_factory=dict)  # of all tests, by outcome
    sites: tuple[Site, ...] = ()
    unobserved: tuple[str, ...] = ()  # the commands of Pythons that ran without the probe
    packages: dict[str, str] = field(default_factory=dict)  # named requirements: normalised name to version
    sandbox: str | None = None  # the level that held its runs
    doubts: tuple[Doubt, ...] = ()
    reasons: tuple[Reason, ...] = ()  # why this outcome, and what each further run was for

    @property
    def key(self) -> tuple[str, str, str, str]:
        return (self.scenario, self.variant, self.start_method, self.environment.name)

    @property
    def is_surprise(self) -> bool:
        return self.expected is False

    @property
    def is_check(self) -> bool:
        return (self.scenario, self.variant) == CHECK

    def has_reason(self, rule: str) -> bool:
        return any(reason.rule == rule for reason in self.reasons)

    @property
    def tested_a_fresh_child(self) -> bool:
        """Whether a process that is not a fork did the program's work, by this method or by one it pins."""
        if self.start_method in self.methods_used and self.outcome is Outcome.UNTESTED:
            return False  # it started only an idle pool, or a Manager
        return self.outcome.is_verdict and bool(set(self.methods_used) - {"fork"})


@dataclass(frozen=True)
class Listing:
    """A variant's program, or its command line, for display."""

    variant: str
    text: str
    file: str | None = None


@dataclass(frozen=True)
class ScenarioInfo:
    """What a report shows of a scenario, so that it needs no scenario file."""

    id: str
    title: str = ""
    summary: str = ""
    family: str = ""
    tags: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    listings: tuple[Listing, ...] = ()
    library: str | None = None  # the package that it is about, as a key of its cells' `packages`
    package: str | None = None  # the requirement of the release whose own tests it runs
    narrowed_to: tuple[str, ...] = ()  # the options that choose among those tests


@dataclass(frozen=True)
class Results:
    cells: tuple[Cell, ...]
    scenarios: tuple[ScenarioInfo, ...] = ()
    spawnlab: str | None = None  # the version that measured
    interrupted: bool = False
    exit_status: ExitStatus = ExitStatus.OK  # of the command that made them; it is not stored
