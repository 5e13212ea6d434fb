"""Arranges cells as the matrix: variants in rows; platform, Python and start method in columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from spawnlab.model import (
    START_METHODS,
    Cell,
    Environment,
    Results,
    ScenarioInfo,
    default_start_method,
    release,
)
from spawnlab.reporting import wording

_PLATFORM_ORDER = ("Linux", "Linux container", "Windows", "Wine", "macOS")


@dataclass
class Band:
    """Environments of one platform, in version order, that agree in every row."""

    platform: str
    environments: list[Environment]
    methods: list[str]
    default: str | None
    label: str = ""


@dataclass
class Row:
    scenario: ScenarioInfo
    variant: str
    cells: dict[tuple[str, str], Cell] = field(default_factory=dict)  # by environment name and method

    def at(self, band: Band, method: str) -> list[Cell]:
        keys = ((environment.name, method) for environment in band.environments)
        return [self.cells[key] for key in keys if key in self.cells]


@dataclass
class Grid:
    rows: list[Row]
    bands: list[Band]

    @property
    def columns(self) -> list[tuple[Band, str]]:
        return [(band, method) for band in self.bands for method in band.methods]


def arrange(results: Results, marked: frozenset[tuple[str, ...]] = frozenset()) -> Grid:
    """`marked` are the keys of cells that must not be folded with unmarked ones."""
    infos = {info.id: info for info in results.scenarios}
    rows: dict[tuple[str, str], Row] = {}
    for cell in results.cells:
        info = infos.setdefault(cell.scenario, ScenarioInfo(cell.scenario))
        row = rows.setdefault((cell.scenario, cell.variant), Row(info, cell.variant))
        row.cells[cell.environment.name, cell.start_method] = cell
    families = Counter(row.scenario.family for row in rows.values())
    ordered = sorted(rows.values(), key=lambda row: _row_order(row, families))
    return Grid(ordered, _bands(environments(results.cells), ordered, marked))


def environments(cells: Sequence[Cell]) -> list[Environment]:
    """One for each name, as a guest saw it if any did; in column order."""
    by_name = {
        cell.environment.name: cell.environment for cell in sorted(cells, key=lambda c: c.outcome.is_verdict)
    }

    def order(environment: Environment) -> tuple[object, ...]:
        name = wording.platform(environment)
        rank = _PLATFORM_ORDER.index(name) if name in _PLATFORM_ORDER else len(_PLATFORM_ORDER)
        return rank, name, release(environment.python), environment.name

    return sorted(by_name.values(), key=order)


def _row_order(row: Row, families: Counter[str]) -> tuple[object, ...]:
    """The largest family first."""
    variants = [listing.variant for listing in row.scenario.listings]
    position = variants.index(row.variant) if row.variant in variants else len(variants)
    return -families[row.scenario.family], row.scenario.family, row.scenario.id, position


def _bands(
    known: Sequence[Environment], rows: Sequence[Row], marked: frozenset[tuple[str, ...]]
) -> list[Band]:
    seen = {key for row in rows for key in row.cells}
    all_methods = [*START_METHODS, *sorted({method for _, method in seen}.difference(START_METHODS))]

    def likeness(environment: Environment) -> tuple[str, str | None, list[str], list[object]]:
        methods = [method for method in all_methods if (environment.name, method) in seen]
        cells = (row.cells.get((environment.name, method)) for row in rows for method in methods)
        column: list[object] = [
            cell and (cell.outcome, cell.cause, cell.expected, cell.key in marked) for cell in cells
        ]
        return (
            wording.platform(environment),
            default_start_method(environment.os, environment.python),
            methods,
            column,
        )

    bands = [Band(key[0], list(alike), key[2], key[1]) for key, alike in groupby(known, likeness)]
    labels = [(band.platform, version_ranges(band.environments)) for band in bands]
    for band, label in zip(bands, labels, strict=True):
        clear = label[1] and labels.count(label) == 1
        band.label = label[1] if clear else ", ".join(environment.name for environment in band.environments)
    return bands


def version_ranges(alike: Sequence[Environment]) -> str:
    """A range stands only for versions that were all run."""
    minors = sorted({release(one.python)[:2] for one in alike if len(release(one.python)) > 1})
    runs = [
        [f"{major}.{minor}" for _, (major, minor) in run]
        for _, run in groupby(enumerate(minors), lambda pair: (pair[1][0], pair[1][1] - pair[0]))
    ]
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]}\N{EN DASH}{run[-1]}" for run in runs)
