"""`check`: the user's own command under every start method."""

from __future__ import annotations

import os
import re
import shlex
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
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
    Access,
    Author,
    Cell,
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
from spawnlab.results.withholding import Withholder
from spawnlab.runners.interpreters import find_program, interpreter_of
from spawnlab.workflows import inputs, notebook, opening, output
from spawnlab.workflows.cells import harness_status, rerun_options
from spawnlab.workflows.debugging import start_logging
from spawnlab.workflows.inputs import PathLike
from spawnlab.workflows.progress import Interrupted, Observer
from spawnlab.workflows.suite_setup import Setup, set_up_suite
from spawnlab.workflows.trial import Subject, try_all

_FURTHER_FILES = ("issue.md", "junit.xml", "findings.txt")
_MISSING_COMMAND = re.compile(r"the command '(.+)' is not on this environment's PATH")
_MISSING_MODULE = re.compile(r".*python[\w.]*: No module named (\w+)")


@secrets.forgotten_afterwards()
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
    writable: Sequence[PathLike] = (),
    no_sandbox: bool = False,
    show_values: bool = False,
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
        writable=writable,
        no_sandbox=no_sandbox,
        show_values=show_values,
        observer=observer,
    )
    if out is not None:
        output.prepare(here / out, _FURTHER_FILES)

    plan.warn(observer)
    with ExitStack() as stack:
        piped = None if stdin is None else stack.enter_context(closing(PipedInput(stdin))).folder
        cells, interrupted = try_all(plan.subjects(piped), observer, command_python=plan.python)
    results = plan.results(cells, interrupted)

    if out is not None:
        _write(here / out, results, plan)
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
    access: Access
    shows_values: bool  # in the files too

    def warn(self, observer: Observer, further: str = "") -> None:
        """Says how many runs may have real effects, if the sandbox is open."""
        for warning in opening.warning(self.access, further):
            observer.note(masker()(warning))

    def for_variants(self) -> Plan:
        """Returns the plan of a job that goes on to run other programs than the user's own."""
        return replace(
            self, jobs={setup: replace(job, author=Author.VARIANT) for setup, job in self.jobs.items()}
        )

    def subjects(self, piped: Path | None, edits: Mapping[str, bytes] | None = None) -> list[Subject]:
        """`edits` replace the user's files. Those with a fork come first, for the others to be held against."""
        sites, edited = _sites_in_the_background(self.root, edits), tuple(sorted((edits or {}).items()))
        return [
            Subject(
                *CHECK,
                replace(
                    job,
                    stdin=piped,
                    files=replace(job.files, edits=edited),
                    packages=replace(job.packages, edits=edited),
                ),
                setup.spec,
                self.methods,
                partial(_assess, self.allowed, partial(self.rerun.line, setup)),
                sites=sites.result,
                chooses_tests=not self.all_tests,
            )
            for setup, job in sorted(self.jobs.items(), key=lambda pair: pair[0].spec.os == "windows")
        ]

    def results(self, cells: tuple[Cell, ...], interrupted: bool) -> Results:
        status = ExitStatus.INTERRUPTED if interrupted else _status(cells)
        return Results(cells, (_info(next(iter(self.jobs))),), __version__, interrupted, status)


def _sites_in_the_background(root: Path, edits: Mapping[str, bytes] | None) -> Future[tuple[Site, ...]]:
    """In a large project, reading the source takes as long as short runs do."""
    sites: Future[tuple[Site, ...]] = Future()

    def find() -> None:
        try:
            found = start_sites(root, edits)
        except BaseException as error:
            sites.set_exception(error)
        else:
            sites.set_result(tuple(Site(site.file, site.line, end_line=site.end_line) for site in found))

    threading.Thread(target=find, daemon=True).start()
    return sites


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
    writable: Sequence[PathLike]
    no_sandbox: bool
    show_values: bool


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
    writable: Sequence[PathLike] = (),
    no_sandbox: bool = False,
    show_values: bool = False,
    observer: Observer,
) -> Plan:
    methods, deadline = inputs.start_methods(start_methods), inputs.timeout(timeout)
    allowed = allow_list.read_allow_list(here / allow, signatures()) if allow else allow_list.AllowList()
    packages = _packages(inputs.words("requirements", requirements), no_deps, here.absolute())
    secrets.learn_from(packages.requirements)
    secrets.learn_from_folder(here)
    access = opening.access(here, network, writable, no_sandbox)
    if command is None:
        setups = set_up_suite(here, on, matrix, access, packages, observer)
    else:
        specs = inputs.environments(on, matrix, here, access)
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
        writable=tuple(writable if is_here else access.writable),
        no_sandbox=no_sandbox,
    )
    rerun = _Rerun(methods, options, None if is_here else os.path.relpath(root, here.resolve()))
    return Plan(root, jobs, methods, python, allowed, all_tests, rerun, access, show_values)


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


def _status(cells: Sequence[Cell]) -> ExitStatus:
    if failed := harness_status(cells, [cell.environment.name for cell in cells]):
        return failed
    if any(cell.is_surprise for cell in cells):
        return ExitStatus.PROBLEM
    if any(cell.outcome is Outcome.UNSURE for cell in cells):
        return ExitStatus.UNTESTED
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


def _write(out: Path, results: Results, plan: Plan) -> None:
    withholder = Withholder(plan.root)

    def bug_report(written: Results) -> str:
        public = withholder.without_output(written)
        return markdown.bug_report(public, public.scenarios[0].title)

    written = results if plan.shows_values else withholder.for_files(results)
    output.write(out, written, dict(zip(_FURTHER_FILES, (bug_report, junit.junit, _findings), strict=True)))
