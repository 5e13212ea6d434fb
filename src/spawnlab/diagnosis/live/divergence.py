"""Whether a fresh child's run did something else than fork's, and which of the two is to blame."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.effects.comparing import (
    Comparer,
    EffectDifference,
    fallen_apart,
    has_effects,
    vary,
)
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.explanation import UNEXPLAINED, caught_only_here
from spawnlab.diagnosis.live.fork_faults import ForkFault, fork_faults
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.guest import protocol
from spawnlab.model import Delays, Finding, Role

_QUICK = 4.0  # seconds. Two runs can agree by chance, so a quick program is repeated more often.
_FORK, _FRESH = 0, 1
_FRACTION = re.compile(r"\d+\.\d+")
_NUMBER = re.compile(r" *\d[\d,.]*")
_WHAT = {
    "tasks": "the tasks' results",
    "files": "the files",
    "stdout": "the output",
    "children": "the children's exit statuses",
    "stderr": "standard error",
    "status": "the exit status",
}

# Runs a method for the nth further time, once, and gives None unless it ends as the first run did.
Repeat = Callable[[int, Delays], Run | None]


@dataclass(frozen=True)
class Divergence:
    of_fork: tuple[Finding, ...] = ()
    of_fresh: tuple[Finding, ...] = ()
    hazards: tuple[Finding, ...] = ()  # of the fresh child's run


class Pair:
    def __init__(
        self,
        fork: Verdict,
        fresh: Verdict,
        repeat_fork: Repeat,
        repeat_fresh: Repeat,
        fork_name: str = "fork",
    ) -> None:
        self._fork, self._fresh = fork, fresh
        self._repeats = (repeat_fork, repeat_fresh)
        self._fork_name = fork_name
        self._forks, self._others = [fork.run], [fresh.run]
        self._lost = LostState(fresh.run.evidence)
        self._certain = self._lost.certain()
        self._comparer = Comparer(masks_durations=not self._certain)
        self._faults = fork_faults(fork.run.evidence)
        self._rounds = 3 if fork.run.answer.duration + fresh.run.answer.duration < _QUICK else 1

    def divergence(self) -> Divergence:
        found = self._steady(self._differences)
        if found and not (self._forks[1:] and self._others[1:]) and not self._certain:
            unsure = self._finding(UNEXPLAINED, found, "but the runs could not be repeated to rule out noise")
            return Divergence(hazards=(unsure,))
        if faults := self._forks_faults(found):
            found = found or self._hidden_by_race()
            blamed = tuple(self._showing(fault.finding, found, is_fork=True) for fault in faults)
            shared = {fault.variable for fault in faults}
            apart = [
                one
                for one in self._certain
                if one.kind != "generator"
                and one.variable.rpartition(".")[2] not in shared
                and one.variable not in shared
            ]
            also = self._by_import(found) or (
                [self._lost.finding(apart, _message(found))] if apart and found else []
            )
            return Divergence(blamed, tuple(self._showing(one, found) for one in also))
        found = found or self._hidden_by_lost_seed()
        if not found and (slow := self._by_slow_start()):
            return Divergence(of_fresh=slow)
        if not found:
            return self._by_value_made_anew() or self._by_fresh_variation()
        if measured := self._by_measuring(found):
            return measured
        if all(one.effect == "stderr" and one.lines.kind == "repeats" for one in found):
            return Divergence(hazards=(self._showing(_printed_again(found), found),))
        return Divergence(of_fresh=tuple(self._showing(one, found) for one in self._causes(found)))

    def _differences(
        self, forks: Sequence[Run] | None = None, others: Sequence[Run] | None = None
    ) -> list[EffectDifference]:
        found = self._comparer.differences(forks or self._forks, others or self._others)
        # A lone child races only with its parent, and holding it back shows that.
        children = self._fresh.run.evidence.children
        is_alone = [child.start.purpose for child in children] == ["process"]
        return [
            one
            for one in found
            if self._certain or not one.needs_evidence or (is_alone and one.lines.kind == "order")
        ]

    def _steady(self, find: Callable[[], list[EffectDifference]]) -> list[EffectDifference]:
        """What is still there after each method has been repeated, also with its children held back."""
        found = find()
        for number in range(3):
            for side in (_FORK, _FRESH):
                if found and len(self._runs(side)) <= self._rounds and self._repeat(side, number):
                    found = find()
        return found

    def _runs(self, side: int) -> list[Run]:
        return (self._forks, self._others)[side]

    def _repeat(self, side: int, number: int) -> bool:
        """Whether that gave one more run. Numbers 1, 4 and 7 hold no child back."""
        run = self._repeats[side](number, start_up.other_timing(number, self._fresh.run))
        if run is None or run in self._runs(side):
            return False
        self._runs(side).append(run)
        return True

    def _forks_faults(self, found: Sequence[EffectDifference]) -> list[ForkFault]:
        faults = [fault for fault in self._faults if self._has_an_effect(fault, found)]
        return [fault for fault in faults if fault.was_seen_in_use] or faults[:1]

    def _has_an_effect(self, fault: ForkFault, found: Sequence[EffectDifference]) -> bool:
        if fault.kind == "generator":
            # Fresh children that seed it as they import draw the same numbers too.
            is_fresh_there = any(
                one.kind == "generator" for one in self._fresh.run.evidence.all(protocol.Differed)
            )
            return is_fresh_there and (bool(found) or vary([self._fork.run, self._fresh.run]))
        if fault.is_race:
            return bool(found or self._hidden_by_race())
        is_read_on = fault.kind == "offset" and all(use.detail == "reads on" for use in fault.uses)
        if is_read_on and any(one.variable == fault.variable for one in self._lost.possible()):
            return False  # the child means to go on where its parent stopped
        if fault.kind == "buffer":
            return any(one.effect in ("files", "stdout") for one in found)
        return bool(found) and (
            fault.was_seen_in_use or not self._certain or fault.variable in self._served()
        )

    def _served(self) -> set[str]:
        """The variables of the threads that serve what the fresh children are said to have lost."""
        lost = {f"serves {one.variable}" for one in self._certain}
        return {fault.variable for fault in self._faults if any(use.detail in lost for use in fault.uses)}

    def _hidden_by_race(self) -> list[EffectDifference]:
        """Where processes race for one connection or file, fork's own variation is the fault, and no noise."""
        if not any(fault.is_race for fault in self._faults):
            return []
        for number in (1, 4, 7)[: self._rounds]:
            self._repeat(_FORK, number)
        forks = list(self._forks)
        return self._steady(lambda: next(filter(None, (self._differences([fork]) for fork in forks)), []))

    def _hidden_by_lost_seed(self) -> list[EffectDifference]:
        """Where the parent's seed is lost, the fresh children's variation is the fault, and no noise."""
        if not any(one.kind == "generator" for one in self._certain):
            return []
        return self._steady(lambda: self._differences(others=[self._fresh.run]))

    def _by_value_made_anew(self) -> Divergence | None:
        """What is drawn at import is noise under every method, but only under fork do all processes agree on it."""
        anew = self._lost.made_anew()
        if not (anew and vary([self._fork.run, self._fresh.run])):
            return None
        found = fallen_apart(self._forks, self._others)
        for number, side in product(range(self._rounds), (_FORK, _FRESH)):
            if found and self._repeat(side, number):
                found = fallen_apart(self._forks, self._others)
        if not (found and self._forks[1:] and self._others[1:]):
            return None
        message = (
            f"each import makes another value, so where fork has one there are several, in {_listed(found)}"
        )
        return Divergence(of_fresh=(self._showing(self._lost.finding(anew, message), found),))

    def _by_measuring(self, found: Sequence[EffectDifference]) -> Divergence | None:
        """A fresh child has used more processor time and memory than a forked one."""
        calls = self._fresh.run.evidence.all(protocol.MeasuresItself)
        if self._lost.possible() or not (calls and all(_is_only_in(_NUMBER, one) for one in found)):
            return None
        remark = f"but only in numbers, and the child measures itself with {calls[0].by}()"
        return Divergence(hazards=(self._finding(UNEXPLAINED, found, remark),))

    def _by_fresh_variation(self) -> Divergence:
        """What fork gives every time is no noise because fresh children give something else each time."""
        found = self._always_under_fork()
        if not found:
            return Divergence()
        if measured := self._by_measuring(found):
            return measured
        if not self._lost.possible() and all(_is_only_in(_FRACTION, one) for one in found):
            unsure = self._finding(UNEXPLAINED, found, "but only in fractions that vary, as measurements do")
            return Divergence(hazards=(unsure,))
        return Divergence(of_fresh=tuple(self._showing(one, found) for one in self._causes(found)))

    def _always_under_fork(self) -> list[EffectDifference]:
        # A few keys hash alike by chance, so there one run that differs counts, and one that agrees does not.
        is_hashed = bool(self._lost.hash_seeds()) and has_effects([self._fresh.run])

        def find() -> list[EffectDifference]:
            each = [
                [one for one in self._differences(others=[run]) if one.lines.kind == "content"]
                for run in self._others
            ]
            if is_hashed:
                return next(filter(None, each), [])
            return [one for one in each[0] if all(one.effect in (o.effect for o in own) for own in each)]

        for number in (1, 4, 7)[: self._rounds] if is_hashed else ():
            if not find():
                self._repeat(_FRESH, number)
        # Noise can hold still for a few runs, so this takes more of them than a steady difference does.
        for side, number in [*product((_FORK, _FRESH), range(3)), (_FORK, 4), (_FORK, 7)]:
            if not find():
                return []
            self._repeat(side, number)
        return find() if self._forks[3:] and self._others[1:] else []

    def _by_slow_start(self) -> tuple[Finding, ...]:
        """Timing is noise, unless a wait ran out and the program gave up or left out what it does under fork."""
        slow = start_up.wait_that_ran_out(self._fresh.run)
        if (
            slow is None
            or not self._forks[1:]
            or _waits_in_vain(self._fork.run) >= _waits_in_vain(self._fresh.run) > set()
        ):
            return ()
        again = self._repeats[_FORK](1, Delays())
        found = self._differences([self._fork.run, again]) if again else []
        gave_up = start_up.gave_up(self._fresh.run, slow)
        left_out = [
            one
            for one in found
            if _words(one.lines.left) - _words(one.lines.right)
            or (gave_up and one.lines.kind == "content" and one.lines.left)
        ]
        return (self._showing(slow, left_out),) if left_out else ()

    def _causes(self, found: Sequence[EffectDifference]) -> list[Finding]:
        if caught := caught_only_here(self._fresh, [self._fork], None):
            return caught
        message = _message(found)
        if all(one.lines.kind == "repeats" for one in found):
            return self._by_import(found) or [_printed_again(found)]
        lost = self._lost.on_failing_paths(only_the_parents=True) or self._certain
        by_import = self._by_import(found)
        if lost or by_import:
            lost = [one for one in lost if not by_import or one.set_later]
            return [*by_import, *([self._lost.finding(lost, message)] if lost else [])]
        if lost := self._lost.possible():
            return [self._lost.finding(lost, message)]
        return [finding for _, finding in start_up.import_actions(self._fresh.run.evidence)][:1] or [
            Finding(UNEXPLAINED, Role.CAUSE, message)
        ]

    def _by_import(self, found: Sequence[EffectDifference]) -> list[Finding]:
        """A file that differs, and that the child's import emptied, removed or wrote the same to again."""
        files = [one.lines for one in found if one.effect == "files"]
        for action, finding in start_up.import_actions(self._fresh.run.evidence):
            name = action.path.replace("\\", "/").rstrip("/").rpartition("/")[2]
            for lines in files:
                is_harmful = action.action != "opened for writing" or lines.kind == "repeats"
                if is_harmful and any(name in line for line in (*lines.left, *lines.right)):
                    return [finding]
        return []

    def _finding(self, signature: str, found: Sequence[EffectDifference], remark: str) -> Finding:
        return self._showing(Finding(signature, Role.CAUSE, f"{_message(found)}, {remark}"), found)

    def _showing(self, finding: Finding, found: Sequence[EffectDifference], is_fork: bool = False) -> Finding:
        names = (self._fork_name, self._fresh.run.method)
        method, other = names if is_fork else names[::-1]
        return replace(finding, differences=tuple(one.seen_from(method, other, is_fork) for one in found))


def _message(found: Sequence[EffectDifference]) -> str:
    return f"it differs from fork in {_listed(found)}"


def _listed(found: Sequence[EffectDifference]) -> str:
    *others, last = (_WHAT[one.effect] for one in found)
    return f"{', '.join(others)}{' and ' if others else ''}{last}"


def _printed_again(found: Sequence[EffectDifference]) -> Finding:
    return Finding(
        "import-side-effect",
        Role.CAUSE,
        f"written again by a child: {found[0].lines.right[0][:2000]}",
        process="child",
    )


def _is_only_in(pattern: re.Pattern[str], difference: EffectDifference) -> bool:
    left, right = (
        {pattern.sub("", line) for line in side} for side in (difference.lines.left, difference.lines.right)
    )
    return left == right


def _waits_in_vain(run: Run) -> set[int | None]:
    return {wait.place.line if wait.place else None for wait in run.evidence.all(protocol.WaitRanOut)}


def _words(lines: Sequence[str]) -> set[str]:
    return {word for line in lines for word in line.split() if not any(map(str.isdigit, word))}
