"""What a patched program must do to count as verified, going by what the original did."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.effects.comparing import Comparer, EffectDifference, vary
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.intent import only_chose_its_status
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.suites import outcomes
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.diagnosis.refinement import names_of
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Delays, Difference, Finding, Outcome, TestOutcome
from spawnlab.workflows.fix_checks import Checked, Checker, Where

_FORKS_FAULTS = ("shared-after-fork", "duplicated-random-state", "thread-lost-in-fork", "fork-unsafe-runtime")
_QUICK = 4.0  # seconds. Two runs can agree by chance, so a quick program is repeated more often.


@dataclass(frozen=True)
class Objection:
    text: str
    differences: tuple[Difference, ...] = ()


class NoStandardError(Exception):
    """No run of the original shows what it should do."""


def standard_for(original: Checked, checker: Checker) -> Standard:
    forks = [where for where in original.verdicts if where[1] == "fork"]
    if not forks:
        raise NoStandardError(
            "no environment here has fork to compare with; add one, as in --on docker:IMAGE"
        )
    if any(verdict.run.evidence.all(protocol.TestsBegan) for verdict in original.verdicts.values()):
        return SameTestsPass(original, checker, forks[0])
    return SameEffects(original, checker, forks)


class Standard(ABC):
    reference: Where

    def __init__(self, original: Checked, checker: Checker) -> None:
        self._original = original
        self._checker = checker
        self.blames_fork = any(_is_forks_fault(finding) for _, finding in original.causes())

    def objection(self, patched: Checked) -> Objection | None:
        """The first reason why the patch is no fix."""
        return next(self._objections(patched), None)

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
            elif cell.outcome is Outcome.UNTESTED and not cell.tested_a_fresh_child:
                yield Objection(f"{_named(where)} was not tested: {cell.reason}")
        for where, verdict in patched.verdicts.items():
            if objection := self._failure(patched, where):
                yield objection
            for lost in LostState(verdict.run.evidence).certain():
                # A lock that each child has to itself shows only in a race.
                if lost.kind == "primitive":
                    yield Objection(f"under {_named(where)}, each child still has its own {lost.name}")
        yield from filter(None, (self._unlike(patched, where) for where in patched.verdicts))

    def _failure(self, patched: Checked, where: Where) -> Objection | None:
        verdict = patched.verdicts[where]
        causes = [one for owner, one in patched.causes() if owner is verdict]
        left = [one for one in causes if not self.leaves_alone(one)]
        if not verdict.outcome.is_broken or (causes and not left):
            return None
        first = (left or verdict.findings)[0]
        return Objection(f"{_named(where)} gives {first.signature}: {first.message}", first.differences)


class SameEffects(Standard):
    """Those of fork, or of spawn where fork was at fault."""

    def __init__(self, original: Checked, checker: Checker, forks: list[Where]) -> None:
        super().__init__(original, checker)
        self._references = {where[0]: self._reference_beside(where) for where in forks}
        self.reference = self._references[forks[0][0]]
        self._runs = {where: [original.verdicts[where].run] for where in self._references.values()}
        faults = {one.signature for _, one in original.causes()}
        self._is_meant_to_be_random = faults == {"duplicated-random-state"}
        self._judged: dict[Run, Objection | None] = {}
        self._with_banners: set[Run] = set()
        self._repeated: set[tuple[Where, str, int]] = set()

    def damage(self, patched: Checked) -> Objection | None:
        verdict = patched.verdicts.get(self.reference)
        if verdict is None or not verdict.outcome.is_verdict:
            return Objection(f"it could not be run: {patched.cell(self.reference).reason}")
        if verdict.outcome in (Outcome.FAIL, Outcome.HANG) and not only_chose_its_status(verdict):
            return self._failure(patched, self.reference)
        return self._unlike(patched, self.reference)

    def claim(self, patched: Checked) -> str:
        claim = f"every method has the effects that {self.reference[1]} had before"
        if self.reference[1] != "fork":
            return f"{claim}, when fork was at fault"
        if any(verdict.run in self._with_banners for verdict in patched.verdicts.values()):
            return f"{claim}, except that a fresh child repeats lines on standard error"
        return claim

    def _reference_beside(self, fork: Where) -> Where:
        verdict, spawn = self._original.verdicts[fork], (fork[0], "spawn")
        if _ran_well(verdict):
            return fork
        is_forks_fault = any(map(_is_forks_fault, verdict.findings))
        if is_forks_fault and spawn in self._original.verdicts and _ran_well(self._original.verdicts[spawn]):
            return spawn
        raise NoStandardError(
            "it goes wrong under fork and under spawn, so no run shows what it should do"
            if is_forks_fault
            else "it fails under fork too, so no run shows what it should do"
        )

    def _unlike(self, patched: Checked, where: Where) -> Objection | None:
        run = patched.verdicts[where].run
        if run not in self._judged:  # asking again must not be a second chance
            self._judged[run] = self._compared(patched, where)
        return self._judged[run]

    def _compared(self, patched: Checked, where: Where) -> Objection | None:
        reference = self._references.get(where[0], self.reference)
        runs = [patched.verdicts[where].run]
        comparer = Comparer(masks_durations=not LostState(runs[0].evidence).certain())
        found = self._beyond_noise(comparer, reference, runs[0])
        # What a fork shares goes wrong in a race, and a race can also put lines in another order.
        was_at_fault = where[1] == "fork" != reference[1]
        for number in range(3):
            if self._beyond_chance(found) or not (found or (was_at_fault and number < 2)):
                break
            again = self._checker.repeat(patched.files, where, Delays())
            if again is None or not (_ran_well(again) or only_chose_its_status(again)):
                return Objection(f"{_named(where)} went wrong when it was run again")
            runs.append(again.run)
            found = self._beyond_chance(self._beyond_noise(comparer, reference, again.run))
            found = found or comparer.differences(self._runs[reference], runs)
        if where[1] != reference[1] == "fork" and found and all(map(_is_a_banner, found)):
            self._with_banners.add(runs[0])
            return None
        if not found:
            return None
        differences = tuple(
            one.seen_from("patched", f"{reference[1]} before", is_fork=False) for one in found
        )
        effects = " and ".join(one.effect for one in found)
        return Objection(
            f"under {_named(where)}, these differ from what {reference[1]} gave before: {effects}",
            differences,
        )

    def _beyond_chance(self, found: list[EffectDifference]) -> list[EffectDifference]:
        """The others stand only if the patched program has them every time."""
        is_random = self._is_meant_to_be_random and all(map(vary, self._runs.values()))
        return [one for one in found if one.lines.kind != "order" and not is_random]

    def _beyond_noise(self, comparer: Comparer, reference: Where, run: Run) -> list[EffectDifference]:
        """Only what varies between runs of the original is noise: a patch cannot excuse itself by varying."""
        originals = self._runs[reference]
        found = comparer.differences(originals, [run])
        for number in range(3 if originals[0].answer.duration < _QUICK else 2):
            if found and self._repeat(reference, number, run):
                found = comparer.differences(originals, [run])
        return found

    def _repeat(self, reference: Where, number: int, like: Run) -> bool:
        """The children are held back as long as those of `like` took to start, to show what depends on timing."""
        label = (reference, f"{like.method} {like.under_wine}" if number != 1 else "", number)
        if label in self._repeated:
            return False
        self._repeated.add(label)
        again = self._checker.repeat({}, reference, start_up.other_timing(number, like))
        is_alike = again and again.run.answer.exit_code == self._runs[reference][0].answer.exit_code
        if again and is_alike and (_ran_well(again) or only_chose_its_status(again)):
            self._runs[reference].append(again.run)
            return True
        return False


class SameTestsPass(Standard):
    """A test that passed under any method must pass under each."""

    def __init__(self, original: Checked, checker: Checker, fork: Where) -> None:
        super().__init__(original, checker)
        self.reference = fork
        self._before = {where: _outcomes(verdict) for where, verdict in original.verdicts.items()}
        seen = {pair for by_test in self._before.values() for pair in by_test.items()}
        self._flaky = {test for test, outcome in seen if outcome is TestOutcome.FLAKY}
        self._passed = {test for test, outcome in seen if outcome is TestOutcome.PASS} - self._flaky
        self._allowed = {one.test for _, one in original.causes() if one.test and self._is_allowed(one)}
        self._always_failed = original.verdicts[fork].failed_tests - self._passed
        if not self._passed:
            raise NoStandardError("no test passes under any method, so no run shows what the code should do")

    def leaves_alone(self, finding: Finding) -> bool:
        is_old = finding.signature == ORDINARY and finding.test in self._always_failed
        return is_old or finding.test in self._flaky or bool(finding.test and self._is_allowed(finding))

    def damage(self, patched: Checked) -> Objection | None:
        before = self._before[self.reference]
        if self.reference not in patched.verdicts:
            return Objection(f"it could not be run: {patched.cell(self.reference).reason}")
        return self._not_passing(
            patched, self.reference, {t for t in self._passed if before.get(t) == "pass"}
        )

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
        return self._checker.plan.allowed.allows(finding, names_of(finding))

    def _unlike(self, patched: Checked, where: Where) -> Objection | None:
        before = self._before.get(where, {})
        expected = {
            test for test in self._passed - self._allowed if before.get(test) is not TestOutcome.SKIPPED
        }
        return self._not_passing(patched, where, expected)

    def _not_passing(self, patched: Checked, where: Where, expected: set[str]) -> Objection | None:
        verdict = patched.verdicts[where]
        now, selection = _outcomes(verdict), verdict.run.selection
        # Those that no method can reach have passed in this environment's first run.
        left_out = set(selection.tests) if selection and selection.kind == "without" else set()
        for test in sorted(expected):
            outcome = now.get(test, TestOutcome.NOT_RUN)
            if outcome is not TestOutcome.PASS and not (test in left_out and outcome is TestOutcome.NOT_RUN):
                return Objection(f"under {_named(where)}, the outcome of {test} is {outcome}")
        return None


def _is_forks_fault(finding: Finding) -> bool:
    is_a_held_lock = finding.signature in ("deadlock", "timed-out") and bool(finding.inherited)
    return finding.signature in _FORKS_FAULTS or is_a_held_lock


def _is_a_banner(difference: EffectDifference) -> bool:
    """A dependency may announce itself whenever it is imported, and no patch can keep a child from importing it."""
    return difference.effect == "stderr" and difference.lines.kind == "repeats"


def _ran_well(verdict: Verdict) -> bool:
    return verdict.outcome in (Outcome.PASS, Outcome.UNTESTED)


def _outcomes(verdict: Verdict) -> dict[str, TestOutcome]:
    return {test.id: test.outcome for test in outcomes.results(verdict, verdict.run.evidence.tests)}


def _named(where: Where) -> str:
    return where[1] if where[0] == "local" else f"{where[1]} on {where[0]}"
