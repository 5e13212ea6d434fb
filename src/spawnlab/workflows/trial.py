"""One command in one environment: run it under each start method, and compare the runs."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from spawnlab import debug
from spawnlab.config.versions import is_version
from spawnlab.diagnosis.live.comparison import Runs, Terms, compare
from spawnlab.diagnosis.live.evidence import Run, gather
from spawnlab.diagnosis.live.verdict import Verdict, judge
from spawnlab.errors import SpawnlabError, UnavailableError
from spawnlab.execution.pool import Pool
from spawnlab.model import CHECK, Cell, Delays, Environment, EnvironmentSpec, Files, Job, Outcome
from spawnlab.results.masking import masked_cell, masker
from spawnlab.workflows.cells import with_verdict
from spawnlab.workflows.progress import Observer

# With no deadline given, later runs get one from the first. A fresh child takes far longer to start than a fork.
_BASE_SECONDS, _TIMES_THE_FIRST, _SECONDS_PER_PROCESS = 30, 20, 2
# Nor is a run then waited for once it has met a failure and stands still: the first run, and later ones.
_FIRST_PATIENCE, _LATER_PATIENCE = 20, 10


@dataclass(frozen=True)
class Subject:
    """What is tried, and what its workflow has to say about the cells."""

    scenario: str
    variant: str
    job: Job
    spec: EnvironmentSpec
    methods: tuple[str, ...]
    assess: Callable[[Cell], Cell]  # sets whether it is as expected, and how to run it again
    why_unsupported: Callable[[Environment], str | None] = lambda environment: None
    files_for_run: Callable[[], AbstractContextManager[Files]] | None = None  # in place of the job's own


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
        self._timeout = subject.job.timeout

    def run(self, step: str) -> None:
        method, subject, spec = step, self._subject, self._subject.spec
        asked = Environment(
            spec.name, spec.runner, spec.os, spec.python if is_version(spec.python or "") else None
        )
        cell = Cell(subject.scenario, subject.variant, method, asked, Outcome.ERROR)
        self._announce(cell)
        try:
            cell = replace(cell, environment=self.session.environment())
            if cell.environment.os == "windows" and method != "spawn":
                cell = replace(cell, outcome=Outcome.UNSUPPORTED, reason=f"Windows has no {method}")
            elif reason := subject.why_unsupported(cell.environment):
                cell = replace(cell, outcome=Outcome.UNSUPPORTED, reason=reason)
            else:
                self._verdicts[method] = self._attempt(method, Delays())
        except UnavailableError as error:
            cell = replace(cell, outcome=Outcome.NOT_RUN, reason=str(error))
        except SpawnlabError as error:
            cell = replace(cell, reason=str(error))
        except Exception as error:  # a bug of ours must not cost the other cells
            debug.log.debug("%s", traceback.format_exc())
            cell = replace(cell, reason=f"spawnlab itself failed: {error!r}")
        self._cells[method] = replace(cell, measured=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))

    def conclude(self, interrupted: bool) -> list[Cell]:
        cells = dict(self._cells)
        ran = {method: verdict for method, verdict in dict(self._verdicts).items() if method in cells}
        runs, reference = Runs(ran, name=self._subject.spec.name), self._reference
        if not interrupted:
            runs = Runs(ran, self._repeat, runs.name)
        terms = Terms()
        if reference:
            terms = Terms(True, True, None if interrupted else reference.runs, reference.agreed)
        verdicts = compare(runs, terms)
        if reference and reference.runs is None and "fork" in ran:
            reference.runs = runs
            reference.agreed = frozenset(
                name for name, one in verdicts.items() if one.outcome is Outcome.PASS
            )
        cells.update({method: with_verdict(cells[method], verdict) for method, verdict in verdicts.items()})
        return [masked_cell(self._subject.assess(cells[m]), self._mask) for m in self.steps if m in cells]

    def _attempt(self, method: str, delays: Delays) -> Verdict:
        subject = self._subject
        patience = None if subject.job.timeout else _LATER_PATIENCE if self._timeout else _FIRST_PATIENCE
        timeout = self._timeout and self._timeout + sum(delays.seconds) * min(delays.children, 16) / 4
        with subject.files_for_run() if subject.files_for_run else nullcontext(subject.job.files) as files:
            job = replace(
                subject.job, files=files, method=method, timeout=timeout, patience=patience, delays=delays
            )
            reply = self.session.run(job)
        answer = reply.answer
        if self._timeout is None:
            starts = _SECONDS_PER_PROCESS * sum(answer.testimony.starts.values())
            self._timeout = _BASE_SECONDS + _TIMES_THE_FIRST * answer.duration + starts
        under_wine = self.session.environment().runner == "wine"
        verdict = judge(Run(method, answer, gather(answer.testimony), under_wine, reply.lines))
        debug.log.debug("%s alone: %s %s", method, verdict.outcome, [one.key for one in verdict.findings])
        return verdict

    def _repeat(self, method: str, delays: Delays) -> Verdict | None:
        try:
            return self._attempt(method, delays)
        except SpawnlabError as error:
            debug.log.debug("%s could not be repeated: %s", method, error)
            return None
