"""The results by library: how each stands, and the same as a small file for tools."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Any

from spawnlab.model import START_METHODS, Cell, Outcome, release
from spawnlab.reporting import defaults
from spawnlab.reporting.grid import Row

RECOMMENDED = "fixed"  # the variant with the library's own way
_USES = {"broken": "As first written", RECOMMENDED: "The recommended way"}


class Status(StrEnum):
    """The worst first."""

    BREAKS = "breaks"
    NEEDS_CARE = "needs-care"
    UNKNOWN = "unknown"
    MENDED = "mended"
    PASSES = "passes"


@dataclass(frozen=True)
class Standing:
    status: Status
    text: str
    since: tuple[int, ...] = ()  # the release that is mended


@dataclass(frozen=True)
class Library:
    name: str  # safe in a file's name and in an address
    scenarios: list[list[Row]]
    standing: Standing

    @property
    def link(self) -> str:
        return f"#library={self.name}"

    @property
    def badge_file(self) -> str:
        return f"badges/{self.name}.svg"


def libraries(rows: Sequence[Row]) -> list[Library]:
    by_name: dict[str, list[list[Row]]] = {}
    for _, own in groupby(rows, lambda row: row.scenario.id):
        variants = list(own)
        if name := safe_name(variants[0].scenario.library or ""):
            by_name.setdefault(name, []).append(variants)
    return [Library(name, own, _worst(own)) for name, own in sorted(by_name.items())]


def safe_name(name: str) -> str:
    """Returns it fit for a file's name and an address. A results file is input, so its names may be anything."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:100].strip("-")


def subject(row: Row) -> str:
    """Its scenario's title, less the library's name that leads it."""
    lead, _, rest = row.scenario.title.partition(": ")
    is_named = rest and (row.scenario.library or "").startswith(lead.lower())
    return rest if is_named else row.scenario.title or row.scenario.id


def use(row: Row, first: Row) -> str:
    if _is_same_program(row, first) and _is_newer(row, [first]):
        return "The same, upgraded"
    return _USES.get(row.variant) or row.variant.replace("-", " ").capitalize()


def versions(row: Row) -> list[str]:
    """Of its library. Each Python may have resolved another."""
    seen = {cell.packages.get(row.scenario.library or "") for cell in row.cells.values()}
    return sorted(filter(None, seen), key=lambda version: (release(version), version))


def _worst(scenarios: Sequence[Sequence[Row]]) -> Standing:
    standings = [_standing(variants) for variants in scenarios]
    status = min((one.status for one in standings), key=list(Status).index)
    alike = [one for one, standing in zip(scenarios, standings, strict=True) if standing.status is status]
    broken = [cell for variants in alike for cell in _cells(variants) if cell.outcome.is_broken]
    if status in (Status.BREAKS, Status.NEEDS_CARE):
        return Standing(status, f"{status.replace('-', ' ')} {under(broken)}")
    # The one that claims least: the latest mending, or the fewest methods.
    return max(
        (one for one in standings if one.status is status),
        key=lambda one: (one.since, "every" not in one.text),
    )


def _standing(variants: Sequence[Row]) -> Standing:
    cells = _cells(variants)
    failing = [row for row in variants if any(cell.outcome.is_broken for cell in row.cells.values())]
    if not failing:
        return _unbroken(variants[0], cells)
    broken = {place for row in failing for place, cell in row.cells.items() if cell.outcome.is_broken}

    def answers(row: Row, *outcomes: Outcome) -> bool:
        """Under each method that broke, in an environment where it did."""
        there = [row.cells[place] for place in broken if place in row.cells]
        return {cell.start_method for cell in there if cell.outcome in outcomes} == {one for _, one in broken}

    clean = [row for row in variants if row not in failing]
    for row in clean:
        if answers(row, Outcome.PASS) and _is_same_program(row, failing[0]) and _is_newer(row, failing):
            bad, good = versions(failing[0])[-1], versions(row)[0]
            return Standing(Status.MENDED, f"{bad} breaks, {good} passes", release(good))
    # The way may be a launcher of the library's own, or no process at all, and then its cells are `untested`.
    has_a_way = any(
        answers(row, Outcome.PASS, Outcome.UNTESTED) for row in clean if row.variant == RECOMMENDED
    )
    return Standing(Status.NEEDS_CARE if has_a_way else Status.BREAKS, "")


def _unbroken(first: Row, cells: Sequence[Cell]) -> Standing:
    passed = [cell for cell in first.cells.values() if cell.outcome is Outcome.PASS]
    if not passed:
        has_run = any(cell.outcome.is_verdict for cell in first.cells.values())
        return Standing(Status.UNKNOWN, "no start method was tested" if has_run else "not measured")
    text = f"passes {under(passed)}"
    if any(cell.outcome in (Outcome.ERROR, Outcome.NOT_RUN) for cell in cells):
        return Standing(Status.UNKNOWN, f"{text}; not all was run")
    if any(cell.is_surprise for cell in cells):  # the run may have missed what its scenario is about
        return Standing(Status.UNKNOWN, "passes, against its scenario's expectation")
    if _methods(passed) == ["fork"]:
        return Standing(Status.UNKNOWN, "tested only under fork")
    return Standing(Status.PASSES, text)


def under(cells: Iterable[Cell]) -> str:
    """Returns their start methods, as in `under spawn and forkserver`."""
    methods = _methods(cells)
    return f"under {'every method' if len(methods) == len(START_METHODS) else ' and '.join(methods)}"


def _is_same_program(one: Row, other: Row) -> bool:
    """A listing begins with the variant's own requirements, which are no part of the program."""
    texts = {each.variant: re.sub(r"\A(# with .*\n)+", "", each.text) for each in one.scenario.listings}
    return one.variant in texts and texts[one.variant] == texts.get(other.variant)


def _is_newer(row: Row, others: Sequence[Row]) -> bool:
    own, theirs = versions(row), [versions(other) for other in others]
    return bool(own) and all(one and release(own[0]) > release(one[-1]) for one in theirs)


def _cells(rows: Iterable[Row]) -> list[Cell]:
    return [cell for row in rows for cell in row.cells.values()]


def _methods(cells: Iterable[Cell]) -> list[str]:
    present = {cell.start_method for cell in cells}
    return [name for name in START_METHODS if name in present]


def as_json(known: Sequence[Library]) -> str:
    rows = [row for library in known for variants in library.scenarios for row in variants]
    platforms = defaults.platforms(rows)
    head = {
        "format": 1,
        "measured": max((cell.measured for cell in _cells(rows) if cell.measured), default=None),
        "platforms": {
            one.id: {"start_method": one.method, "measured": bool(one.pythons)} for one in platforms
        },
    }
    # A line for each library keeps the file small, and its changes readable.
    lines = [f"{json.dumps(one.name)}: {json.dumps(_entry(one, platforms))}" for one in known]
    return json.dumps(head)[:-1] + ', "libraries": {\n' + ",\n".join(lines) + "\n}}\n"


def _entry(library: Library, platforms: Sequence[defaults.Platform]) -> dict[str, Any]:
    def result(row: Row, platform: defaults.Platform) -> dict[str, Any] | None:
        found = defaults.answer(row, platform)
        if found is None:
            return None
        outcome = found.cell.outcome
        pythons = {cell.environment.python for cell in found.cells if cell.outcome is outcome}
        cause = {"cause": found.cell.cause} if found.cell.cause else {}
        return {"outcome": outcome.value, **cause, "python": sorted(filter(None, pythons), key=release)}

    return {
        "status": library.standing.status.value,
        "summary": library.standing.text,
        "page": f"index.html{library.link}",
        "badge": library.badge_file,
        "uses": [
            {
                "scenario": row.scenario.id,
                "variant": row.variant,
                "versions": versions(row),
                "defaults": {platform.id: result(row, platform) for platform in platforms},
            }
            for variants in library.scenarios
            for row in variants
        ],
    }
