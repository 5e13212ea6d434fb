"""Makes one run of a command in one environment: turns a RunSpec into a job, and the answer into an Observation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spawnlab import debug
from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.errors import SpawnlabError, UnavailableError
from spawnlab.execution.guest_link import Listener
from spawnlab.execution.session import Session
from spawnlab.experiment.budget import most_parts
from spawnlab.experiment.parts import to_the_end
from spawnlab.guest import protocol
from spawnlab.model import Control, Delays, Job, Outcome, RunSpec, Selection, Timing
from spawnlab.verdict.ledger import NoRun
from spawnlab.verdict.main_runs import LATE_BY
from spawnlab.verdict.observation import Observation, observe

# With no deadline given, a run gets one from those that have ended. A fresh child starts far slower than a fork.
_BASE_SECONDS, _TIMES_THE_FIRST, _SECONDS_PER_PROCESS = 30, 20, 2
# A run that failed may have done so at once, and then says little of how long the work takes.
_LEAST_AFTER_A_FAILURE = 300
# Nor is a run then waited for once it has met a failure and stands still for this long.
_PATIENCE = 10
_HELD_BACK = 16  # children of each parent, in a repeat that looks for noise


@dataclass(frozen=True)
class Bench:
    session: Session
    job: Job

    def run(
        self, spec: RunSpec, earlier: Sequence[Observation], listener: Listener | None = None
    ) -> Observation | NoRun:
        """The `earlier` runs give it its deadline, and tell how long a fresh child takes to start."""
        job = self._job(spec, earlier)

        def part(tests: Selection | None) -> Observation | NoRun:
            return self._part(replace(job, selection=tests), replace(spec, tests=tests), listener)

        first = part(spec.tests)
        if isinstance(first, NoRun) or not job.runs_every_test:
            return first
        return to_the_end(first, part, most_parts(self.session.spec.access.is_open, earlier))

    def observation(self, spec: RunSpec, answer: protocol.Answer) -> Observation:
        """Returns what a run that is still going on has shown so far."""
        return observe(self._run_of(spec, answer))

    def _job(self, spec: RunSpec, earlier: Sequence[Observation]) -> Job:
        job = self.job if self.job.timeout else with_deadlines(self.job, earlier)
        if self.job.timeout and spec.subjects:  # many of them may hang, and none is worth a long wait
            job = with_deadlines(job, earlier)
            job = replace(job, timeout=min(self.job.timeout, job.timeout or self.job.timeout))
        on_time = (seen.run for seen in earlier if seen.run.spec.timing is Timing.NORMAL)
        delays = _delays(spec, max((start_up.latency(run.evidence) for run in on_time), default=0))
        held_back = delays.before_first + max(delays.seconds, default=0) * min(delays.children, _HELD_BACK)
        return replace(
            job,
            method=spec.method,
            delays=delays,
            control=spec.control,
            subjects=spec.subjects,
            timeout=job.timeout and job.timeout + held_back,
        )

    def _part(self, job: Job, spec: RunSpec, listener: Listener | None) -> Observation | NoRun:
        try:
            reply = self.session.run(job, listener)
        except SpawnlabError as error:
            return NoRun(
                Outcome.NOT_RUN if isinstance(error, UnavailableError) else Outcome.ERROR, str(error)
            )
        run = replace(self._run_of(spec, reply.answer), long_effect=reply.lines)
        try:
            seen = observe(run)
        except Exception as error:  # a bug of ours must not cost the run
            return Observation(run, error=debug.own_fault(error))
        debug.log.debug("%s: %s", spec, [finding.key for finding in seen.findings])
        return seen

    def _run_of(self, spec: RunSpec, answer: protocol.Answer) -> Run:
        return Run.of(spec, answer, under_wine=self.session.environment().runner == "wine")


def with_deadlines(job: Job, earlier: Sequence[Observation]) -> Job:
    """Returns the job with a generous multiple of the time that the earlier runs took, and each of their tests."""

    def deadline(seconds: float, processes: int) -> float:
        return _BASE_SECONDS + _TIMES_THE_FIRST * seconds + _SECONDS_PER_PROCESS * processes

    def of_run(seen: Observation) -> float:
        return deadline(seen.run.answer.duration, sum(seen.run.evidence.starts.values()))

    finished = [seen for seen in earlier if not (seen.is_hung or seen.fails_outside_tests or seen.error)]
    after_a_failure = max(_LEAST_AFTER_A_FAILURE, of_run(earlier[0])) if earlier else None
    tests = [
        test for seen in earlier for test in seen.run.evidence.tests.values() if test.outcome != "unfinished"
    ]
    return replace(
        job,
        timeout=max(map(of_run, finished), default=after_a_failure),
        test_timeout=max((deadline(test.seconds, test.processes) for test in tests), default=None),
        patience=_PATIENCE,
    )


def _delays(spec: RunSpec, latency: float) -> Delays:
    """`latency` is the longest that a child has taken to start."""
    before_first = LATE_BY if spec.control is Control.LATE else 0
    if spec.timing is Timing.NORMAL:
        return Delays(before_first=before_first)
    if spec.timing is Timing.AS_SLOW:
        return Delays((round(1.2 * latency + 0.02, 3),), 10_000)
    # Later samples wait longer, so that no two are alike.
    least = (1.1 + spec.sample / 10) * latency + 0.05 * spec.sample
    gap = max(0.06, least / 4)
    order = range(4) if spec.timing is Timing.IN_TURN else reversed(range(4))
    return Delays(tuple(round(least + gap * place, 3) for place in order), _HELD_BACK, before_first)
