"""Checks the user's command with some files replaced, and keeps the evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.errors import ExitStatus, HarnessError
from spawnlab.model import Cell, Delays, Finding, Results, Role
from spawnlab.workflows.attempts import with_deadlines
from spawnlab.workflows.check import Plan
from spawnlab.workflows.copies import Copies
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
    def __init__(self, plan: Plan, copies: Copies, piped: Path | None, observer: Observer) -> None:
        self.plan = plan
        self._copies = copies
        self._piped = piped
        self._observer = observer
        self._slowest: dict[str, Run] = {}
        self._reached: Counter[str] = Counter()

    def original(self) -> Checked:
        checked = self.check({})
        for (environment, _), verdict in checked.verdicts.items():
            runs = [verdict.run, self._slowest.get(environment, verdict.run)]
            self._slowest[environment] = max(runs, key=lambda run: (not run.answer.hang, run.answer.duration))
        return checked

    def check(self, files: Mapping[str, bytes], only_the_first: bool = False) -> Checked:
        """Under every method; in every environment, or `only_the_first`."""
        with self._copies.variant(files) as for_run:
            subjects = replace(self.plan, edits=files).subjects(for_run, self._piped)
            return self._run(files, subjects[:1] if only_the_first else subjects)

    def repeat(self, files: Mapping[str, bytes], where: Where, delays: Delays) -> Verdict | None:
        with self._copies.variant(files) as for_run:
            subject = next(
                one for one in self.plan.subjects(for_run, self._piped) if one.spec.name == where[0]
            )
            subject = replace(subject, methods=where[1:], job=replace(subject.job, delays=delays))
            return self._run(files, [subject]).verdicts.get(where)

    def _run(self, files: Mapping[str, bytes], subjects: Sequence[Subject]) -> Checked:
        verdicts: dict[Where, Verdict] = {}

        def keep(environment: str, by_method: dict[str, Verdict]) -> None:
            verdicts.update({(environment, method): verdict for method, verdict in by_method.items()})

        subjects = [replace(self._adapted(one, files), keep=partial(keep, one.spec.name)) for one in subjects]
        cells, interrupted = try_all(subjects, self._observer, command_python=self.plan.python)
        results = self.plan.results(cells, interrupted)
        if results.exit_status is ExitStatus.INTERRUPTED:
            raise Interrupted(results)
        self._refuse_to_go_on_writing(verdicts)
        return Checked(files, results, verdicts)

    def _adapted(self, subject: Subject, files: Mapping[str, bytes]) -> Subject:
        job = replace(subject.job, packages=replace(subject.job.packages, edits=tuple(sorted(files.items()))))
        # A check's first run has no deadline, but a variant may hang where the original did not.
        if not job.timeout and (known := self._slowest.get(subject.spec.name)):
            job = with_deadlines(job, known)
        return replace(subject, job=job)

    def _refuse_to_go_on_writing(self, verdicts: Mapping[Where, Verdict]) -> None:
        """A file that changes during one run may be the user's own edit; during two, it is the program's."""
        self._reached.update(name for one in verdicts.values() for name in one.run.answer.changed_original)
        if names := [name for name, runs in self._reached.items() if runs > 1]:
            raise HarnessError(
                f"the command ran in a copy, yet {', '.join(names[:3])} in your own folder kept changing, so no "
                "variant is run; if it writes there by an absolute path, give --on docker:IMAGE"
            )
