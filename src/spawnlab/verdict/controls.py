"""Changes one thing in a forked child, and narrows a list of suspects down to those that matter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from spawnlab.model import Control, RunSpec, Selection, Timing
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import Observation

_AFTER_RETESTS = 2  # which have used samples 1 and 2
_MOST_TRIED_TOGETHER = 6
_WHY = {
    Control.RESET: "whether a forked child does as a fresh one if it has this as a fresh one does",
    Control.DETACHED: "whether a forked child does as a fresh one if it does not share this",
}


class Result(Enum):
    """What a control has made of fork."""

    LIKE_FORK = auto()
    LIKE_FRESH = auto()
    NEITHER = auto()
    NOT_RUN = auto()


@dataclass(frozen=True)
class Proof:
    """With these subjects changed and no others, fork did what the fresh method does."""

    subjects: tuple[str, ...]
    run: Observation


class Controls:
    """The controls for one failure or difference. Once a run is missing, no further one is asked for."""

    def __init__(
        self, inquiry: Inquiry | None, tests: Selection | None, judge: Callable[[Observation], Result]
    ) -> None:
        """`judge` says which method a run is like. With no `inquiry`, nothing is run."""
        self._inquiry, self._tests, self._judge = inquiry, tests, judge
        self.why_missing = _why_there_are_none(
            inquiry
        )  # once there is a reason, no state is changed any more
        self.confirms = False  # whether a proof must hold twice, since the failure may come by chance
        self.results: dict[RunSpec, tuple[Result, Observation]] = {}

    def give_up(self, why: str) -> None:
        """`why` no control could prove anything is what a likely cause will say."""
        self.why_missing = self.why_missing or why

    def with_timing(self, timing: Timing, sample: int = 1) -> Result:
        """Runs fork again. That changes nothing in the program's state, so it is done with the sandbox open too."""
        spec = RunSpec("fork", self._tests, timing, Control.ALONE, sample=_AFTER_RETESTS + sample)
        why = "what fork does " + ("when it runs again" if timing is Timing.NORMAL else "with slow children")
        run = self._inquiry.ask(spec, why) if self._inquiry else None
        if run is None:
            self.give_up(_OUT_OF_RUNS)
        return self._judge(run) if run else Result.NOT_RUN

    def changing(self, control: Control, subjects: Sequence[str], sample: int = 1) -> Result:
        spec = self._spec(control, subjects, sample)
        if spec not in self.results:
            run = self._inquiry.ask(spec, _WHY[control]) if self._inquiry and not self.why_missing else None
            if run is None:
                self.give_up(_OUT_OF_RUNS)
                return Result.NOT_RUN
            self.results[spec] = (self._judge(run), run)
        return self.results[spec][0]

    def run_of(self, control: Control, subjects: Sequence[str]) -> Observation:
        return self.results[self._spec(control, subjects)][1]

    def has_an_effect(self, control: Control, subjects: Sequence[str]) -> bool:
        return bool(subjects) and self.changing(control, subjects) in (Result.LIKE_FRESH, Result.NEITHER)

    def search(self, control: Control, subjects: Sequence[str]) -> Proof | None:
        return self.narrow(control, subjects) if self.has_an_effect(control, subjects) else None

    def narrow(self, control: Control, subjects: Sequence[str], beside: Sequence[str] = ()) -> Proof | None:
        """Returns a proof for as few of the subjects as will do, if there is one. Together they have an effect.

        Those `beside` are changed in every run, and are known to have none by themselves.
        """

        def result(chosen: Sequence[str]) -> Result:
            return self.changing(control, [*chosen, *beside])

        def with_an_effect(group: Sequence[str]) -> list[str]:
            if len(group) <= 1:
                return list(group) if group and result(group) is not Result.LIKE_FORK else []
            first, second = group[: len(group) // 2], group[len(group) // 2 :]
            match result(first):
                case Result.LIKE_FRESH:
                    return with_an_effect(first)
                case Result.LIKE_FORK:
                    return with_an_effect(second)
            rest = with_an_effect(second) if result(second) is not Result.LIKE_FORK else []
            return with_an_effect(first) + rest

        def needed_together() -> list[str]:
            """None of them may have an effect by itself, as where either of two settings is enough."""
            needed = list(subjects)
            for subject in subjects:
                others = [other for other in needed if other != subject]
                needed = others if others and result(others) is Result.LIKE_FRESH else needed
            return needed

        found = with_an_effect(subjects)
        attempts = [[subject] for subject in found] + ([found] if len(found) > 1 else [])
        chosen = next((attempt for attempt in attempts if result(attempt) is Result.LIKE_FRESH), None)
        if (
            chosen is None
            and 1 < len(subjects) <= _MOST_TRIED_TOGETHER
            and result(subjects) is Result.LIKE_FRESH
        ):
            chosen = needed_together()
        if chosen is None or self.why_missing:
            return None
        proof = Proof(tuple(chosen), self.run_of(control, [*chosen, *beside]))
        return proof if not self.confirms or self.is_steady(proof) else None

    def is_steady(self, proof: Proof) -> bool:
        """A race may have gone the other way by luck."""
        spec = proof.run.run.spec
        assert spec.control
        return self.changing(spec.control, spec.subjects, sample=2) is Result.LIKE_FRESH

    def runs(self, control: Control, result: Result) -> list[Observation]:
        return [
            run for spec, (found, run) in self.results.items() if (spec.control, found) == (control, result)
        ]

    def _spec(self, control: Control, subjects: Sequence[str], sample: int = 1) -> RunSpec:
        return replace(RunSpec("fork", self._tests, control=control), subjects=tuple(subjects), sample=sample)


_OUT_OF_RUNS = "no control that would test it could be run within the budget"


def _why_there_are_none(inquiry: Inquiry | None) -> str | None:
    if inquiry is None or inquiry.conditions.most_samples:
        return "no control was run to test it"
    if "fork" not in inquiry.conditions.methods and not inquiry.conditions.fork_from:
        return "a control needs fork, and there is none here"
    if inquiry.conditions.is_open:
        # It puts the program in a state that no method gives it.
        return "no control is run while the sandbox is open, since it could do harm"
    return None
