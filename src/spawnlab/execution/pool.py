"""Runs batches of jobs on threads. Each thread only waits for a guest."""

from __future__ import annotations

import queue
import sysconfig
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from contextvars import copy_context
from functools import partial
from typing import Generic, Protocol, TypeVar

from spawnlab.execution.interrupts import no_interrupts
from spawnlab.execution.session import Session
from spawnlab.model import EnvironmentSpec
from spawnlab.runners.tools import Tools

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")


class Batch(Protocol[T_co]):
    """Work in one session, and what came of it."""

    session: Session

    def run(self) -> None: ...

    def conclude(self, interrupted: bool) -> T_co:
        """When `interrupted`, from what has run, and without running anything more."""


class Pool(Generic[T]):
    def __init__(
        self,
        threads: int,
        note: Callable[[str], None],
        command_python: str | None = None,
        keeps_sessions: bool = False,
    ) -> None:
        """Unless it `keeps_sessions` to the end, each is closed after its last batch."""
        self._keeps_sessions = keeps_sessions
        self._threads = threads
        self._note = note
        self._command_python = command_python
        self._sessions: dict[EnvironmentSpec, Session] = {}
        self._calls: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._done: dict[int, T] = {}

    def session(self, spec: EnvironmentSpec) -> Session:
        if spec not in self._sessions:
            tools = Tools(lambda message: self.tell(self._note, f"{spec.name}: {message}"))
            self._sessions[spec] = Session(spec, tools, self._command_python)
        return self._sessions[spec]

    def tell(self, listener: Callable[..., None], *arguments: object) -> None:
        """Calls a listener on the thread that called `run`."""
        self._calls.put(partial(listener, *arguments))

    def run(self, batches: Iterable[Batch[T]], concluded: Callable[[T], None]) -> tuple[list[T], bool]:
        """The conclusions in order, and whether Ctrl-C cut them short. Either way nothing is left running."""
        self._open = dict(enumerate(batches))
        self._todo = deque(self._open)
        self._batches_left = Counter(batch.session for batch in self._open.values())
        count = min(self._threads, len(self._todo))
        # The caller's context has the secrets that the debug log must mask.
        workers = [
            threading.Thread(target=copy_context().run, args=(self._work, concluded), daemon=True)
            for _ in range(count)
        ]
        interrupted = False
        try:
            self._drive(workers)
        except KeyboardInterrupt:
            interrupted = True
        finally:
            with no_interrupts():
                conclusions = self._stop(workers)
        return conclusions, interrupted

    def _drive(self, workers: Sequence[threading.Thread]) -> None:
        # Python 3.11 shows other threads this table half filled (python/cpython#92452), and finding uv reads it.
        sysconfig.get_config_vars()
        for worker in workers:
            worker.start()
        working = len(workers)
        while working:
            try:
                # With no timeout, Windows would not deliver Ctrl-C.
                call = self._calls.get(timeout=0.25)
            except queue.Empty:
                continue
            if call is None:
                working -= 1
            else:
                call()

    def _stop(self, workers: Sequence[threading.Thread]) -> list[T]:
        try:
            with self._lock:
                self._todo.clear()
                # Taken before the guests are ended, which turns the jobs under way into errors.
                done = self._done | {n: batch.conclude(interrupted=True) for n, batch in self._open.items()}
        finally:
            for session in self._sessions.values():
                session.tools.stop()
            for session in self._sessions.values():
                session.close()
            for worker in workers:
                if worker.is_alive():
                    worker.join(3)
        return [done[number] for number in sorted(done)]

    def _work(self, concluded: Callable[[T], None]) -> None:
        try:
            while True:
                with self._lock:
                    if not self._todo:
                        return
                    number = self._todo.popleft()
                    batch = self._open[number]
                batch.run()
                self.tell(concluded, self._conclude(number, batch))
        except BaseException as error:
            self.tell(_raise, error)
        finally:
            self._calls.put(None)

    def _conclude(self, number: int, batch: Batch[T]) -> T:
        conclusion = batch.conclude(interrupted=False)
        with self._lock:
            self._done[number] = conclusion
            del self._open[number]  # and with it the evidence, which is far larger than the conclusion
            self._batches_left[batch.session] -= 1
            was_the_last = not self._batches_left[batch.session]
        if was_the_last and not self._keeps_sessions:
            batch.session.close()
        return conclusion


def _raise(error: BaseException) -> None:
    raise error
