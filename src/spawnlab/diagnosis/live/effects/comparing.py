"""Compares every effect of two sets of runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

from spawnlab.diagnosis.live.effects import known_noise, recurring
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


class Comparer:
    """It is asked again after each repeat, and reads again only the effects in which that repeat was new."""

    def __init__(self, masks_durations: bool) -> None:
        self._masks_durations = masks_durations
        self._known: dict[object, LineDifference | None] = {}

    def differences(self, forks: Sequence[Run], others: Sequence[Run]) -> list[EffectDifference]:
        found, noise = [], KnownNoise([*forks, *others], self._masks_durations)
        for effect in _compared([*forks, *others]):
            left, right = _distinct(effect, forks), _distinct(effect, others)
            key = (effect, left, right)
            if key not in self._known:
                self._known[key] = _difference(effect, left, right, noise)
            if lines := self._known[key]:
                found.append(EffectDifference(effect, lines))
        return found


def vary(runs: Sequence[Run]) -> bool:
    """Whether any two of them differ in more than order and known noise."""
    noise = KnownNoise(runs, masks_durations=True)
    return not all(_are_alike(effect, runs, noise) for effect in _compared(runs))


def fallen_apart(forks: Sequence[Run], others: Sequence[Run]) -> list[EffectDifference]:
    """The places that hold one and the same random word under fork, and several in the other runs."""
    runs = [*forks, *others]
    noise = KnownNoise(runs, masks_durations=True)
    effects = {effect: [_lines(run, effect, noise) for run in runs] for effect in EFFECTS}
    return [EffectDifference(*one) for one in recurring.fallen_apart(effects, len(forks)).items()]


def has_effects(runs: Sequence[Run]) -> bool:
    """A test suite judges itself, and its output counts warnings that only fork gives."""
    return not any(run.evidence.all(protocol.TestsBegan) for run in runs)


def _compared(runs: Sequence[Run]) -> Sequence[str]:
    return EFFECTS if has_effects(runs) else ()


def _difference(
    effect: str, forks: Sequence[Run], others: Sequence[Run], noise: KnownNoise
) -> LineDifference | None:
    runs = [*forks, *others]
    if len(_distinct(effect, runs)) == 1:
        return None
    lines = steady_difference(*([_lines(run, effect, noise) for run in side] for side in (forks, others)))
    # Tasks end in any order, and a pool that is left early has run only some of them.
    is_of_no_account = (
        lines and effect == "tasks" and (not (lines.left and lines.right) or _are_alike(effect, runs, noise))
    )
    return None if is_of_no_account else lines


def _distinct(effect: str, runs: Sequence[Run]) -> tuple[Run, ...]:
    """The first of those in which an effect is the very same."""
    first: dict[object, Run] = {}
    for run in runs:
        one = run.effect(effect)
        first.setdefault((one.unordered_digest if effect == "tasks" else one.digest) if one else run, run)
    return tuple(first.values())


def _are_alike(effect: str, runs: Sequence[Run], noise: KnownNoise) -> bool:
    distinct = _distinct(effect, runs)
    return len(distinct) == 1 or are_alike([_lines(run, effect, noise) for run in distinct])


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
