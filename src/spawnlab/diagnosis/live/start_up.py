"""What follows from a fresh child's start itself: the time that it takes, and the import that it repeats."""

from __future__ import annotations

import re

from spawnlab.diagnosis.live.evidence import Evidence, Run, location
from spawnlab.guest import protocol
from spawnlab.model import Advice, Finding, Role

SLOW_START = "slow-start"
_LEAKED = re.compile(r"_tracker: There appear to be (\d+) leaked semaphore")
_LONGEST_DELAY = 10.0
_SHARE_OF_WAIT = 0.4


def latency(evidence: Evidence) -> float:
    """The longest that a child took to start."""
    taken = [child.running.time - child.start.time for child in evidence.children if child.running]
    never_ran = [
        evidence.events[-1].time - child.start.time for child in evidence.children if not child.running
    ]
    return min(max([*taken, *never_ran, 0.0]), _LONGEST_DELAY)


def wait_that_ran_out(run: Run, test: str | None = None) -> Finding | None:
    """One of which a fresh child spent much in starting. Or a child that was ended before it had started."""
    fresh = [child for child in run.evidence.children if child.start.method != "fork" and not child.raised]
    for wait in run.evidence.all(protocol.WaitRanOut):
        for child in fresh if test in (None, wait.test) else ():
            ready = child.running.time if child.running else wait.time
            starting = min(ready, wait.time) - max(child.start.time, wait.time - wait.seconds)
            if starting >= _SHARE_OF_WAIT * wait.seconds:
                took = (
                    f"took {ready - child.start.time:.2f} s to start"
                    if child.running
                    else "had not started yet"
                )
                message = f"{wait.call}() gave up after {wait.seconds:g} s, and {child.start.name} {took}"
                return Finding(
                    SLOW_START,
                    Role.CAUSE,
                    message,
                    location=location(wait.place),
                    started_at=location(child.start.site),
                )
    for child in fresh:
        if (
            child.start.purpose == "process"
            and child.was_ended
            and not child.running
            and test in (None, child.start.test)
        ):
            message = f"{child.start.name} was ended before it had started"
            return Finding(
                SLOW_START, Role.CAUSE, message, started_at=location(child.start.site or child.start.place)
            )
    return None


def gave_up(run: Run, slow: Finding) -> bool:
    """Whether the program went on without what it had waited for, as opposed to polling for it."""
    waits = [one for one in run.evidence.all(protocol.WaitRanOut) if location(one.place) == slow.location]
    succeeded = any(location(one.place) == slow.location for one in run.evidence.all(protocol.WaitSucceeded))
    return 0 < len(waits) <= len(run.evidence.children) and not succeeded


def leaked_semaphores(run: Run) -> Finding | None:
    """Returns a finding if the resource tracker reports a leak, and a child's import has made a semaphore."""
    made = run.evidence.all(protocol.MadeSemaphore)
    leaked = _LEAKED.search(run.answer.stderr) if made else None
    if not leaked:
        return None
    return Finding(
        "import-side-effect",
        Role.CAUSE,
        f"each child's import makes a semaphore, and the resource tracker found {leaked[1]} leaked",
        location=location(made[0].place),
        process="child",
        likely="the tracker does not say which semaphores it found",
        advice=(Advice("Make the lock or queue on first use, or under the main guard, and not at import."),),
    )


def import_actions(evidence: Evidence) -> list[tuple[protocol.ActedAtImport, Finding]]:
    return [
        (
            action,
            Finding(
                "import-side-effect",
                Role.CAUSE,
                f"importing the main module in the child {action.action} {action.path} again",
                location=location(action.place),
                process="child",
            ),
        )
        for action in evidence.all(protocol.ActedAtImport)
    ]
