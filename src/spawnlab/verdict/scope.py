"""What a verdict covers: the start sites that were reached, and each test's outcome."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import location
from spawnlab.guest import protocol
from spawnlab.guest.asked_for import is_within
from spawnlab.model import LEFT_OUT, Doubt, Site, TestOutcome, TestResult
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import why_untested

_MAX_NAMED = 3


def sites_of(case: Case, sites: Iterable[Site]) -> tuple[Site, ...]:
    lines: dict[str, set[int]] = {}
    for place in (*(one.place for one in case.run.evidence.all(protocol.Reached)), *case.also_reached):
        lines.setdefault(place.file, set()).add(place.line or 0)
    return tuple(replace(site, reached=_is_reached(site, lines)) for site in sites)


def noteworthy_tests(cases: Iterable[Case]) -> set[str]:
    """Returns the tests that start processes, or did not pass, under any method."""
    return {
        record.id
        for case in cases
        for record in case.run.evidence.tests.values()
        if record.processes or _outcome(record, case) is not TestOutcome.PASS
    }


def results_of(case: Case, tests: Collection[str]) -> tuple[TestResult, ...]:
    records = (record for record in case.run.evidence.tests.values() if record.id in tests)
    return tuple(TestResult(record.id, _outcome(record, case), record.processes) for record in records)


def counts_by_outcome(case: Case) -> dict[str, int]:
    run = case.run
    counts = Counter(_outcome(record, case).value for record in run.evidence.tests.values())
    if counts and run.selection:
        counts[LEFT_OUT] = len(run.selection.tests)
    return dict(counts)


def doubting_missing_tests(cases: Cases, inquiry: Inquiry) -> Cases:
    """A `--test` that chose nothing must not pass on the strength of the others."""
    seen = {test for case in cases.values() for test in case.run.evidence.tests}
    doubts = [
        Doubt(f"--test {part} chose no test", "give it as the runner names it, or as a path")
        for part in inquiry.conditions.tests_asked_for
        if not any(is_within(test, name) for test in seen for name in _from_each_folder(part))
    ]
    # A runner that failed before any test passed has chosen none for a reason of its own.
    has_run = any(case.has_passed(test) for case in cases.values() for test in case.run.evidence.tests)
    return {
        method: case.doubting(*doubts) if has_run or not case.findings else case
        for method, case in cases.items()
    }


def _from_each_folder(part: str) -> list[str]:
    """pytest's names begin at its root folder, which may be below the project's."""
    path, separator, inside = part.partition("::")
    folders = path.rstrip("/").split("/")
    return ["/".join(folders[start:]) + separator + inside for start in range(len(folders))]


def noting_serial_work(cases: Cases, inquiry: Inquiry) -> Cases:
    """A library may silently do without processes where it cannot fork."""
    if "fork" not in cases or not inquiry.conditions.is_a_check:
        return cases
    return {
        method: case if method == "fork" else _noting_serial_work(case, cases["fork"])
        for method, case in cases.items()
    }


def _noting_serial_work(case: Case, fork: Case) -> Case:
    evidence = case.run.evidence
    if not evidence.tests and (
        case.findings or case.differences or case.is_cut_short or why_untested(case.run)
    ):
        return case
    here = {
        child.start.site and (child.start.site.file, child.start.site.line) for child in evidence.children
    }
    has_fewer = len(evidence.children) < len(fork.run.evidence.children)
    tried = {one.started_at for one in (*case.findings, *case.handled)}
    places: dict[str, None] = {}
    for start in (child.start for child in fork.run.evidence.children):
        test = evidence.tests.get(start.test or "")
        is_serial = (
            test.outcome == "pass" and not test.processes and test.id not in case.failed_tests
            if test
            else has_fewer
            and not evidence.tests
            and start.site
            and (start.site.file, start.site.line) not in here
        )
        if is_serial and start.place and location(start.place) not in tried:
            places[str(location(start.place))] = None
    if not places:
        return case
    named = ", ".join(list(places)[:_MAX_NAMED]) + (", ..." if len(places) > _MAX_NAMED else "")
    note = f"no process was started at {named}, as it is under fork, so that work was not tested in a child"
    return case.noting(note)


def _outcome(record: protocol.TestRecord, case: Case) -> TestOutcome:
    if record.id in case.not_run:
        return TestOutcome.NOT_RUN
    if record.id in case.excused:
        return TestOutcome.FLAKY if record.id in case.flaky else TestOutcome.PASS
    if record.id in case.hung_tests:
        return TestOutcome.HANG
    if record.id in case.failed_tests or record.outcome == "fail":
        return TestOutcome.FAIL
    return TestOutcome.NOT_RUN if record.outcome == "unfinished" else TestOutcome(record.outcome)


def _is_reached(site: Site, lines: dict[str, set[int]]) -> bool:
    span = range(site.line, (site.end_line or site.line) + 1)
    # An installed copy is named from site-packages, and so without the `src/` of its source.
    names = (site.file, site.file.partition("/")[2])
    return any(not lines.get(name, set()).isdisjoint(span) for name in names)
