"""Run your own command, unchanged, once under each start method, and name what breaks.

With no command, find the project's tests and an environment for them.
"""

from __future__ import annotations

import argparse
import os
import shlex
import stat
import sys
from pathlib import Path
from typing import BinaryIO

import spawnlab
from spawnlab.cli import options
from spawnlab.cli.check_progress import Steps
from spawnlab.cli.console import say, warn
from spawnlab.errors import ExitStatus
from spawnlab.reporting import terminal
from spawnlab.results.masking import masker
from spawnlab.steps.check_plan import CheckOptions
from spawnlab.steps.output import DEFAULT, NotWrittenError

_PIP_OPTIONS = ("-r", "-c", "-e", "--group")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [-- COMMAND...]"
    options.add_running(parser)
    parser.add_argument(
        "--with",
        action="append",
        default=[],
        dest="requirements",
        metavar="REQUIREMENT",
        help="install this too, outside your venv: a name, `.` or `-r FILE`",
    )
    parser.add_argument(
        "-k", dest="expression", metavar="EXPRESSION", help="only the tests whose names match, as in pytest"
    )
    parser.add_argument(
        "--test",
        action="append",
        default=[],
        dest="tests",
        metavar="ID",
        help="only this test, class or file",
    )
    parser.add_argument(
        "--package", metavar="REQUIREMENT", help="check a release's own tests, in place of this folder"
    )
    parser.add_argument("--no-deps", action="store_true", help="install those without their dependencies")
    parser.add_argument(
        "--override-pins", action="store_true", help="ignore the methods that the code asks for by name"
    )
    parser.add_argument(
        "--all-tests",
        action="store_true",
        help="run every test under every method, not only those that it can reach",
    )
    parser.add_argument(
        "--allow", type=Path, metavar="FILE", help="known findings, which do not fail the check"
    )
    parser.add_argument(
        "--show-values", action="store_true", help="write the program's values into the report files too"
    )
    options.add_out(parser, DEFAULT)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    split = words.index("--") if "--" in words else len(words)
    own, command = words[:split], words[split + 1 :]
    # argparse would take the `-r` of `--with -r FILE` for an option of ours.
    for index in reversed(range(len(own) - 1)):
        if own[index] == "--with" and own[index + 1].startswith("-"):
            end = index + (3 if own[index + 1] in _PIP_OPTIONS else 2)
            own[index:end] = ["--with=" + " ".join(own[index + 1 : end])]
    arguments, unknown = parser.parse_known_args(own)
    # With no `--` the tests are looked for, unless a stray word shows that a command was meant.
    if not command and ("--" in words or any(not word.startswith("-") for word in unknown[:1])):
        parser.error(f"give the command after --, as in: {parser.prog} -- python train.py")
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.command = command or None
    return arguments


def check_options(arguments: argparse.Namespace) -> CheckOptions:
    return {
        "on": arguments.on,
        "matrix": arguments.matrix,
        "start_methods": arguments.start_method,
        "requirements": arguments.requirements,
        "expression": arguments.expression,
        "tests": arguments.tests,
        "package": arguments.package,
        "no_deps": arguments.no_deps,
        "override_pins": arguments.override_pins,
        "all_tests": arguments.all_tests,
        "allow": arguments.allow,
        "timeout": arguments.timeout,
        "network": arguments.network,
        "writable": arguments.writable,
        "no_sandbox": arguments.no_sandbox,
        "show_values": arguments.show_values,
    }


def what_runs(arguments: argparse.Namespace) -> str:
    return f"`{masker()(shlex.join(arguments.command))}`" if arguments.command else "the tests"


def run(arguments: argparse.Namespace) -> ExitStatus:
    steps = Steps(what_runs(arguments))
    unwritten = None
    try:
        results = spawnlab.check(
            arguments.command,
            stdin=piped_input(),
            out=arguments.out,
            observer=steps,
            **check_options(arguments),
        )
    except spawnlab.Interrupted as interrupt:
        results = interrupt.results
        if steps.standing:
            steps.note(f"Stopped at: {steps.standing}")
    except NotWrittenError as error:
        results, unwritten = error.results, error
    finally:
        steps.clear()
    cells = results.cells
    say(["", *terminal.check_report(results), ""])
    for problem in terminal.problems(cells):
        warn(problem)
    if unwritten:
        raise unwritten
    say(options.where(arguments.out))
    if any(cell.is_surprise for cell in cells):
        say("Beside it are issue.md, for a bug report, and findings.txt, for --allow.")
    elif results.exit_status is ExitStatus.UNTESTED and any(
        pin.method == "fork" for cell in cells if cell.processes for pin in cell.pins
    ):
        say(
            "To accept the pin, give findings.txt as --allow. To see what happens without it, add --override-pins."
        )
    return results.exit_status


def piped_input() -> BinaryIO | None:
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError, ValueError):
        return None  # it is closed, or a stand-in
    return None if stat.S_ISCHR(mode) else sys.stdin.buffer  # a terminal, or the null device
