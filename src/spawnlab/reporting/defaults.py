"""What happens where nobody chooses a start method: one answer for each platform."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from spawnlab.model import Cell, Outcome, default_start_method, release
from spawnlab.reporting.grid import Row, version_ranges

# A pass on one version must never hide what another did.
_WORST_FIRST = (
    *(Outcome.FAIL, Outcome.HANG, Outcome.DIVERGED, Outcome.UNSURE, Outcome.UNTESTED, Outcome.PASS),
    *(Outcome.ERROR, Outcome.NOT_RUN, Outcome.UNSUPPORTED),
)


@dataclass(frozen=True)
class Platform:
    id: str
    name: str
    qualifier: str
    os: str
    method: str
    pythons: str = ""  # those with a verdict

    def holds(self, cell: Cell) -> bool:
        where = cell.environment
        return (
            (where.os, cell.start_method) == (self.os, self.method)
            and default_start_method(where.os, where.python) == self.method
            and (where.runner == "wine") == (self.id == "wine")
        )


_LINUX = Platform("linux-up-to-3.13", "Linux", "up to 3.13", "linux", "fork")
_NEW_LINUX = Platform("linux-from-3.14", "Linux", "from 3.14", "linux", "forkserver")
_WINDOWS = Platform("windows", "Windows", "", "windows", "spawn")
_WINE = Platform("wine", "Wine", "in place of Windows", "windows", "spawn")
_MACOS = Platform("macos", "macOS", "", "macos", "spawn")


@dataclass(frozen=True)
class Answer:
    cells: tuple[Cell, ...]  # the worst first, and of those the newest Python's
    remark: str  # such as the Pythons that it holds for, unless those are all of its platform's

    @property
    def cell(self) -> Cell:
        return self.cells[0]


def platforms(rows: Sequence[Row]) -> list[Platform]:
    """Wine has the place of Windows until real Windows has a verdict."""
    ran = [cell for row in rows for cell in row.cells.values() if cell.outcome.is_verdict]
    linux, new_linux, windows, wine, macos = (
        replace(one, pythons=_pythons(filter(one.holds, ran)))
        for one in (_LINUX, _NEW_LINUX, _WINDOWS, _WINE, _MACOS)
    )
    return [linux, new_linux, wine if wine.pythons and not windows.pythons else windows, macos]


def answer(row: Row, platform: Platform) -> Answer | None:
    cells = sorted(filter(platform.holds, row.cells.values()), key=_newest_first)
    cells.sort(key=lambda cell: _WORST_FIRST.index(cell.outcome))
    if not cells:
        return None
    return Answer(tuple(cells), "; ".join(filter(None, [_launcher(cells[0]), _remark(cells, platform)])))


def tally(rows: Sequence[Row], platform: Platform) -> tuple[int, int]:
    """How many scenarios have a variant that breaks there, and how many ran."""
    ran = [
        (row.scenario.id, cell.outcome)
        for row in rows
        for cell in row.cells.values()
        if cell.outcome.is_verdict and platform.holds(cell)
    ]
    return len({name for name, outcome in ran if outcome.is_broken}), len({name for name, _ in ran})


def _newest_first(cell: Cell) -> list[int]:
    return [-number for number in release(cell.environment.python)]


def _launcher(cell: Cell) -> str:
    """A program that chooses its own method, or needs no process, is `untested` and yet may be the cure."""
    if cell.outcome is not Outcome.UNTESTED or cell.start_method in cell.methods_used:
        return ""
    return (
        f"ran clean by {', '.join(cell.methods_used)}" if cell.methods_used else "ran clean, no process seen"
    )


def _remark(cells: Sequence[Cell], platform: Platform) -> str:
    if not cells[0].outcome.is_verdict:
        return ""
    by_outcome: dict[Outcome, list[Cell]] = {}
    for cell in cells:
        if cell.outcome is not Outcome.UNSUPPORTED:
            by_outcome.setdefault(cell.outcome, []).append(cell)
    minors = [
        minor for own in by_outcome.values() for minor in {release(c.environment.python)[:2] for c in own}
    ]
    describe = (
        _pythons if len(minors) == len(set(minors)) else _names
    )  # two environments of one Python differ
    (_, first), *others = ((outcome, describe(own)) for outcome, own in by_outcome.items())
    if not others and first == platform.pythons:
        return ""
    return "; ".join([f"on {first}", *(f"{outcome} on {where}" for outcome, where in others)])


def _pythons(cells: Iterable[Cell]) -> str:
    own = list(cells)
    return version_ranges(list({cell.environment for cell in own})) or _names(own)


def _names(cells: Iterable[Cell]) -> str:
    return ", ".join(sorted({cell.environment.name for cell in cells}))
