"""Run your own command, unchanged, once under each start method, and name what breaks."""

from __future__ import annotations

import argparse
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spawnlab import planning
from spawnlab.cli import options, output
from spawnlab.cli.console import say, warn
from spawnlab.cli.progress import Lines
from spawnlab.config.allow_list import read_allow_list, unlisted
from spawnlab.diagnosis.catalogue import signatures
from spawnlab.errors import ExitStatus, UsageError
from spawnlab.execution.pool import execute
from spawnlab.execution.trial import Settings
from spawnlab.files import write_atomically
from spawnlab.model import Cell, EnvironmentSpec, Outcome, Packages, Rule, Scenario, Variant
from spawnlab.reporting import markdown, terminal
from spawnlab.reporting.headline import tested_fresh_children
from spawnlab.results.masking import masked, masker
from spawnlab.runners.interpreters import interpreter_of
from spawnlab.runners.session import Options

_PIP_OPTIONS = ("-r", "-c", "-e", "--group")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] -- COMMAND..."
    options.add_running(parser)
    parser.add_argument(
        "--with",
        action="append",
        default=[],
        dest="requirements",
        metavar="REQUIREMENT",
        help="install this too, outside your venv: a name, `.` or `-r FILE`",
    )
    parser.add_argument("--no-deps", action="store_true", help="install those without their dependencies")
    parser.add_argument(
        "--override-pins", action="store_true", help="ignore the methods that the code asks for by name"
    )
    parser.add_argument(
        "--allow", type=Path, metavar="FILE", help="known findings, which do not fail the check"
    )
    output.add_out(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    split = words.index("--") if "--" in words else len(words)
    own, command = words[:split], words[split + 1 :]
    # argparse would take the `-r` of `--with -r FILE` for an option of ours.
    for index in reversed(range(len(own) - 1)):
        if own[index] == "--with" and own[index + 1].startswith("-"):
            end = index + (3 if own[index + 1] in _PIP_OPTIONS else 2)
            own[index:end] = ["--with=" + " ".join(own[index + 1 : end])]
    arguments, unknown = parser.parse_known_args(own)
    if not command:
        parser.error("give the command after --, as in: spawnlab check -- python train.py")
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.command = command
    return arguments


def run(arguments: argparse.Namespace) -> ExitStatus:
    specs = options.environments(arguments)
    allowed = read_allow_list(arguments.allow, signatures()) if arguments.allow else []
    scenario, settings = _scenario(arguments), _settings(arguments, specs)
    groups = planning.plan([(scenario, scenario.variants[0])], specs, arguments.start_method)
    output.prepare(arguments.out)
    shown = masker()(scenario.title)
    say(f"Running `{shown}` several times: under each start method, and again where runs differ.")
    results = masked(execute(groups, settings, _Steps(0)))
    cells = tuple(_excused(cell, allowed) for cell in results.cells)
    results = replace(results, cells=cells)
    where = output.write(arguments.out, results)
    write_atomically(arguments.out / "issue.md", markdown.bug_report(results, shown))
    entries = sorted({entry for cell in cells for entry in unlisted(cell, [])})
    write_atomically(arguments.out / "findings.txt", "".join(f"{entry}\n" for entry in entries))
    say(["", *terminal.check_report(cells), "", where])
    if any(cell.is_surprise for cell in cells):
        say("Beside it are issue.md, for a bug report, and findings.txt, for --allow.")
    elif any(pin.method == "fork" for cell in cells if cell.outcome is Outcome.UNTESTED for pin in cell.pins):
        say("To see what would happen without the pin, add --override-pins.")
    for problem in terminal.problems(cells):
        warn(problem)
    return output.harness_status(results, [spec.name for spec in specs]) or _verdict(cells)


class _Steps(Lines):
    def starting(self, group: planning.Group, method: str) -> None:
        if group.spec.os != "windows" or method == "spawn":
            self.note(f"{group.spec.name}: {method} ...")

    def finished(self, cell: Cell) -> None:
        pass


def _scenario(arguments: argparse.Namespace) -> Scenario:
    here = Path.cwd()
    for requirement in arguments.requirements:
        option, _, file = requirement.partition(" ")
        if option in ("-r", "-c") and not Path(file).is_file():
            raise UsageError(f"--with {requirement}: no such file")
    packages = Packages(tuple(arguments.requirements), arguments.no_deps, here)
    clean = Rule(outcomes=(Outcome.PASS, Outcome.UNTESTED))
    variant = Variant("main", tuple(arguments.command), packages=packages, rules=(clean,))
    return Scenario("check", shlex.join(arguments.command), here, (variant,), timeout=None)


def _settings(arguments: argparse.Namespace, specs: Sequence[EnvironmentSpec]) -> Settings:
    program, python = arguments.command[0], None
    if any(spec.runner == "local" and spec.python is None for spec in specs):
        if not shutil.which(program) and not arguments.requirements:
            hint = f"; for a script, use: -- python {program}" if program.endswith(".py") else ""
            raise UsageError(f"the command {program!r} was not found, or is not executable{hint}")
        python = interpreter_of(program)
    carried = [f"--with={requirement}" for requirement in arguments.requirements]
    carried += [f"--{name}={value}" for name in ("matrix", "timeout") if (value := getattr(arguments, name))]
    carried += [
        flag
        for flag in ("--no-deps", "--override-pins", "--network")
        if vars(arguments)[flag[2:].replace("-", "_")]
    ]
    return Settings(
        timeout=arguments.timeout,
        options=Options(in_place=True, command_python=python, override_pins=arguments.override_pins),
        rerun=lambda group, cell: shlex.join(
            ["spawnlab", "check", *group.rerun_options(cell), *carried, "--", *arguments.command]
        ),
    )


def _excused(cell: Cell, allowed: Sequence[str]) -> Cell:
    if cell.is_surprise and not unlisted(cell, allowed):
        return replace(cell, expected=True, expectation="only findings on the allow-list")
    return replace(cell, expectation="pass") if cell.is_surprise else cell


def _verdict(cells: Sequence[Cell]) -> ExitStatus:
    if any(cell.is_surprise for cell in cells):
        return ExitStatus.PROBLEM
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    all_tested = ran and all(cell.outcome is not Outcome.UNTESTED for cell in ran)
    return ExitStatus.OK if all_tested or tested_fresh_children(ran) else ExitStatus.UNTESTED
