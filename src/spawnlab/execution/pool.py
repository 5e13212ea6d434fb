"""Schedules the cells of a plan on threads. Each thread only waits for a guest."""

from __future__ import annotations

import queue
import shlex
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Protocol

from spawnlab import __version__
from spawnlab.errors import SpawnlabError
from spawnlab.execution.trial import Settings, Trial
from spawnlab.files import read_text
from spawnlab.model import Cell, Listing, Results, Scenario, ScenarioInfo, Variant
from spawnlab.planning import Group
from spawnlab.runners import tools
from spawnlab.runners.session import Session

_MAX_LISTING = 64 * 1024


class Observer(Protocol):
    """Called on the thread that called `execute`."""

    def note(self, message: str) -> None: ...

    def starting(self, group: Group, method: str) -> None: ...

    def finished(self, cell: Cell) -> None: ...


def execute(groups: Sequence[Group], settings: Settings, observer: Observer) -> Results:
    """On Ctrl-C it cleans up and returns the finished cells, marked as interrupted."""
    run = _Run(groups, settings, observer)
    interrupted = False
    try:
        run.drive()
    except KeyboardInterrupt:
        interrupted = True
    finally:
        with _no_interrupts():
            cells = run.stop()
    scenarios = {group.scenario.id: group.scenario for group in groups}
    return Results(tuple(cells), tuple(map(_info, scenarios.values())), __version__, interrupted)


class _Run:
    def __init__(self, groups: Sequence[Group], settings: Settings, observer: Observer) -> None:
        self._observer = observer
        self._events: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._sessions = {
            spec: Session(spec, partial(self._note, spec.name), settings.options)
            for spec in dict.fromkeys(group.spec for group in groups)
        }
        self._open = {n: Trial(group, self._sessions[group.spec], settings) for n, group in enumerate(groups)}
        self._todo = deque((n, method) for n, group in enumerate(groups) for method in group.methods)
        self._cells_left = Counter(number for number, _ in self._todo)
        self._groups_left = Counter(group.spec for group in groups)
        self._done: dict[int, list[Cell]] = {}
        self._lock = threading.Lock()
        self._workers = [
            threading.Thread(target=self._work, daemon=True)
            for _ in range(min(settings.jobs, len(self._todo)))
        ]

    def drive(self) -> None:
        for worker in self._workers:
            worker.start()
        working = len(self._workers)
        while working:
            try:
                # With no timeout, Windows would not deliver Ctrl-C.
                event = self._events.get(timeout=0.25)
            except queue.Empty:
                continue
            if event is None:
                working -= 1
            else:
                event()

    def stop(self) -> list[Cell]:
        with self._lock:
            self._todo.clear()
            # Taken before the guests are ended, which turns the cells under way into errors.
            done = self._done | {
                number: trial.conclude(may_repeat=False) for number, trial in self._open.items()
            }
        tools.stop_all()
        for session in self._sessions.values():
            session.close()
        for worker in self._workers:
            if worker.is_alive():
                worker.join(3)
        return [cell for _, cells in sorted(done.items()) for cell in cells]

    def _note(self, environment: str, message: str) -> None:
        self._events.put(partial(self._observer.note, f"{environment}: {message}"))

    def _work(self) -> None:
        try:
            while True:
                with self._lock:
                    if not self._todo:
                        return
                    number, method = self._todo.popleft()
                    trial = self._open[number]
                self._events.put(partial(self._observer.starting, trial.group, method))
                trial.run(method)
                if self._count_down(self._cells_left, number):
                    self._conclude(number, trial)
        except BaseException as error:
            self._events.put(partial(_raise, error))
        finally:
            self._events.put(None)

    def _conclude(self, number: int, trial: Trial) -> None:
        cells = trial.conclude()
        with self._lock:
            self._done[number] = cells
            del self._open[number]  # and with it the evidence, which is far larger than the cells
        for cell in cells:
            self._events.put(partial(self._observer.finished, cell))
        if self._count_down(self._groups_left, trial.group.spec):
            trial.session.close()

    def _count_down(self, counter: Counter[Any], key: object) -> bool:
        with self._lock:
            counter[key] -= 1
            return not counter[key]


def _raise(error: BaseException) -> None:
    raise error


@contextmanager
def _no_interrupts() -> Iterator[None]:
    """A second Ctrl-C must not leave a container behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _info(scenario: Scenario) -> ScenarioInfo:
    listings = tuple(_listing(scenario, variant) for variant in scenario.variants)
    return ScenarioInfo(
        scenario.id,
        scenario.title,
        scenario.summary,
        scenario.family,
        scenario.tags,
        scenario.references,
        listings,
    )


def _listing(scenario: Scenario, variant: Variant) -> Listing:
    # Where the variants differ by a release, the same program would be shown twice with no difference.
    shared = set.intersection(*(set(other.packages.requirements) for other in scenario.variants))
    installs = "".join(f"# with {line}\n" for line in variant.packages.requirements if line not in shared)
    if variant.program:
        with suppress(SpawnlabError):
            text = variant.source or read_text(scenario.root / variant.program, _MAX_LISTING)
            return Listing(variant.name, installs + text, variant.program)
    return Listing(variant.name, installs + shlex.join(variant.command))
