"""From a decision to the cell that is stored."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from spawnlab.diagnosis.advice import advised
from spawnlab.diagnosis.live.evidence import Evidence, location
from spawnlab.diagnosis.live.stacks import stacks
from spawnlab.errors import ExitStatus
from spawnlab.guest import protocol
from spawnlab.model import Cell, Finding, Outcome, Pin, Role
from spawnlab.verdict import scope
from spawnlab.verdict.case import Decision
from spawnlab.verdict.observation import probe_faults

_KEPT_OUTPUT = 16_000  # characters, at each end


def with_decision(cell: Cell, decision: Decision, tests: Collection[str]) -> Cell:
    """`tests` are those to list."""
    answer, evidence = decision.run.answer, decision.run.evidence
    waiting = stacks(evidence)
    return replace(
        cell,
        environment=replace(cell.environment, python=evidence.root.python)
        if evidence.root
        else cell.environment,
        outcome=decision.outcome,
        cause=next((finding.signature for finding in decision.findings if finding.role is Role.CAUSE), None),
        exit_code=answer.exit_code,
        duration=answer.duration,
        methods_used=tuple(sorted(evidence.starts)),
        stdout=clipped(answer.stdout),
        stderr=clipped(answer.stderr),
        findings=tuple(
            advised(finding, cell.packages, waiting, _has_a_pool(finding, evidence))
            for finding in decision.findings
        ),
        hang=answer.hang if decision.outcome is Outcome.HANG else None,
        stacks=waiting,
        processes=evidence.starts,
        pins=pins(evidence),
        reason=decision.reason,
        faults=probe_faults(evidence),
        hazards=decision.hazards,
        notes=decision.notes,
        doubts=decision.doubts,
        reasons=decision.reasons,
        tests=scope.results_of(decision, tests),
        test_counts=scope.counts_by_outcome(decision),
        sites=scope.sites_of(decision, cell.sites),
        unobserved=tuple(evidence.unobserved),
    )


def pins(evidence: Evidence) -> tuple[Pin, ...]:
    return tuple(Pin(pin.method, at) for pin in evidence.all(protocol.Pinned) if (at := location(pin.place)))


def harness_status(cells: Sequence[Cell], required: Collection[str]) -> ExitStatus | None:
    """The status that wins over any decision. `required` are the environments asked for by name."""
    missing = any(cell.outcome is Outcome.NOT_RUN and cell.environment.name in required for cell in cells)
    return ExitStatus.HARNESS if missing or any(cell.outcome is Outcome.ERROR for cell in cells) else None


def rerun_options(cell: Cell, methods: Sequence[str]) -> list[str]:
    """What picks this one cell, and the other kind too where its verdict comes from comparing the two."""
    compared = cell.outcome in (Outcome.DIVERGED, Outcome.UNSURE) or any(
        finding.refines for finding in cell.findings
    )
    other = "spawn" if cell.start_method == "fork" else "fork"
    chosen = [method for method in methods if method == cell.start_method or (compared and method == other)]
    return [
        "--on",
        cell.environment.name,
        *(word for method in chosen for word in ("--start-method", method)),
    ]


def _has_a_pool(finding: Finding, evidence: Evidence) -> bool:
    """Whether the child at fault may be a pool's worker. One that could not be started shows in its culprit's path."""
    if any(culprit.path.startswith(("Pool.", "ProcessPoolExecutor.")) for culprit in finding.culprits):
        return True
    starts = [child.start for child in evidence.children if finding.test in (None, child.start.test)]
    there = [start for start in starts if finding.started_at in (location(start.place), location(start.site))]
    return any(start.purpose in ("pool", "executor") for start in there or starts)


def clipped(text: str, kept: int = _KEPT_OUTPUT) -> str:
    """Returns it with no more than `kept` characters at each end."""
    if len(text) <= 2 * kept:
        return text
    # Cut between lines where there are any, so that no secret is cut in half and escapes its mask.
    head, tail = text[:kept], text[-kept:]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n[... the middle is left out ...]\n{tail}"
