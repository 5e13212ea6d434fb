"""Each test's outcome in a verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable

from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.guest import protocol
from spawnlab.model import LEFT_OUT, TestOutcome, TestResult


def noteworthy(verdicts: Iterable[Verdict]) -> set[str]:
    """The tests that start processes, or did not pass, under any method."""
    return {
        record.id
        for verdict in verdicts
        for record in verdict.run.evidence.tests.values()
        if record.processes or _outcome(record, verdict) is not TestOutcome.PASS
    }


def results(verdict: Verdict, tests: Collection[str]) -> tuple[TestResult, ...]:
    records = (record for record in verdict.run.evidence.tests.values() if record.id in tests)
    return tuple(TestResult(record.id, _outcome(record, verdict), record.processes) for record in records)


def counts(verdict: Verdict) -> dict[str, int]:
    run = verdict.run
    found = Counter(_outcome(record, verdict).value for record in run.evidence.tests.values())
    if found and run.selection:
        found[LEFT_OUT] = len(run.selection.tests)
    return dict(found)


def _outcome(record: protocol.TestRecord, verdict: Verdict) -> TestOutcome:
    if record.id in verdict.not_run:
        return TestOutcome.NOT_RUN
    if record.id in verdict.flaky:
        return TestOutcome.FLAKY
    if record.id in verdict.run.hung_tests:
        return TestOutcome.HANG
    if record.id in verdict.failed_tests or record.outcome == "fail":
        return TestOutcome.FAIL
    return TestOutcome.NOT_RUN if record.outcome == "unfinished" else TestOutcome(record.outcome)
