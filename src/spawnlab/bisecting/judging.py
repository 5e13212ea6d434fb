"""Which side of the boundary a check puts a version on, if any."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from spawnlab.errors import ExitStatus
from spawnlab.model import ORDINARY, Cell, Outcome, Results, Role, TestOutcome
from spawnlab.reporting import wording
from spawnlab.reporting.suite_table import Kind, suite_table
from spawnlab.results.bisection import Side, Step

_NOT_ABOUT_PROCESSES = (ORDINARY, "timed-out")
_NOT_INSTALLED = "the requirements could not be installed"


def judge(version: str, results: Results) -> Step:
    return Step(version, *_verdict(results), results)


def _verdict(results: Results) -> tuple[Side, str]:
    cells = results.cells
    if unrun := next((cell for cell in cells if cell.outcome in (Outcome.ERROR, Outcome.NOT_RUN)), None):
        return Side.SKIPPED, (unrun.reason or unrun.outcome).replace(_NOT_INSTALLED, "does not install", 1)
    if broken := [cell for cell in cells if cell.is_surprise]:
        if telling := [cell for cell in broken if _causes(cell)]:
            causes = dict.fromkeys(cause for cell in telling for cause in _causes(cell))
            return Side.BAD, f"{', '.join(causes)} under {_methods(telling)}"
        if any(cell.outcome is Outcome.PASS for cell in cells):
            return Side.BAD, f"{wording.result(broken[0])} under {_methods(broken)}"
        said = wording.error_line(broken[0].findings[0]) if broken[0].findings else broken[0].reason
        return Side.SKIPPED, f"fails for another reason: {said or broken[0].outcome}"
    if doubt := next((doubt for cell in cells for doubt in cell.doubts), None):
        return Side.SKIPPED, str(doubt)
    if results.exit_status is not ExitStatus.OK:
        reasons = [cell.reason for cell in cells if cell.outcome is Outcome.UNTESTED and cell.reason]
        return Side.SKIPPED, ": ".join(["nothing was tested", *reasons[:1]])
    if flaky := [row for row in suite_table(cells).of(Kind.FLAKY) if row.starts_processes]:
        return Side.SKIPPED, f"{flaky[0].id} is flaky"
    if any(cell.outcome.is_broken for cell in cells):
        return Side.GOOD, "has only findings on the allow-list"
    passed = [cell for cell in cells if cell.outcome is Outcome.PASS]
    return Side.GOOD, f"passes under {_methods(passed)}" if passed else "passes with a launcher of its own"


def without_hollow_passes(steps: Mapping[str, Step]) -> dict[str, Step]:
    """A suite that skips the test which fails elsewhere has not shown that the test passes."""
    failing = {test for step in steps.values() if step.side is Side.BAD for test in _tests(step, True)}

    def weighed(step: Step) -> Step:
        avoided = sorted(failing & _tests(step, False)) if step.side is Side.GOOD else []
        return replace(step, side=Side.SKIPPED, reason=f"{avoided[0][1]} did not run") if avoided else step

    return {version: weighed(step) for version, step in steps.items()}


def _tests(step: Step, are_broken: bool) -> set[tuple[str, str]]:
    """With their start methods: those that broke, or else those that did not run."""
    untried = (TestOutcome.SKIPPED, TestOutcome.NOT_RUN)
    return {
        (cell.start_method, test.id)
        for cell in (step.results.cells if step.results else ())
        for test in cell.tests
        if (test.outcome.is_broken if are_broken else test.outcome in untried)
    }


def _causes(cell: Cell) -> list[str]:
    causes = (finding.signature for finding in cell.findings if finding.role is Role.CAUSE)
    return [cause for cause in causes if cause not in _NOT_ABOUT_PROCESSES]


def _methods(cells: list[Cell]) -> str:
    return wording.listed(dict.fromkeys(cell.start_method for cell in cells))
