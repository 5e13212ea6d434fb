"""One command in one environment: from what is to be tried to its cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from spawnlab import debug
from spawnlab.config.versions import is_version
from spawnlab.diagnosis.live.ranking import is_specific
from spawnlab.diagnosis.live.stacks import stacks
from spawnlab.errors import SpawnlabError, UnavailableError
from spawnlab.execution.pool import Pool
from spawnlab.experiment.bench import Bench
from spawnlab.experiment.loop import Experiment, Watcher
from spawnlab.guest import protocol
from spawnlab.model import (
    CHECK,
    Cell,
    Doubt,
    Environment,
    EnvironmentSpec,
    FindingKey,
    Job,
    Outcome,
    RunSpec,
    Site,
)
from spawnlab.results.masking import masked_cell, masked_finding, masker
from spawnlab.steps.cells import with_decision
from spawnlab.steps.progress import Observer, Progress
from spawnlab.verdict.case import Decision
from spawnlab.verdict.ledger import Conditions, Ledger, NoRun
from spawnlab.verdict.observation import Observation
from spawnlab.verdict.scope import noteworthy_tests

_READY = Outcome.UNSURE  # a cell's outcome until its runs say more, and so also if they are interrupted
_INTERRUPTED = "the run was interrupted, and this is what was known by then"


@dataclass(frozen=True)
class Subject:
    """What is tried, and what its command has to say about the cells."""

    scenario: str
    variant: str
    job: Job
    spec: EnvironmentSpec
    methods: tuple[str, ...]
    assess: Callable[[Cell], Cell]  # sets whether it is as expected, and how to run it again
    why_unsupported: Callable[[Environment, str], str | None] = lambda environment, method: None
    sites: Callable[[], tuple[Site, ...]] = lambda: ()  # asked for only once the runs are over
    # Is given the evidence, unmasked.
    keep: Callable[[Ledger, dict[str, Decision]], None] = lambda ledger, decisions: None

    @property
    def is_a_check(self) -> bool:
        return (self.scenario, self.variant) == CHECK


def try_all(
    subjects: Sequence[Subject], observer: Observer, threads: int = 1, command_python: str | None = None
) -> tuple[tuple[Cell, ...], bool]:
    """Returns their cells, masked, and whether Ctrl-C cut them short."""

    def concluded(cells: list[Cell]) -> None:
        for cell in cells:
            observer.finished(cell)

    mask, is_check = masker(), any(subject.is_a_check for subject in subjects)
    with_fork: list[Experiment] = []
    pool = Pool[list[Cell]](threads, lambda message: observer.note(mask(message)), command_python, is_check)
    trials, interrupted = pool.run(
        (Trial(one, pool, observer, mask, with_fork) for one in subjects), concluded
    )
    return tuple(cell for cells in trials for cell in cells), interrupted


class Trial(Watcher):
    def __init__(
        self,
        subject: Subject,
        pool: Pool[list[Cell]],
        observer: Observer,
        mask: Callable[[str], str],
        with_fork: list[Experiment],
    ) -> None:
        """`with_fork` gathers the experiments of a check that can lend their fork to an environment with none."""
        self.session = pool.session(subject.spec)
        self._subject, self._mask, self._with_fork = subject, mask, with_fork
        self._announce = partial(pool.tell, observer.starting)
        self._report = partial(pool.tell, observer.running)
        self._experiment: Experiment | None = None
        self._cells: dict[str, Cell] = {}  # as they are before any run
        self._first: dict[str, RunSpec] = {}  # of each method that has begun
        self._so_far: dict[RunSpec, Observation] = {}
        self._latest: dict[str, protocol.Progress] = {}
        self._reported: set[FindingKey] = set()

    def run(self) -> None:
        subject = self._subject
        cells = {method: self._prepared(method) for method in subject.methods}
        self._cells = cells
        ready = [method for method, cell in cells.items() if cell.outcome is _READY]
        for method in (method for method in cells if method not in ready):
            self._announce(cells[method])
        if not ready:
            return
        conditions = Conditions(
            methods=tuple(sorted(ready, key=lambda method: method != "fork")),
            is_a_check=subject.is_a_check,
            chooses_tests=subject.job.chooses_tests,
            status_may_be_an_answer=subject.is_a_check,
            needs_confirming=subject.job.needs_confirming,
            has_deadline=subject.job.timeout is not None,
            is_open=subject.spec.access.is_open,
            tests_asked_for=subject.job.narrowing.tests,
            is_windows=cells[ready[0]].environment.os == "windows",
        )
        lender = next(iter(self._with_fork), None) if "fork" not in ready else None
        self._experiment = Experiment(Bench(self.session, subject.job), conditions, self, lender)
        self._experiment.complete()
        if (
            subject.is_a_check
            and "fork" in ready
            and isinstance(self._experiment.run(RunSpec("fork")), Observation)
        ):
            self._with_fork.append(self._experiment)

    def conclude(self, interrupted: bool) -> list[Cell]:
        cells = {method: cell for method, cell in self._cells.items() if cell.outcome is not _READY}
        if self._experiment:
            cells |= self._decided(self._experiment, interrupted)
        measured = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return [
            masked_cell(self._subject.assess(replace(cells[method], measured=measured)), self._mask)
            for method in self._subject.methods
            if method in cells
        ]

    def starting(self, spec: RunSpec) -> None:
        if spec.method in self._subject.methods and self._first.setdefault(spec.method, spec) is spec:
            self._announce(self._cells[spec.method])

    def running(self, spec: RunSpec, progress: protocol.Progress, so_far: Observation | None) -> None:
        cell = self._cells.get(spec.method) or replace(
            next(iter(self._cells.values())), start_method=spec.method
        )
        is_repeat = self._first.get(spec.method) != spec
        self._latest[spec.method] = progress
        causes = []
        if so_far and not is_repeat:
            self._so_far[spec] = so_far
            has_failed = so_far.run.evidence.has_failed
            # A test that passes may mean to have its failure.
            causes = [
                one for one in so_far.findings if is_specific(one) and has_failed(one.test) is not False
            ]
        new = {one.key.in_any_test(): one for one in causes if one.key.in_any_test() not in self._reported}
        self._reported.update(new)
        waiting = stacks(so_far.run.evidence) if so_far else ()
        report = Progress(
            progress.seconds,
            is_repeat,
            progress.test and self._mask(progress.test),
            progress.tests_ended,
            progress.tests_known,
            self._mask(progress.output),
            tuple(masked_finding(one, self._mask) for one in new.values()),
            progress.silent_for,
            masked_cell(replace(cell, stacks=waiting), self._mask).stacks if waiting else (),
            tuple(progress.ports),
        )
        self._report(cell, report)

    def _prepared(self, method: str) -> Cell:
        """Opens the environment and installs the packages. Returns the cell as it is before any run."""
        subject, spec = self._subject, self._subject.spec
        asked = Environment(
            spec.name, spec.runner, spec.os, spec.python if is_version(spec.python or "") else None
        )
        cell = Cell(subject.scenario, subject.variant, method, asked, Outcome.ERROR)
        try:
            cell = replace(cell, environment=self.session.environment(), sandbox=self.session.sandbox()[0])
            if cell.environment.os == "windows" and method != "spawn":
                return replace(cell, outcome=Outcome.UNSUPPORTED, reason=f"Windows has no {method}")
            if reason := subject.why_unsupported(cell.environment, method):
                return replace(cell, outcome=Outcome.UNSUPPORTED, reason=reason)
            return replace(cell, outcome=_READY, packages=self.session.resolved(subject.job.packages))
        except UnavailableError as error:
            return replace(cell, outcome=Outcome.NOT_RUN, reason=str(error))
        except SpawnlabError as error:
            return replace(cell, reason=str(error))
        except Exception as error:  # a bug of ours must not cost the other cells
            return replace(cell, reason=debug.own_fault(error))

    def _decided(self, experiment: Experiment, interrupted: bool) -> dict[str, Cell]:
        ledger, first = experiment.ledger, dict(self._first)
        cut = [seen for spec, seen in dict(self._so_far).items() if spec not in ledger.runs and seen.findings]
        decisions = experiment.decisions(cut)
        for seen in (seen for seen in cut if seen.run.method in decisions):
            decisions[seen.run.method] = decisions[seen.run.method].noting(_INTERRUPTED)
        self._subject.keep(ledger, decisions)
        tests, cells = noteworthy_tests(decisions.values()), {}
        for method in ledger.conditions.methods:
            cell, run = self._cells[method], ledger.runs.get(first[method]) if method in first else None
            if method in decisions:
                cells[method] = with_decision(
                    replace(cell, sites=self._subject.sites()), decisions[method], tests
                )
            elif isinstance(run, NoRun):
                cells[method] = replace(cell, outcome=run.outcome, reason=run.reason)
            elif not interrupted:  # a fault of spawnlab's ended the experiment
                why = next((one.reason for one in decisions.values()), "spawnlab itself failed")
                cells[method] = replace(cell, outcome=Outcome.ERROR, reason=why)
            elif method in first and cell.is_check:
                cells[method] = _cut_off(cell, self._latest.get(method))
        return cells


def _cut_off(cell: Cell, latest: protocol.Progress | None) -> Cell:
    doubt = Doubt("it was interrupted before it ended", "let it end, or give --timeout")
    cell = replace(cell, reason=doubt.question, doubts=(doubt,))
    return replace(cell, duration=round(latest.seconds, 1), stdout=latest.output) if latest else cell
