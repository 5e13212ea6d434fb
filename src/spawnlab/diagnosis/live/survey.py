"""Finds the problems that lie behind a failed hand-off, in one further run that goes on past each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.live.explanation import UNEXPLAINED, explained
from spawnlab.diagnosis.live.ranking import is_specific
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Finding, Role, Selection

# Forking a process that was not meant to be forked can cause these.
_ARTEFACTS = (
    UNEXPLAINED,
    "deadlock",
    "timed-out",
    "worker-died",
    "broken-pipe",
    "context-mismatch",
    "shared-after-fork",
    "duplicated-random-state",
    "thread-lost-in-fork",
    "fork-unsafe-runtime",
    "gpu-after-fork",
)


def surveyed(
    verdict: Verdict, forks: Sequence[Verdict], run: Callable[[Selection | None], Verdict | None]
) -> Verdict:
    """It only ever adds causes to a verdict that has failed."""
    stopped = [one for one in verdict.findings if _stopped_a_start(one)]
    if not stopped:
        return verdict
    tests = sorted({one.test for one in stopped if one.test})
    survey = run(
        Selection("only", tuple(tests)) if all(one.test for one in stopped) else verdict.run.selection
    )
    if survey is None or not survey.outcome.is_broken:
        return verdict
    # The program has a way round those that it caught.
    known = set(map(_identity, (*verdict.findings, *verdict.handled)))
    found = explained(survey, forks, lambda delays: None, False).findings
    # A Pool replaces its workers from a thread of its own, where the same failure has no place.
    placed = {(one.signature, one.key.subject) for one in (*verdict.findings, *found) if one.place}
    further = [
        one
        for one in found
        if is_specific(one)
        and one.signature not in _ARTEFACTS
        and _identity(one) not in known
        and (one.place or (one.signature, one.key.subject) not in placed)
    ]
    findings = fold([*verdict.findings, *further])
    findings.sort(key=lambda one: (one.role is Role.SYMPTOM, one.signature == ORDINARY))
    note = "the later causes come from one more run, which forked each process whose hand-off failed"
    return replace(
        verdict,
        findings=tuple(findings) if further else verdict.findings,
        notes=(*verdict.notes, note) if further else verdict.notes,
        also_reached=tuple(one.place for one in survey.run.evidence.all(protocol.Reached)),
    )


def _stopped_a_start(finding: Finding) -> bool:
    return (
        finding.role is Role.CAUSE
        and finding.process == "parent"
        and bool(finding.started_at and finding.culprits)
    )


def _identity(finding: Finding) -> object:
    return replace(finding.key, occurrence=1), finding.place and finding.place.line
