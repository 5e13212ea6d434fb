"""`fix`: a patch for what `check` finds, offered only once it has been verified."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, Unpack

from spawnlab.config.versions import is_version
from spawnlab.errors import HarnessError, UsageError
from spawnlab.execution.piped_input import piped_folder
from spawnlab.fixing.mending import Fix, applied, mend
from spawnlab.results import secrets
from spawnlab.steps import inputs, output
from spawnlab.steps.check_plan import CheckOptions, Plan, plan_check
from spawnlab.steps.checker import Checker
from spawnlab.steps.debugging import start_logging
from spawnlab.steps.inputs import PathLike
from spawnlab.steps.own_files import is_replaceable
from spawnlab.steps.progress import Observer

PATCH = "fix.patch"
_PREAMBLE = b"Verified by spawnlab fix. Apply it with `git apply` or `patch -p1`.\n\n"


@secrets.forgotten_afterwards()
def fix(
    command: Sequence[PathLike] | None = None,
    *,
    cwd: PathLike | None = None,
    apply: bool = False,
    stopgap: bool = False,
    stdin: bytes | BinaryIO | None = None,
    out: PathLike | None = None,
    observer: Observer | None = None,
    **options: Unpack[CheckOptions],
) -> Fix:
    """Looks for a patch with which every start method does what fork did, as `spawnlab fix` does.

    With `stopgap`, it pins fork where no rewrite is verified.
    It runs the command and variants of it many times, in the sandbox. The other keywords are `check`'s.
    It prints nothing, writes fix.patch only to `out`, and changes the user's files only if told to `apply`.
    Raises UsageError for bad input, and Interrupted on Ctrl-C.
    """
    start_logging()
    if apply and options.get("package"):
        raise UsageError(
            "--apply cannot change a release that --package has fetched; take fix.patch to its source"
        )
    here, observer = inputs.folder(cwd), observer or Observer()
    if command and inputs.words("command", command)[0].endswith(".ipynb"):
        raise UsageError("fix rewrites Python files, not notebooks; `spawnlab check` has advice for this one")
    plan = _plan_with_a_reference(command, here, options, observer)
    if out is not None:
        output.prepare_for(here / out, [PATCH])
        (here / out / PATCH).unlink(missing_ok=True)  # an earlier one must not pass for this run's

    plan.warn(observer, ", and as many again for each patch that is tried")
    observer.planned(len(plan.jobs) * len(plan.methods))
    with piped_folder(stdin) as piped:
        result, originals = mend(Checker(plan, piped, observer), observer, stopgap)

    if out is not None and result.is_verified:
        _write_patch(here / out / PATCH, result.patch)
    return applied(result, originals) if apply and result.is_verified else result


def _plan_with_a_reference(
    command: Sequence[PathLike] | None, here: Path, options: CheckOptions, observer: Observer
) -> Plan:
    """Adds the methods and the environment that show what the program should do."""
    options = {**options, "start_methods": _with_both_kinds(options.get("start_methods", ()))}
    plan = plan_check(command, here, options, observer)
    if reference := _environment_with_fork(plan):
        observer.note(f"Windows has no fork, so {reference} is added, to show what fork does.")
        options["on"] = [reference, *(setup.spec.name for setup in plan.jobs)]
        plan = plan_check(command, here, options, observer)
    return plan.for_variants()


def _with_both_kinds(methods: Sequence[str]) -> tuple[str, ...]:
    """Fork shows what the program should do, and spawn does where fork is at fault."""
    asked = inputs.start_methods(methods)
    return ("fork", "spawn") if asked == ("fork",) else ("fork", *asked)


def _environment_with_fork(plan: Plan) -> str | None:
    """One to add, if all that were asked for are Windows."""
    specs = [setup.spec for setup in plan.jobs]
    if sys.platform == "win32" or any(spec.os != "windows" for spec in specs):
        return None
    return f"local:{specs[0].python}" if is_version(specs[0].python or "") else "local"


def _write_patch(file: Path, patch: bytes) -> None:
    """As bytes, since each file in it keeps its own encoding."""
    if not is_replaceable(file):
        raise UsageError(f"{file} was not written by spawnlab; move it, or give --out another folder")
    partial_file = file.with_name(f".{file.name}.partial")
    try:
        partial_file.write_bytes(_PREAMBLE + patch)
        partial_file.replace(file)
    except OSError as error:
        partial_file.unlink(missing_ok=True)
        raise HarnessError(f"cannot write {file}: {error.strerror}") from None
