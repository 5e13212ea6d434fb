"""The JSON in a page, from which its script draws the details."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from spawnlab.codec import map_text
from spawnlab.diagnosis.signatures import signature_data, signatures, squeezed_expression
from spawnlab.model import Cell, Finding, Outcome, Results, Role
from spawnlab.reporting import diagnoses, wording
from spawnlab.reporting.projects import name_of
from spawnlab.reporting.suite_table import tally
from spawnlab.results.compare import Change
from spawnlab.text import printable

Changed = Mapping[tuple[str, str, str, str], Change]  # by the cell's key
MEANINGS = {
    Outcome.PASS: "ran clean under this method",
    Outcome.FAIL: "the program, a child or a thread failed",
    Outcome.HANG: "never ended",
    Outcome.DIVERGED: "ran clean, but did something else because of this method",
    Outcome.UNTESTED: "ran clean, but no process of this method did any work",
    Outcome.UNSURE: "nothing failed by itself, but a doubt remains",
    Outcome.UNSUPPORTED: "the platform or the scenario rules it out",
    Outcome.NOT_RUN: "unknown: nobody ran it",
    Outcome.ERROR: "unknown: the set-up failed, not the program",
}


# These texts differ in every cell, but their pieces repeat.
_SEPARATORS = {"link": "/", "rerun": " ", "run": " · ", "stdout": "\n", "stderr": "\n"}


class _Shared:
    """Most of a cell repeats across versions and methods, so a page holds each value once, and refers to it."""

    def __init__(self) -> None:
        self.values: list[object] = []
        self.fields: dict[str, None] = {}
        self._numbers: dict[str, int] = {}

    def number(self, value: object) -> int:
        number = self._numbers.setdefault(repr(value), len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number

    def packed(self, cell: Mapping[str, Any]) -> list[int | list[int]]:
        self.fields = dict.fromkeys(cell)
        return [self._reference(name, value) for name, value in cell.items()]

    def _reference(self, name: str, value: Any) -> int | list[int]:
        if value and name in _SEPARATORS:
            return list(map(self.number, value.split(_SEPARATORS[name])))
        return list(map(self.number, value)) if name == "key" else self.number(value or None)


def link(cell: Cell) -> str:
    return "#cell=" + "/".join(quote(part, safe=":", errors="replace") for part in cell.key)


def matrix_data(results: Results, changed: Changed) -> str:
    shared = _Shared()
    cells = [shared.packed(_cell_data(cell, changed.get(cell.key), shared.number)) for cell in results.cells]
    data = {
        "cells": cells,
        "fields": list(shared.fields),
        "separators": _SEPARATORS,
        "shared": shared.values,
        "meanings": {outcome.value: meaning for outcome, meaning in MEANINGS.items()},
        "scenarios": [
            {
                "id": info.id,
                "title": info.title,
                "summary": info.summary,
                "library": info.library,
                "project": name_of(info),
                "references": info.references,
                "listings": [] if info.package else list(map(vars, info.listings)),
            }
            for info in results.scenarios
        ],
        "signatures": [{"id": one.id, "title": one.title} for one in signatures().values()],
        "patterns": [
            [squeezed_expression(match.message), signature.id]
            for match, signature in signature_data().matches
            if match.message
        ],
    }
    return _embedded(data)


def check_data(groups: Sequence[diagnoses.CauseGroup]) -> str:
    """What each cause's diagram needs."""
    return _embedded([_hand_off(group.cells[0], group.cause) for group in groups])


def run_line(cell: Cell) -> str:
    how_it_ended = {"proved": "hang proved", "timeout": "ended at its deadline"}.get(cell.hang or "")
    if cell.exit_code is None and cell.outcome is Outcome.UNSURE:
        return f"ended by spawnlab after {cell.duration:.0f} s"
    parts = [
        how_it_ended or f"exit status {cell.exit_code}",
        f"{cell.duration:.2f} s",
        wording.processes(cell.processes),
        *([f"tests: {tally(cell)}"] if cell.test_counts else []),
        *([f"sandbox: {cell.sandbox}"] if cell.sandbox else []),
    ]
    return " · ".join(parts)


def _hand_off(cell: Cell, finding: Finding) -> dict[str, Any] | None:
    signature = signatures().get(finding.signature)
    if signature is None:
        return None
    return {
        "stage": signature.stage,
        "process": finding.process,
        "inStart": finding.process == "parent" and finding.started_at is not None,
        "forked": cell.start_method == "fork",
        "windows": cell.environment.os == "windows",
    }


def _cell_data(cell: Cell, change: Change | None, shared: Callable[[str], int]) -> dict[str, Any]:
    return {
        "key": cell.key,
        "link": link(cell),
        "where": wording.environment_label(cell.environment),
        "wine": cell.environment.runner == "wine",
        "handOff": cell.findings and _hand_off(cell, cell.findings[0]),
        "packages": ", ".join(f"{name} {version}" for name, version in cell.packages.items()),
        "outcome": cell.outcome.value,
        "surprise": cell.is_surprise and not cell.is_check and wording.surprise(cell),
        "change": change and f"{change.kind}: {wording.change(change)}",
        "run": cell.outcome.is_verdict and run_line(cell),
        "reason": cell.reason if cell.cause != "deadlock" else None,  # there it is the finding's own message
        "faults": cell.faults if cell.outcome is not Outcome.ERROR else cell.faults[1:],
        "pins": [f"{pin.method} is asked for by name at {pin.location}" for pin in cell.pins],
        "findings": [_finding_data(one, shared, one.role is Role.CAUSE) for one in cell.findings],
        "hazards": [_finding_data(one, shared, False) for one in cell.hazards],
        "notes": (*map(str, cell.doubts), *cell.notes),
        "reasons": list(map(wording.reason, cell.reasons)),
        "stacks": [[f"{stack.process}, {stack.thread}", wording.frames(stack)] for stack in cell.stacks],
        "rerun": cell.rerun,
        "stdout": cell.stdout,
        "stderr": cell.stderr,
    }


def _finding_data(finding: Finding, shared: Callable[[str], int], advises: bool) -> dict[str, Any]:
    return {
        "signature": finding.signature,
        "cause": finding.role is Role.CAUSE,
        "advice": [[label, shared(text)] for label, text in diagnoses.advice(finding)] if advises else [],
        "count": finding.count,
        "facts": wording.details(finding),
        "differences": [[one.effect, wording.side_by_side(one)] for one in finding.differences],
    }


def _embedded(data: object) -> str:
    """With no `<` in it, no text can end the script element."""
    return json.dumps(map_text(data, printable), separators=(",", ":")).replace("<", "\\u003c")
