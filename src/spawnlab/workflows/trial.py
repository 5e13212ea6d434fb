"""One command in one environment: run it under each start method, and compare the runs."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from spawnlab import debug
from spawnlab.config.versions import is_version
from spawnlab.diagnosis.live.comparison import Runs, Terms, compare
from spawnlab.diagnosis.live.ranking import is_specific
from spawnlab.diagnosis.live.refusals import with_doubts
from spawnlab.diagnosis.live.scope import noting_serial_work
from spawnlab.diagnosis.live.stacks import stacks
from spawnlab.diagnosis.live.suites.outcomes import noteworthy
from spawnlab.diagnosis.live.suites.retests import Retests
from spawnlab.diagnosis.live.survey import surveyed
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.errors import SpawnlabError, UnavailableError
from spawnlab.execution.pool import Pool
from spawnlab.guest import protocol
from spawnlab.model import CHECK, Cell, Doubt, Environment, EnvironmentSpec, FindingKey, Job, Outcome, Site
from spawnlab.results.masking import masked_cell, masked_finding, masker
from spawnlab.workflows.attempts import MOST_RUNS_WHEN_OPEN, Attempts
from spawnlab.workflows.cells import with_verdict
from spawnlab.workflows.progress import Observer, Progress

_TOO_MANY_RUNS = Doubt(
    f"{MOST_RUNS_WHEN_OPEN} runs did not settle what differs",
    "with the sandbox closed there is no such limit",
)


@dataclass(frozen=True)
class Subject:
    """What is tried, and what its workflow has to say about the cells."""

    scenario: str
    variant: str
    job: Job
    spec: EnvironmentSpec
    methods: tuple[str, ...]
    assess: Callable[[Cell], Cell]  # sets whether it is as expected, and how to run it again
    why_unsupported: Callable[[Environment, str], str | None] = lambda environment, method: None
    sites: Callable[[], tuple[Site, ...]] = lambda: ()  # asked for only once the runs are over
    chooses_tests: bool = False  # later methods run only the tests that they can reach
    keep: Callable[[dict[str, Verdict]], None] = lambda verdicts: None  # is given the evidence, unmasked


@dataclass
class _Reference:
    """The first environment of a `check` that has a fork cell, for those that have none."""

    runs: Runs | None = None
    agreed: frozenset[str] = frozenset()


def try_all(
    subjects: Sequence[Subject], observer: Observer, threads: int = 1, command_python: str | None = None
) -> tuple[tuple[Cell, ...], bool]:
    """Their cells, masked, and whether Ctrl-C cut them short."""

    def concluded(cells: list[Cell]) -> None:
        for cell in cells:
            observer.finished(cell)

    mask, is_check = masker(), any((one.scenario, one.variant) == CHECK for one in subjects)
    reference = _Reference() if is_check else None
    observer.planned(sum(len(subject.methods) for subject in subjects))
    pool = Pool[list[Cell]](threads, lambda message: observer.note(mask(message)), command_python, is_check)
    trials, interrupted = pool.run(
        (Trial(one, pool, observer, mask, reference) for one in subjects), concluded
    )
    return tuple(cell for cells in trials for cell in cells), interrupted


class Trial:
    def __init__(
        self,
        subject: Subject,
        pool: Pool[list[Cell]],
        observer: Observer,
        mask: Callable[[str], str],
        reference: _Reference | None,
    ) -> None:
        self.session = pool.session(subject.spec)
        self.steps = subject.methods
        self._subject = subject
        self._announce = partial(pool.tell, observer.starting)
        self._mask = mask
        self._reference = reference
        self._cells: dict[str, Cell] = {}
        self._verdicts: dict[str, Verdict] = {}
        self._report = partial(pool.tell, observer.running)
        self._attempts = Attempts(
            self.session,
            subject.job,
            self._watch if reference else None,
            subject.chooses_tests,
        )
        self._begun: dict[str, Cell] = {}
        self._so_far: dict[str, Verdict] = {}
        self._reported: set[FindingKey] = set()

    def run(self, step: str) -> None:
        method, subject, spec = step, self._subject, self._subject.spec
        asked = Environment(
            spec.name, spec.runner, spec.os, spec.python if is_version(spec.python or "") else None
        )
        cell = Cell(subject.scenario, subject.variant, method, asked, Outcome.ERROR)
        self._announce(cell)
        try:
            cell = replace(cell, environment=self.session.environment(), sandbox=self.session.sandbox()[0])
            if cell.environment.os == "windows" and method != "spawn":
                cell = replace(cell, outcome=Outcome.UNSUPPORTED, reason=f"Windows has no {method}")
            elif reason := subject.why_unsupported(cell.environment, method):
                cell = replace(cell, outcome=Outcome.UNSUPPORTED, reason=reason)
            else:
                cell = replace(cell, packages=self.session.resolved(subject.job.packages))
                self._begun[method] = cell
                self._verdicts[method] = self._attempts.first(method)
        except UnavailableError as error:
            cell = replace(cell, outcome=Outcome.NOT_RUN, reason=str(error))
        except SpawnlabError as error:
            cell = replace(cell, reason=str(error))
        except Exception as error:  # a bug of ours must not cost the other cells
            debug.log.debug("%s", traceback.format_exc())
            cell = replace(cell, reason=f"spawnlab itself failed: {error!r}")
        self._cells[method] = _measured(cell)

    def conclude(self, interrupted: bool) -> list[Cell]:
        cells = dict(self._cells)
        ran = {method: verdict for method, verdict in dict(self._verdicts).items() if method in cells}
        verdicts = self._as_far_as_known(ran) if interrupted else self._compared(ran)
        self._subject.keep(verdicts)
        tests = noteworthy(verdicts.values())
        for method, verdict in verdicts.items():
            cell = replace(cells.get(method) or _measured(self._begun[method]), sites=self._subject.sites())
            if self._attempts.were_cut_short:
                verdict = with_doubts(verdict, _TOO_MANY_RUNS)
            cells[method] = with_verdict(cell, verdict, tests)
        return [masked_cell(self._subject.assess(cells[m]), self._mask) for m in self.steps if m in cells]

    def _compared(self, ran: dict[str, Verdict]) -> dict[str, Verdict]:
        reference, attempts = self._reference, self._attempts
        stand_in = (
            reference.runs.first["fork"] if reference and reference.runs and "fork" not in ran else None
        )
        retests = Retests(attempts.again, attempts.subset)
        if reference:
            ran = retests.settle(ran, stand_in)
        runs = Runs(
            ran,
            lambda method, delays: attempts.again(method, retests.focus(), delays),
            self._subject.spec.name,
        )
        if not reference:
            return compare(runs, Terms())
        verdicts = compare(runs, Terms(True, True, reference.runs, reference.agreed))
        if reference.runs is None and "fork" in ran:
            reference.runs = runs
            reference.agreed = frozenset(
                name for name, one in verdicts.items() if one.outcome is Outcome.PASS
            )
        fork = ran.get("fork") or stand_in
        for method, verdict in verdicts.items():
            if method != "fork" and self._cells[method].environment.os != "windows":
                verdict = surveyed(
                    verdict, [fork] if fork else [], partial(attempts.again, method, survey=True)
                )
            verdicts[method] = noting_serial_work(verdict, fork) if fork and method != "fork" else verdict
        return verdicts

    def _as_far_as_known(self, ran: dict[str, Verdict]) -> dict[str, Verdict]:
        """A run that was cut short has a cell only if it had failed already."""
        note = "the run was interrupted, and this is what was known by then"
        cut = {
            method: replace(verdict, notes=(*verdict.notes, note))
            for method, verdict in dict(self._so_far).items()
            if method not in ran
        }
        is_check = self._reference is not None
        verdicts = compare(Runs(ran | cut, name=self._subject.spec.name), Terms(is_check, is_check))
        return {method: one for method, one in verdicts.items() if method in ran or one.outcome.is_broken}

    def _watch(self, job: Job, report: protocol.Progress, so_far: Verdict | None) -> None:
        is_repeat = job.method in self._verdicts
        if so_far and not is_repeat and so_far.outcome.is_broken:
            self._so_far[job.method] = so_far
        causes = [one for one in so_far.findings if is_specific(one)] if so_far and not is_repeat else []
        # A test that passes may mean to have its failure.
        causes = [one for one in causes if so_far and so_far.run.evidence.has_failed(one.test) is not False]
        new = {one.key.in_any_test(): one for one in causes if one.key.in_any_test() not in self._reported}
        self._reported.update(new)
        cell = replace(self._begun[job.method], stacks=stacks(so_far.run.evidence) if so_far else ())
        progress = Progress(
            report.seconds,
            is_repeat,
            report.test and self._mask(report.test),
            report.tests_ended,
            report.tests_known,
            self._mask(report.output),
            tuple(masked_finding(one, self._mask) for one in new.values()),
            report.silent_for,
            masked_cell(cell, self._mask).stacks if cell.stacks else (),
        )
        self._report(self._begun[job.method], progress)


def _measured(cell: Cell) -> Cell:
    return replace(cell, measured=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
