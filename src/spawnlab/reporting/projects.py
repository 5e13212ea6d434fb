"""The results by real project: how each release stands by its own tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from spawnlab.model import (
    ORDINARY,
    UNEXPLAINED,
    Cell,
    Finding,
    Outcome,
    Pin,
    Role,
    ScenarioInfo,
    TestOutcome,
    release,
)
from spawnlab.project.layout import supports_tests
from spawnlab.project.requirements import package_in
from spawnlab.reporting import wording
from spawnlab.reporting.defaults import Platform
from spawnlab.reporting.diagnoses import CauseGroup, grouped
from spawnlab.reporting.grid import Row
from spawnlab.reporting.libraries import Standing, Status, safe_name, under

NO_FORK = "start-method-unavailable"
# Where no other method ran beside it, such a cause may as well be the operating system's doing.
_VAGUE = (ORDINARY, UNEXPLAINED, "timed-out", "deadlock", "worker-died", "broken-pipe")


class Verdict(Enum):
    """The worst first, each with its colour and with how a count of them reads."""

    BREAKS = Status.BREAKS, "breaks", "break"
    PINS_FORK = Status.NEEDS_CARE, "pins fork", "pin fork"
    UNSURE = Status.UNKNOWN, "is unsure", "are unsure"
    FAILS_OTHERWISE = Status.UNKNOWN, "has other failures", "have other failures"
    NOT_TESTED = Status.UNKNOWN, "could not be tested", "could not be tested"
    NOT_SET_UP = Status.UNKNOWN, "could not be set up", "could not be set up"
    PASSES = Status.PASSES, "passes", "pass"

    def standing(self, text: str = "") -> Standing:
        return Standing(self.value[0], text or self.value[1])

    def counted(self, number: int) -> str:
        return f"{number:,} {self.value[1 if number == 1 else 2]}"


@dataclass(frozen=True)
class Release:
    row: Row
    name: str

    @property
    def info(self) -> ScenarioInfo:
        return self.row.scenario

    @cached_property
    def cells(self) -> list[Cell]:
        return list(self.row.cells.values())

    @cached_property
    def version(self) -> str:
        """The one that ran, or else the one that was asked for."""
        ran = (cell.packages.get(package_in(self.info.package or "") or "") for cell in self.cells)
        return next(filter(None, ran), (self.info.package or "").partition("==")[2])

    @cached_property
    def breaking(self) -> list[Cell]:
        return breaking_cells(self.cells)

    @cached_property
    def causes(self) -> list[CauseGroup]:
        """Those that a start method brings about, each once for all Pythons."""
        own = {one.key.in_any_test() for cell in self.breaking for one in _of_the_method(cell, self.cells)}
        newest = sorted(self.breaking, key=lambda cell: release(cell.environment.python), reverse=True)
        return [group for group in grouped(newest) if group.cause.key.in_any_test() in own]

    @cached_property
    def failing_tests(self) -> list[str]:
        return sorted(
            {one.test for cell in self.breaking for one in _of_the_method(cell, self.cells) if one.test}
        )

    @cached_property
    def pins(self) -> list[Pin]:
        return list(
            {(pin.method, str(pin.location)): pin for cell in self.cells for pin in cell.pins}.values()
        )

    @cached_property
    def gaps(self) -> list[tuple[str, str]]:
        """The environments that have no verdict, or an unsure one, each with the reason."""
        judged = {cell.environment.name for cell in self.cells if _says_something(cell) and not cell.doubts}
        # Under spawn, which every platform has, the reason is never that the method is missing.
        cells = sorted(self.cells, key=lambda cell: cell.start_method == "spawn")
        reasons = {cell.environment.name: cell.reason or "no reason given" for cell in cells}
        unsure = {
            cell.environment.name: cell.reason or "" for cell in cells if cell.outcome is Outcome.UNSURE
        }
        return list(({name: why for name, why in reasons.items() if name not in judged} | unsure).items())

    @property
    def verdict(self) -> Verdict:
        return self._judged[0]

    @property
    def standing(self) -> Standing:
        return self.verdict.standing(self._judged[1])

    @property
    def issue_file(self) -> str | None:
        """Where the report goes, for a bug that has none in public."""
        is_unreported = self.breaking and not self.info.references
        return (
            f"projects/{self.name}/{safe_name(self.version) or 'newest'}/issue.md" if is_unreported else None
        )

    @cached_property
    def _judged(self) -> tuple[Verdict, str]:
        ran = [cell for cell in self.cells if cell.outcome.is_verdict]
        passed = [cell for cell in ran if cell.outcome is Outcome.PASS]
        if self.breaking:
            methods = {cell.start_method for cell in self.breaking}
            is_everywhere = all(cell.start_method not in methods for cell in passed)
            where = "" if is_everywhere else f" on {_environments(self.breaking)}"
            places = [group.cause.place for group in self.causes]
            what = "its tests break" if all(one and supports_tests(one.file) for one in places) else "breaks"
            return Verdict.BREAKS, f"{what} {under(self.breaking)}{where}"
        if not ran:
            has_failed = any(cell.outcome is Outcome.ERROR for cell in self.cells)
            return Verdict.NOT_SET_UP if has_failed else Verdict.NOT_TESTED, ""
        is_fresh = any(cell.tested_a_fresh_child for cell in ran if not cell.outcome.is_broken)
        has_forked = any("fork" in cell.methods_used for cell in ran)
        if has_forked and not is_fresh and (forks := [pin for pin in self.pins if pin.method == "fork"]):
            if any(map(self._is_its_own, forks)):
                return Verdict.PINS_FORK, ""
            is_by_tests = any(supports_tests(pin.location.file) for pin in forks)
            return Verdict.NOT_TESTED, "its tests pin fork" if is_by_tests else "a dependency pins fork"
        if failed := [cell for cell in ran if cell.outcome.is_broken]:
            return (
                Verdict.FAILS_OTHERWISE,
                f"tests fail on {_platforms(failed)}, by no known fault of a start method",
            )
        if unsure := [cell for cell in ran if cell.outcome is Outcome.UNSURE]:
            return Verdict.UNSURE, f"unsure on {_platforms(unsure)}"
        if not is_fresh:
            return (
                Verdict.NOT_TESTED,
                "tested only under fork" if has_forked else "no test used a start method",
            )
        return Verdict.PASSES, self._how_it_passes(ran)

    def _how_it_passes(self, ran: Sequence[Cell]) -> str:
        """A badge is seen away from the page, so this says how many tests it rests on."""
        passed = [cell for cell in ran if cell.outcome is Outcome.PASS]
        pinned = {method for cell in ran if cell.outcome is Outcome.UNTESTED for method in cell.methods_used}
        if chosen := sorted({pin.method for pin in self.pins if self._is_its_own(pin)} & pinned):
            text = f"passes with {wording.listed(chosen)}, which it chooses itself"
        else:
            text = f"passes {under(passed)}" if passed else f"passes with {wording.listed(sorted(pinned))}"
        if tests := max(cell.test_counts.get(TestOutcome.PASS, 0) for cell in ran):
            text += f" ({wording.count(tests, 'test')})"
        unrun = [cell for cell in self.cells if cell.outcome in (Outcome.ERROR, Outcome.NOT_RUN)]
        return text + (f"; no verdict on {_platforms(unrun)}" if unrun else "")

    def _is_its_own(self, pin: Pin) -> bool:
        place = pin.location
        return safe_name(place.package or self.name) == self.name and not supports_tests(place.file)


@dataclass(frozen=True)
class Project:
    name: str  # safe in a file's name and in an address
    releases: list[Release]  # the newest first

    @property
    def newest(self) -> Release:
        return self.releases[0]

    @property
    def standing(self) -> Standing:
        """For its badge, which speaks of the newest release."""
        standing = self.newest.standing
        return Standing(standing.status, f"{self.newest.version} {standing.text}".strip())

    @property
    def link(self) -> str:
        return f"#project={self.name}"

    @property
    def badge_file(self) -> str:
        return f"projects/{self.name}/badge.svg"


def projects(rows: Sequence[Row]) -> list[Project]:
    by_name: dict[str, list[Release]] = {}
    for row in rows:
        if name := name_of(row.scenario):
            by_name.setdefault(name, []).append(Release(row, name))
    return [
        Project(name, sorted(own, key=lambda one: release(one.version), reverse=True))
        for name, own in sorted(by_name.items())
    ]


def name_of(info: ScenarioInfo) -> str:
    """Returns the name of the project whose tests the scenario runs, or nothing."""
    return safe_name(package_in(info.package) or info.package) if info.package else ""


def breaking_cells(cells: Sequence[Cell]) -> list[Cell]:
    """Returns those of one release in which the start method is at fault."""
    return [cell for cell in cells if _of_the_method(cell, cells)]


def summary(known: Sequence[Project]) -> str:
    """Returns a sentence that counts every project, by its newest release."""
    totals = Counter(project.newest.verdict for project in known)
    counts = wording.listed(verdict.counted(totals[verdict]) for verdict in Verdict if totals[verdict])
    return f"Of {wording.count(len(known), 'project')} tried by {'their' if known[1:] else 'its'} own tests, {counts}."


def tally(known: Sequence[Project], platform: Platform) -> tuple[int, int]:
    """Returns how many newest releases break there, and how many have a verdict there."""
    newest = [project.newest for project in known]
    return (
        sum(any(map(platform.holds, one.breaking)) for one in newest),
        sum(any(_says_something(cell) and platform.holds(cell) for cell in one.cells) for one in newest),
    )


def _says_something(cell: Cell) -> bool:
    """Tests that were skipped, or that started no process, have run and say nothing."""
    return cell.outcome.is_verdict and (cell.outcome is not Outcome.UNTESTED or bool(cell.methods_used))


def _of_the_method(cell: Cell, cells: Sequence[Cell]) -> list[Finding]:
    """Returns the cell's causes that another method does not have. A suite may fail for other reasons too."""
    causes = [one for one in cell.findings if one.role is Role.CAUSE]
    if others := [one for one in cells if one is not cell and _ran_beside(one, cell)]:
        return [cause for cause in causes if any(_is_spared(other, cause) for other in others)]
    # Windows has one method. There the cause itself must tell, or the same test elsewhere.
    compared = [one for one in cells if any(other is not one and _ran_beside(other, one) for other in cells)]
    elsewhere = {cause.test for one in compared for cause in _of_the_method(one, cells) if cause.test}
    return [
        cause
        for cause in causes
        if cause.test in elsewhere or not (cause.likely or cause.signature in (*_VAGUE, NO_FORK))
    ]


def _ran_beside(one: Cell, other: Cell) -> bool:
    return one.outcome.is_verdict and one.environment.name == other.environment.name


def _is_spared(cell: Cell, cause: Finding) -> bool:
    if cause.test:
        return any(test.id == cause.test and test.outcome == "pass" for test in cell.tests)
    return all(one.key != cause.key for one in cell.findings)


def _environments(cells: Sequence[Cell]) -> str:
    places = {(wording.platform(cell.environment), release(cell.environment.python)[:2]) for cell in cells}
    return wording.listed(f"{name} {'.'.join(map(str, python))}" for name, python in sorted(places))


def _platforms(cells: Sequence[Cell]) -> str:
    return wording.listed(dict.fromkeys(wording.platform(cell.environment) for cell in cells))
