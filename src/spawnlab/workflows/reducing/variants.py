"""Runs variants of a program, each in the sandbox, to see whether they still have the failure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from spawnlab.diagnosis.live.comparison import Runs, Terms, compare
from spawnlab.diagnosis.live.intent import only_chose_its_status
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.execution.session import Session
from spawnlab.model import Cell, Delays, Files, Job, Outcome
from spawnlab.reduction.program import ENTRY, Program
from spawnlab.workflows.attempts import Attempts
from spawnlab.workflows.cells import with_verdict
from spawnlab.workflows.reducing.failure import Failure, causes

_SLACK, _TIMES_THE_LAST = 2.0, 3  # a variant's deadline, from how long the last good one took

REPEATS = (0, 1, 99)  # how often a method may be run again for one variant, to tell a difference from noise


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
        self.repeats = REPEATS[-1]
        self.failed, self.witnesses = failure.cell, failure.witnesses  # as of the last accepted program
        self._failure = failure
        self._jobs, self._root, self._tried = jobs, root, tried
        self._refused: set[int] = set()

    def still_fails(self, program: Program) -> bool:
        identity = hash((self.repeats, frozenset(program.items())))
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
        runs = [
            self._attempts(cell.environment.name, self._files(program)).first(cell.start_method).run
            for cell in (self.failed, *self.witnesses)
        ]
        return ["\n".join(run.lines("stderr")) or run.answer.stderr for run in runs]

    def is_confirmed(self, program: Program) -> bool:
        """Whether it fails with every repeat. From here on, the others get those too."""
        self.repeats = REPEATS[-1]
        return self.still_fails(program)

    def be_quick(self, program: Program) -> None:
        """From here on, variants get as few repeats as show this program's failure."""
        for self.repeats in REPEATS:
            if self.repeats == REPEATS[-1] or self.still_fails(program):
                return

    def agrees(self, before: Cell, now: Cell | Verdict) -> bool:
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
            return self._failure.is_among(found) and is_nothing_new and now.outcome is self._failure.outcome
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
        attempts = {name: self._attempts(name, files) for name in {cell.environment.name for cell in cells}}
        ran: dict[str, dict[str, Verdict]] = {cell.environment.name: {} for cell in cells}
        has_an_answer = any(cell.exit_code and not cell.outcome.is_broken for cell in self.witnesses)
        for cell in cells:
            verdict = attempts[cell.environment.name].first(cell.start_method)
            ran[cell.environment.name][cell.start_method] = verdict
            is_broken = verdict.outcome.is_broken and not (has_an_answer and only_chose_its_status(verdict))
            if verdict.outcome is Outcome.UNTESTED and cell.outcome is not Outcome.UNTESTED:
                return None
            if is_broken and not cell.outcome.is_broken:
                return None
        verdicts, reference = {}, None
        for name, first in ran.items():
            runs = Runs(first, partial(_again, attempts[name], Counter(), self.repeats), name)
            verdicts[name], reference = compare(runs, Terms(has_an_answer, reference=reference)), runs
        pairs = [(cell, verdicts[cell.environment.name][cell.start_method]) for cell in cells]
        return (
            [with_verdict(*pair, ()) for pair in pairs] if all(self.agrees(*pair) for pair in pairs) else None
        )

    def _attempts(self, environment: str, files: Files) -> Attempts:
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
        return Attempts(session, job, None, False)


def _again(attempts: Attempts, made: Counter[str], most: int, method: str, delays: Delays) -> Verdict | None:
    made[method] += 1
    return attempts.again(method, None, delays) if made[method] <= most else None
