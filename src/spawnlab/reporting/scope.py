"""What a check covered, and what it did not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from spawnlab.model import LEFT_OUT, Cell, TestOutcome
from spawnlab.reporting.suite_table import Kind, suite_table
from spawnlab.reporting.wording import Facts, count


def covered(cells: Sequence[Cell], most: int) -> Facts:
    """Each list names `most` things."""
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    known = sites(ran)
    missed = [place for place, is_reached in known.items() if not is_reached]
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
        ("sites", f"{sum(known.values())} of {count(len(known), 'start site')} reached" if known else ""),
        ("missed", _named(missed, most)),
        ("pinned", _named(pins, most, ", for fork, so no other method was tried there")),
        (
            "unseen",
            _named((f"`{one}`" for cell in ran for one in cell.unobserved), most, " ran without the probe"),
        ),
    ]
    return [(label, text) for label, text in facts if text]


def sites(cells: Sequence[Cell]) -> dict[str, bool]:
    """Whether each start site was reached. Fork counts only where no other method ran."""
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    reached: dict[str, bool] = {}
    for cell in [cell for cell in ran if cell.start_method != "fork"] or ran:
        for site in cell.sites:
            place = f"{site.file}:{site.line}"
            reached[place] = reached.get(place, False) or site.reached
    return reached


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
