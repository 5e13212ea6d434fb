"""`check`: the user's own command under every start method."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, Unpack

from spawnlab.config import allow_list
from spawnlab.execution.piped_input import piped_folder
from spawnlab.model import (
    Outcome,
    Results,
    Role,
)
from spawnlab.reporting import junit, markdown
from spawnlab.results import secrets
from spawnlab.results.withholding import Withholder
from spawnlab.steps import inputs, output
from spawnlab.steps.check_plan import CheckOptions, Plan, plan_check
from spawnlab.steps.debugging import start_logging
from spawnlab.steps.inputs import PathLike
from spawnlab.steps.progress import Interrupted, Observer

_FURTHER_FILES = ("issue.md", "junit.xml", "findings.txt")


@secrets.forgotten_afterwards()
def check(
    command: Sequence[PathLike] | None = None,
    *,
    cwd: PathLike | None = None,
    stdin: bytes | BinaryIO | None = None,
    out: PathLike | None = None,
    observer: Observer | None = None,
    **options: Unpack[CheckOptions],
) -> Results:
    """Runs a command in `cwd` under each start method, several times, as `spawnlab check` does.

    With no command, it finds the project's tests and an environment for them, and tells `observer` its choices.
    The keywords are that command's options, with `requirements` for `--with`; relative paths start at `cwd`.
    Every run is given all of `stdin`. It prints nothing, and writes a report only to `out`.
    Raises UsageError for bad input, and Interrupted on Ctrl-C.
    """
    start_logging()
    here, observer = inputs.folder(cwd), observer or Observer()
    plan = plan_check(command, here, options, observer)
    if out is not None:
        output.prepare(here / out, _FURTHER_FILES)
    plan.warn(observer)
    with piped_folder(stdin) as piped:
        results = plan.run(piped, observer)
    if out is not None:
        _write(here / out, results, plan)
    if results.interrupted:
        raise Interrupted(results)
    return results


def _findings(results: Results) -> str:
    causes = [one for cell in results.cells for one in cell.findings if one.role is Role.CAUSE]
    pins = [pin for cell in results.cells if cell.outcome is Outcome.UNTESTED for pin in cell.pins]
    return allow_list.text_of(causes, pins)


def _write(out: Path, results: Results, plan: Plan) -> None:
    withholder = Withholder(plan.root)

    def bug_report(written: Results) -> str:
        public = withholder.without_output(written)
        return markdown.bug_report(public, public.scenarios[0].title)

    written = results if plan.shows_values else withholder.for_files(results)
    output.write(out, written, dict(zip(_FURTHER_FILES, (bug_report, junit.junit, _findings), strict=True)))
