"""What the rules have made of one method's main run so far, and what they come to in the end."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from spawnlab.guest import protocol
from spawnlab.model import PINNED, Doubt, Finding, Outcome, Reason, Role, RunSpec, Selection
from spawnlab.verdict.observation import Observation


@dataclass(frozen=True, kw_only=True)
class Case(Observation):
    """One method's run as the rules see it. `findings` are the failures that still stand."""

    differences: tuple[Finding, ...] = ()  # the causes of effects that differ through this method's fault
    hazards: tuple[Finding, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    reasons: tuple[Reason, ...] = ()
    is_cut_short: bool = False  # the run did not get to do its work, so nothing can be held against it
    is_compared: bool = False  # its effects were held against another method's
    flaky: frozenset[str] = frozenset()
    excused: frozenset[str] = frozenset()  # the tests that failed here, and passed when they ran again
    not_run: frozenset[str] = (
        frozenset()
    )  # the tests that the sandbox or the changed default kept from working
    focus: Selection | None = None  # fewer tests than the run's, which still show its failures
    also_reached: tuple[protocol.Place, ...] = ()  # by a run that went on past this one's failures

    @classmethod
    def of(cls, seen: Observation) -> Case:
        return Case(seen.run, seen.findings, seen.handled, seen.error)

    @property
    def is_pinned(self) -> bool:
        """Whether the default start method has no say in what the program does."""
        return any(reason.rule == PINNED for reason in self.reasons)

    @cached_property
    def hung_tests(self) -> frozenset[str]:
        return self.run.hung_tests - self.excused

    def keeping(self, findings: Iterable[Finding]) -> Self:
        """Returns it with only these failures, or with none if they are all symptoms."""
        kept = tuple(findings)
        return replace(self, findings=kept if any(one.role is Role.CAUSE for one in kept) else ())

    def doubting(self, *doubts: Doubt) -> Self:
        return replace(self, doubts=tuple(dict.fromkeys((*self.doubts, *doubts))))

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def because(self, rule: str, text: str, runs: Iterable[RunSpec] = ()) -> Self:
        """Returns it with one more reason, which rests on `runs` or else on its own."""
        own = next((reason.runs for reason in self.reasons if reason.rule == PINNED), (str(self.run.spec),))
        names = tuple(map(str, runs)) or own
        return replace(self, reasons=(*self.reasons, Reason(rule, names, text)))


@dataclass(frozen=True, kw_only=True)
class Decision(Case):
    """One method's outcome, with all that led to it. `findings` are its failures, or else its differences."""

    outcome: Outcome
    reason: str | None  # why, where no finding says so


Cases = Mapping[str, Case]  # by start method


def counterparts(method: str, cases: Cases) -> list[Case]:
    """Returns the runs that did the same work with children of the other kind: forked, or fresh."""
    has_children = bool(cases[method].run.evidence.starts)
    return [
        other
        for name, other in cases.items()
        if (name == "fork") != (method == "fork")
        and (other.run.evidence.starts or not has_children)
        and not other.is_cut_short
    ]
