"""Compares every effect of two sets of runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

from spawnlab.diagnosis.live.effects import known_noise
from spawnlab.diagnosis.live.effects.known_noise import KnownNoise
from spawnlab.diagnosis.live.effects.lines import LineDifference, Lines, are_alike, steady_difference
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.failures import ending
from spawnlab.guest import protocol
from spawnlab.model import Difference

# The most telling first.
EFFECTS = ("tasks", "files", "stdout", "children", "stderr", "status")
_LONGEST_SHOWN = 2000


@dataclass(frozen=True)
class EffectDifference:
    effect: str
    lines: LineDifference  # fork is on its left

    @property
    def needs_evidence(self) -> bool:
        """A race can give such a difference, and give it every time."""
        return self.lines.kind in ("order", "count")

    def seen_from(self, method: str, other_method: str, is_fork: bool) -> Difference:
        fork, fresh = (tuple(map(_whole_words, side)) for side in (self.lines.left, self.lines.right))
        return Difference(
            self.effect, method, fork if is_fork else fresh, other_method, fresh if is_fork else fork
        )


def differences(
    forks: Sequence[Run], others: Sequence[Run], masks_durations: bool = True
) -> list[EffectDifference]:
    runs, found = [*forks, *others], []
    noise = KnownNoise(runs, masks_durations)
    for effect in _compared(runs):
        if _are_identical(effect, runs):
            continue
        lines = steady_difference(*([_lines(run, effect, noise) for run in side] for side in (forks, others)))
        # Tasks end in any order, and a pool that is left early has run only some of them.
        if lines and (
            effect != "tasks" or (lines.left and lines.right and not _is_order_of_lines(effect, runs, noise))
        ):
            found.append(EffectDifference(effect, lines))
    return found


def vary(runs: Sequence[Run]) -> bool:
    """Whether any two of them differ in more than order and known noise."""
    noise = KnownNoise(runs, masks_durations=True)
    return any(
        not _are_identical(effect, runs) and not are_alike([_lines(run, effect, noise) for run in runs])
        for effect in _compared(runs)
    )


def _compared(runs: Sequence[Run]) -> Sequence[str]:
    """A test suite judges itself, and its output counts warnings that only fork gives."""
    return () if any(run.evidence.all(protocol.TestsBegan) for run in runs) else EFFECTS


def _are_identical(effect: str, runs: Sequence[Run]) -> bool:
    effects = [run.effect(effect) for run in runs]
    digests = {one and (one.unordered_digest if effect == "tasks" else one.digest) for one in effects}
    return None not in digests and len(digests) == 1


def _is_order_of_lines(effect: str, runs: Sequence[Run], noise: KnownNoise) -> bool:
    return are_alike([_lines(run, effect, noise) for run in runs])


def _lines(run: Run, effect: str, noise: KnownNoise) -> Lines:
    def read() -> Iterator[tuple[str, str]]:
        written, to_mask = tee(_written(run, effect))
        return zip(written, noise.masked(run, to_mask), strict=True)

    return read


def _written(run: Run, effect: str) -> Iterator[str]:
    if effect == "status":
        return iter([f"the program {ending(run.answer.exit_code)}"])
    if effect == "children":
        ended = [child for child in run.evidence.children if child.exit_code and not child.was_ended]
        return iter(
            sorted(f"a child {ending(child.exit_code)}" for child in ended if child.start.purpose != "pool")
        )
    return known_noise.messages(run.lines(effect)) if effect == "stderr" else run.lines(effect)


def _whole_words(line: str) -> str:
    """Cut between words, so that no secret is cut in half and escapes its mask."""
    return line if len(line) <= _LONGEST_SHOWN else line[:_LONGEST_SHOWN].rpartition(" ")[0] + " ..."
