"""`check`: the user's own command under every start method."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, TypedDict

from spawnlab import __version__
from spawnlab.config import allow_list
from spawnlab.diagnosis.refinement import names_of
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import ExitStatus, UsageError
from spawnlab.execution.piped_input import PipedInput
from spawnlab.model import (
    CHECK,
    Cell,
    EnvironmentSpec,
    Files,
    Job,
    Listing,
    Outcome,
    Packages,
    Results,
    Role,
    ScenarioInfo,
    Site,
)
from spawnlab.project.own_code import own_packages
from spawnlab.project.requirements import included_file
from spawnlab.project.start_sites import start_sites
from spawnlab.reporting import junit, markdown
from spawnlab.results import secrets
from spawnlab.results.masking import masker
from spawnlab.runners.interpreters import find_program, interpreter_of
from spawnlab.workflows import inputs, notebook, output
from spawnlab.workflows.cells import harness_status, rerun_options
from spawnlab.workflows.debugging import start_logging
from spawnlab.workflows.folders import Folders
from spawnlab.workflows.inputs import PathLike
from spawnlab.workflows.progress import Interrupted, Observer
from spawnlab.workflows.suite_setup import Setup, set_up_suite
from spawnlab.workflows.trial import Subject, try_all

_MISSING_COMMAND = re.compile(r"the command '(.+)' is not on this environment's PATH")
_MISSING_MODULE = re.compile(r".*python[\w.]*: No module named (\w+)")


def check(
    command: Sequence[PathLike] | None = None,
    *,
    cwd: PathLike | None = None,
    on: Sequence[str] = (),
    matrix: PathLike | None = None,
    start_methods: Sequence[str] = (),
    requirements: Sequence[str] = (),
    no_deps: bool = False,
    override_pins: bool = False,
    all_tests: bool = False,
    allow: PathLike | None = None,
    timeout: float | None = None,
    network: bool = False,
    stdin: bytes | BinaryIO | None = None,
    out: PathLike | None = None,
    observer: Observer | None = None,
) -> Results:
    """Runs a command in `cwd` under each start method, several times, as `spawnlab check` does.

    With no command, it finds the project's tests and an environment for them, and tells `observer` its choices.
    The keywords are that command's options, with `requirements` for `--with`; relative paths start at `cwd`.
    Every run is given all of `stdin`. It prints nothing, and writes a report only to `out`.
    Raises UsageError for bad input, and Interrupted on Ctrl-C.
    """
    start_logging()
    here, observer = inputs.folder(cwd), observer or Observer()
    plan = plan_check(
        command,
        here,
        on=on,
        matrix=matrix,
        start_methods=start_methods,
        requirements=requirements,
        no_deps=no_deps,
        override_pins=override_pins,
        all_tests=all_tests,
        allow=allow,
        timeout=timeout,
        network=network,
        observer=observer,
    )
    if out is not None:
        output.prepare(here / out, _FURTHER_FILES)

    with ExitStack() as stack:
        folders = stack.enter_context(closing(Folders(plan.root, [setup.spec for setup in plan.jobs])))
        piped = None if stdin is None else stack.enter_context(closing(PipedInput(stdin))).folder
        subjects = plan.subjects(folders.for_run, piped)
        cells, interrupted = try_all(subjects, observer, command_python=plan.python)
        results = plan.results(_noting(folders.spoilt_files(), cells), interrupted)

    if out is not None:
        output.write(here / out, results, _FURTHER_FILES)
    if interrupted:
        raise Interrupted(results)
    return results


@dataclass(frozen=True)
class Plan:
    """What a check runs, once its arguments have been read."""

    root: Path
    jobs: Mapping[Setup, Job]
    methods: tuple[str, ...]
    python: str | None  # the command's own, if it runs in bare `local`
    allowed: allow_list.AllowList
    all_tests: bool
    rerun: _Rerun
    edits: Mapping[str, bytes] = field(
        default_factory=dict
    )  # files that the runs have in place of the user's

    def subjects(
        self, files_for_run: Callable[[EnvironmentSpec], AbstractContextManager[Files]], piped: Path | None
    ) -> list[Subject]:
        """Those that have a fork come first, so that the others can be compared with it."""
        return [
            Subject(
                *CHECK,
                replace(self.jobs[setup], stdin=piped),
                setup.spec,
                self.methods,
                partial(_assess, self.allowed, partial(self.rerun.line, setup)),
                files_for_run=partial(files_for_run, setup.spec),
                sites=self._sites,
                chooses_tests=not self.all_tests,
            )
            for setup in sorted(self.jobs, key=lambda setup: setup.spec.os == "windows")
        ]

    def results(self, cells: tuple[Cell, ...], interrupted: bool) -> Results:
        status = ExitStatus.INTERRUPTED if interrupted else _status(cells)
        return Results(cells, (_info(next(iter(self.jobs))),), __version__, interrupted, status)

    @cached_property
    def _sites(self) -> tuple[Site, ...]:
        found = start_sites(self.root, self.edits)
        return tuple(Site(site.file, site.line, end_line=site.end_line) for site in found)


class PlanOptions(TypedDict, total=False):
    """The keywords of `check` that say what runs, for the workflows that pass them on."""

    on: Sequence[str]
    matrix: PathLike | None
    start_methods: Sequence[str]
    requirements: Sequence[str]
    no_deps: bool
    override_pins: bool
    all_tests: bool
    allow: PathLike | None
    timeout: float | None
    network: bool


def plan_check(
    command: Sequence[PathLike] | None,
    here: Path,
    *,
    on: Sequence[str] = (),
    matrix: PathLike | None = None,
    start_methods: Sequence[str] = (),
    requirements: Sequence[str] = (),
    no_deps: bool = False,
    override_pins: bool = False,
    all_tests: bool = False,
    allow: PathLike | None = None,
    timeout: float | None = None,
    network: bool = False,
    observer: Observer,
) -> Plan:
    methods, deadline = inputs.start_methods(start_methods), inputs.timeout(timeout)
    allowed = allow_list.read_allow_list(here / allow, signatures()) if allow else allow_list.AllowList()
    packages = _packages(inputs.words("requirements", requirements), no_deps, here.absolute())
    secrets.learn_from(packages.requirements)
    if command is None:
        setups = set_up_suite(here, on, matrix, network, packages, observer)
    else:
        specs = inputs.environments(on, matrix, here, network)
        setups = [Setup(spec, inputs.words("command", command), packages) for spec in specs]
    for setup in setups:
        secrets.learn_from(setup.command)
    jobs = {setup: _job(notebook.as_program(setup), deadline, override_pins) for setup in setups}
    root = setups[0].packages.base
    python = next((_interpreter(job) for setup, job in jobs.items() if setup.uses_commands_python), None)
    is_here = root == here.absolute()
    options = inputs.as_options(
        matrix=matrix if is_here or not matrix else (here / matrix).absolute(),
        timeout=timeout,
        no_deps=no_deps,
        override_pins=override_pins,
        all_tests=all_tests,
        network=network,
    )
    rerun = _Rerun(methods, options, None if is_here else os.path.relpath(root, here.resolve()))
    return Plan(root, jobs, methods, python, allowed, all_tests, rerun)


def _packages(requirements: tuple[str, ...], no_deps: bool, here: Path) -> Packages:
    for requirement in requirements:
        file = included_file(requirement)
        if file and "://" not in file and not (here / file).is_file():
            raise UsageError(f"--with {requirement}: no such file")
    return Packages(requirements, no_deps, here)


def _job(setup: Setup, timeout: float | None, override_pins: bool) -> Job:
    command, packages = setup.command, setup.packages
    if not command:
        raise UsageError("the command is empty")
    return Job(
        command,
        Files(packages.base),
        packages,
        timeout=timeout,
        override_pins=override_pins,
        own_packages=own_packages(packages.base, packages),
        runs_every_test=True,
    )


def _interpreter(job: Job) -> str:
    """The command's own Python."""
    program = job.command[0]
    path = program if Path(program).name == program else str(job.files.root / program)
    found = find_program(path)
    if not found and not job.packages.requirements:
        hint = (
            f"; for a script, use: -- python {program}" if program.endswith(".py") else _install_hint(program)
        )
        raise UsageError(f"the command {program!r} was not found, or is not executable{hint}")
    return interpreter_of(Path(found or path))


def _install_hint(program: str) -> str:
    if Path(program).name != program:
        return ""
    return f"; if a package provides it, add --with and its name, as in: --with {program}"


def _with_install_hint(cell: Cell) -> Cell:
    """Outside bare `local`, only a run shows that the command or its module is missing."""
    if command := _MISSING_COMMAND.search(cell.reason or ""):
        return replace(cell, reason=f"{cell.reason}{_install_hint(command[1])}")
    if module := _MISSING_MODULE.fullmatch(cell.stderr.strip()):
        return replace(cell, notes=(*cell.notes, f"{module[1]} is not installed{_install_hint(module[1])}"))
    return cell


@dataclass(frozen=True)
class _Rerun:
    methods: Sequence[str]
    options: Sequence[str]
    folder: str | None  # the project's, if that is not the current one

    def line(self, setup: Setup, cell: Cell) -> str:
        named = replace(cell, environment=replace(cell.environment, name=setup.spelling or setup.spec.name))
        installs = [f"--with={requirement}" for requirement in setup.packages.requirements]
        words = [*rerun_options(named, self.methods), *installs, *self.options, "--", *setup.command]
        line = shlex.join(["spawnlab", "check", *words])
        return f"cd {shlex.quote(self.folder)} && {line}" if self.folder else line


def _assess(allowed: allow_list.AllowList, rerun: Callable[[Cell], str], cell: Cell) -> Cell:
    cell = _with_install_hint(replace(cell, rerun=rerun(cell)))
    if not cell.outcome.is_verdict:
        return cell
    causes = [finding for finding in cell.findings if finding.role is Role.CAUSE]
    if causes and all(allowed.allows(cause, names_of(cause)) for cause in causes):
        return replace(cell, expected=True, expectation="only findings on the allow-list")
    return replace(cell, expected=not cell.outcome.is_broken, expectation="pass")


def _noting(spoilt: Sequence[str], cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
    note = masker()(
        f"a run wrote to {', '.join(spoilt[:3])}, too large to copy, so later runs began with that change"
    )
    return tuple(replace(cell, notes=(*cell.notes, note)) for cell in cells) if spoilt else cells


def _status(cells: Sequence[Cell]) -> ExitStatus:
    if failed := harness_status(cells, [cell.environment.name for cell in cells]):
        return failed
    if any(cell.is_surprise for cell in cells):
        return ExitStatus.PROBLEM
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    all_tested = ran and all(cell.outcome is not Outcome.UNTESTED for cell in ran)
    return (
        ExitStatus.OK if all_tested or any(cell.tested_a_fresh_child for cell in ran) else ExitStatus.UNTESTED
    )


def _info(setup: Setup) -> ScenarioInfo:
    command = masker()(shlex.join(setup.command))
    return ScenarioInfo(CHECK[0], command, listings=(Listing(CHECK[1], command),))


def _findings(results: Results) -> str:
    return allow_list.text_of(
        one for cell in results.cells for one in cell.findings if one.role is Role.CAUSE
    )


_FURTHER_FILES: output.Writers = {
    "issue.md": lambda results: markdown.bug_report(results, results.scenarios[0].title),
    "junit.xml": junit.junit,
    "findings.txt": _findings,
}
