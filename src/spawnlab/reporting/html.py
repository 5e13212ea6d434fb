"""The report page: one file, whose matrix is plain HTML and whose details are drawn from embedded JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from spawnlab.codec import map_text
from spawnlab.diagnosis.signatures import signature_data, signatures, squeezed_expression
from spawnlab.model import Cell, Finding, Outcome, Results, Role
from spawnlab.reporting import diagnoses, scope, wording
from spawnlab.reporting.escaping import printable
from spawnlab.reporting.grid import Grid, Row, arrange, environments
from spawnlab.reporting.headline import headline, is_check
from spawnlab.reporting.suite_table import Kind, suite_table, tally
from spawnlab.results.compare import Change, ChangeKind

_PAGE = Path(__file__).parent / "page"
_MAX_LISTED = 200
_MEANINGS = {
    Outcome.PASS: "ran clean under this method",
    Outcome.FAIL: "the program, a child or a thread failed",
    Outcome.HANG: "never ended",
    Outcome.DIVERGED: "ran clean, but did something else because of this method",
    Outcome.UNTESTED: "ran clean, but no process of this method did any work",
    Outcome.UNSUPPORTED: "the platform or the scenario rules it out",
    Outcome.NOT_RUN: "unknown: nobody ran it",
    Outcome.ERROR: "unknown: the set-up failed, not the program",
}


@dataclass(frozen=True)
class _Slot:
    """One place in the matrix. It stands for several cells where versions are folded."""

    cell: Cell
    link: str
    members: str
    flag: str | None


def render(results: Results, changes: Sequence[Change] | None = None, compiled: Path | None = None) -> str:
    """Compiling the templates takes longer than most pages do, so they can be kept in the folder `compiled`."""
    import jinja2

    from spawnlab.reporting.compiled_templates import CompiledTemplates

    changed = {change.old.key: change for change in changes or ()}
    grid = arrange(results, frozenset(changed))
    numbers = {cell.key: number for number, cell in enumerate(results.cells)}
    ran = [cell for cell in results.cells if cell.outcome.is_verdict]

    def slots(row: Row) -> list[_Slot | None]:
        folded = (row.at(band, method) for band, method in grid.columns)
        return [
            _Slot(
                own[0], link(own[0]), " ".join(str(numbers[cell.key]) for cell in own), _flag(own[0], changed)
            )
            if own
            else None
            for own in folded
        ]

    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        bytecode_cache=CompiledTemplates(str(compiled)) if compiled else None,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return jinja.get_template("report.html").render(
        results=results,
        headline=re.split(r"(?<=\.) (?=Another)", headline(results)),
        wording=wording,
        diagnoses=diagnoses,
        grid=grid,
        slots=slots,
        link=link,
        families=_families(grid),
        platforms=[(name, list(bands)) for name, bands in groupby(grid.bands, lambda band: band.platform)],
        changes=changes,
        regressions=sum(change.kind is ChangeKind.REGRESSION for change in changes or ()),
        surprises=[cell for cell in results.cells if cell.is_surprise],
        causes=diagnoses.grouped(ran) if is_check(results.cells) else [],
        hazards=diagnoses.hazards(ran) if is_check(results.cells) else [],
        notes=diagnoses.notes(ran) if is_check(results.cells) else [],
        suite=suite_table(ran if is_check(results.cells) else []),
        Kind=Kind,
        covered=scope.covered(ran, _MAX_LISTED) if is_check(results.cells) else [],
        unrun=wording.unmeasured(results.cells),
        ran_on=environments(ran),
        seen=sorted({finding.signature for cell in ran for finding in cell.findings}),
        signatures=signatures(),
        meanings=_MEANINGS,
        most=_MAX_LISTED,
        style=(_PAGE / "report.css").read_text(encoding="utf-8"),
        script="\n".join((_PAGE / name).read_text(encoding="utf-8") for name in ("detail.js", "matrix.js")),
        data=_embedded(_data(results, changed)),
    )


def link(cell: Cell) -> str:
    return "#cell=" + "/".join(quote(part, safe=":", errors="replace") for part in cell.key)


def _flag(cell: Cell, changed: dict[tuple[str, str, str, str], Change]) -> str | None:
    if cell.key in changed:
        return changed[cell.key].kind
    return "surprise" if cell.is_surprise and not cell.is_check else None


def _families(grid: Grid) -> list[tuple[str, list[list[Row]]]]:
    return [
        (family, [list(variants) for _, variants in groupby(rows, lambda row: row.scenario.id)])
        for family, rows in groupby(grid.rows, lambda row: row.scenario.family)
    ]


def _data(results: Results, changed: dict[tuple[str, str, str, str], Change]) -> dict[str, Any]:
    texts: dict[str, int] = {}  # output repeats across versions, and is most of the page's weight

    def shared(text: str) -> int:
        return texts.setdefault(text, len(texts))

    cells = [
        _cell_data(cell, changed.get(cell.key), shared(cell.stdout), shared(cell.stderr))
        for cell in results.cells
    ]
    return {
        "cells": cells,
        "texts": list(texts),
        "meanings": {outcome.value: meaning for outcome, meaning in _MEANINGS.items()},
        "scenarios": [
            {
                "id": info.id,
                "title": info.title,
                "summary": info.summary,
                "references": info.references,
                "listings": list(map(vars, info.listings)),
            }
            for info in results.scenarios
        ],
        "signatures": [
            {name: getattr(signature, name) for name in ("id", "title", "why", "hidden", "fix", "stage")}
            for signature in signatures().values()
        ],
        "patterns": [
            [squeezed_expression(match.message), signature.id]
            for match, signature in signature_data().matches
            if match.message
        ],
    }


def _cell_data(cell: Cell, change: Change | None, stdout: int, stderr: int) -> dict[str, Any]:
    how_it_ended = {"proved": "hang proved", "timeout": "ended at its deadline"}.get(cell.hang or "")
    run = [
        how_it_ended or f"exit status {cell.exit_code}",
        f"{cell.duration:.2f} s",
        wording.processes(cell.processes),
        *([f"tests: {tally(cell)}"] if cell.test_counts else []),
    ]
    data = {
        "key": cell.key,
        "link": link(cell),
        "where": wording.environment_label(cell.environment),
        "wine": cell.environment.runner == "wine",
        "windows": cell.environment.os == "windows",
        "outcome": cell.outcome.value,
        "surprise": cell.is_surprise and not cell.is_check and wording.surprise(cell),
        "change": change and f"{change.kind}: {wording.change(change)}",
        "run": cell.outcome.is_verdict and " · ".join(run),
        "reason": cell.reason if cell.cause != "deadlock" else None,  # there it is the finding's own message
        "faults": cell.faults if cell.outcome is not Outcome.ERROR else cell.faults[1:],
        "pins": [f"{pin.method} is asked for by name at {pin.location}" for pin in cell.pins],
        "findings": list(map(_finding_data, cell.findings)),
        "hazards": list(map(_finding_data, cell.hazards)),
        "notes": cell.notes,
        "stacks": [
            [
                f"{stack.process}, {stack.thread}",
                "\n".join(f"{frame} in {frame.function}" for frame in stack.frames),
            ]
            for stack in cell.stacks
        ],
        "rerun": cell.rerun,
    }
    return {name: value for name, value in data.items() if value} | {"stdout": stdout, "stderr": stderr}


def _finding_data(finding: Finding) -> dict[str, Any]:
    return {
        "signature": finding.signature,
        "cause": finding.role is Role.CAUSE,
        "process": finding.process,
        "inStart": finding.process == "parent" and finding.started_at is not None,
        "count": finding.count,
        "facts": wording.details(finding),
        "differences": [[one.effect, wording.side_by_side(one)] for one in finding.differences],
    }


def _embedded(data: dict[str, Any]) -> str:
    """With no `<` in it, no text can end the script element."""
    return json.dumps(map_text(data, printable), separators=(",", ":")).replace("<", "\\u003c")
