"""Find a patch for what `check` finds, and verify that with it every start method does what fork did before.

It runs your command and variants of it many times, in the sandbox. Only --apply changes your files.
"""

from __future__ import annotations

import argparse
import os
import shlex
import textwrap
from collections.abc import Iterator

from spawnlab.cli import check_command
from spawnlab.cli.check_progress import Steps
from spawnlab.cli.console import is_interactive, say, warn
from spawnlab.commands.fix import PATCH, fix
from spawnlab.errors import ExitStatus
from spawnlab.fixing.mending import Fix
from spawnlab.model import Cell, Outcome
from spawnlab.reporting import terminal, wording
from spawnlab.reporting.escaping import one_line
from spawnlab.results.masking import masker
from spawnlab.steps.progress import Progress

parse = check_command.parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="write a verified patch into your files")
    parser.add_argument("--stopgap", action="store_true", help="pin fork where no rewrite is verified")
    check_command.add_arguments(parser)


class _Tries(Steps):
    """A line for each try. Each run of it shows only on a terminal's live line."""

    _has_warned = False

    def planned(self, cells: int) -> None:
        if self._has_warned:
            return
        self._has_warned = True
        say(f"Running {self._what} and variants of it many times.")

    def starting(self, cell: Cell) -> None:
        self.standing = None

    def running(self, cell: Cell, progress: Progress) -> None:
        if is_interactive() or progress.silent_for is not None:
            super().running(cell, progress)


def run(arguments: argparse.Namespace) -> ExitStatus:
    tries = _Tries(check_command.what_runs(arguments))
    try:
        result = fix(
            arguments.command,
            apply=arguments.apply,
            stopgap=arguments.stopgap,
            stdin=check_command.piped_input(),
            out=arguments.out,
            observer=tries,
            **check_command.check_options(arguments),
        )
    finally:
        tries.clear()
    say(["", *(_verified(result, arguments) if result.is_verified else _unverified(result))])
    if result.has_a_stopgap:
        say("To get Linux through meanwhile, add --stopgap. It pins fork there, and leaves Windows broken.")
    for problem in (*terminal.problems(result.before.cells), *filter(None, [result.not_applied])):
        warn(problem)
    return result.exit_status


def _verified(result: Fix, arguments: argparse.Namespace) -> Iterator[str]:
    assert result.after
    out = arguments.out
    for number, step in enumerate(result.steps, 1):
        yield from _wrapped(f"{number}. {step.file}: {step.summary}.")
        yield from _wrapped(f"Make sure: {step.caveat}.", "   ") if step.caveat else ()
    yield ""
    yield from result.diff.removesuffix("\n").split("\n")
    yield from ("", "With the patch:", *terminal.check_report(result.after), "")
    if result.left:
        yield "Verified in part: it mends some of the findings, and makes nothing worse. These are left:"
        for one in result.left:
            yield one_line(
                f"  {one.signature}" + (f", at {one.place.file}:{one.place.line}" if one.place else "")
            )
        yield from _wrapped(f"No fix for all: {result.verdict}.")
    else:
        yield from _wrapped(f"Verified: {result.verdict}.")
    if result.is_a_stopgap:
        yield "This is a stopgap. Windows stays broken, since it has no fork. On macOS a fork may crash."
    if result.is_applied:
        yield f"Applied to {one_line(', '.join(result.files))}."
    elif arguments.package:
        yield one_line(f"{out / PATCH} is for the source of {arguments.package}, from its top folder.")
    elif not result.not_applied:
        folder = os.path.relpath(result.folder)
        patch = out / PATCH if folder == os.curdir else (out / PATCH).absolute()
        line = f"git apply {shlex.quote(str(patch))}"
        line = line if folder == os.curdir else f"cd {shlex.quote(folder)} && {line}"
        yield one_line(f"Your files are unchanged. To apply it: {masker(homes=False)(line)}")


def _unverified(result: Fix) -> Iterator[str]:
    yield from (*terminal.check_report(result.before), "")
    if result.steps:
        yield "The attempt that got furthest, which is not a fix:"
        for step in result.steps:
            yield from _wrapped(f"{step.file}: {step.summary}", "  ")
        for difference in result.differences[:2]:
            yield from terminal.table(
                [["", left, "|", right] for left, right in wording.side_by_side(difference)]
            )
        yield ""
    is_fine = result.exit_status is ExitStatus.OK
    yield from _wrapped(f"{'Nothing to fix' if is_fine else 'No fix'}: {result.verdict}.")
    if any(
        pin.method == "fork" for c in result.before.cells if c.outcome is Outcome.UNTESTED for pin in c.pins
    ):
        yield "To mend what the pin hides, add --override-pins."


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        one_line(text, 600),
        terminal.WIDTH,
        initial_indent=indent,
        subsequent_indent="   ",
        break_on_hyphens=False,
    )
