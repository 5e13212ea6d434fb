"""JUnit XML: a suite for each environment, and a failure for each surprise."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spawnlab.model import Cell, Outcome, Results
from spawnlab.reporting import wording
from spawnlab.reporting.escaping import printable
from spawnlab.reporting.grid import environments


def junit(results: Results) -> str:
    root = Element("testsuites", name="spawnlab", attrib=_totals(results.cells))
    for environment in environments(results.cells):
        cells = [cell for cell in results.cells if cell.environment.name == environment.name]
        suite = SubElement(
            root, "testsuite", _totals(cells), name=printable(wording.environment_label(environment))
        )
        suite.extend([_case(cell) for cell in cells])
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _status(cell: Cell) -> str | None:
    if cell.is_surprise:
        return "failure"
    if cell.outcome is Outcome.ERROR:
        return "error"
    return None if cell.outcome.is_verdict and cell.outcome is not Outcome.UNTESTED else "skipped"


def _totals(cells: Sequence[Cell]) -> dict[str, str]:
    statuses = list(map(_status, cells))
    counted = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    return {
        "tests": str(len(cells)),
        **{name: str(statuses.count(status)) for name, status in counted.items()},
        "time": f"{sum(cell.duration for cell in cells):.3f}",
    }


def _case(cell: Cell) -> Element:
    name = f"{cell.variant}[{cell.start_method}-{cell.environment.name}]"
    case = Element(
        "testcase", classname=printable(cell.scenario), name=printable(name), time=f"{cell.duration:.3f}"
    )
    status = _status(cell)
    if status:
        message = (
            wording.surprise(cell)
            if cell.is_surprise
            else f"{cell.outcome}: {cell.reason or 'no reason given'}"
        )
        facts = [f"{label}: {text}" for finding in cell.findings for label, text in wording.details(finding)]
        SubElement(case, status, message=printable(message)).text = printable("\n".join(facts))
    for tag, output in (("system-out", cell.stdout), ("system-err", cell.stderr)):
        if output and status:
            SubElement(case, tag).text = printable(output)
    return case
