"""`bisect`: the release of a package, or of Python, that broke or mended a command."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

from spawnlab.bisecting.narrowing import Listener, narrow
from spawnlab.bisecting.subjects import PackageReleases, PythonVersions, Setting
from spawnlab.errors import ExitStatus, UnavailableError
from spawnlab.execution.piped_input import piped_folder
from spawnlab.model import Outcome, Results
from spawnlab.results import secrets
from spawnlab.results.bisection import Bisection, Step
from spawnlab.results.withholding import Withholder
from spawnlab.steps import inputs, opening, output
from spawnlab.steps.check_plan import CheckOptions, access_of, packages_of, plan_check
from spawnlab.steps.debugging import start_logging
from spawnlab.steps.progress import Interrupted, Observer


@secrets.forgotten_afterwards()
def bisect(
    package: str,
    command: Sequence[str],
    options: CheckOptions,
    *,
    first: str | None,
    last: str | None,
    stdin: BinaryIO | None,
    out: Path,
    listener: Listener,
) -> Bisection:
    """Checks the command with one version after another. It makes sure that `write` will be able to use `out`."""
    start_logging()
    here = inputs.folder(None).resolve()
    given = Setting(tuple(options.get("on", ())), packages_of(here, options).requirements)
    is_python = package.lower() == "python"
    subject = (
        PythonVersions(first, last, given)
        if is_python
        else PackageReleases(package, first, last, given, here)
    )
    output.prepare(out)
    for warning in opening.warning(access_of(here, options), ", for each version that is tried"):
        listener.note(warning)
    listener.planned(subject.name, subject.versions)
    with piped_folder(stdin) as piped:
        return narrow(subject, partial(_check, command, here, piped, options), listener)


def write(bisection: Bisection, out: Path, show_values: bool = False) -> Step | None:
    """The report of the version that fails beside the boundary, which is returned."""
    bad = bisection.boundary.bad if bisection.boundary else None
    if bad and bad.results:
        output.write(out, bad.results if show_values else Withholder(Path()).for_files(bad.results))
    return bad


def exit_status(bisection: Bisection) -> ExitStatus:
    if bisection.interrupted:
        return ExitStatus.INTERRUPTED
    if bisection.boundary:
        return ExitStatus.OK
    statuses = {step.results.exit_status for step in bisection.tried if step.results}
    return ExitStatus.HARNESS if statuses == {ExitStatus.HARNESS} else ExitStatus.PROBLEM


def _check(
    command: Sequence[str], here: Path, piped: Path | None, options: CheckOptions, setting: Setting
) -> Results:
    options = {**options, "on": setting.on, "requirements": setting.requirements}
    results = plan_check(command, here, options, Observer()).for_variants().run(piped, Observer())
    if results.interrupted:
        raise Interrupted(results)
    if refused := next(
        (cell for cell in results.cells if cell.sandbox == "guard" and cell.outcome is Outcome.NOT_RUN), None
    ):
        raise UnavailableError(f"{refused.environment.name}: {refused.reason}")
    return results
