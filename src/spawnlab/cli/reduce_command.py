"""Shrink a failure that `check` finds to a small scenario, for a bug report or a regression test.

It runs many variants of your program, each in the sandbox. With no command, find the project's tests.
"""

from __future__ import annotations

import argparse
import platform
import shlex
import time

from spawnlab.cli import check_command
from spawnlab.cli.check_progress import Steps
from spawnlab.cli.console import is_interactive, say, warn
from spawnlab.commands.reduce import reduce
from spawnlab.errors import ExitStatus
from spawnlab.execution.interrupts import allow_one_interrupt
from spawnlab.reducing import scenario
from spawnlab.reducing.failure import Failure
from spawnlab.reducing.finishing import Reproduction
from spawnlab.reducing.reduction import Reduction, ReductionObserver, Size
from spawnlab.reducing.rewrites.program import ENTRY
from spawnlab.reporting import terminal, wording
from spawnlab.reporting.escaping import one_line
from spawnlab.results.masking import masker

add_arguments, parse = check_command.add_arguments, check_command.parse
_EVERY = 5  # seconds between plain lines
_MAX_SHOWN = 60  # lines


class _Shrinking(Steps, ReductionObserver):
    _last = 0.0

    def planned(self, cells: int) -> None:
        say(f"Running {self._what}, and then many variants of it with parts taken out.")

    def keeping(self, failure: Failure) -> None:
        finding, others = failure.finding, [cell.start_method for cell in failure.witnesses]
        where = f" in {finding.test}" if finding.test else f" at {finding.place}" if finding.place else ""
        beside = f", and not under {' or '.join(others)}" if others else ""
        self.note(f"Keeping {finding.signature}{where}: under {failure.cell.start_method}{beside}.")

    def tried(self, step: str, variants: int, best: Size) -> None:
        line = f"{_size(best)} after {wording.count(variants, 'variant')}; trying {step}"
        if is_interactive():
            self.show_live(line)
        elif time.monotonic() - self._last > _EVERY:
            self._last = time.monotonic()
            say(f"  {line}")


def run(arguments: argparse.Namespace) -> ExitStatus:
    allow_one_interrupt()  # a second would cut short the account of what was kept
    steps = _Shrinking(check_command.what_runs(arguments))
    try:
        done = reduce(
            arguments.command, out=arguments.out, observer=steps, **check_command.check_options(arguments)
        )
    finally:
        steps.clear()
    if done.reproduction is None:
        say(["", *terminal.check_report(done.results), ""])
        for problem in terminal.problems(done.results.cells):
            warn(problem)
        say(f"Nothing was written: {done.why_not}.")
    else:
        _show(done, done.reproduction, arguments)
    return done.exit_status


def _show(done: Reduction, made: Reproduction, arguments: argparse.Namespace) -> None:
    mask, folder = masker(), arguments.out / scenario.NAME
    lines = mask(made.files[ENTRY].decode()).splitlines()
    if len(lines) <= _MAX_SHOWN:
        say(["", *(f"    {line}".rstrip() for line in lines)])
    lead = "Interrupted. The best so far went" if done.exit_status is ExitStatus.INTERRUPTED else "Reduced"
    sizes = f"from {_size(done.before)} to {_size(done.after)}"
    say(["", f"{lead} {sizes}, in {wording.count(done.variants, 'variant')}."])
    outcomes = {
        f"{cell.start_method}{' under Wine' * (cell.environment.runner == 'wine')}: {cell.outcome}"
        + (f" ({cell.cause})" if cell.cause else ""): None
        for cell in made.cells
        if cell.outcome.is_verdict
    }
    say(["; ".join(outcomes), *map(one_line, made.notes)])
    if made.packages.requirements:
        say(one_line(mask(f"It needs {', '.join(made.packages.requirements)}.")))
    python = ".".join((made.cells[0].environment.python or "").split(".")[:2])
    is_ours = python == ".".join(platform.python_version_tuple()[:2])
    on = [word for name in arguments.on or [f"local:{python}"] * (not is_ours) for word in ("--on", name)]
    say(
        one_line(
            f"Wrote {', '.join(sorted(made.files)[:8])}{', ...' * (len(made.files) > 8)} to {folder}. Run it with:"
        )
    )
    say("  " + shlex.join(["spawnlab", "run", "--scenarios", str(folder), *on]))


def _size(size: Size) -> str:
    return f"{wording.count(size.lines, 'line')} in {wording.count(size.files, 'file')}"
