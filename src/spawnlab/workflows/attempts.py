"""The runs of one command in one environment: each one's deadline and tests, and its verdict."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from spawnlab import debug
from spawnlab.diagnosis.live.evidence import Run, gather, hung_tests
from spawnlab.diagnosis.live.suites.continuing import to_the_end
from spawnlab.diagnosis.live.suites.subset import reachable
from spawnlab.diagnosis.live.verdict import Verdict, judge
from spawnlab.errors import HarnessError, SpawnlabError
from spawnlab.execution.session import Session
from spawnlab.guest import protocol
from spawnlab.model import START_METHODS, Delays, Job, Selection

# With no deadline given, later runs get one from the first. A fresh child takes far longer to start than a fork.
_BASE_SECONDS, _TIMES_THE_FIRST, _SECONDS_PER_PROCESS = 30, 20, 2
# Nor is a run then waited for once it has met a failure and stands still.
_PATIENCE = 10

# With the sandbox opened each run has real effects, and the user is told beforehand how many there may be.
MOST_RUNS_WHEN_OPEN = 20

_ON_TIME = Delays()

# Hears how a run stands: its job, the guest's report, and the verdict so far where that has changed.
Watcher = Callable[[Job, protocol.Progress, Verdict | None], None]


class Attempts:
    def __init__(
        self,
        session: Session,
        job: Job,
        watcher: Watcher | None,
        chooses_tests: bool,
    ) -> None:
        """If it `chooses_tests`, later methods run only those that they can reach."""
        self.subset: Selection | None = None
        self._session = session
        self._job = job
        self._watcher = watcher
        self._chooses_tests = chooses_tests
        self._has_run = False
        self._methods: set[str] = set()
        self._further_runs = 0
        self.were_cut_short = False  # a run that was wanted would have been one too many

    def first(self, method: str) -> Verdict:
        verdict = self._whole(replace(self._job, method=method, selection=self.subset))
        if self.subset and verdict.fails_outside_tests:  # perhaps for want of the other tests
            verdict = _unless_it_fails(self._whole, replace(self._job, method=method)) or verdict
        if not self._has_run:
            self._has_run = True
            self._job = self._job if self._job.timeout else with_deadlines(self._job, verdict.run)
            self.subset = reachable(verdict) if self._chooses_tests else None
        return verdict

    def again(
        self, method: str, selection: Selection | None, delays: Delays = _ON_TIME, survey: bool = False
    ) -> Verdict | None:
        job = replace(self._job, method=method, selection=selection, delays=delays, survey=survey)
        held_back = delays.before_first + sum(delays.seconds) * min(delays.children, 16) / 4
        job = replace(job, timeout=job.timeout and job.timeout + held_back)
        return _unless_it_fails(self._whole, job)

    def _whole(self, job: Job) -> Verdict:
        verdict = self._once(job)
        if not job.runs_every_test:
            return verdict
        return to_the_end(verdict, lambda rest: _unless_it_fails(self._once, replace(job, selection=rest)))

    def _once(self, job: Job) -> Verdict:
        self._further_runs += job.method in self._methods
        self._methods.add(job.method)
        if self._session.spec.access.is_open and self._further_runs > MOST_RUNS_WHEN_OPEN - len(
            START_METHODS
        ):
            self.were_cut_short = True
            raise HarnessError("the sandbox is open, and no further run is allowed")
        job = replace(job, patience=job.patience if job.timeout else _PATIENCE)
        reply = self._session.run(job, partial(self._hear, job) if self._watcher else None)
        verdict = judge(replace(self._run_of(job, reply.answer), long_effect=reply.lines))
        debug.log.debug("%s alone: %s %s", job.method, verdict.outcome, [one.key for one in verdict.findings])
        return verdict

    def _hear(self, job: Job, progress: protocol.Progress) -> None:
        if self._watcher:
            self._watcher(
                job, progress, judge(self._run_of(job, progress.so_far)) if progress.so_far else None
            )

    def _run_of(self, job: Job, answer: protocol.Answer) -> Run:
        under_wine = self._session.environment().runner == "wine"
        return Run(
            job.method, answer, gather(answer.testimony), under_wine, None, job.selection, hung_tests(answer)
        )


def _unless_it_fails(run: Callable[[Job], Verdict], job: Job) -> Verdict | None:
    try:
        return run(job)
    except SpawnlabError as error:
        debug.log.debug("%s could not be run again: %s", job.method, error)
        return None


def with_deadlines(job: Job, first: Run) -> Job:
    def deadline(seconds: float, processes: int) -> float:
        return _BASE_SECONDS + _TIMES_THE_FIRST * seconds + _SECONDS_PER_PROCESS * processes

    tests = first.evidence.tests.values()
    return replace(
        job,
        timeout=deadline(first.answer.duration, sum(first.evidence.starts.values())),
        test_timeout=max((deadline(test.seconds, test.processes) for test in tests), default=None),
        patience=_PATIENCE,
    )
