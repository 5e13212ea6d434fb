"""Runs variants of a program, each in the sandbox, to see whether they still have the failure."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from spawnlab.execution.session import Session
from spawnlab.experiment.bench import Bench
from spawnlab.experiment.loop import Experiment
from spawnlab.model import Cell, Files, Job, Outcome, RunSpec
from spawnlab.reducing.failure import Failure, causes
from spawnlab.reducing.rewrites.program import ENTRY, Program
from spawnlab.steps.cells import with_decision
from spawnlab.verdict.case import Decision
from spawnlab.verdict.ledger import Conditions, NoRun
from spawnlab.verdict.observation import Observation, only_chose_its_status, why_untested

_SLACK, _TIMES_THE_LAST = 2.0, 3  # a variant's deadline, from how long the last good one took

_MOST_SAMPLES = (1, 2, None)  # how many runs of a method settle a difference; at last, as many as in a check


def bytes_of(content: str | bytes | Path) -> bytes:
    if isinstance(content, str):
        return content.encode("utf-8", "backslashreplace")
    return content.read_bytes() if isinstance(content, Path) else content


class Variants:
    def __init__(
        self,
        failure: Failure,
        jobs: Mapping[str, tuple[Session, Job]],
        root: Path,
        tried: Callable[[int, Program | None], None],
    ) -> None:
        """`jobs` has the user's own, by environment. `tried` hears the count, and the variant if it is accepted."""
        self.accepted: list[Program] = []
        self.count = 0
        self.most_samples: int | None = None
        self.failed, self.witnesses = failure.cell, failure.witnesses  # as of the last accepted program
        self._failure = failure
        self._jobs, self._root, self._tried = jobs, root, tried
        self._refused: set[int] = set()

    def still_fails(self, program: Program) -> bool:
        identity = hash((self.most_samples, frozenset(program.items())))
        if identity in self._refused:
            return False
        cells = self._cells(self._files(program))
        self.count += 1
        if cells:
            self.failed, self.witnesses = cells[-1], tuple(cells[:-1])
            self.accepted.append(program)
        else:
            self._refused.add(identity)
        self._tried(self.count, program if cells else None)
        return bool(cells)

    def error_output(self, program: Program) -> list[str]:
        """That of the failing method, and then of those that work, whatever becomes of the runs."""
        files, cells = self._files(program), (self.failed, *self.witnesses)
        runs = [
            self._bench(cell.environment.name, files).run(RunSpec(cell.start_method), ()) for cell in cells
        ]
        return [
            "\n".join(seen.run.lines("stderr")) or seen.run.answer.stderr
            if isinstance(seen, Observation)
            else ""
            for seen in runs
        ]

    def is_confirmed(self, program: Program) -> bool:
        """Whether it fails with every repeat. From here on, the others get those too."""
        self.most_samples = _MOST_SAMPLES[-1]
        return self.still_fails(program)

    def use_fewest_samples(self, program: Program) -> None:
        """From here on, variants get as few repeats as show this program's failure."""
        for most_samples in _MOST_SAMPLES:
            self.most_samples = most_samples
            if most_samples is None or self.still_fails(program):
                return

    def agrees(self, before: Cell, now: Cell | Decision) -> bool:
        """Whether a method does what it did, or less that is wrong."""
        if not now.outcome.is_verdict or (
            now.outcome is Outcome.UNTESTED and before.outcome is not now.outcome
        ):
            return False
        if now.outcome is Outcome.UNSURE and before.outcome is not now.outcome:
            return False
        found, known = causes(now.findings), causes(before.findings)
        if before is self.failed:
            is_nothing_new = {key.signature for key in found} <= {key.signature for key in known}
            return (
                self._failure.is_among(now.findings)
                and is_nothing_new
                and now.outcome is self._failure.outcome
            )
        return found <= known

    def patient_deadline(self) -> float:
        """Long enough that a slow run is not taken for a hang."""
        took = max(cell.duration for cell in (self.failed, *self.witnesses))
        return min(2 * took, took + 10) if self.failed.hang == "timeout" else 20 + 4 * took

    def _files(self, program: Program) -> Files:
        names = [(name, one) for name, one in program.items() if isinstance(one, Path)]
        return Files(
            self._root,
            tuple((name, path.relative_to(self._root).as_posix()) for name, path in names),
            tuple((name, bytes_of(one)) for name, one in program.items() if isinstance(one, str)),
            has_neighbours=True,
        )

    def _cells(self, files: Files) -> list[Cell] | None:
        """The methods that work go first: they end soonest, and most variants are simply broken."""
        cells = (*self.witnesses, self.failed)
        has_an_answer = any(cell.exit_code and not cell.outcome.is_broken for cell in self.witnesses)
        judged: dict[tuple[str, str], Decision] = {}
        with_fork = None
        for name in dict.fromkeys(cell.environment.name for cell in cells):
            own = [cell for cell in cells if cell.environment.name == name]
            conditions = Conditions(
                methods=tuple(
                    sorted((cell.start_method for cell in own), key=lambda method: method != "fork")
                ),
                status_may_be_an_answer=has_an_answer,
                has_deadline=True,
                most_samples=self.most_samples,
            )
            lender = None if "fork" in conditions.methods else with_fork
            experiment = Experiment(self._bench(name, files), conditions, fork_from=lender)
            if not all(
                _may_agree(cell, experiment.run(RunSpec(cell.start_method)), has_an_answer) for cell in own
            ):
                return None
            experiment.complete()
            judged |= {(name, method): decision for method, decision in experiment.decisions().items()}
            with_fork = experiment if "fork" in conditions.methods else with_fork
        pairs = [(cell, judged[cell.environment.name, cell.start_method]) for cell in cells]
        return (
            [with_decision(*pair, ()) for pair in pairs]
            if all(self.agrees(*pair) for pair in pairs)
            else None
        )

    def _bench(self, environment: str, files: Files) -> Bench:
        session, job = self._jobs[environment]
        cells = [cell for cell in (*self.witnesses, self.failed) if cell.environment.name == environment]
        ended = [cell.duration for cell in cells if cell.hang != "timeout"]
        slack = _SLACK * (4 if cells[0].environment.os == "windows" else 1)
        deadline = slack + _TIMES_THE_LAST * max(ended) if ended else min(cells[0].duration, 5 * slack)
        job = replace(
            job,
            command=(job.command[0], ENTRY),
            files=files,
            timeout=deadline,
            runs_every_test=False,
            is_brief=True,
        )
        return Bench(session, job)


def _may_agree(before: Cell, now: Observation | NoRun, has_an_answer: bool) -> bool:
    """Returns False where one run shows that a variant is simply broken, or starts no process."""
    if isinstance(now, NoRun):
        return False
    if not now.findings:
        return before.outcome is Outcome.UNTESTED or not why_untested(now.run)
    return before.outcome.is_broken or (has_an_answer and only_chose_its_status(now))
