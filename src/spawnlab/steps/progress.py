"""How a caller follows a run, and learns that it was cut short."""

from __future__ import annotations

from dataclasses import dataclass

from spawnlab.model import Cell, Finding, Results, Stack


@dataclass(frozen=True)
class Progress:
    """How one run of `check` stands. It is masked."""

    seconds: float
    is_repeat: bool
    test: str | None
    tests_ended: int
    tests_known: int
    output: str  # the program's latest line
    causes: tuple[Finding, ...] = ()  # those that are new since the last report
    silent_for: float | None = None  # once it has waited for long
    stacks: tuple[Stack, ...] = ()  # where each process then stands
    ports: tuple[int, ...] = ()  # that it listens on, once it has run for long


class Observer:
    """Override what you need. Each method is called on the thread that called `run` or `check`."""

    def planned(self, cells: int) -> None:
        """The input is valid, and nothing has run yet."""

    def note(self, message: str) -> None:
        """Something slow has begun, such as an install."""

    def starting(self, cell: Cell) -> None:
        """Only the cell's identity is known so far."""

    def running(self, cell: Cell, progress: Progress) -> None:
        """About once a second, while a run of `check` goes on."""

    def finished(self, cell: Cell) -> None:
        pass


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, once everything has been cleaned up. `results` has the cells that had finished or failed."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results
