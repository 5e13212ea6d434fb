"""`fix`: a patch for what `check` finds, offered only once it has been verified."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, Unpack

from spawnlab.config.versions import is_version
from spawnlab.errors import ExitStatus, HarnessError, UsageError
from spawnlab.execution.piped_input import PipedInput
from spawnlab.model import ORDINARY, Difference, Finding, Results, Role
from spawnlab.repairs.diff import unified_diff
from spawnlab.results import secrets
from spawnlab.results.masking import masked_finding, masker
from spawnlab.workflows import fix_files, inputs, output
from spawnlab.workflows.check import Plan, PlanOptions, plan_check
from spawnlab.workflows.debugging import start_logging
from spawnlab.workflows.fix_checks import Checked, Checker
from spawnlab.workflows.fix_standard import NoStandardError, standard_for
from spawnlab.workflows.inputs import PathLike
from spawnlab.workflows.own_files import is_replaceable
from spawnlab.workflows.progress import Observer

PATCH = "fix.patch"
_PREAMBLE = b"Verified by spawnlab fix. Apply it with `git apply` or `patch -p1`.\n\n"


@dataclass(frozen=True)
class Step:
    """One rewrite."""

    file: str
    summary: str
    caveat: str | None = None  # what the runs cannot show, and a reader should make sure of


@dataclass(frozen=True)
class Fix:
    """`files` and `patch` are empty unless it `is_verified`. They alone are not masked."""

    exit_status: ExitStatus
    verdict: str  # what was shown, or why there is no patch
    folder: Path  # that the files' names start at
    before: Results
    is_verified: bool = False
    files: Mapping[str, bytes] = field(default_factory=dict)  # their new contents
    patch: bytes = b""
    steps: tuple[Step, ...] = ()  # of the patch, or else of the attempt that got furthest
    after: Results | None = None  # the check after those steps
    differences: tuple[Difference, ...] = ()  # for which that attempt was turned down
    is_applied: bool = False
    not_applied: str | None = None  # why, though that was asked for

    @property
    def diff(self) -> str:
        """The patch for reading. It is masked, so it may not apply."""
        text = self.patch.decode("utf-8", "backslashreplace").replace("\r\n", "\n")
        return _masked(message=text).message


@secrets.forgotten_afterwards()
def fix(
    command: Sequence[PathLike] | None = None,
    *,
    cwd: PathLike | None = None,
    apply: bool = False,
    stdin: bytes | BinaryIO | None = None,
    out: PathLike | None = None,
    observer: Observer | None = None,
    **options: Unpack[PlanOptions],
) -> Fix:
    """Looks for a patch with which every start method does what fork did, as `spawnlab fix` does.

    It runs the command and variants of it many times, in the sandbox. The other keywords are `check`'s.
    It prints nothing, writes fix.patch only to `out`, and changes the user's files only if told to `apply`.
    Raises UsageError for bad input, and Interrupted on Ctrl-C.
    """
    start_logging()
    here, observer = inputs.folder(cwd), observer or Observer()
    if command and inputs.words("command", command)[0].endswith(".ipynb"):
        raise UsageError("fix rewrites Python files, not notebooks; `spawnlab check` has advice for this one")
    options["start_methods"] = _with_both_kinds(options.get("start_methods", ()))
    plan = plan_check(command, here, **options, observer=observer)
    if reference := _environment_with_fork(plan):
        observer.note(f"Windows has no fork, so {reference} is added, to show what fork does.")
        options["on"] = [reference, *(setup.spec.name for setup in plan.jobs)]
        plan = plan_check(command, here, **options, observer=observer)
    plan = plan.for_variants()
    if out is not None:
        output.prepare_for(here / out, [PATCH])
        (here / out / PATCH).unlink(missing_ok=True)  # an earlier one must not pass for this run's

    plan.warn(observer, ", and as many again for each patch that is tried")
    observer.planned(len(plan.jobs) * len(plan.methods))
    with ExitStack() as stack:
        piped = None if stdin is None else stack.enter_context(closing(PipedInput(stdin))).folder
        checker = Checker(plan, piped, observer)
        result, originals = _mended(checker.original(), checker, observer)

    if out is not None and result.is_verified:
        _write_patch(here / out / PATCH, result.patch)
    return _applied(result, originals) if apply and result.is_verified else result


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


def _mended(original: Checked, checker: Checker, observer: Observer) -> tuple[Fix, Mapping[str, bytes]]:
    """With the original contents of the files that it changes."""
    plan, mask = checker.plan, masker()
    unmended = partial(Fix, ExitStatus.PROBLEM, folder=plan.root, before=original.results)
    if original.results.exit_status is ExitStatus.HARNESS:
        return replace(unmended("the command could not be checked"), exit_status=ExitStatus.HARNESS), {}
    if doubts := [doubt for cell in original.results.cells for doubt in cell.doubts]:
        return unmended(f"no patch can be verified, since {doubts[0].question}; {doubts[0].settle_by}"), {}
    if original.results.exit_status is ExitStatus.UNTESTED:
        return unmended("nothing was tested, so nothing is known"), {}
    if original.results.exit_status is ExitStatus.OK and not original.causes():
        return replace(
            unmended("the check finds no failure and no difference"), exit_status=ExitStatus.OK
        ), {}
    try:
        standard = standard_for(original, checker)
    except NoStandardError as error:
        return unmended(str(error)), {}

    from spawnlab.repairs.sources import Sources  # LibCST takes a while to import
    from spawnlab.workflows.fix_search import Search, State

    command = next(iter(plan.jobs.values())).command
    script = fix_files.script_of(command, plan.root)
    originals = fix_files.own_sources(plan.root, command, script)
    sources = Sources(originals, script)
    search = Search(checker, standard, lambda message: observer.note(mask(message)))
    found = search.run(State(sources, original))
    if found is None:
        assert search.furthest
        end = search.furthest
        why = "; ".join(sources.obstacles.values()) or (
            end.objection.text
            if not end.problems
            else _no_rewrite([one.finding.signature for one in end.problems])
        )
        return unmended(
            mask(why),
            steps=tuple(Step(one.file, mask(one.summary)) for one in end.state.repairs),
            after=end.state.checked.results if end.state.repairs else None,
            differences=() if end.problems else _masked(differences=end.objection.differences).differences,
        ), {}
    if not found.repairs:
        if original.results.exit_status is not ExitStatus.OK:
            return unmended("what fails does so under every method, and has nothing to do with processes"), {}
        return replace(unmended("all that was found is on the allow-list"), exit_status=ExitStatus.OK), {}
    files = found.sources.changed
    return Fix(
        ExitStatus.OK,
        standard.claim(found.checked),
        plan.root,
        original.results,
        is_verified=True,
        files=files,
        patch=b"".join(unified_diff(name, originals[name], data) for name, data in sorted(files.items())),
        steps=tuple(
            Step(one.file, mask(one.summary), one.caveat and mask(one.caveat)) for one in found.repairs
        ),
        after=found.checked.results,
    ), {name: originals[name] for name in files}


def _no_rewrite(signatures: Sequence[str]) -> str:
    return f"no safe rewrite is known for this case of {' and '.join(dict.fromkeys(signatures))}"


def _masked(message: str = "", differences: tuple[Difference, ...] = ()) -> Finding:
    """As a finding is, which also hides what the program assigns to a name such as `password`."""
    return masked_finding(Finding(ORDINARY, Role.CAUSE, message, differences=differences), masker())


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


def _applied(result: Fix, originals: Mapping[str, bytes]) -> Fix:
    if changed := fix_files.changed_since(result.folder, originals):
        why = f"{', '.join(changed)} changed while fix ran, so no file was written; run it again"
        return replace(result, exit_status=ExitStatus.PROBLEM, not_applied=why)
    try:
        fix_files.write_all(result.folder, result.files)
    except HarnessError as error:
        return replace(result, exit_status=error.status, not_applied=str(error))
    return replace(result, is_applied=True)
