"""`bisect`: the release of a package, or of Python, that broke or mended a command."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from typing import Any, BinaryIO

from spawnlab.errors import ExitStatus, UsageError
from spawnlab.execution.piped_input import PipedInput
from spawnlab.guest import protocol
from spawnlab.model import Results
from spawnlab.project.requirements import included_file
from spawnlab.project.snapshot import Snapshot
from spawnlab.results import secrets
from spawnlab.results.bisection import Bisection, Boundary, Side, Step
from spawnlab.runners import cache
from spawnlab.workflows import inputs, output
from spawnlab.workflows.bisecting import search
from spawnlab.workflows.bisecting.judging import judge, without_hollow_passes
from spawnlab.workflows.bisecting.subjects import PackageReleases, PythonVersions, Setting, Subject
from spawnlab.workflows.check import check
from spawnlab.workflows.debugging import start_logging

_SILENT_PIPE = 1  # seconds, after which a pipe that has given nothing is taken to be empty


class Listener:
    def planned(self, subject: str, versions: Sequence[str]) -> None:
        """The input is valid, and nothing has been installed yet."""

    def trying(self, version: str) -> None:
        pass

    def tried(self, step: Step) -> None:
        pass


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
    """Each version is checked in a fresh copy of the current folder, so that none sees what another left.

    `out` is only made ready, for `write`.
    """
    start_logging()
    here, listener = inputs.folder(None).resolve(), listener or Listener()
    secrets.learn_from(requirements)
    subject = _subject(package, first, last, Setting(tuple(on), tuple(requirements)), here)
    check_options |= {"matrix": matrix and here / matrix, "allow": allow and here / allow}
    if out is not None:
        output.prepare(out)
    listener.planned(subject.name, subject.versions)
    with ExitStack() as stack:
        snapshot = stack.enter_context(closing(Snapshot(here, [Path(gettempdir()), cache.root()])))
        spool = _spooled(stack.enter_context(closing(PipedInput(stdin)))) if stdin else None
        return _narrow(subject, partial(_check_in_copy, command, snapshot, spool, check_options), listener)


def write(bisection: Bisection, out: Path) -> Step | None:
    """The report of the version that fails beside the boundary, which is returned."""
    bad = bisection.boundary.bad if bisection.boundary else None
    if bad and bad.results:
        output.write(out, bad.results)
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


def _spooled(piped: PipedInput) -> Path:
    spool, began = piped.folder / protocol.INPUT, time.monotonic()
    while not any((piped.folder / mark).exists() for mark in (protocol.INPUT_ENDED, protocol.INPUT_CUT)):
        if time.monotonic() > began + _SILENT_PIPE and not spool.stat().st_size:
            break
        time.sleep(0.02)
    return spool


def _check_in_copy(
    command: Sequence[str], snapshot: Snapshot, spool: Path | None, options: dict[str, Any], setting: Setting
) -> Results:
    with snapshot.fresh_copy() as copy:
        return check(
            command,
            cwd=copy.folder,
            on=setting.on,
            requirements=setting.requirements,
            stdin=spool.read_bytes() if spool else None,
            **options,
        )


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
