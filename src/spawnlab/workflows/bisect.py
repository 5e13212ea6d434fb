"""`bisect`: the release of a package, or of Python, that broke or mended a command."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from spawnlab.errors import ExitStatus, UnavailableError, UsageError
from spawnlab.execution.piped_input import PipedInput
from spawnlab.model import Outcome, Results
from spawnlab.project.requirements import included_file
from spawnlab.results import secrets
from spawnlab.results.bisection import Bisection, Boundary, Side, Step
from spawnlab.results.withholding import Withholder
from spawnlab.workflows import inputs, opening, output
from spawnlab.workflows.bisecting import search
from spawnlab.workflows.bisecting.judging import judge, without_hollow_passes
from spawnlab.workflows.bisecting.subjects import PackageReleases, PythonVersions, Setting, Subject
from spawnlab.workflows.check import plan_check
from spawnlab.workflows.debugging import start_logging
from spawnlab.workflows.progress import Interrupted, Observer
from spawnlab.workflows.trial import try_all


class Listener:
    def planned(self, subject: str, versions: Sequence[str]) -> None:
        """The input is valid, and nothing has been installed yet."""

    def note(self, message: str) -> None:
        pass

    def trying(self, version: str) -> None:
        pass

    def tried(self, step: Step) -> None:
        pass


@secrets.forgotten_afterwards()
def bisect(
    package: str,
    command: Sequence[str],
    *,
    first: str | None = None,
    last: str | None = None,
    on: Sequence[str] = (),
    requirements: Sequence[str] = (),
    matrix: Path | None = None,
    allow: Path | None = None,
    stdin: BinaryIO | None = None,
    out: Path | None = None,
    listener: Listener | None = None,
    **check_options: Any,
) -> Bisection:
    """Checks the command with one version after another. It makes sure that `write` will be able to use `out`."""
    start_logging()
    here, listener = inputs.folder(None).resolve(), listener or Listener()
    secrets.learn_from(requirements)
    subject = _subject(package, first, last, Setting(tuple(on), tuple(requirements)), here)
    check_options |= {"matrix": matrix and here / matrix, "allow": allow and here / allow}
    if out is not None:
        output.prepare(out)
    network, no_sandbox = (check_options.get(name, False) for name in ("network", "no_sandbox"))
    access = opening.access(here, network, check_options.get("writable", ()), no_sandbox)
    for warning in opening.warning(access, ", for each version that is tried"):
        listener.note(warning)
    listener.planned(subject.name, subject.versions)
    with ExitStack() as stack:
        piped = stack.enter_context(closing(PipedInput(stdin))).folder if stdin else None
        return _narrow(subject, partial(_check, command, here, piped, check_options), listener)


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


def _subject(package: str, first: str | None, last: str | None, given: Setting, here: Path) -> Subject:
    for requirement in given.requirements:
        file = included_file(requirement)
        if file and "://" not in file and not (here / file).is_file():
            raise UsageError(f"--with {requirement}: no such file")
    if package.lower() == "python":
        return PythonVersions(first, last, given)
    return PackageReleases(package, first, last, given, here)


def _check(
    command: Sequence[str], here: Path, piped: Path | None, options: dict[str, Any], setting: Setting
) -> Results:
    plan = plan_check(
        command, here, on=setting.on, requirements=setting.requirements, observer=Observer(), **options
    )
    cells, interrupted = try_all(plan.for_variants().subjects(piped), Observer(), command_python=plan.python)
    results = plan.results(cells, interrupted)
    if interrupted:
        raise Interrupted(results)
    if refused := next(
        (cell for cell in cells if cell.sandbox == "guard" and cell.outcome is Outcome.NOT_RUN), None
    ):
        raise UnavailableError(f"{refused.environment.name}: {refused.reason}")
    return results


def _narrow(subject: Subject, run: Callable[[Setting], Results], listener: Listener) -> Bisection:
    versions, interrupted = subject.versions, False
    steps: dict[str, Step] = {}
    pythons: list[str] = []
    plan = search.Search()
    try:
        while True:
            # What the index rules out costs no try, and leaves no hole for the search to fall into.
            open_ones = [one for one in versions if one in steps or not subject.why_not_try(one, pythons)]
            version = plan.next(open_ones, {one: step.side for one, step in steps.items()}, subject.start)
            if version is None:
                break
            listener.trying(version)
            results = run(subject.setting(version))
            step = judge(version, results)
            pythons = step.pythons
            if void := subject.why_void(version, results):
                step = replace(step, side=Side.SKIPPED, reason=void)
            steps = without_hollow_passes({**steps, version: step})
            listener.tried(steps[version])
    except KeyboardInterrupt:
        interrupted = True

    def skipped(version: str) -> Step:
        untried = subject.why_not_try(version, pythons) or "not tried"
        return steps.get(version) or Step(version, Side.SKIPPED, untried)

    found, boundary = search.boundary(versions, {one: step.side for one, step in steps.items()}), None
    if found:
        between = versions[versions.index(found[0]) + 1 : versions.index(found[1])]
        boundary = Boundary(steps[found[0]], steps[found[1]], tuple(map(skipped, between)))
    tried = tuple(steps[one] for one in versions if one in steps)
    return Bisection(subject.name, tuple(versions), tried, boundary, interrupted)
