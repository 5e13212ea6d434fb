"""Repeats two methods until `classify` can tell a difference from noise. `check`, `fix` and `reduce` all use it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.model import RunSpec, Timing
from spawnlab.verdict.classify import Comparison, Differs, Suspects, Undecided, classify
from spawnlab.verdict.observation import Observation, only_chose_its_status

_TIMINGS = (
    Timing.NORMAL,
    Timing.LAST_FIRST,
    Timing.NORMAL,
    Timing.IN_TURN,
)  # of samples 1, 2, 3, 4, and so on


class Samples:
    """The runs of one method that ended as its first one did."""

    def __init__(self, spec: RunSpec, get: Callable[[RunSpec], Observation | None]) -> None:
        """`spec` is the first one's. `get` gives None for a run that cannot be had."""
        self._first, self._get, self._spec = get(spec), get, spec
        self.runs: list[Run] = [self._first.run] if self._first else []
        self.failed: Observation | None = None  # the latest repeat that did

    @property
    def fails_on_time(self) -> bool:
        """Whether a repeat has failed that was not held back. No more are made after that."""
        return self.failed is not None and self.failed.run.spec.timing is Timing.NORMAL

    def add(self) -> bool:
        """Returns whether that gave one more. One that fails while it is held back is noted, and the next is tried."""
        while self._first and not self.fails_on_time:
            number = self._spec.sample + 1
            spec = replace(self._spec, sample=number, timing=_TIMINGS[(number - 1) % len(_TIMINGS)])
            again = self._get(spec)
            if again is None:
                break
            self._spec = spec
            if again.keys <= self._first.keys or only_chose_its_status(again):
                self.runs.append(again.run)
                return True
            self.failed = again
        return False


def settle(
    reference: Samples, candidate: Samples, suspects: Suspects, most_samples: int | None = None
) -> Comparison:
    """Returns `Undecided` only if a repeat has failed, or cannot be had."""
    while isinstance(found := classify(reference.runs, candidate.runs, suspects, most_samples), Undecided):
        sides = zip((reference, candidate), found.runs_needed, strict=True)
        # Both are asked before either answer is looked at, so that the two can run at once.
        added = [side.add() for side, needed in sides if len(side.runs) < min(needed, most_samples or needed)]
        if not all(added):
            return Differs(found.settled) if found.settled else found
    return found
