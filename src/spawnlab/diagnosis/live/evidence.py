"""The events of one run, sorted by the process that they are about."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, overload

from spawnlab.guest import protocol
from spawnlab.model import Location, RunSpec, Selection

E = TypeVar("E", bound=protocol.Event)

# SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV. A pool also signals the workers that have crashed already.
CRASHES = (-4, -6, -7, -8, -11)
_SIGTERM = -15


@dataclass(eq=False)
class Child:
    """A process that multiprocessing started, or a direct fork."""

    start: protocol.Started
    running: protocol.Running | None = None
    got_task: protocol.GotTask | None = None
    crashed: protocol.Crashed | None = None
    finished: protocol.Finished | None = None
    exit_code: int | None = None
    exited_at: float | None = None
    signalled_at: float | None = None
    signalled_itself: bool = False
    status_read: bool = False
    raised: bool = False  # an exception ended it
    alive: bool = False

    @property
    def was_ended(self) -> bool:
        """By another process of the program, on purpose."""
        # SIGTERM also comes through tools that the probe cannot see, and is nobody's accident.
        terminated = self.exit_code == _SIGTERM and not self.signalled_itself
        return terminated or (self.signalled_at is not None and self.exit_code not in CRASHES)

    @property
    def ready_at(self) -> float:
        """When it could begin its work."""
        sign = self.got_task or self.running
        return sign.time if sign else float("inf")

    @property
    def did_work(self) -> bool:
        if self.start.purpose in ("pool", "executor"):
            return bool(self.got_task or self.start.has_initializer)
        return self.start.purpose != "manager"

    @property
    def vanished(self) -> bool:
        """Gone without a word, whatever its status."""
        if self.alive or not self.running or self.raised or self.start.purpose == "fork":
            return False
        if self.start.purpose == "pool":  # leaving its loop in any way but by returning loses its task
            return not (self.finished and self.finished.returned)
        return self.exit_code is None and not self.finished


@dataclass(eq=False)
class Sighting:
    """One exception in one process."""

    error: protocol.Error
    pid: int
    time: float
    child: Child | None
    culprits: Sequence[protocol.Culprit] = ()

    @property
    def fate(self) -> protocol.Fate:
        return self.error.fate

    @property
    def test(self) -> str | None:
        # A fork server's child has the variables of the server's start.
        stale = self.child and self.child.start.method == "forkserver"
        return (self.child.start.test if self.child and stale else None) or self.error.test


@dataclass
class Evidence:
    events: Sequence[protocol.Event]
    starts: dict[str, int]
    children: list[Child] = field(default_factory=list)
    errors: list[Sighting] = field(default_factory=list)
    tests: dict[str, protocol.TestRecord] = field(default_factory=dict)
    unobserved: Sequence[str] = ()
    _by_kind: dict[type, list[Any]] = field(default_factory=dict, init=False, repr=False)

    def all(self, kind: type[E]) -> list[E]:
        if kind not in self._by_kind:
            self._by_kind[kind] = [event for event in self.events if isinstance(event, kind)]
        return list(self._by_kind[kind])

    def has_failed(self, test: str | None) -> bool | None:
        """In the runner's own view. None if it ran no such test."""
        record = self.tests.get(test or "")
        return record.outcome in ("fail", "unfinished") if record and record.outcome != "not-run" else None

    def child(self, pid: int) -> Child | None:
        return next((child for child in reversed(self.children) if child.start.child == pid), None)

    @property
    def root(self) -> protocol.Hello | None:
        """The first process that the probe loaded into."""
        return next((event for event in self.events if isinstance(event, protocol.Hello)), None)


@dataclass(frozen=True, eq=False)
class Run:
    """One run of a command under one start method."""

    spec: RunSpec
    answer: protocol.Answer
    evidence: Evidence
    under_wine: bool = False
    # The lines of an effect that is too long to be inside the answer.
    long_effect: Callable[[str], Iterator[str]] | None = None
    hung_tests: frozenset[str] = frozenset()
    had_company: bool = False  # another run shared the machine with it
    parts: int = 1  # how often the command was started, to get past tests that hung or ended it
    comparisons: dict[object, Any] = field(default_factory=dict, init=False, repr=False)  # `classify`'s cache

    @classmethod
    def of(cls, spec: RunSpec, answer: protocol.Answer, under_wine: bool = False) -> Run:
        return cls(spec, answer, gather(answer.testimony), under_wine, hung_tests=_hung_tests(answer))

    @property
    def method(self) -> str:
        return self.spec.method

    @property
    def selection(self) -> Selection | None:
        return self.spec.tests

    @property
    def is_a_suite(self) -> bool:
        return bool(self.evidence.all(protocol.TestsBegan))

    def effect(self, name: str) -> protocol.Effect | None:
        return next((effect for effect in self.answer.effects if effect.name == name), None)

    def lines(self, name: str) -> Iterator[str]:
        effect = self.effect(name)
        if effect and effect.text is None and self.long_effect:
            return (line.removesuffix("\n") for line in self.long_effect(name))
        return iter(effect.text.removesuffix("\n").split("\n") if effect and effect.text else ())

    @property
    def ended_badly(self) -> bool:
        return bool(self.answer.hang or self.answer.exit_code)


def gather(testimony: protocol.Testimony) -> Evidence:
    evidence = Evidence(testimony.events, dict(testimony.starts))
    evidence.tests, evidence.unobserved = {test.id: test for test in testimony.tests}, testimony.unobserved
    latest: dict[int, Child] = {}  # Windows reuses ids quickly
    errors = {(event.pid, event.number): event for event in evidence.all(protocol.Error)}
    culprits = {(event.pid, event.error): event.culprits for event in evidence.all(protocol.CulpritsFound)}
    for event in testimony.events:
        if isinstance(event, protocol.Started):
            latest[event.child] = Child(event)
            evidence.children.append(latest[event.child])
        elif isinstance(event, protocol.Error):
            found = culprits.get((event.pid, event.number), ())
            _add(Sighting(event, event.pid, event.time, latest.get(event.pid), found), evidence)
        elif isinstance(event, protocol.ErrorRepeated):
            first = (event.first_pid, event.first_number)
            _add(
                Sighting(
                    errors[first], event.pid, event.time, latest.get(event.pid), culprits.get(first, ())
                ),
                evidence,
            )
        elif (
            isinstance(event, protocol.Hello)
            and event.pid in latest
            and latest[event.pid].start.purpose == "fork"
        ):
            evidence.children.remove(latest.pop(event.pid))  # it only forked to run another program
        elif child := latest.get(getattr(event, "child", event.pid)):
            _note(event, child)
    for pid in testimony.alive:
        if pid in latest:
            latest[pid].alive = True
    if direct := sum(child.start.purpose == "fork" for child in evidence.children):
        evidence.starts["fork"] = evidence.starts.get("fork", 0) + direct
    return evidence


def _hung_tests(answer: protocol.Answer) -> frozenset[str]:
    """A test is not to blame for a deadline that the tests before it have used up."""
    return frozenset(
        test.id
        for test in answer.testimony.tests
        if answer.hang
        and test.outcome == "unfinished"
        and (answer.proof or test.seconds > answer.duration / 2)
    )


@overload
def location(place: protocol.Place) -> Location: ...
@overload
def location(place: None) -> None: ...
def location(place: protocol.Place | None) -> Location | None:
    return (
        Location(
            place.file,
            place.line,
            place.package,
            place.version,
            place.function,
            place.source or None,
            place.cell,
        )
        if place
        else None
    )


def _add(sighting: Sighting, evidence: Evidence) -> None:
    child = sighting.child
    if child and child.signalled_at is not None:
        return  # a KeyboardInterrupt or the like: the program's own way to stop that child
    if child and sighting.fate == "uncaught":
        child.raised = True
    evidence.errors.append(sighting)


def _note(event: protocol.Event, child: Child) -> None:
    match event:
        case protocol.Running():
            child.running = event
        case protocol.GotTask():
            child.got_task = event
        case protocol.Crashed():
            child.crashed = event
        case protocol.Finished():
            child.finished = event
        case protocol.Exited():
            child.exit_code, child.exited_at = event.code, event.time
        case protocol.StatusRead():
            child.status_read = True
        case protocol.Signalled() if event.pid == event.child:
            child.signalled_itself = True
        case protocol.Signalled():
            child.signalled_at = child.signalled_at or event.time
