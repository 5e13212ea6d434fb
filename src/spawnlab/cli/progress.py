"""Progress: a live bar on a terminal, and plain lines elsewhere."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from spawnlab.cli.console import is_interactive, say
from spawnlab.model import Cell, Outcome
from spawnlab.planning import Group
from spawnlab.reporting import wording
from spawnlab.reporting.escaping import one_line
from spawnlab.results.masking import masker

if TYPE_CHECKING:
    from rich.progress import Progress


class Lines:
    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0

    def note(self, message: str) -> None:
        say(one_line(masker()(message)))

    def starting(self, group: Group, method: str) -> None:
        pass

    def finished(self, cell: Cell) -> None:
        self._done += 1
        if cell.outcome not in (Outcome.NOT_RUN, Outcome.UNSUPPORTED):
            flag = "  <- surprise" if cell.is_surprise else ""
            say(
                one_line(f"[{self._done}/{self._total}] {wording.cell_name(cell)}: {wording.result(cell)}")
                + flag
            )


class Bar:
    def __init__(self, total: int, display: Progress) -> None:
        self._display = display
        self._task = display.add_task("starting", total=total)

    def note(self, message: str) -> None:
        self._display.console.print(one_line(masker()(message)))

    def starting(self, group: Group, method: str) -> None:
        name = f"{group.scenario.id}/{group.variant.name} under {method} on {group.spec.name}"
        self._display.update(self._task, description=one_line(name, 60))

    def finished(self, cell: Cell) -> None:
        self._display.advance(self._task)


@contextmanager
def progress(total: int) -> Iterator[Lines | Bar]:
    if not is_interactive():
        yield Lines(total)
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (rich.BarColumn(20), rich.MofNCompleteColumn(), rich.TimeElapsedColumn())
    console = Console(markup=False, highlight=False, emoji=False)
    with rich.Progress(
        *columns, rich.TextColumn("{task.description}", markup=False), console=console, transient=True
    ) as display:
        yield Bar(total, display)
