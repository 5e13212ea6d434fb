"""Says whether two sets of runs did the same: the reference's, mostly fork's, and the candidate's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import tee

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.failures import ending
from spawnlab.model import Difference
from spawnlab.verdict import masks, recurring
from spawnlab.verdict.lines import LineDifference, Lines, are_alike, steady_difference
from spawnlab.verdict.masks import Masks

# The most telling first.
EFFECTS = {
    "tasks": "the tasks' results",
    "files": "the files",
    "stdout": "the output",
    "messages": "what children sent",
    "children": "the children's exit statuses",
    "stderr": "standard error",
    "status": "the exit status",
}
_UNORDERED = ("tasks", "messages")  # each process writes its own down
_LONGEST_SHOWN = 2000


class Varies(Enum):
    """The side on which the place that differs changes from run to run. Where it does on both, it is noise."""

    NEITHER = auto()
    CANDIDATE = auto()
    REFERENCE = auto()


# How many runs of the reference and of the candidate settle a difference: with a suspect, and with none.
# Noise can hold still for a few runs, so the side that is steady needs more of them.
_RUNS_NEEDED = {
    Varies.NEITHER: ((3, 2), (6, 3)),
    Varies.CANDIDATE: ((5, 2), (8, 2)),
    Varies.REFERENCE: ((2, 3), (4, 6)),
}
_RUNS_AGAINST_CHANCE = 4


@dataclass(frozen=True, kw_only=True)
class Suspects:
    """What is known, apart from the effects, that could make them differ."""

    any_known: bool = False
    lost_state: bool = False  # which can also make a child do less, or more
    reference_races: bool = False  # so a few of its runs may agree with the candidate by chance
    candidate_races: bool = False


@dataclass(frozen=True)
class EffectDifference:
    effect: str
    lines: LineDifference  # the reference is on its left
    varies: Varies = Varies.NEITHER
    is_in_every_run: bool = True

    @property
    def is_a_banner(self) -> bool:
        """Whether it is only that standard error has some lines again, as when a library announces its import."""
        return self.effect == "stderr" and self.lines.kind == "repeats"

    def runs_needed(self, suspects: Suspects) -> tuple[int, int]:
        if self.is_a_banner:
            return 1, 1  # it fails nothing
        with_a_suspect, with_none = _RUNS_NEEDED[self.varies]
        is_explained = (suspects.any_known or self.lines.kind == "repeats") and self.lines.kind != "order"
        return with_a_suspect if is_explained else with_none

    def seen_from(self, method: str, other_method: str, is_reference: bool) -> Difference:
        left, right = (tuple(map(_whole_words, side)) for side in (self.lines.left, self.lines.right))
        own, others = (left, right) if is_reference else (right, left)
        return Difference(self.effect, method, own, other_method, others)


@dataclass(frozen=True)
class Same:
    """Every effect is the same in every run, but for what is masked and for an order that varies."""


@dataclass(frozen=True)
class Noise:
    """Nothing differs but places that vary under both. A difference may hide in those."""

    effects: tuple[str, ...]


@dataclass(frozen=True)
class Differs:
    differences: tuple[EffectDifference, ...]
    noisy: tuple[str, ...] = ()  # the other effects that vary


@dataclass(frozen=True)
class Undecided:
    differences: tuple[EffectDifference, ...]
    runs_needed: tuple[int, int]  # of the reference, and of the candidate
    settled: tuple[EffectDifference, ...]  # those of the differences that have had enough runs


Comparison = Same | Noise | Differs | Undecided


def classify(
    reference: Sequence[Run], candidate: Sequence[Run], suspects: Suspects, most_samples: int | None = None
) -> Comparison:
    """Compares every effect. Each side has the runs of one method, and `most_samples` of them are always enough."""

    def are_enough(needed: tuple[int, int]) -> bool:
        pairs = zip((reference, candidate), needed, strict=True)
        return all(len(runs) >= min(count, most_samples or count) for runs, count in pairs)

    found = {effect: _compared(effect, reference, candidate, suspects) for effect in EFFECTS}
    differences = tuple(one for one in found.values() if isinstance(one, EffectDifference))
    noisy = tuple(effect for effect, one in found.items() if isinstance(one, Noise))
    needs = [one.runs_needed(suspects) for one in differences if not one.is_a_banner] or [
        (
            _RUNS_AGAINST_CHANCE if suspects.reference_races else 1,
            _RUNS_AGAINST_CHANCE if suspects.candidate_races else 1,
        )
    ]
    needed = max(count for count, _ in needs), max(count for _, count in needs)
    if not are_enough(needed):
        settled = (
            one for one in differences if are_enough(one.runs_needed(suspects)) and not one.is_a_banner
        )
        return Undecided(differences, needed, tuple(settled))
    return Differs(differences, noisy) if differences else Noise(noisy) if noisy else Same()


def steady_differences(
    reference: Sequence[Run], candidate: Sequence[Run], suspects: Suspects | None = None
) -> list[EffectDifference]:
    """Returns the places that differ between these runs and vary on neither side, however few the runs are."""
    found = (_compared(effect, reference, candidate, suspects or Suspects()) for effect in EFFECTS)
    return [one for one in found if isinstance(one, EffectDifference) and one.varies is Varies.NEITHER]


def vary(runs: Sequence[Run]) -> bool:
    """Returns whether any two of the runs differ in more than order and what is masked."""
    hide = Masks(runs)
    return not all(
        are_alike([_lines(run, effect, hide) for run in _distinct(effect, runs)]) for effect in EFFECTS
    )


def values_shared_only_by_reference(
    reference: Sequence[Run], candidate: Sequence[Run]
) -> list[EffectDifference]:
    """Returns the places that hold one random word in each run of the reference, and several in the candidate's."""
    runs = [*reference, *candidate]
    hide = Masks(runs)
    effects = {effect: [_lines(run, effect, hide) for run in runs] for effect in EFFECTS}
    return [EffectDifference(*one) for one in recurring.one_word_or_several(effects, len(reference)).items()]


def listed(effects: Sequence[str]) -> str:
    *others, last = (EFFECTS[effect] for effect in effects)
    return f"{', '.join(others)}{' and ' if others else ''}{last}"


def _compared(
    effect: str, reference: Sequence[Run], candidate: Sequence[Run], suspects: Suspects
) -> EffectDifference | Noise | Same:
    """Each new run has the ledger decided again, and a long effect is not read again for that."""
    if len(_distinct(effect, [*reference, *candidate])) == 1:
        return Same()
    left, right = _distinct(effect, reference), _distinct(effect, candidate)
    known, key = candidate[0].comparisons, (effect, left, right, suspects)
    if key not in known:
        hide = Masks([*left, *right])
        lefts, rights = ([_lines(run, effect, hide) for run in side] for side in (left, right))
        known[key] = _compared_lines(effect, lefts, rights, suspects)
    result: EffectDifference | Noise | Same = known[key]
    return result


def _compared_lines(
    effect: str, left: Sequence[Lines], right: Sequence[Lines], suspects: Suspects
) -> EffectDifference | Noise | Same:
    def counts(lines: LineDifference | None, varies: Varies) -> bool:
        if lines is None or (lines.kind == "order" and varies is not Varies.NEITHER):
            return False
        # A pool that is left early has run only some of its tasks, and a child that is ended has sent less.
        is_only_more = effect in _UNORDERED and not (lines.left and lines.right)
        return not is_only_more or (suspects.lost_state and varies is Varies.NEITHER)

    is_alike = are_alike([*left, *right])
    if is_alike and effect in _UNORDERED:
        return Same()
    if (steady := steady_difference(left, right)) and counts(steady, Varies.NEITHER):
        return EffectDifference(effect, steady)
    if is_alike or (steady and len(left) == len(right) == 1):
        return Same()
    each_against_the_other_side = {
        Varies.CANDIDATE: (steady_difference(left, [run], by_itself="right") for run in right if right[1:]),
        Varies.REFERENCE: (steady_difference([run], right, by_itself="left") for run in left if left[1:]),
    }
    for varies, each in each_against_the_other_side.items():
        found = [lines if counts(lines, varies) else None for lines in each]
        # A value that the reference also gives at times is noise, unless the reference is known to race.
        is_noise = varies is Varies.REFERENCE and not all(found) and not suspects.reference_races
        if (first := next(filter(None, found), None)) and not is_noise:
            return EffectDifference(effect, first, varies, all(found))
    return Noise((effect,))


def _distinct(effect: str, runs: Sequence[Run]) -> tuple[Run, ...]:
    """Returns the first of each group of runs in which an effect is the very same."""
    first: dict[object, Run] = {}
    for run in runs:
        spooled = run.effect(effect)
        if spooled is None:
            first.setdefault(tuple(_written(run, effect)), run)
        else:
            first.setdefault(spooled.unordered_digest if effect in _UNORDERED else spooled.digest, run)
    return tuple(first.values())


def _lines(run: Run, effect: str, hide: Masks) -> Lines:
    def read() -> Iterator[tuple[str, str]]:
        written, to_mask = tee(_written(run, effect))
        return zip(written, hide.masked(run, to_mask), strict=True)

    return read


def _written(run: Run, effect: str) -> Iterator[str]:
    if effect == "status":
        return iter([f"the program {ending(run.answer.exit_code)}"])
    if effect == "children":
        ended = [child for child in run.evidence.children if child.exit_code and not child.was_ended]
        return iter(
            sorted(f"a child {ending(child.exit_code)}" for child in ended if child.start.purpose != "pool")
        )
    return masks.without_warnings_and_frames(run.lines(effect)) if effect == "stderr" else run.lines(effect)


def _whole_words(line: str) -> str:
    """Cuts a long line between words, so that no secret is cut in half and escapes its mask."""
    return line if len(line) <= _LONGEST_SHOWN else line[:_LONGEST_SHOWN].rpartition(" ")[0] + " ..."
