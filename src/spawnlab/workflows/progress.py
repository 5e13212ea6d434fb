"""How a caller follows a run, and learns that it was cut short."""

from __future__ import annotations

from spawnlab.model import Cell, Results


class Observer:
    """Override what you need. Each method is called on the thread that called `run` or `check`."""

    def planned(self, cells: int) -> None:
        """The input is valid, and nothing has run yet."""

    def note(self, message: str) -> None:
        """Something slow has begun, such as an install."""

    def starting(self, cell: Cell) -> None:
        """Only the cell's identity is known so far."""

    def finished(self, cell: Cell) -> None:
        pass


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, once everything has been cleaned up. `results` has the cells that had finished."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results
