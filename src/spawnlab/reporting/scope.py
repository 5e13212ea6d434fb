"""What a check covered, and what it did not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from spawnlab.model import LEFT_OUT, Cell, TestOutcome
from spawnlab.reporting.suite_table import Kind, suite_table
from spawnlab.reporting.wording import Facts, count


def covered(cells: Sequence[Cell], most: int) -> Facts:
    """Each list names `most` things."""
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    fresh = [cell for cell in ran if cell.start_method != "fork"] or ran
    sites = {(site.file, site.line): None for cell in fresh for site in cell.sites}
    reached = {(site.file, site.line) for cell in fresh for site in cell.sites if site.reached}
    missed = [f"{file}:{line}" for file, line in sites if (file, line) not in reached]
    pins = [
        str(pin.location)
        for cell in ran
        if cell.start_method != "fork"
        for pin in cell.pins
        if pin.method == "fork"
    ]
    facts = [
        ("tests", _tests(ran)),
        (
            "skipped",
            _named(
                (row.id for row in suite_table(ran).of(Kind.SOMETIMES_UNTRIED)), most, " under some methods"
            ),
        ),
        ("sites", f"{len(reached)} of {count(len(sites), 'start site')} reached" if sites else ""),
        ("missed", _named(missed, most)),
        ("pinned", _named(pins, most, ", which ask for fork, so no other method was tried there")),
        (
            "unseen",
            _named((f"`{one}`" for cell in ran for one in cell.unobserved), most, " ran without the probe"),
        ),
    ]
    return [(label, text) for label, text in facts if text]


def _tests(cells: Sequence[Cell]) -> str:
    fullest = max(
        cells,
        key=lambda cell: sum(cell.test_counts.values()) - cell.test_counts.get(LEFT_OUT, 0),
        default=None,
    )
    if fullest is None or not fullest.test_counts:
        return ""
    starting = {test.id for cell in cells for test in cell.tests if test.processes}
    skipped, left_out, not_run = (
        max(cell.test_counts.get(name, 0) for cell in cells)
        for name in (TestOutcome.SKIPPED, LEFT_OUT, TestOutcome.NOT_RUN)
    )
    parts = [f"{len(starting):,} of {sum(fullest.test_counts.values()):,} started processes"]
    parts += [f"{skipped:,} skipped"] if skipped else []
    parts += [f"{not_run:,} not run"] if not_run else []
    parts += [f"{left_out:,} that no method can reach ran only once"] if left_out else []
    return ", ".join(parts)


def _named(names: Iterable[str], most: int, ending: str = "") -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more + ending if distinct else ""
