"""What the page of one project's check shows."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from spawnlab.model import Cell, Outcome, Results
from spawnlab.reporting import diagnoses, sandboxes, scope
from spawnlab.reporting.grid import environments
from spawnlab.reporting.headline import DEFAULT_ON
from spawnlab.reporting.page_data import check_data, run_line
from spawnlab.reporting.suite_table import Kind, suite_table

_MAX_FINDINGS = 50


def context(results: Results, most: int) -> dict[str, Any]:
    cells = results.cells
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    causes = diagnoses.grouped(ran)
    return {
        "command": next((info.title for info in results.scenarios), ""),
        "runs": [(one, _shown(results, one.name)) for one in environments(cells)],
        "anchor": _anchor,
        "default_on": DEFAULT_ON,
        "run_line": run_line,
        "causes": causes,
        "hazards": diagnoses.hazards(ran),
        "minor_hazards": diagnoses.hazards(ran, minor=True),
        "most_findings": _MAX_FINDINGS,
        "notes": diagnoses.notes(ran),
        "sandboxes": sandboxes.lines(ran),
        "suite": suite_table(ran),
        "Kind": Kind,
        "sites": scope.sites(ran),
        "covered": [fact for fact in scope.covered(ran, most) if fact[0] != "missed"],
        "data": check_data(causes[:_MAX_FINDINGS]),
    }


def _shown(results: Results, environment: str) -> list[Cell]:
    """That Windows has no fork is no news."""
    own = [cell for cell in results.cells if cell.environment.name == environment]
    return [cell for cell in own if cell.outcome is not Outcome.UNSUPPORTED] or own


def _anchor(cell: Cell) -> str:
    return "run=" + "/".join(quote(part, safe=":", errors="replace") for part in cell.key[2:])
