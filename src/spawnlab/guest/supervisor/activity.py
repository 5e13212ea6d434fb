"""What the journal says of a run's processes just now, as far as proving a hang needs it."""

import time

from .. import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional, Set, Tuple

_ON_PURPOSE = (2, 9, 15)  # the signals with which a program ends its children
_REPORT_GAP = 0.19  # just under two ticks of a watch thread


class Activity:
    def __init__(self) -> None:
        self.hello: "Optional[protocol.Hello]" = None
        self.probed: "Dict[int, None]" = {}
        self.started: "Dict[int, protocol.Started]" = {}
        self.last_errors: "Dict[int, protocol.Raised]" = {}  # the one that ended each process
        self.has_failed = False
        self.could_not_pickle = False
        self.leads_outside = False
        self.housekeepers: "Set[int]" = set()
        self.alarms: "Set[int]" = set()
        self.results_lost: "Set[int]" = set()
        self.waiting: "Dict[int, protocol.Waiting]" = {}
        self.waiting_since: "Dict[Tuple[int, str], Optional[float]]" = {}
        self.running: "Set[int]" = set()
        self.made_folders: "List[str]" = []
        self._troubles: "Dict[int, float]" = {}  # when each process met a failure that nobody has dealt with
        self._troubled_tests: "Dict[int, Optional[str]]" = {}
        self._running_tests: "Set[str]" = set()
        self._could_not_unpickle: "Set[int]" = set()
        self.hand_off_failed = False  # among those
        self.failures = 0
        self.uses_default = self.runs_tests = False
        self.exiting_runners: "Dict[int, float]" = {}
        self.stacks: "Dict[int, protocol.StacksSent]" = {}

    def hear(self, event: protocol.Event) -> None:
        if isinstance(event, (protocol.Hello, protocol.Running)):
            self.probed[event.pid] = None
            if isinstance(event, protocol.Hello):
                self.hello = self.hello or event
            else:
                self.running.add(event.pid)
        elif isinstance(event, protocol.Relaunched):
            self.probed[event.launcher] = self.probed.pop(event.pid, None)
        elif isinstance(event, protocol.Started):
            if self.started.pop(event.child, None):  # Windows reuses ids quickly
                self.last_errors.pop(event.child, None)
                self.running.discard(event.child)
            self.started[event.child] = event
        elif isinstance(event, protocol.Error):
            self._hear_error(event)
        elif isinstance(event, protocol.Exited):
            if event.code < 0 and -event.code not in _ON_PURPOSE and event.child in self.started:
                self._meet_trouble(event.child, event.time, None)
        elif isinstance(event, protocol.StatusRead):
            self._troubles.pop(event.child, None)
        elif isinstance(event, protocol.UsedDefault):
            self.uses_default = True
        elif isinstance(event, (protocol.TestsBegan, protocol.TestsCollected)):
            self.runs_tests = True
        elif isinstance(event, protocol.RunnerExiting):
            self.exiting_runners[event.pid] = event.time
        elif isinstance(event, protocol.TestStarted):
            self._running_tests.add(event.test)
        elif isinstance(event, protocol.TestEnded):
            self._running_tests.discard(event.test)
            self.moved_on(event.test)
        elif isinstance(event, protocol.GotTask):
            (self.postpone if self.hand_off_failed else self.moved_on)()
        elif isinstance(event, protocol.MadeFolder):
            self.made_folders.append(event.path)
        elif isinstance(event, protocol.Housekeeper):
            self.housekeepers.add(event.thread)
        elif isinstance(event, protocol.Alarm):
            (self.alarms.add if event.pending else self.alarms.discard)(event.pid)
        elif isinstance(event, protocol.OpenedByAddress):
            self.leads_outside = True
        elif isinstance(event, protocol.ResultThreadDied):
            self.results_lost.add(event.pid)
        elif isinstance(event, protocol.Waiting):
            self._hear_waiting(event)
        elif isinstance(event, protocol.StacksSent):
            self.stacks[event.pid] = event

    def troubled_since(self) -> "Optional[float]":
        return min(self._troubles.values(), default=None)

    def moved_on(self, ended_test: "Optional[str]" = None) -> None:
        """A test's trouble stays until that test ends: under xdist, others go on meanwhile."""
        tests = self._troubled_tests
        self._troubles = {
            pid: time.time() for pid in self._troubles if tests.get(pid) not in (None, ended_test)
        }
        self.hand_off_failed &= bool(self._troubles)

    def troubled_families(self) -> "Set[int]":
        """The processes that have met a failure or whose child has, and all their children."""
        parents = {self.started[pid].pid if pid in self.started else pid for pid in self._troubles}
        return parents | {pid for pid, start in self.started.items() if start.pid in parents}

    def postpone(self) -> None:
        self._troubles = dict.fromkeys(self._troubles, time.time())

    def is_respawning(self) -> bool:
        workers = [self.started[pid] for pid in self._troubles if pid in self.started]
        return len(workers) > 3 and any(self.is_waiting(worker.pid, "on_pool") for worker in workers[-1:])

    def pool_workers(self, parent: int) -> "List[protocol.Started]":
        return [start for start in self.started.values() if start.pid == parent and start.purpose == "pool"]

    def is_waiting(self, pid: int, kind: str) -> bool:
        """Whether a process's watch thread has just reported this kind of wait: `idle` or `on_pool`."""
        return (
            bool(self.waiting_since.get((pid, kind))) and time.time() - self.waiting[pid].time < _REPORT_GAP
        )

    def _hear_error(self, error: protocol.Error) -> None:
        pid, fate = error.pid, error.fate
        self.has_failed |= fate in ("uncaught", "thread", "dropped")
        self.failures += fate in ("uncaught", "thread", "dropped", "test")
        self.could_not_pickle |= "pickling" in error.marks and fate == "raised"
        if "unpickling" in error.marks:
            self._could_not_unpickle.add(pid)
        if fate == "uncaught":
            self.last_errors[pid] = error.chain[0]
        if fate in ("thread", "dropped") or (fate == "uncaught" and pid in self.started):
            self._meet_trouble(pid, error.time, error.test)
            never_ran = pid in self.started and pid not in self.running
            self.hand_off_failed |= fate == "dropped" or never_ran or pid in self._could_not_unpickle

    def _meet_trouble(self, pid: int, when: float, test: "Optional[str]") -> None:
        test = self.started[pid].test if pid in self.started else test
        if test and test not in self._running_tests and self._running_tests and pid in self.running:
            return  # an earlier test has left it behind, and the one that runs may wait for something else
        self._troubles.setdefault(pid, when)
        self._troubled_tests[pid] = test if test in self._running_tests else None

    def _hear_waiting(self, report: protocol.Waiting) -> None:
        """Notes since when each kind of report has come without a break."""
        before = self.waiting.get(report.pid)
        unbroken = before is not None and report.time - before.time < _REPORT_GAP
        for kind, holds in (("idle", report.idle), ("on_pool", report.on_pool)):
            since = self.waiting_since.get((report.pid, kind)) if unbroken else None
            self.waiting_since[report.pid, kind] = (since or report.time) if holds else None
        self.waiting[report.pid] = report
