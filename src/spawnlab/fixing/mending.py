"""From a checked command to a verified patch, or to the reason why there is none."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from spawnlab.errors import ExitStatus, HarnessError
from spawnlab.fixing.files import changed_since, own_sources, script_of, write_all
from spawnlab.fixing.rewrites.diff import unified_diff
from spawnlab.fixing.standard import NoStandardError, standard_for
from spawnlab.model import ORDINARY, Difference, Finding, Results, Role
from spawnlab.results.masking import masked_finding, masker
from spawnlab.steps.checker import Checker
from spawnlab.steps.progress import Observer

if TYPE_CHECKING:
    from spawnlab.fixing.search import State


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
    left: tuple[Finding, ...] = ()  # the causes that the patch does not mend; `verdict` then says why
    is_a_stopgap: bool = False  # the patch pins fork
    has_a_stopgap: bool = False  # `stopgap` may get through what is not mended
    is_applied: bool = False
    not_applied: str | None = None  # why, though that was asked for

    @property
    def diff(self) -> str:
        """The patch for reading. It is masked, so it may not apply."""
        text = self.patch.decode("utf-8", "backslashreplace").replace("\r\n", "\n")
        return _masked(message=text).message


def mend(checker: Checker, observer: Observer, stopgap: bool) -> tuple[Fix, Mapping[str, bytes]]:
    """Returns the fix, and the original contents of the files that it changes."""
    original, plan, mask = checker.original(), checker.plan, masker()
    unmended = partial(Fix, ExitStatus.PROBLEM, folder=plan.root, before=original.results)
    if original.results.exit_status is ExitStatus.HARNESS:
        return replace(unmended("the command could not be checked"), exit_status=ExitStatus.HARNESS), {}
    cells = original.results.cells
    # Beside a failure, only a doubt about fork stands in the way: its run shows what the program should do.
    in_the_way = (cell for cell in cells if cell.start_method == "fork" or not original.causes())
    if doubts := [doubt for cell in in_the_way for doubt in cell.doubts]:
        return unmended(f"no patch can be verified, since {doubts[0]}"), {}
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

    from spawnlab.fixing.rewrites.catalogue import stopgaps_for  # LibCST takes a while to import
    from spawnlab.fixing.rewrites.sources import Sources
    from spawnlab.fixing.search import Search, State

    command = next(iter(plan.jobs.values())).command
    script = script_of(command, plan.root)
    originals = own_sources(plan.root, command, script)
    sources = Sources(originals, script)
    search = Search(checker, standard, lambda message: observer.note(mask(message)))
    start = State(sources, original)
    found = search.run(start)
    if found and not found.repairs:
        if original.results.exit_status is not ExitStatus.OK:
            return unmended("what fails does so under every method, and has nothing to do with processes"), {}
        return replace(unmended("all that was found is on the allow-list"), exit_status=ExitStatus.OK), {}
    if found:
        return _offered(
            found, Fix(ExitStatus.OK, standard.claim(found.checked), plan.root, original.results), originals
        )
    end = search.furthest
    assert end
    why = mask("; ".join(sources.obstacles.values()) or end.objection.text)
    best = search.partly(start) or start
    if stopgap and (pinned := search.with_stopgaps(best)):
        claim = f"on Linux, whichever method is the default, {standard.claim(pinned.checked)}"
        return _offered(
            pinned, Fix(ExitStatus.OK, claim, plan.root, original.results, is_a_stopgap=True), originals
        )
    why += "; nor is a pin of fork verified at any start site in own code" if stopgap else ""
    left = search.problems(best)
    can_pin = not stopgap and bool(left) and all(any(stopgaps_for(one, best.sources)) for one in left)
    result = replace(unmended(why), has_a_stopgap=can_pin)
    if best.repairs:
        findings = {one.finding.key.in_any_test(): masked_finding(one.finding, mask) for one in left}
        return _offered(best, replace(result, left=tuple(findings.values())), originals)
    return replace(
        result,
        steps=tuple(Step(one.file, mask(one.summary)) for one in end.state.repairs),
        after=end.state.checked.results if end.state.repairs else None,
        differences=() if end.problems else _masked(differences=end.objection.differences).differences,
    ), {}


def _offered(found: State, result: Fix, originals: Mapping[str, bytes]) -> tuple[Fix, Mapping[str, bytes]]:
    files, mask = found.sources.changed, masker()
    return replace(
        result,
        is_verified=True,
        files=files,
        patch=b"".join(unified_diff(name, originals[name], data) for name, data in sorted(files.items())),
        steps=tuple(
            Step(one.file, mask(one.summary), one.caveat and mask(one.caveat)) for one in found.repairs
        ),
        after=found.checked.results,
    ), {name: originals[name] for name in files}


def _masked(message: str = "", differences: tuple[Difference, ...] = ()) -> Finding:
    """As a finding is, which also hides what the program assigns to a name such as `password`."""
    return masked_finding(Finding(ORDINARY, Role.CAUSE, message, differences=differences), masker())


def applied(result: Fix, originals: Mapping[str, bytes]) -> Fix:
    if changed := changed_since(result.folder, originals):
        why = f"{', '.join(changed)} changed while fix ran, so no file was written; run it again"
        return replace(result, exit_status=ExitStatus.PROBLEM, not_applied=why)
    try:
        write_all(result.folder, result.files)
    except HarnessError as error:
        return replace(result, exit_status=error.status, not_applied=str(error))
    return replace(result, is_applied=True)
