"""What a patched program must do to count as verified, going by what the original did."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.model import ORDINARY, Difference, Finding, Outcome, TestOutcome
from spawnlab.steps.checker import Checked, Checker, Where
from spawnlab.verdict.case import Decision
from spawnlab.verdict.classify import Differs, Suspects, Undecided
from spawnlab.verdict.observation import only_chose_its_status
from spawnlab.verdict.sampling import settle
from spawnlab.verdict.scope import results_of

_FORKS_FAULTS = (
    "shared-after-fork",
    "duplicated-random-state",
    "thread-lost-in-fork",
    "fork-unsafe-runtime",
    "gpu-after-fork",
)


@dataclass(frozen=True)
class Objection:
    text: str
    differences: tuple[Difference, ...] = ()


class NoStandardError(Exception):
    """No run of the original shows what it should do."""


def standard_for(original: Checked, checker: Checker) -> Standard:
    forks = [where for where in original.decisions if where[1] == "fork"]
    if not forks:
        raise NoStandardError(
            "no environment here has fork to compare with; add one, as in --on docker:IMAGE"
        )
    if any(decision.run.is_a_suite for decision in original.decisions.values()):
        return SameTestsPass(original, checker, forks[0])
    return SameEffects(original, checker, forks)


class Standard(ABC):
    reference: Where
    _accepts_fork = False

    def __init__(self, original: Checked, checker: Checker) -> None:
        self._original = original
        self._checker = checker
        self.blames_fork = any(is_forks_fault(finding) for _, finding in original.causes())

    def objection(self, patched: Checked) -> Objection | None:
        """The first reason why the patch is no fix."""
        return next(self._objections(patched), None)

    def accepting_fork(self) -> Standard:
        """Returns the standard for a stopgap: the same, but its processes may all be forked."""
        lenient = copy(self)
        lenient._accepts_fork = True
        return lenient

    def worse_than(self, earlier: Checked, patched: Checked) -> Objection | None:
        """Returns why a patch that leaves problems is not worth having. What it has not mended must fail openly."""
        for where, decision in patched.decisions.items():
            was = earlier.decisions[where]
            is_silent = decision.outcome in (Outcome.DIVERGED, Outcome.HANG)
            if is_silent and not {one.key.anywhere() for one in decision.findings} <= {
                one.key.anywhere() for one in was.findings
            }:
                return Objection(f"under {_named(where)}, the outcome is now {decision.outcome}")
            if not set(decision.doubts) <= set(was.doubts):
                return Objection(f"{_named(where)} could not be judged: {decision.doubts[0]}")
            passed = {test for test, outcome in _outcomes(was).items() if outcome is TestOutcome.PASS}
            if objection := _not_passing(patched, where, passed) or (
                None if decision.outcome.is_broken else self._unlike(patched, where)
            ):
                return objection
        return self.damage(patched)

    @abstractmethod
    def damage(self, patched: Checked) -> Objection | None:
        """What a patch that is not finished yet has broken."""

    def leaves_alone(self, finding: Finding) -> bool:
        return False

    @abstractmethod
    def claim(self, patched: Checked) -> str:
        """What has been shown of a patch that meets it."""

    @abstractmethod
    def _unlike(self, patched: Checked, where: Where) -> Objection | None: ...

    def _objections(self, patched: Checked) -> Iterator[Objection]:
        for cell in patched.results.cells:
            where = (cell.environment.name, cell.start_method)
            if cell.outcome is Outcome.UNSUPPORTED:
                continue
            if not cell.outcome.is_verdict or cell.outcome is Outcome.UNSURE or cell.faults:
                yield Objection(f"{_named(where)} could not be judged: {cell.reason or cell.faults[0]}")
            elif cell.outcome is Outcome.UNTESTED and not (cell.tested_a_fresh_child or self._accepts_fork):
                yield Objection(f"{_named(where)} was not tested: {cell.reason}")
        for where, decision in patched.decisions.items():
            if objection := self._failure(patched, where):
                yield objection
            for lost in LostState(decision.run.evidence).certain():
                # A lock that each child has to itself shows only in a race.
                if lost.kind == "primitive":
                    yield Objection(f"under {_named(where)}, each child still has its own {lost.name}")
        yield from filter(None, (self._unlike(patched, where) for where in patched.decisions))

    def _failure(self, patched: Checked, where: Where) -> Objection | None:
        decision = patched.decisions[where]
        causes = [one for owner, one in patched.causes() if owner is decision]
        left = [one for one in causes if not self.leaves_alone(one)]
        if not decision.outcome.is_broken or (causes and not left):
            return None
        first = (left or decision.findings)[0]
        return Objection(f"{_named(where)} gives {first.signature}: {first.message}", first.differences)


class SameEffects(Standard):
    """A script must have the effects that it had under fork, or under spawn where fork was at fault."""

    def __init__(self, original: Checked, checker: Checker, forks: list[Where]) -> None:
        super().__init__(original, checker)
        self._references = {where[0]: self._reference_beside(where) for where in forks}
        self.reference = self._references[forks[0][0]]
        self._judged: dict[Run, Objection | None] = {}
        self._with_banners: set[Run] = set()

    def damage(self, patched: Checked) -> Objection | None:
        decision = patched.decisions.get(self.reference)
        if decision is None or not decision.outcome.is_verdict:
            return Objection(f"it could not be run: {patched.cell(self.reference).reason}")
        if decision.outcome in (Outcome.FAIL, Outcome.HANG) and not only_chose_its_status(decision):
            return self._failure(patched, self.reference)
        return self._unlike(patched, self.reference)

    def claim(self, patched: Checked) -> str:
        claim = f"every method has the effects that {self.reference[1]} had before"
        if self.reference[1] != "fork":
            return f"{claim}, when fork was at fault"
        if any(decision.run in self._with_banners for decision in patched.decisions.values()):
            return f"{claim}, except that a fresh child repeats lines on standard error"
        return claim

    def _reference_beside(self, fork: Where) -> Where:
        decision, spawn = self._original.decisions[fork], (fork[0], "spawn")
        if _ran_well(decision):
            return fork
        blames_fork = any(map(is_forks_fault, decision.findings))
        if blames_fork and spawn in self._original.decisions and _ran_well(self._original.decisions[spawn]):
            return spawn
        raise NoStandardError(
            "it goes wrong under fork and under spawn, so no run shows what it should do"
            if blames_fork
            else "it fails under fork too, so no run shows what it should do"
        )

    def _unlike(self, patched: Checked, where: Where) -> Objection | None:
        run = patched.decisions[where].run
        if run not in self._judged:  # asking again must not be a second chance
            self._judged[run] = self._compared(patched, where)
        return self._judged[run]

    def _compared(self, patched: Checked, where: Where) -> Objection | None:
        reference = self._references.get(where[0], self.reference)
        decision = patched.decisions[where]
        before = self._checker.samples(self._original, reference, [decision])
        after = self._checker.samples(patched, where, [])
        if not (before.runs and after.runs):
            return Objection(f"{_named(where)} could not be run again")
        # What a fork shares goes wrong in a race, which a few runs can win.
        suspects = Suspects(any_known=True, candidate_races=where[1] == "fork" != reference[1])
        found = settle(before, after, suspects)
        if after.fails_on_time or (isinstance(found, Undecided) and not found.differences):
            return Objection(f"{_named(where)} went wrong when it was run again")
        differences = found.differences if isinstance(found, Differs | Undecided) else ()
        if not differences:
            return None
        # A dependency may announce itself whenever it is imported, and no patch can keep a child from importing it.
        if where[1] != reference[1] == "fork" and all(one.is_a_banner for one in differences):
            self._with_banners.add(decision.run)
            return None
        effects = " and ".join(one.effect for one in differences)
        return Objection(
            f"under {_named(where)}, these differ from what {reference[1]} gave before: {effects}",
            tuple(
                one.seen_from("patched", f"{reference[1]} before", is_reference=False) for one in differences
            ),
        )


class SameTestsPass(Standard):
    """A test that passed under any method must pass under each."""

    def __init__(self, original: Checked, checker: Checker, fork: Where) -> None:
        super().__init__(original, checker)
        self.reference = fork
        self._before = {where: _outcomes(decision) for where, decision in original.decisions.items()}
        seen = {pair for by_test in self._before.values() for pair in by_test.items()}
        self._flaky = {test for test, outcome in seen if outcome is TestOutcome.FLAKY}
        self._passed = {test for test, outcome in seen if outcome is TestOutcome.PASS} - self._flaky
        self._allowed = {one.test for _, one in original.causes() if one.test and self._is_allowed(one)}
        self._always_failed = original.decisions[fork].failed_tests - self._passed
        if not self._passed:
            raise NoStandardError("no test passes under any method, so no run shows what the code should do")

    def leaves_alone(self, finding: Finding) -> bool:
        is_old = finding.signature == ORDINARY and finding.test in self._always_failed
        return is_old or finding.test in self._flaky or bool(finding.test and self._is_allowed(finding))

    def damage(self, patched: Checked) -> Objection | None:
        before = self._before[self.reference]
        if self.reference not in patched.decisions:
            return Objection(f"it could not be run: {patched.cell(self.reference).reason}")
        return _not_passing(patched, self.reference, {t for t in self._passed if before.get(t) == "pass"})

    def claim(self, patched: Checked) -> str:
        apart = {
            "that failed under every method": self._always_failed,
            "found flaky": self._flaky,
            "on the allow-list": self._allowed,
        }
        left_aside = ", ".join(f"{len(tests)} {why}" for why, tests in apart.items() if tests)
        claim = "every test that passed under any method now passes under each"
        return f"{claim}; left aside: {left_aside}" if left_aside else claim

    def _is_allowed(self, finding: Finding) -> bool:
        return self._checker.plan.allowed.allows(finding)

    def _unlike(self, patched: Checked, where: Where) -> Objection | None:
        before = self._before.get(where, {})
        expected = {
            test for test in self._passed - self._allowed if before.get(test) is not TestOutcome.SKIPPED
        }
        return _not_passing(patched, where, expected)


def _not_passing(patched: Checked, where: Where, expected: set[str]) -> Objection | None:
    decision = patched.decisions[where]
    now, selection = _outcomes(decision), decision.run.selection
    # Those that no method can reach have passed in this environment's first run.
    left_out = set(selection.tests) if selection and selection.kind == "without" else set()
    for test in sorted(expected):
        outcome = now.get(test, TestOutcome.NOT_RUN)
        if outcome is not TestOutcome.PASS and not (test in left_out and outcome is TestOutcome.NOT_RUN):
            return Objection(f"under {_named(where)}, the outcome of {test} is {outcome}")
    return None


def is_forks_fault(finding: Finding) -> bool:
    is_a_held_lock = finding.signature in ("deadlock", "timed-out") and bool(finding.inherited)
    return finding.signature in _FORKS_FAULTS or is_a_held_lock


def _ran_well(decision: Decision) -> bool:
    return decision.outcome in (Outcome.PASS, Outcome.UNTESTED)


def _outcomes(decision: Decision) -> dict[str, TestOutcome]:
    return {test.id: test.outcome for test in results_of(decision, decision.run.evidence.tests)}


def _named(where: Where) -> str:
    return where[1] if where[0] == "local" else f"{where[1]} on {where[0]}"
