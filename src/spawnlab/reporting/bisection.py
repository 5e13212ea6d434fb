"""A bisection's answer, for the terminal and as JSON."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from spawnlab.reporting import diagnoses, terminal, wording
from spawnlab.reporting.escaping import one_line
from spawnlab.results.bisection import PYTHON, Bisection, Boundary, Side, Step


def as_json(bisection: Bisection) -> dict[str, Any]:
    found = bisection.boundary
    ends = (
        {f"last_{found.older.side}": found.older.version, f"first_{found.newer.side}": found.newer.version}
        if found
        else {}
    )
    return {
        "format": 1,
        **ends,
        "package": bisection.subject.lower(),
        "skipped": [_step(step) for step in found.skipped] if found else [],
        "tried": [_step(step) for step in bisection.tried],
        "interrupted": bisection.interrupted,
    }


def _step(step: Step) -> dict[str, Any]:
    return {"version": step.version, "side": step.side.value, "reason": step.reason, "python": step.pythons}


def answer(bisection: Bisection) -> Iterator[str]:
    found = bisection.boundary
    verdict = _boundary(bisection.subject, found) if found else _no_boundary(bisection)
    yield from textwrap.wrap(
        one_line(("Interrupted. " if bisection.interrupted else "") + verdict), terminal.WIDTH
    )
    if found:
        for reason, alike in groupby(found.skipped, lambda step: step.reason):
            names = ", ".join(step.version for step in alike)
            yield from textwrap.wrap(
                one_line(f"{names}: {reason}"), terminal.WIDTH, initial_indent="  ", subsequent_indent="    "
            )
    yield f"Tried {len(bisection.tried)} of {wording.count(len(bisection.versions), 'version')}."
    cells = found.bad.results.cells if found and found.bad.results else ()
    for group in diagnoses.grouped([cell for cell in cells if cell.is_surprise])[:1]:
        yield from ("", *terminal.finding_block(group.cause, group.facts(), []))


def _boundary(subject: str, found: Boundary) -> str:
    older, newer = found.older.version, found.newer.version
    change, before, after = ("Mended", "fails", "works") if found.is_fix else ("Broken", "works", "fails")
    if not found.skipped:
        # A minor version stands for one of its patch releases, and another of them may differ.
        old, new = (
            wording.listed(step.pythons) if subject == PYTHON and step.pythons else step.version
            for step in (found.older, found.newer)
        )
        return f"{change} in {subject} {newer}: the command {before} with {old}, and {after} with {new}."
    between = wording.count(len(found.skipped), "version")
    return (
        f"{change} after {subject} {older}, and by {newer}: the command {before} with the first and {after} "
        f"with the second. There is no verdict on the {between} between them:"
    )


def _no_boundary(bisection: Bisection) -> str:
    judged = [step for step in bisection.tried if step.side is not Side.SKIPPED]
    if not judged:
        return f"No boundary: no version of {bisection.subject} that was tried gave a verdict."
    does = "works" if judged[0].side is Side.GOOD else "fails"
    others = " No other that was tried gave a verdict." if len(judged) < len(bisection.tried) else ""
    versions = wording.listed(step.version for step in judged)
    return f"No boundary was found: the command {does} with {bisection.subject} {versions}.{others}"
