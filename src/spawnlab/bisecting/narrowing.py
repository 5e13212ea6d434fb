"""Checks one version after another until the boundary is found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from spawnlab.bisecting import search
from spawnlab.bisecting.judging import judge, without_hollow_passes
from spawnlab.bisecting.subjects import Setting, Subject
from spawnlab.model import Results
from spawnlab.results.bisection import Bisection, Boundary, Side, Step


class Listener:
    def planned(self, subject: str, versions: Sequence[str]) -> None:
        """The input is valid, and nothing has been installed yet."""

    def note(self, message: str) -> None:
        pass

    def trying(self, version: str) -> None:
        pass

    def tried(self, step: Step) -> None:
        pass

    def answered(self, bisection: Bisection) -> None:
        """Before the report is written, so that a failure there does not lose the answer."""


def narrow(subject: Subject, run: Callable[[Setting], Results], listener: Listener) -> Bisection:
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
