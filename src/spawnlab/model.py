"""The nouns: what is asked for (scenarios, environments) and what came of it (cells, findings)."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

START_METHODS = ("fork", "spawn", "forkserver")


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    HANG = "hang"
    DIVERGED = "diverged"
    UNTESTED = "untested"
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


class Role(StrEnum):
    CAUSE = "cause"
    SYMPTOM = "symptom"


@dataclass(frozen=True)
class Condition:
    """Where a rule applies. An empty field fits everywhere."""

    start_method: tuple[str, ...] = ()
    os: tuple[str, ...] = ()
    runner: tuple[str, ...] = ()
    python: str = ""


@dataclass(frozen=True)
class Rule:
    when: Condition = Condition()
    outcomes: tuple[Outcome, ...] = (Outcome.PASS,)
    causes: tuple[str, ...] = ()
    symptoms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Packages:
    requirements: tuple[str, ...] = ()
    no_deps: bool = False
    base: Path = Path()  # where requirements such as `.` and `-r FILE` start


@dataclass(frozen=True)
class Variant:
    name: str
    command: tuple[str, ...]
    program: str | None = None  # relative to the scenario's root
    source: str | None = None  # inline code, written to `program` in each cell
    packages: Packages = Packages()
    rules: tuple[Rule, ...] = ()


@dataclass(frozen=True)
class Scenario:
    id: str
    title: str
    root: Path
    variants: tuple[Variant, ...]
    copies_root: bool = True  # otherwise a cell gets only its program
    summary: str = ""
    family: str = ""
    references: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    python: str = ""
    os: tuple[str, ...] = ()
    timeout: float | None = 20.0


@dataclass(frozen=True)
class EnvironmentSpec:
    """An environment as it was asked for."""

    name: str
    runner: str
    python: str | None = None  # a version, or for `local` also a path
    os: str | None = None
    image: str | None = None
    network: bool = False
    runs_on: str | None = None


@dataclass(frozen=True)
class Environment:
    """An environment as the guest saw it. Where no guest started, what is known of it."""

    name: str
    runner: str
    os: str | None = None
    python: str | None = None


@dataclass(frozen=True)
class Location:
    file: str
    line: int | None = None
    package: str | None = None
    version: str | None = None
    function: str | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        owner = " ".join(filter(None, (self.package, self.version)))
        return f"{place} ({owner})" if owner else place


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
    globals: tuple[str, ...] = ()  # what the parent had and the child lacked
    object: str | None = None  # what the message itself names
    count: int = 1


@dataclass(frozen=True)
class Pin:
    """A place where the program asks for a start method by name."""

    method: str
    location: Location


@dataclass(frozen=True)
class Stack:
    """Where one thread of a hung cell waits, outermost frame first."""

    process: str
    thread: str
    frames: tuple[Location, ...] = ()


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

    @property
    def key(self) -> tuple[str, str, str, str]:
        return (self.scenario, self.variant, self.start_method, self.environment.name)

    @property
    def is_surprise(self) -> bool:
        return self.expected is False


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


@dataclass(frozen=True)
class Results:
    cells: tuple[Cell, ...]
    scenarios: tuple[ScenarioInfo, ...] = ()
    spawnlab: str | None = None  # the version that measured
    interrupted: bool = False


def default_start_method(os: str | None, python: str | None) -> str | None:
    """The method that a platform uses when nothing asks for one, if enough is known to say."""
    if os in ("windows", "macos"):
        return "spawn" if os == "windows" or not (0,) < release(python) < (3, 8) else "fork"
    if os != "linux" or not release(python):
        return None
    return "forkserver" if release(python) >= (3, 14) else "fork"


def release(python: str | None) -> tuple[int, ...]:
    """The leading numbers of a version, for ordering."""
    numbers = []
    for part in (python or "").split("."):
        if not part.isdecimal():
            break
        numbers.append(int(part))
    return tuple(numbers)
