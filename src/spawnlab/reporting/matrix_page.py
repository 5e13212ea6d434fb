"""What the matrix page's views show: the projects, the defaults, the libraries and the full grid."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from spawnlab.diagnosis.signatures import signatures
from spawnlab.model import Cell, Outcome, Results, ScenarioInfo
from spawnlab.reporting import defaults, libraries, projects, scope, wording
from spawnlab.reporting.badge import package_badge
from spawnlab.reporting.grid import Band, Row, arrange, environments
from spawnlab.reporting.page_data import Changed, link, matrix_data
from spawnlab.results.compare import Change, ChangeKind


@dataclass(frozen=True)
class _Slot:
    """One place in a table. It stands for several cells where versions are folded."""

    cell: Cell
    link: str
    members: str
    flag: str | None
    remark: str = ""


class _Slots:
    def __init__(self, results: Results, changed: Changed) -> None:
        self._numbers = {cell.key: number for number, cell in enumerate(results.cells)}
        self._changed = changed

    def in_grid(self, row: Row, columns: Sequence[tuple[Band, str]]) -> list[_Slot | None]:
        return [self._slot(own) if (own := row.at(*column)) else None for column in columns]

    def by_default(self, row: Row, platforms: Sequence[defaults.Platform]) -> list[_Slot | None]:
        answers = (defaults.answer(row, platform) for platform in platforms)
        return [self._slot(one.cells, one.remark) if one else None for one in answers]

    def of_release(self, one: projects.Release, platforms: Sequence[defaults.Platform]) -> list[_Slot | None]:
        """A failure that is no start method's fault must not read as one."""
        return [
            replace(slot, remark="; ".join(filter(None, ["no start method is blamed", slot.remark])))
            if slot and slot.cell.cause not in (None, projects.NO_FORK) and slot.cell not in one.breaking
            else slot
            for slot in self.by_default(one.row, platforms)
        ]

    def sound_fix(self, variants: Sequence[Row], platforms: Sequence[defaults.Platform]) -> _Slot | None:
        """A fix that passes wherever the scenario ran needs no row of its own."""
        fix = next((row for row in variants[1:] if row.variant == libraries.RECOMMENDED), None)
        ran = {
            place
            for row in variants
            for place, cell in row.cells.items()
            if cell.outcome is not Outcome.UNSUPPORTED and any(one.holds(cell) for one in platforms)
            if cell.outcome.is_verdict or row is fix
        }
        if not fix or not ran or not ran <= set(fix.cells):
            return None
        cells = [cell for place, cell in fix.cells.items() if place in ran][::-1]
        slot = self._slot(cells)
        return slot if all(cell.outcome is Outcome.PASS for cell in cells) and not slot.flag else None

    def _slot(self, cells: Sequence[Cell], remark: str = "") -> _Slot:
        members = " ".join(str(self._numbers[cell.key]) for cell in cells)
        return _Slot(
            cells[0], link(cells[0]), members, next(filter(None, map(self._flag, cells)), None), remark
        )

    def _flag(self, cell: Cell) -> str | None:
        if cell.key in self._changed:
            return self._changed[cell.key].kind
        return "surprise" if cell.is_surprise and not cell.is_check else None


def context(results: Results, changes: Sequence[Change]) -> dict[str, Any]:
    changed = {change.old.key: change for change in changes}
    grid = arrange(results, frozenset(changed))
    ran = [cell for cell in results.cells if cell.outcome.is_verdict]
    platforms = defaults.platforms(grid.rows)
    library_rows = [row for row in grid.rows if row.scenario.library]
    real = projects.projects(grid.rows)
    # Libraries and projects have views of their own, so in the others they come last.
    families = sorted(_families(grid.rows), key=lambda family: _rank(family[1][0][0].scenario))
    # With one platform the defaults are a single column, which says nothing about the other methods.
    overview = "defaults" if sum(bool(one.pythons) for one in platforms) > 1 else "grid"
    return {
        "grid": grid,
        "families": families,
        "grid_platforms": [
            (name, list(own)) for name, own in groupby(grid.bands, lambda band: band.platform)
        ],
        "platforms": platforms,
        "tally": defaults.tally,
        "first_view": "projects" if real else overview,
        "projects": real,
        "project_platforms": defaults.platforms([row for row in grid.rows if row.scenario.package]),
        "project_tally": projects.tally,
        "covered": scope.covered,
        "libraries": libraries.libraries(library_rows),
        "library_platforms": defaults.platforms(library_rows),
        "package_badge": package_badge,
        "subject": libraries.subject,
        "use": libraries.use,
        "versions": libraries.versions,
        "slots": _Slots(results, changed),
        "link": link,
        "regressions": sum(change.kind is ChangeKind.REGRESSION for change in changes),
        "surprises": [cell for cell in results.cells if cell.is_surprise],
        "unrun": wording.unmeasured(results.cells),
        "ran_on": environments(ran),
        "seen": sorted({finding.signature for cell in ran for finding in cell.findings}),
        "signatures": signatures(),
        "data": matrix_data(results, changed),
    }


def _rank(scenario: ScenarioInfo) -> tuple[bool, bool]:
    return bool(scenario.package), bool(scenario.library)


def _families(rows: Sequence[Row]) -> list[tuple[str, list[list[Row]]]]:
    return [
        (family, [list(variants) for _, variants in groupby(own, lambda row: row.scenario.id)])
        for family, own in groupby(rows, lambda row: row.scenario.family)
    ]
