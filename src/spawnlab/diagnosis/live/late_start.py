"""A child that imports within its parent's second takes the same timestamp, by luck. So it is started later."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.divergence import Divergence, Pair, Repeat
from spawnlab.diagnosis.live.effects.comparing import has_effects
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.guest import protocol
from spawnlab.model import Delays

# Runs a method once for each label.
RunAgain = Callable[[object, Delays], Verdict | None]
_PAUSE = 1.0
_LATER = "a child that starts a second later takes another timestamp"


def by_late_start(first: Run, run_fork: RunAgain, run_fresh: RunAgain, fork_name: str) -> Divergence:
    stamped = {one.variable for one in first.evidence.all(protocol.HoldsTheTime)}
    is_late_anyway = start_up.latency(first.evidence) >= _PAUSE
    if not stamped or is_late_anyway or not has_effects([first]):
        return Divergence()
    fresh = run_fresh("late", Delays(before_first=_PAUSE))
    if fresh is None:
        return Divergence()
    lost = LostState(fresh.run.evidence)
    anew = [one for one in lost.made_anew() if one.variable in stamped]
    if not anew:
        return Divergence()
    fork = run_fork("late", Delays(before_first=_PAUSE))
    if fork and not fork.outcome.is_broken:
        if fresh.findings:
            return Divergence(
                of_fresh=(lost.finding(anew, f"{_LATER}, and then: {fresh.findings[0].message}"),)
            )
        pair = Pair(fork, fresh, _late(run_fork), _late(run_fresh), fork_name)
        if found := [one for one in pair.divergence().of_fresh if one.signature != start_up.SLOW_START]:
            cause = lost.finding(anew, f"{_LATER}, and the run then differs from fork")
            return Divergence(of_fresh=(replace(cause, differences=found[0].differences),))
    is_known = stamped <= {one.variable for one in LostState(first.evidence).made_anew()}
    return Divergence(hazards=() if is_known else (lost.finding(anew, _LATER),))


def _late(run_again: RunAgain) -> Repeat:
    def repeat(number: int, delays: Delays) -> Run | None:
        again = run_again(("late", number), replace(delays, before_first=_PAUSE))
        return again.run if again and not again.outcome.is_broken else None

    return repeat
