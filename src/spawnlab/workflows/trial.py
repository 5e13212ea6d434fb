"""One command in one environment: run it under each start method, and compare the runs."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from spawnlab import debug
from spawnlab.config.versions import is_version
from spawnlab.diagnosis.live.comparison import compare
from spawnlab.diagnosis.live.evidence import Run, gather
from spawnlab.diagnosis.live.verdict import Verdict, judge
from spawnlab.errors import SpawnlabError, UnavailableError
from spawnlab.execution.pool import Pool
from spawnlab.model import Cell, Environment, EnvironmentSpec, Job, Outcome
from spawnlab.results.masking import masked_cell, masker
from spawnlab.workflows.cells import with_verdict
from spawnlab.workflows.progress import Observer

# With no deadline given, later runs get one from the first. A fresh child takes far longer to start than a fork.
_BASE_SECONDS, _TIMES_THE_FIRST, _SECONDS_PER_PROCESS = 30, 20, 2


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


def try_all(
    subjects: Sequence[Subject], observer: Observer, threads: int = 1, command_python: str | None = None
) -> tuple[tuple[Cell, ...], bool]:
    """Their cells, masked, and whether Ctrl-C cut them short."""

    def concluded(cells: list[Cell]) -> None:
        for cell in cells:
            observer.finished(cell)

    mask = masker()
    observer.planned(sum(len(subject.methods) for subject in subjects))
    pool = Pool[list[Cell]](threads, lambda message: observer.note(mask(message)), command_python)
    trials, interrupted = pool.run((Trial(subject, pool, observer, mask) for subject in subjects), concluded)
    return tuple(cell for cells in trials for cell in cells), interrupted


class Trial:
    def __init__(
        self, subject: Subject, pool: Pool[list[Cell]], observer: Observer, mask: Callable[[str], str]
    ) -> None:
        self.session = pool.session(subject.spec)
        self.steps = subject.methods
        self._subject = subject
        self._announce = partial(pool.tell, observer.starting)
        self._mask = mask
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
                self._verdicts[method] = self._attempt(method)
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
        shares_folder = self._subject.job.files.in_place and self._subject.spec.runner == "local"
        verdicts = compare(ran, (lambda _: None) if interrupted else self._repeat, shares_folder)
        cells.update({method: with_verdict(cells[method], verdict) for method, verdict in verdicts.items()})
        return [masked_cell(self._subject.assess(cells[m]), self._mask) for m in self.steps if m in cells]

    def _attempt(self, method: str) -> Verdict:
        answer = self.session.run(replace(self._subject.job, method=method, timeout=self._timeout))
        if self._timeout is None:
            starts = _SECONDS_PER_PROCESS * sum(answer.testimony.starts.values())
            self._timeout = _BASE_SECONDS + _TIMES_THE_FIRST * answer.duration + starts
        under_wine = self.session.environment().runner == "wine"
        verdict = judge(Run(method, answer, gather(answer.testimony), under_wine))
        debug.log.debug("%s alone: %s %s", method, verdict.outcome, [one.key for one in verdict.findings])
        return verdict

    def _repeat(self, method: str) -> Verdict | None:
        try:
            return self._attempt(method)
        except SpawnlabError as error:
            debug.log.debug("%s could not be repeated: %s", method, error)
            return None
