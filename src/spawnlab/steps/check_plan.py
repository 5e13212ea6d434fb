"""Reads `check`'s options into a plan of what to run, and turns its cells into results."""

from __future__ import annotations

import os
import re
import shlex
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from spawnlab import __version__
from spawnlab.config import allow_list
from spawnlab.config.narrowing import narrowing
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import ExitStatus, UsageError
from spawnlab.guest.protocol import RUN_FOLDER
from spawnlab.model import (
    CHECK,
    Access,
    Author,
    Cell,
    Files,
    Job,
    Listing,
    Narrowing,
    Outcome,
    Packages,
    Results,
    Role,
    ScenarioInfo,
    Site,
)
from spawnlab.project.own_code import own_packages
from spawnlab.project.requirement_lines import moved
from spawnlab.project.requirements import included_file, path_in
from spawnlab.project.start_sites import start_sites
from spawnlab.results import secrets
from spawnlab.results.masking import masker
from spawnlab.runners.interpreters import find_program, interpreter_of
from spawnlab.steps import fetching, inputs, notebook, opening
from spawnlab.steps.cells import harness_status, rerun_options
from spawnlab.steps.inputs import PathLike
from spawnlab.steps.narrowing import from_the_root, without_own_filter
from spawnlab.steps.progress import Observer
from spawnlab.steps.recovery import as_set_up_errors
from spawnlab.steps.suite_setup import Setup, set_up_suite
from spawnlab.steps.trial import Subject, try_all

_MISSING_COMMAND = re.compile(r"the command '(.+)' is not on this environment's PATH")
_MISSING_MODULE = re.compile(r".*python[\w.]*: No module named (\w+)")


class CheckOptions(TypedDict, total=False):
    """The options of `check` that say what runs. `fix`, `reduce` and `bisect` have them too."""

    on: Sequence[str]
    matrix: PathLike | None
    start_methods: Sequence[str]
    requirements: Sequence[str]  # --with
    expression: str | None  # -k
    tests: Sequence[str]  # --test
    package: str | None
    no_deps: bool
    override_pins: bool
    all_tests: bool
    allow: PathLike | None
    timeout: float | None
    network: bool
    writable: Sequence[PathLike]
    no_sandbox: bool
    show_values: bool


@dataclass(frozen=True)
class Plan:
    """What a check runs, once its arguments have been read."""

    root: Path
    jobs: Mapping[Setup, Job]
    methods: tuple[str, ...]
    python: str | None  # the command's own, if it runs in bare `local`
    allowed: allow_list.AllowList
    rerun: _Rerun
    access: Access
    shows_values: bool  # in the files too
    was_set_up: bool = (
        False  # the environment is spawnlab's choice, and so a lack in it is not the program's fault
    )

    def warn(self, observer: Observer, further: str = "") -> None:
        """Says how many runs may have real effects, if the sandbox is open."""
        for warning in opening.warning(self.access, further):
            observer.note(masker()(warning))

    def for_variants(self) -> Plan:
        """Returns the plan of a job that goes on to run other programs than the user's own."""
        return self._with_jobs(author=Author.VARIANT)

    def for_publishing(self) -> Plan:
        """Returns the plan whose verdict must be confirmed by runs without the probe."""
        return self._with_jobs(needs_confirming=True)

    def _with_jobs(self, **changes: Any) -> Plan:
        return replace(self, jobs={setup: replace(job, **changes) for setup, job in self.jobs.items()})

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
            )
            for setup, job in sorted(self.jobs.items(), key=lambda pair: pair[0].spec.os == "windows")
        ]

    def run(self, piped: Path | None, observer: Observer) -> Results:
        observer.planned(len(self.jobs) * len(self.methods))
        return self.results(*try_all(self.subjects(piped), observer, command_python=self.python))

    def results(self, cells: tuple[Cell, ...], interrupted: bool) -> Results:
        cells = as_set_up_errors(cells) if self.was_set_up else cells
        status = ExitStatus.INTERRUPTED if interrupted else _status(cells, self.allowed)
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


def plan_check(
    command: Sequence[PathLike] | None, here: Path, options: CheckOptions, observer: Observer
) -> Plan:
    """With no command, it finds the project's tests. Raises UsageError for bad input."""
    if unknown := options.keys() - CheckOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    methods = inputs.start_methods(options.get("start_methods", ()))
    allow, access = options.get("allow"), access_of(here, options)
    allowed = allow_list.read_allow_list(here / allow, signatures()) if allow else allow_list.AllowList()
    timeout = inputs.timeout(options.get("timeout"))
    narrowed = narrowing(options.get("expression"), inputs.words("tests", options.get("tests", ())))
    setups = _setups(command, here, options, access, narrowed, observer)
    root = setups[0].packages.base
    narrowed = from_the_root(narrowed, here, root)
    jobs = {setup: _job(notebook.as_program(setup), timeout, narrowed, options) for setup in setups}
    python = next((_interpreter(job) for setup, job in jobs.items() if setup.uses_commands_python), None)
    rerun = _rerun(methods, options, access, here, root)
    return Plan(
        root,
        jobs,
        methods,
        python,
        allowed,
        rerun,
        access,
        options.get("show_values", False),
        command is None,
    )


def access_of(here: Path, options: CheckOptions) -> Access:
    network, no_sandbox = options.get("network", False), options.get("no_sandbox", False)
    return opening.access(here, network, options.get("writable", ()), no_sandbox)


def packages_of(here: Path, options: CheckOptions) -> Packages:
    requirements = tuple(map(_from_home, inputs.words("requirements", options.get("requirements", ()))))
    secrets.learn_from(requirements)
    for requirement in requirements:
        file = included_file(requirement)
        if file and "://" not in file and not (here / file).is_file():
            raise UsageError(f"--with {requirement}: no such file")
    return Packages(requirements, options.get("no_deps", False), here.absolute())


def _from_home(requirement: str) -> str:
    """A report's command has `~` for the home folder, inside a word that no shell expands."""
    file = included_file(requirement)
    if file and file.startswith("~/"):
        return requirement.replace(file, Path(file).expanduser().as_posix())
    return requirement


def _setups(
    command: Sequence[PathLike] | None,
    here: Path,
    options: CheckOptions,
    access: Access,
    narrowed: Narrowing,
    observer: Observer,
) -> list[Setup]:
    on, matrix, packages = options.get("on", ()), options.get("matrix"), packages_of(here, options)
    secrets.learn_from_folder(here)
    fetched = fetching.source_of(package, here, observer) if (package := options.get("package")) else None
    if fetched:
        packages = replace(
            packages, requirements=(*fetching.indexes_of(here, fetched), *packages.requirements)
        )
    if command is None:
        setups = set_up_suite(here, on, matrix, access, packages, observer, narrowed, fetched)
    else:
        if fetched:
            lines = (
                one if path_in(one) == "." else moved(one, here, fetched) for one in packages.requirements
            )
            packages = replace(packages, requirements=tuple(lines), base=fetched)
        specs = inputs.environments(on, matrix, here, access)
        setups = [Setup(spec, inputs.words("command", command), packages) for spec in specs]
    for setup in setups:
        secrets.learn_from(setup.command)
    return setups


def _rerun(methods: Sequence[str], options: CheckOptions, access: Access, here: Path, root: Path) -> _Rerun:
    is_here, matrix = root == here.absolute(), options.get("matrix")
    switches = ("timeout", "no_deps", "override_pins", "all_tests", "network")
    words = inputs.as_options(
        matrix=matrix if is_here or not matrix else (here / matrix).absolute(),
        **{name: options.get(name) for name in switches},
        writable=tuple(options.get("writable", ()) if is_here else access.writable),
        no_sandbox=options.get("no_sandbox"),
    )
    words += ["-k", expression] if (expression := options.get("expression")) else []
    words += [f"--test={test}" for test in options.get("tests", ())]
    words += [f"--package={package}"] if (package := options.get("package")) else []
    return _Rerun(methods, words, None if is_here or package else os.path.relpath(root, here.resolve()))


def _job(setup: Setup, timeout: float | None, narrowed: Narrowing, options: CheckOptions) -> Job:
    command = setup.command if narrowed == Narrowing() else without_own_filter(setup.command)
    packages = setup.packages
    if not command:
        raise UsageError("the command is empty")
    return Job(
        command,
        Files(packages.base),
        packages,
        setup.variables,
        timeout=timeout,
        override_pins=options.get("override_pins", False),
        own_packages=own_packages(packages.base, packages),
        narrowing=narrowed,
        runs_every_test=True,
        chooses_tests=not options.get("all_tests"),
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
        variables = [
            f"{name}=" + '"$PWD"'.join(part and shlex.quote(part) for part in value.split(RUN_FOLDER))
            for name, value in setup.variables
        ]
        line = " ".join([*variables, shlex.join(["spawnlab", "check", *words])])
        return f"cd {shlex.quote(self.folder)} && {line}" if self.folder else line


def _assess(allowed: allow_list.AllowList, rerun: Callable[[Cell], str], cell: Cell) -> Cell:
    cell = _with_install_hint(replace(cell, rerun=rerun(cell)))
    if not cell.outcome.is_verdict:
        return cell
    causes = [finding for finding in cell.findings if finding.role is Role.CAUSE]
    if causes and all(allowed.allows(cause) for cause in causes):
        return replace(cell, expected=True, expectation="only findings on the allow-list")
    return replace(cell, expected=not cell.outcome.is_broken, expectation="pass")


def _status(cells: Sequence[Cell], allowed: allow_list.AllowList) -> ExitStatus:
    if failed := harness_status(cells, [cell.environment.name for cell in cells]):
        return failed
    if any(cell.is_surprise for cell in cells):
        return ExitStatus.PROBLEM
    if any(cell.outcome is Outcome.UNSURE for cell in cells):
        return ExitStatus.UNTESTED
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    pins = [pin for cell in ran for pin in cell.pins if pin.method == "fork"]
    is_accepted = any(cell.outcome.is_broken for cell in ran) or (pins and all(map(allowed.allows_pin, pins)))
    all_tested = is_accepted or (ran and all(cell.outcome is not Outcome.UNTESTED for cell in ran))
    return (
        ExitStatus.OK if all_tested or any(cell.tested_a_fresh_child for cell in ran) else ExitStatus.UNTESTED
    )


def _info(setup: Setup) -> ScenarioInfo:
    command = masker()(shlex.join(setup.command))
    return ScenarioInfo(CHECK[0], command, listings=(Listing(CHECK[1], command),))
