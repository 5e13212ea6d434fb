"""The loop: asks which runs are next, makes them, and adds them to the ledger."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import replace
from functools import partial

from spawnlab import debug
from spawnlab.experiment.bench import Bench, with_deadlines
from spawnlab.experiment.budget import next_runs
from spawnlab.experiment.company import Company, UnderWay
from spawnlab.guest import protocol
from spawnlab.model import Outcome, RunSpec
from spawnlab.verdict.case import Decision
from spawnlab.verdict.decide import decide, undecided
from spawnlab.verdict.ledger import Conditions, Ledger, NoRun
from spawnlab.verdict.observation import Observation

_LOOK_EVERY = 0.5  # seconds, at whether another run may start


class Watcher:
    """Hears how the runs stand, on their own threads."""

    def starting(self, spec: RunSpec) -> None:
        pass

    def running(self, spec: RunSpec, progress: protocol.Progress, so_far: Observation | None) -> None:
        """`so_far` is given where what has gone wrong has changed."""


class Experiment:
    """All the runs of one command in one environment."""

    def __init__(
        self,
        bench: Bench,
        conditions: Conditions,
        watcher: Watcher | None = None,
        fork_from: Experiment | None = None,
    ) -> None:
        """`fork_from` has ended, and lends its fork to an environment with none. Only a check's runs overlap."""
        self._benches = dict.fromkeys(conditions.methods, bench)
        self._watcher = watcher or Watcher()
        self._company = Company(bench.session.sandbox()[0] == "overlay", conditions.is_open)
        self._changed = threading.Condition()
        self._under_way: dict[RunSpec, UnderWay] = {}
        self._fault: str | None = None
        self._overlaps = conditions.is_a_check
        self.ledger = Ledger(conditions)
        if fork_from:
            self._borrow_fork(fork_from)

    def run(self, spec: RunSpec) -> Observation | NoRun:
        """Makes one run now, unless the ledger has it."""
        if spec not in self.ledger.runs:
            self._make(UnderWay(spec, has_deadline=True))
        return self.ledger.runs[spec]

    def complete(self) -> None:
        """Makes runs until none is wanted, or none fits the budget."""
        while wanted := self._wanted(ledger := self.ledger):
            if self._overlaps:
                self._run_until_one_ends(wanted, ledger)
            else:
                self.run(wanted[0])
        with self._changed:
            self._changed.wait_for(lambda: not self._under_way)

    def decisions(self, so_far: Sequence[Observation] = ()) -> dict[str, Decision]:
        """`so_far` stands in for first runs that were interrupted."""
        ledger = self.ledger
        for seen in so_far:
            ledger = ledger.adding(seen.run.spec, seen)
        if self._fault is None:
            try:
                return decide(ledger)
            except Exception as error:  # a bug of ours must not cost the runs
                self._fault = debug.own_fault(error)
        return undecided(ledger, self._fault)

    def _borrow_fork(self, lender: Experiment) -> None:
        bench = self._benches["fork"] = lender._benches["fork"]
        passed = frozenset(name for name, one in lender.decisions().items() if one.outcome is Outcome.PASS)
        conditions = replace(self.ledger.conditions, fork_from=bench.session.spec.name, passed_there=passed)
        self.ledger = Ledger(conditions, {RunSpec("fork"): lender.ledger.runs[RunSpec("fork")]})

    def _wanted(self, ledger: Ledger) -> list[RunSpec]:
        try:
            return [question.spec for question in next_runs(ledger)]
        except Exception as error:
            self._fault = debug.own_fault(error)
            return []

    def _run_until_one_ends(self, wanted: Sequence[RunSpec], asked_of: Ledger) -> None:
        with self._changed:
            while self.ledger is asked_of:
                for spec in wanted:
                    under_way = list(self._under_way.values())
                    has_any_ended = bool(self._earlier(spec))
                    if spec not in self._under_way and self._company.allows(spec, under_way, has_any_ended):
                        self._start(UnderWay(spec, has_any_ended or self.ledger.conditions.has_deadline))
                self._changed.wait(_LOOK_EVERY)

    def _start(self, run: UnderWay) -> None:
        self._under_way[run.spec] = run
        if len(self._under_way) > 1:
            for other in self._under_way.values():
                other.had_company = True
        # The context has the secrets that the debug log must mask.
        threading.Thread(target=copy_context().run, args=(self._make, run), daemon=True).start()

    def _make(self, run: UnderWay) -> None:
        spec = run.spec
        try:
            self._watcher.starting(spec)
            # Another environment's runs say how slow its children are, and the lender's own how long a run takes.
            earlier = self.ledger.observations() if self._is_borrowed(spec) else self._earlier(spec)
            seen = self._benches[spec.method].run(
                spec, earlier, partial(self._hear, run) if self._overlaps else None
            )
        except Exception as error:  # a bug of ours must not cost the other runs
            seen = NoRun(Outcome.ERROR, debug.own_fault(error))
        with self._changed:
            if run.had_company and isinstance(seen, Observation):
                seen = replace(seen, run=replace(seen.run, had_company=True))
            self.ledger = self.ledger.adding(spec, seen)
            self._under_way.pop(spec, None)
            self._changed.notify_all()

    def _is_borrowed(self, spec: RunSpec) -> bool:
        return spec.method not in self.ledger.conditions.methods

    def _earlier(self, spec: RunSpec) -> list[Observation]:
        """Returns the runs that have ended in the environment that makes this one."""
        is_borrowed = self._is_borrowed(spec)
        return [
            seen for seen in self.ledger.observations() if self._is_borrowed(seen.run.spec) == is_borrowed
        ]

    def _hear(self, run: UnderWay, progress: protocol.Progress) -> float | None:
        """Returns a deadline for a run that began with none, once another has ended."""
        bench = self._benches[run.spec.method]
        with self._changed:
            self._company.hear(run, progress)
            self._changed.notify_all()
        self._watcher.running(
            run.spec, progress, bench.observation(run.spec, progress.so_far) if progress.so_far else None
        )
        if run.has_deadline or not (earlier := self._earlier(run.spec)):
            return None
        run.has_deadline = True
        return with_deadlines(bench.job, earlier).timeout
