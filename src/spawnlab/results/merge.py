"""Many results to one, with each cell exactly once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from spawnlab.model import Cell, Outcome, Results, ScenarioInfo

_STANDING = {Outcome.NOT_RUN: 0, Outcome.ERROR: 1}


def merge(parts: Sequence[Results]) -> Results:
    """Of two cells with one identity, a real result wins, then the newer one, then the later one."""
    cells: dict[tuple[str, ...], Cell] = {}
    for cell in (cell for part in parts for cell in part.cells):
        held = cells.get(cell.key)
        if held is None or _replaces(cell, held):
            cells[cell.key] = cell
    scenarios: dict[str, ScenarioInfo] = {}
    for info in (info for part in parts for info in part.scenarios):
        earlier = scenarios.get(info.id, info)
        # Of a release's jobs, only one drafts its bug report.
        lacks_drafts = info.package and info.package == earlier.package and not info.listings[1:]
        scenarios[info.id] = (
            replace(info, listings=(*info.listings, *earlier.listings[1:])) if lacks_drafts else info
        )
    versions = sorted({part.spawnlab for part in parts if part.spawnlab})
    return Results(
        cells=tuple(cells.values()),
        scenarios=tuple(scenarios.values()),
        spawnlab=", ".join(versions) or None,
        interrupted=any(part.interrupted for part in parts),
    )


def _replaces(new: Cell, held: Cell) -> bool:
    gain = _STANDING.get(new.outcome, 2) - _STANDING.get(held.outcome, 2)
    if gain:
        return gain > 0
    return not (new.measured and held.measured and new.measured < held.measured)
