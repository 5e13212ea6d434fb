"""JUnit XML: a suite for each environment, a failure for each surprise, and a case for each test of a cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spawnlab.model import Cell, Finding, Outcome, Results, TestOutcome
from spawnlab.reporting import wording
from spawnlab.reporting.grid import environments
from spawnlab.text import printable


def junit(results: Results) -> str:
    root = Element("testsuites", name="spawnlab")
    for environment in environments(results.cells):
        cells = [cell for cell in results.cells if cell.environment.name == environment.name]
        suite = SubElement(root, "testsuite", name=printable(wording.environment_label(environment)))
        suite.extend([case for cell in cells for case in (_case(cell), *_test_cases(cell))])
        suite.attrib.update(_totals(suite))
    root.attrib.update(_totals(root))
    del root.attrib["skipped"]  # the schema has it only on a suite
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _status(cell: Cell) -> str | None:
    if cell.is_surprise:
        return "failure"
    if cell.outcome is Outcome.ERROR:
        return "error"
    return (
        None
        if cell.outcome.is_verdict and cell.outcome not in (Outcome.UNTESTED, Outcome.UNSURE)
        else "skipped"
    )


def _totals(parent: Element) -> dict[str, str]:
    cases = parent.findall(".//testcase")
    counted = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    return {
        "tests": str(len(cases)),
        **{name: str(len(parent.findall(f".//testcase/{tag}"))) for name, tag in counted.items()},
        "time": f"{sum(float(case.get('time', 0)) for case in cases):.3f}",
    }


def _test_cases(cell: Cell) -> Iterator[Element]:
    findings: dict[str | None, list[Finding]] = {}
    for finding in cell.findings:
        findings.setdefault(finding.test, []).append(finding)
    for test in cell.tests:
        name = f"{test.id}[{cell.start_method}-{cell.environment.name}]"
        case = Element(
            "testcase", classname=printable(f"{cell.scenario}.{cell.variant}"), name=printable(name)
        )
        if test.outcome is not TestOutcome.PASS:
            own = findings.get(test.id, [])
            status = "failure" if test.outcome.is_broken and cell.is_surprise else "skipped"
            message = f"{test.outcome} ({own[0].signature})" if own else test.outcome.value
            SubElement(case, status, message=printable(message)).text = _facts(own)
        yield case


def _facts(findings: Sequence[Finding]) -> str:
    return printable(
        "\n".join(f"{label}: {text}" for one in findings for label, text in wording.details(one))
    )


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
        doubts = [f"doubt: {doubt}" for doubt in cell.doubts]
        reasons = [f"reason: {wording.reason(reason)}" for reason in cell.reasons]
        text = "\n".join(filter(None, [_facts(cell.findings), *doubts, *reasons]))
        SubElement(case, status, message=printable(message)).text = printable(text)
    for tag, output in (("system-out", cell.stdout), ("system-err", cell.stderr)):
        if output and status:
            SubElement(case, tag).text = printable(output)
    return case
