"""`bisect`: the release of a package, or of Python, that broke or mended a command."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, Unpack

from spawnlab.bisecting.narrowing import Listener, narrow
from spawnlab.bisecting.subjects import PackageReleases, PythonVersions, Setting
from spawnlab.errors import UnavailableError
from spawnlab.execution.piped_input import piped_folder
from spawnlab.model import Outcome, Results
from spawnlab.results import secrets
from spawnlab.results.bisection import Bisection
from spawnlab.results.withholding import Withholder
from spawnlab.steps import inputs, opening, output
from spawnlab.steps.check_plan import CheckOptions, access_of, packages_of, plan_check
from spawnlab.steps.debugging import start_logging
from spawnlab.steps.inputs import PathLike
from spawnlab.steps.progress import Interrupted, Observer


@secrets.forgotten_afterwards()
def bisect(
    name: str,
    command: Sequence[PathLike],
    *,
    first: str | None = None,
    last: str | None = None,
    cwd: PathLike | None = None,
    stdin: bytes | BinaryIO | None = None,
    out: PathLike | None = None,
    listener: Listener | None = None,
    **options: Unpack[CheckOptions],
) -> Bisection:
    """Checks the command with one version of a package, or of "python", after another, as `spawnlab bisect` does.

    The other keywords are `check`'s. It prints nothing, and writes the report of the failing version only to `out`.
    """
    start_logging()
    here, listener = inputs.folder(cwd).resolve(), listener or Listener()
    given = Setting(tuple(options.get("on", ())), packages_of(here, options).requirements)
    is_python = name.lower() == "python"
    subject = (
        PythonVersions(first, last, given) if is_python else PackageReleases(name, first, last, given, here)
    )
    if out is not None:
        output.prepare(here / out)
    for warning in opening.warning(access_of(here, options), ", for each version that is tried"):
        listener.note(warning)
    listener.planned(subject.name, subject.versions)
    with piped_folder(stdin) as piped:
        found = narrow(subject, partial(_check, command, here, piped, options), listener)
    listener.answered(found)
    results = found.boundary.bad.results if found.boundary and not found.interrupted else None
    if results and out is not None:
        output.write(
            here / out, results if options.get("show_values") else Withholder(here).for_files(results)
        )
    return found


def _check(
    command: Sequence[PathLike], here: Path, piped: Path | None, options: CheckOptions, setting: Setting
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
