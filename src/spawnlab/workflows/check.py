"""`check`: the user's own command under every start method."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from spawnlab import __version__
from spawnlab.config import allow_list
from spawnlab.diagnosis.refinement import names_of
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import ExitStatus, UsageError
from spawnlab.execution.piped_input import PipedInput
from spawnlab.files import write_atomically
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
)
from spawnlab.project.own_code import own_packages
from spawnlab.project.requirements import included_file
from spawnlab.reporting import markdown
from spawnlab.results.masking import masker
from spawnlab.runners.interpreters import interpreter_of
from spawnlab.workflows import inputs, output
from spawnlab.workflows.cells import harness_status, rerun_options
from spawnlab.workflows.debugging import start_logging
from spawnlab.workflows.folders import Folders
from spawnlab.workflows.inputs import PathLike
from spawnlab.workflows.progress import Interrupted, Observer
from spawnlab.workflows.trial import Subject, try_all


def check(
    command: Sequence[PathLike],
    *,
    cwd: PathLike | None = None,
    on: Sequence[str] = (),
    matrix: PathLike | None = None,
    start_methods: Sequence[str] = (),
    requirements: Sequence[str] = (),
    no_deps: bool = False,
    override_pins: bool = False,
    allow: PathLike | None = None,
    timeout: float | None = None,
    network: bool = False,
    stdin: bytes | BinaryIO | None = None,
    out: PathLike | None = None,
    observer: Observer | None = None,
) -> Results:
    """Runs a command in `cwd` under each start method, several times, as `spawnlab check` does.

    The keywords are that command's options, with `requirements` for `--with`; relative paths start at `cwd`.
    Every run is given all of `stdin`. It prints nothing, and writes a report only to `out`.
    Raises UsageError for bad input, and Interrupted on Ctrl-C.
    """
    start_logging()
    here = inputs.folder(cwd)
    specs, methods = inputs.environments(on, matrix, here, network), inputs.start_methods(start_methods)
    allowed = allow_list.read_allow_list(here / allow, signatures()) if allow else allow_list.AllowList()
    packages = _packages(inputs.words("requirements", requirements), no_deps, here.absolute())
    job = _job(inputs.words("command", command), packages, inputs.timeout(timeout), override_pins)
    python = _interpreter(job, specs)
    options = [f"--with={requirement}" for requirement in requirements] + inputs.as_options(
        matrix=matrix, timeout=timeout, no_deps=no_deps, override_pins=override_pins, network=network
    )
    assess = partial(_assess, allowed, methods, [*options, "--", *job.command])
    if out is not None:
        output.prepare(here / out)

    with ExitStack() as stack:
        folders = stack.enter_context(closing(Folders(here, specs)))
        if stdin is not None:
            job = replace(job, stdin=stack.enter_context(closing(PipedInput(stdin))).folder)
        # Those that have a fork come first, so that the others can be compared with it.
        in_order = sorted(specs, key=lambda spec: spec.os == "windows")
        subjects = [
            Subject(*CHECK, job, one, methods, assess, files_for_run=partial(folders.for_run, one))
            for one in in_order
        ]
        cells, interrupted = try_all(subjects, observer or Observer(), command_python=python)
        cells = _noting(folders.spoilt_files(), cells)

    status = ExitStatus.INTERRUPTED if interrupted else _status(cells)
    results = Results(cells, (_info(job),), __version__, interrupted, status)
    if out is not None:
        _write(here / out, results)
    if interrupted:
        raise Interrupted(results)
    return results


def _packages(requirements: tuple[str, ...], no_deps: bool, here: Path) -> Packages:
    for requirement in requirements:
        file = included_file(requirement)
        if file and "://" not in file and not (here / file).is_file():
            raise UsageError(f"--with {requirement}: no such file")
    return Packages(requirements, no_deps, here)


def _job(command: tuple[str, ...], packages: Packages, timeout: float | None, override_pins: bool) -> Job:
    if not command:
        raise UsageError("the command is empty")
    return Job(
        command,
        Files(packages.base),
        packages,
        timeout=timeout,
        override_pins=override_pins,
        own_packages=own_packages(packages.base, packages),
    )


def _interpreter(job: Job, specs: Sequence[EnvironmentSpec]) -> str | None:
    """The command's own Python, if bare `local` needs it."""
    if not any(spec.runner == "local" and spec.python is None for spec in specs):
        return None
    program = job.command[0]
    path = program if Path(program).name == program else str(job.files.root / program)
    found = shutil.which(path)
    if not found and not job.packages.requirements:
        hint = f"; for a script, use: -- python {program}" if program.endswith(".py") else ""
        raise UsageError(f"the command {program!r} was not found, or is not executable{hint}")
    return interpreter_of(Path(found or path))


def _assess(
    allowed: allow_list.AllowList, methods: Sequence[str], arguments: Sequence[str], cell: Cell
) -> Cell:
    cell = replace(cell, rerun=shlex.join(["spawnlab", "check", *rerun_options(cell, methods), *arguments]))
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


def _info(job: Job) -> ScenarioInfo:
    command = masker()(shlex.join(job.command))
    return ScenarioInfo(CHECK[0], command, listings=(Listing(CHECK[1], command),))


def _write(folder: Path, results: Results) -> None:
    output.write(folder, results)
    write_atomically(folder / "issue.md", markdown.bug_report(results, results.scenarios[0].title))
    causes = (finding for cell in results.cells for finding in cell.findings if finding.role is Role.CAUSE)
    write_atomically(folder / "findings.txt", allow_list.text_of(causes))
