"""Says when a run may start beside those that are under way."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spawnlab.guest import protocol
from spawnlab.model import START_METHODS, RunSpec

# A run with no deadline that ends no test for this long may never end, and only another run can give it one.
_QUIET_SECONDS = 30
_LEAST_CORES = 0.6  # that a run is taken to need: one that mostly sleeps still has its bursts
_MEMORY_MARGIN = 2
_FEWEST_TESTS, _NEARLY_ALL = 10, 0.9


@dataclass
class UnderWay:
    spec: RunSpec
    has_deadline: bool
    had_company: bool = False
    progress: protocol.Progress | None = None
    news_at: float = field(default_factory=time.monotonic)


class Company:
    def __init__(self, are_runs_apart: bool, is_open: bool) -> None:
        """`are_runs_apart` is whether each has its own files and ports. If it `is_open`, runs have real effects."""
        self._are_runs_apart, self._is_open = are_runs_apart, is_open
        self._busy_cores: list[float] = []
        self._most_memory = 0

    def hear(self, run: UnderWay, progress: protocol.Progress) -> None:
        before, run.progress = run.progress, progress
        if progress.tests_ended != (before.tests_ended if before else 0):
            run.news_at = time.monotonic()
        self._most_memory = max(self._most_memory, progress.memory)
        if not run.had_company:  # company takes cores from it
            self._busy_cores.append(progress.busy_cores)

    def allows(self, spec: RunSpec, under_way: Sequence[UnderWay], has_any_ended: bool) -> bool:
        if not under_way:
            return True
        specs = [run.spec for run in under_way]
        if self._is_open or spec.method in (other.method for other in specs):
            return False
        if (
            any(other.runs_alone for other in (spec, *specs))
            or _free_memory() < _MEMORY_MARGIN * self._most_memory
        ):
            return False
        if all(not run.has_deadline and time.monotonic() > run.news_at + _QUIET_SECONDS for run in under_way):
            return True
        is_independent = has_any_ended or any(
            run.progress and _spares_nothing(run.progress) for run in under_way
        )
        return self._are_runs_apart and is_independent and len(under_way) < self._room()

    def _room(self) -> int:
        """Returns how many runs the cores can take. One that ends within a second has reported nothing."""
        busy = sum(self._busy_cores) / len(self._busy_cores) if self._busy_cores else 1
        return min(len(START_METHODS), round(cores() / max(busy, _LEAST_CORES) - 0.25))


def _spares_nothing(first: protocol.Progress) -> bool:
    """Returns whether the other methods will run it all too. Else a pin, or the choice of tests, may save them work."""
    return first.is_a_script or first.tests_with_processes >= max(
        _FEWEST_TESTS, _NEARLY_ALL * first.tests_ended
    )


def cores() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


def _free_memory() -> float:
    """Returns bytes. Only Linux reports a run's memory, so no other system needs this."""
    table = Path("/proc/meminfo")
    lines = table.read_text("ascii").splitlines() if table.exists() else []
    return next(
        (int(line.split()[1]) * 1024 for line in lines if line.startswith("MemAvailable:")), float("inf")
    )
