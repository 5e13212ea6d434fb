"""Keeps one record for each test of a run."""

import time

from .. import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional

# A test may run twice, as in two of tox's environments. The later in this list wins.
_BY_WEIGHT = ("not-run", "skipped", "pass", "fail")


class TestBook:
    def __init__(self) -> None:
        self.ended = self.ended_with_processes = 0
        self._records: "Dict[str, protocol.TestRecord]" = {}
        self._running: "Dict[int, protocol.TestStarted]" = {}

    def hear(self, event: protocol.Event) -> None:
        if isinstance(event, protocol.TestsCollected):
            for test in event.tests:
                self._record(test)
        elif isinstance(event, protocol.TestStarted):
            self._running[event.pid] = event
        elif isinstance(event, protocol.TestEnded):
            started = self._running.pop(event.pid, event)
            self.ended += 1
            record = self._record(event.test)
            self.ended_with_processes += bool(record.processes)
            record.outcome = max(record.outcome, event.outcome, key=_BY_WEIGHT.index)
            record.seconds = max(record.seconds, event.time - started.time)
            record.is_reached |= event.is_reached
            record.handed_on = event.handed_on
            record.pid, record.began = started.pid, started.time
        elif isinstance(event, protocol.Started) and event.test:
            self._record(event.test).processes += 1

    def running(self) -> "Optional[str]":
        """Of several, the one that has been running for longest."""
        return next((started.test for started in self._running.values()), None)

    def running_in(self) -> "List[int]":
        return list(self._running)

    def overdue(self, seconds: "Optional[float]") -> "Optional[str]":
        oldest = min((started.time for started in self._running.values()), default=time.time())
        return (
            "the test was still running after %.0f s" % seconds
            if seconds and time.time() > oldest + seconds
            else None
        )

    def __len__(self) -> int:
        return len(self._records)

    def records(self) -> "List[protocol.TestRecord]":
        records = dict(self._records)
        for started in self._running.values():
            records[started.test] = protocol.TestRecord(
                id=started.test,
                outcome="unfinished",
                is_reached=True,
                processes=self._record(started.test).processes,
                seconds=time.time() - started.time,
                pid=started.pid,
                began=started.time,
            )
        return list(records.values())

    def _record(self, test: str) -> protocol.TestRecord:
        if test not in self._records:
            self._records[test] = protocol.TestRecord(
                id=test, outcome="not-run", is_reached=False, processes=0, seconds=0.0
            )
        return self._records[test]
