"""One variant in one environment: run each start method, compare them, hold them to the expectation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from spawnlab import planning
from spawnlab.diagnosis.comparison import compare
from spawnlab.diagnosis.live import Verdict, judge
from spawnlab.errors import SpawnlabError, UnavailableError
from spawnlab.model import Cell, Environment, Outcome, Role
from spawnlab.runners.session import Options, Session

_KEPT_OUTPUT = 16_000  # characters, at each end
# With no deadline given, later runs get one from the first. A fresh child takes far longer to start than a fork.
_BASE_SECONDS, _TIMES_THE_FIRST, _SECONDS_PER_PROCESS = 30, 20, 2


@dataclass(frozen=True)
class Settings:
    jobs: int = 1
    timeout: float | None = None  # in place of each scenario's own
    options: Options = field(default_factory=Options)
    rerun: Callable[[planning.Group, Cell], str | None] = lambda group, cell: None


class Trial:
    def __init__(self, group: planning.Group, session: Session, settings: Settings) -> None:
        self.group = group
        self.session = session
        self._settings = settings
        self._cells: dict[str, Cell] = {}
        self._verdicts: dict[str, Verdict] = {}
        self._timeout = settings.timeout or group.scenario.timeout

    def run(self, method: str) -> None:
        group, spec = self.group, self.group.spec
        known = Environment(
            spec.name, spec.runner, spec.os, spec.python if (spec.python or "")[:1].isdigit() else None
        )
        cell = Cell(group.scenario.id, group.variant.name, method, known, Outcome.ERROR)
        try:
            cell = replace(cell, environment=self.session.environment())
            if reason := planning.why_unsupported(group.scenario, method, cell.environment):
                cell = replace(cell, outcome=Outcome.UNSUPPORTED, reason=reason)
            else:
                self._verdicts[method] = self._attempt(method)
        except UnavailableError as error:
            cell = replace(cell, outcome=Outcome.NOT_RUN, reason=str(error))
        except SpawnlabError as error:
            cell = replace(cell, reason=str(error))
        except Exception as error:  # a bug of ours must not cost the other cells
            cell = replace(cell, reason=f"spawnlab itself failed: {error!r}")
        self._cells[method] = replace(cell, measured=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))

    def conclude(self, may_repeat: bool = True) -> list[Cell]:
        """The cells of the methods that have run."""
        cells = dict(self._cells)
        ran = {method: verdict for method, verdict in dict(self._verdicts).items() if method in cells}
        verdicts = compare(ran, self._repeat if may_repeat else lambda _: None, self.session.in_place)
        return [
            self._judged(cells[method], verdicts.get(method))
            for method in self.group.methods
            if method in cells
        ]

    def _attempt(self, method: str) -> Verdict:
        evidence = self.session.run(self.group.scenario, self.group.variant, method, self._timeout)
        if self._timeout is None:
            starts = _SECONDS_PER_PROCESS * sum(evidence.processes.values())
            self._timeout = _BASE_SECONDS + _TIMES_THE_FIRST * evidence.duration + starts
        return judge(evidence, method, under_wine=self.session.environment().runner == "wine")

    def _repeat(self, method: str) -> Verdict | None:
        try:
            return self._attempt(method)
        except SpawnlabError:
            return None

    def _judged(self, cell: Cell, verdict: Verdict | None) -> Cell:
        if verdict:
            cell = _with_verdict(cell, verdict)
        if cell.outcome.is_verdict:
            rule = planning.rule_for(self.group.variant, cell.start_method, cell.environment)
            cell = replace(cell, expected=planning.meets(cell, rule), expectation=planning.describe(rule))
        return replace(cell, rerun=self._settings.rerun(self.group, cell))


def _with_verdict(cell: Cell, verdict: Verdict) -> Cell:
    evidence = verdict.evidence
    return replace(
        cell,
        environment=replace(cell.environment, python=evidence.python or cell.environment.python),
        outcome=verdict.outcome,
        cause=next((finding.signature for finding in verdict.findings if finding.role is Role.CAUSE), None),
        exit_code=evidence.exit_code,
        duration=evidence.duration,
        methods_used=tuple(sorted(evidence.processes)),
        stdout=_clipped(evidence.stdout),
        stderr=_clipped(evidence.stderr),
        findings=verdict.findings,
        hang=evidence.hang if verdict.outcome is Outcome.HANG else None,
        stacks=evidence.stacks,
        processes=evidence.processes,
        pins=evidence.pins,
        reason=verdict.reason,
    )


def _clipped(text: str) -> str:
    if len(text) <= 2 * _KEPT_OUTPUT:
        return text
    # Cut between lines where there are any, so that no secret is cut in half and escapes its mask.
    head, tail = text[:_KEPT_OUTPUT], text[-_KEPT_OUTPUT:]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n[... the middle is left out ...]\n{tail}"
