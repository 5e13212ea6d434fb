"""Checks the user's command with some files replaced, and keeps the evidence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spawnlab.execution.session import Session
from spawnlab.experiment.bench import Bench, with_deadlines
from spawnlab.model import Cell, Finding, Results, Role, RunSpec
from spawnlab.runners.tools import Tools
from spawnlab.steps.check_plan import Plan
from spawnlab.steps.progress import Interrupted, Observer
from spawnlab.steps.trial import Subject, try_all
from spawnlab.verdict.case import Decision
from spawnlab.verdict.ledger import Ledger
from spawnlab.verdict.observation import Observation
from spawnlab.verdict.sampling import Samples

Where = tuple[str, str]  # an environment's name, and a start method


@dataclass(frozen=True)
class Checked:
    files: Mapping[str, bytes]  # those that were replaced
    results: Results
    decisions: Mapping[Where, Decision]
    ledgers: dict[str, Ledger]  # by environment; further samples are added

    def causes(self) -> list[tuple[Decision, Finding]]:
        return [
            (decision, finding)
            for decision in self.decisions.values()
            for finding in decision.findings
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
        self._original: Checked | None = None

    def original(self) -> Checked:
        self._original = self.check({})
        return self._original

    def check(self, files: Mapping[str, bytes], only_the_first: bool = False) -> Checked:
        """Checks it under every method; in every environment, or in `only_the_first`."""
        decisions: dict[Where, Decision] = {}
        ledgers: dict[str, Ledger] = {}

        def keep(environment: str, ledger: Ledger, by_method: dict[str, Decision]) -> None:
            ledgers[environment] = ledger
            decisions.update({(environment, method): decision for method, decision in by_method.items()})

        subjects = [replace(one, keep=partial(keep, one.spec.name)) for one in self._subjects(files)]
        subjects = subjects[:1] if only_the_first else subjects
        self._observer.planned(len(subjects) * len(self.plan.methods))
        results = self.plan.results(*try_all(subjects, self._observer, command_python=self.plan.python))
        if results.interrupted:
            raise Interrupted(results)
        return Checked(files, results, decisions, ledgers)

    def samples(self, checked: Checked, where: Where, beside: Sequence[Observation]) -> Samples:
        """Returns a method's runs, to which more can be added. Those that are held back outwait the runs `beside`."""
        environment = where[0]

        def get(spec: RunSpec) -> Observation | None:
            ledger = checked.ledgers[environment]
            if spec not in ledger.runs:
                subject = next(one for one in self._subjects(checked.files) if one.spec.name == environment)
                with closing(Session(subject.spec, Tools(self._observer.note), self.plan.python)) as session:
                    run = Bench(session, subject.job).run(spec, [*ledger.observations(), *beside])
                ledger = checked.ledgers[environment] = ledger.adding(spec, run)
            run = ledger.runs[spec]
            return run if isinstance(run, Observation) and not run.error else None

        return Samples(checked.decisions[where].run.spec, get)

    def _subjects(self, files: Mapping[str, bytes]) -> list[Subject]:
        """A check's first run has no deadline, but a variant may hang where the original did not."""
        ledgers = self._original.ledgers if self._original else {}
        return [
            replace(subject, job=with_deadlines(subject.job, ledgers[subject.spec.name].observations()))
            if subject.spec.name in ledgers and not subject.job.timeout
            else subject
            for subject in self.plan.subjects(self._piped, files)
        ]
