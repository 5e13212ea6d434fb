"""What `check` shows while it runs: a live line on a terminal, and now and then a plain one elsewhere."""

from __future__ import annotations

import shutil
import sys

from spawnlab.cli.console import is_interactive, say
from spawnlab.model import Cell
from spawnlab.reporting import wording
from spawnlab.reporting.escaping import one_line, terminal
from spawnlab.results.masking import masker
from spawnlab.steps.progress import Observer, Progress

_EVERY = 10  # seconds between plain lines, and three times that if nothing has changed
_LONG = 30
_MAX_CAUSES = 5
_MAX_WAITS = 6


class Steps(Observer):
    def __init__(self, what: str) -> None:
        self.standing: str | None = None  # of the run that is under way
        self._what = what
        self._live_width = 0
        self._said: dict[str, tuple[float, object]] = {}  # when, and what, of each method's run
        self._hinted: set[str] = set()
        self._causes = 0

    def planned(self, cells: int) -> None:
        say(f"Running {self._what} several times: under each start method, and again where runs differ.")

    def note(self, message: str) -> None:
        self.clear()
        say(one_line(message))

    def starting(self, cell: Cell) -> None:
        self.standing, self._said[cell.start_method] = None, (0, None)
        if cell.environment.os != "windows" or cell.start_method == "spawn":
            self.note(masker()(f"{cell.environment.name}: {cell.start_method} ..."))

    def running(self, cell: Cell, progress: Progress) -> None:
        line = self.standing = _line(cell, progress)
        news, (last, said) = (progress.test, progress.output), self._said.get(cell.start_method, (0, None))
        is_due = progress.seconds - (last if last <= progress.seconds else 0) >= _EVERY * (
            3 if news == said else 1
        )
        remarks = self._remarks(progress)
        if remarks or (is_due and not is_interactive()):
            self.clear()
            say(f"  {one_line(text, 200)}" for text in (line, *remarks))
            self._said[cell.start_method] = (progress.seconds, news)
        elif is_interactive():
            self.show_live(line)

    def show_live(self, line: str) -> None:
        text = terminal(f"  {one_line(line)}")[: shutil.get_terminal_size().columns - 8]
        sys.stdout.write(f"\r{text:<{self._live_width}}")
        sys.stdout.flush()
        self._live_width = len(text)

    def clear(self) -> None:
        if self._live_width:
            sys.stdout.write(f"\r{' ' * self._live_width}\r")
            self._live_width = 0

    def _remarks(self, progress: Progress) -> list[str]:
        causes = progress.causes[: max(0, _MAX_CAUSES - self._causes)]
        self._causes += len(causes)
        remarks = [f"  seen: {one.signature}" + (f" at {one.place}" if one.place else "") for one in causes]
        if progress.silent_for is not None:
            remarks.append(f"  nothing has happened for {progress.silent_for:.0f} s")
            remarks += [f"  {place}" for place in wording.waiting_places(progress.stacks)[:_MAX_WAITS]]
        if (hint := _hint(progress)) and hint not in self._hinted:
            self._hinted.add(hint)
            remarks.append(f"  {hint}")
        return remarks


def _hint(progress: Progress) -> str | None:
    """Returns what to do about a run that may never end. A test suite is expected to."""
    if progress.test or progress.tests_known:
        return None
    if progress.ports:
        return "it listens like a server; check a command that ends by itself, or give --timeout"
    return (
        "Ctrl-C reports what has been seen, and --timeout sets a limit" if progress.seconds > _LONG else None
    )


def _line(cell: Cell, progress: Progress) -> str:
    parts = [f"{cell.start_method}{' again' if progress.is_repeat else ''}, {progress.seconds:.0f} s"]
    if progress.test:
        total = f" of {progress.tests_known}" if progress.tests_known > progress.tests_ended + 1 else ""
        parts.append(f"test {progress.tests_ended + 1}{total}: {progress.test}")
    return " | ".join([*parts, *filter(None, [progress.output])])
