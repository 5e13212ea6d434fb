"""Checks the user's command with some files replaced, and keeps the evidence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.errors import ExitStatus
from spawnlab.model import Cell, Delays, Finding, Results, Role
from spawnlab.workflows.attempts import with_deadlines
from spawnlab.workflows.check import Plan
from spawnlab.workflows.progress import Interrupted, Observer
from spawnlab.workflows.trial import Subject, try_all

Where = tuple[str, str]  # an environment's name, and a start method


@dataclass(frozen=True)
class Checked:
    files: Mapping[str, bytes]  # those that were replaced
    results: Results
    verdicts: Mapping[Where, Verdict]

    def causes(self) -> list[tuple[Verdict, Finding]]:
        return [
            (verdict, finding)
            for verdict in self.verdicts.values()
            for finding in verdict.findings
            if finding.role is Role.CAUSE
        ]

    def cell(self, where: Where) -> Cell:
        return next(
            cell for cell in self.results.cells if (cell.environment.name, cell.start_method) == where
        )


class Checker:
    def __init__(self, plan: Plan, piped: Path | None, observer: Observer) -> None:
        self.plan = plan
        self._piped = piped
        self._observer = observer
        self._slowest: dict[str, Run] = {}

    def original(self) -> Checked:
        checked = self.check({})
        for (environment, _), verdict in checked.verdicts.items():
            runs = [verdict.run, self._slowest.get(environment, verdict.run)]
            self._slowest[environment] = max(runs, key=lambda run: (not run.answer.hang, run.answer.duration))
        return checked

    def check(self, files: Mapping[str, bytes], only_the_first: bool = False) -> Checked:
        """Under every method; in every environment, or `only_the_first`."""
        subjects = self.plan.subjects(self._piped, files)
        return self._run(files, subjects[:1] if only_the_first else subjects)

    def repeat(self, files: Mapping[str, bytes], where: Where, delays: Delays) -> Verdict | None:
        subject = next(one for one in self.plan.subjects(self._piped, files) if one.spec.name == where[0])
        subject = replace(subject, methods=where[1:], job=replace(subject.job, delays=delays))
        return self._run(files, [subject]).verdicts.get(where)

    def _run(self, files: Mapping[str, bytes], subjects: Sequence[Subject]) -> Checked:
        verdicts: dict[Where, Verdict] = {}

        def keep(environment: str, by_method: dict[str, Verdict]) -> None:
            verdicts.update({(environment, method): verdict for method, verdict in by_method.items()})

        subjects = [replace(self._with_deadlines(one), keep=partial(keep, one.spec.name)) for one in subjects]
        cells, interrupted = try_all(subjects, self._observer, command_python=self.plan.python)
        results = self.plan.results(cells, interrupted)
        if results.exit_status is ExitStatus.INTERRUPTED:
            raise Interrupted(results)
        return Checked(files, results, verdicts)

    def _with_deadlines(self, subject: Subject) -> Subject:
        """A check's first run has no deadline, but a variant may hang where the original did not."""
        known = self._slowest.get(subject.spec.name)
        return (
            replace(subject, job=with_deadlines(subject.job, known))
            if known and not subject.job.timeout
            else subject
        )
