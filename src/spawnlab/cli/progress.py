"""Progress: a live bar on a terminal, and plain lines elsewhere."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from spawnlab.cli.console import is_interactive, say
from spawnlab.model import Cell, Outcome
from spawnlab.reporting import wording
from spawnlab.reporting.escaping import one_line
from spawnlab.steps.progress import Observer

if TYPE_CHECKING:
    from rich.progress import Progress


class Lines(Observer):
    def planned(self, cells: int) -> None:
        self._total = cells
        self._done = 0

    def note(self, message: str) -> None:
        say(one_line(message))

    def finished(self, cell: Cell) -> None:
        self._done += 1
        if cell.outcome not in (Outcome.NOT_RUN, Outcome.UNSUPPORTED):
            flag = "  <- surprise" if cell.is_surprise else ""
            say(
                one_line(f"[{self._done}/{self._total}] {wording.cell_name(cell)}: {wording.result(cell)}")
                + flag
            )


class Bar(Observer):
    def __init__(self, display: Progress) -> None:
        self._display = display

    def planned(self, cells: int) -> None:
        self._task = self._display.add_task("starting", total=cells)

    def note(self, message: str) -> None:
        self._display.console.print(one_line(message))

    def starting(self, cell: Cell) -> None:
        self._display.update(self._task, description=one_line(wording.cell_name(cell), 60))

    def finished(self, cell: Cell) -> None:
        self._display.advance(self._task)


@contextmanager
def progress() -> Iterator[Observer]:
    if not is_interactive():
        yield Lines()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (rich.BarColumn(20), rich.MofNCompleteColumn(), rich.TimeElapsedColumn())
    console = Console(markup=False, highlight=False, emoji=False)
    with rich.Progress(
        *columns, rich.TextColumn("{task.description}", markup=False), console=console, transient=True
    ) as display:
        yield Bar(display)
