"""Proves that a cell will never end. Where nothing can be proved, the cell keeps its whole timeout."""

import sys
import time

from . import blocked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Optional, Sequence, Set

    from ..protocol import Started
    from .activity import Activity
    from .ledger import Ledger
    from .trees import Tree

_ALL_WAIT = "every thread of every process waits, with no timeout, for another of them"
_TESTS_WAIT = "every thread of the tests and of their processes waits, with no timeout, for another of them"
_QUIET = 0.05
_QUIET_BELOW_LAUNCHERS = 3.0
_QUIET_WITH_HOUSEKEEPERS = 0.3  # several rounds of a Pool's worker handler
_QUIET_BY_REPORT = 0.5
_RESPAWN_ROUNDS = 2
_FEWEST_DEATHS = 4
_ERRORS_OF_NAMES = ("AttributeError", "NameError", "ImportError", "ModuleNotFoundError")


class Prover:
    def __init__(
        self, tree: "Tree", ledger: "Ledger", activity: "Activity", own_pipes: "Sequence[int]"
    ) -> None:
        self._tree = tree
        self._ledger = ledger
        self._activity = activity
        self._sampler = blocked.Sampler(own_pipes, activity.made_folders) if blocked.SUPPORTED else None
        self._sample: "Any" = None
        self._sampled = 0.0
        self.alive: "Set[int]" = set()  # at the last look

    def proof(self, testing: "Sequence[int]") -> "Optional[str]":
        """`testing` are the processes in which a test is running."""
        alive = self.alive = self._tree.alive()
        self._ledger.read()
        if not alive or self._activity.alarms & alive:
            self._sample = None
            return None
        proof = self._broken_pool(alive)
        # What has launched the tests, such as tox or xdist's controller, polls, but only waits for them.
        launchers = {above for pid in testing for above in blocked.ancestors(pid, alive)}.difference(testing)
        if proof is None and (
            self._all_blocked(alive - launchers, bool(launchers)) or self._all_report_waiting(alive)
        ):
            return _TESTS_WAIT if launchers and self._sampler else _ALL_WAIT
        return proof

    def are_blocked(self, pids: "Set[int]") -> bool:
        """Whether the main threads of those that are alive all wait with no timeout. Others may still run."""
        alive, activity = self.alive, self._activity
        return all(
            self._sampler.is_blocked(pid, alive)
            if self._sampler
            else activity.is_waiting(pid, "on_pool") or activity.is_waiting(pid, "idle")
            for pid in pids & alive
        )

    def _broken_pool(self, alive: "Set[int]") -> "Optional[str]":
        activity = self._activity
        for pid in alive:
            if not activity.is_waiting(pid, "on_pool"):
                continue
            workers = activity.pool_workers(pid)
            if pid in activity.results_lost and self._are_resting(workers, alive):
                return "the Pool's result thread has died, and the program waits for a result with no timeout"
            if _respawns_for_ever(workers, alive, activity):
                return "the Pool replaces workers that cannot start, and the program waits for them"
        return None

    def _are_resting(self, workers: "Sequence[Started]", alive: "Set[int]") -> bool:
        """A busy worker may belong to a second, healthy Pool, which is the one being waited for."""
        pids = {worker.child for worker in workers} & alive
        if self._sampler:
            return self._sampler.sample(pids, set()) is not None
        return sys.platform != "win32" or all(self._activity.is_waiting(pid, "idle") for pid in pids)

    def _all_blocked(self, alive: "Set[int]", has_launchers: bool) -> bool:
        if self._sampler is None:
            return False
        sample, now = self._sampler.sample(alive, self._activity.housekeepers), time.monotonic()
        if sample is None or sample != self._sample:
            self._sample, self._sampled = sample, now
            return False
        if has_launchers:
            return now - self._sampled >= _QUIET_BELOW_LAUNCHERS
        return now - self._sampled >= (_QUIET_WITH_HOUSEKEEPERS if None in sample.values() else _QUIET)

    def _all_report_waiting(self, alive: "Set[int]") -> bool:
        activity = self._activity
        if sys.platform != "win32" or activity.leads_outside:
            return False
        # Other members of the job are launchers and consoles. Nothing that counts as a wait depends on them.
        pids = alive & (set(activity.probed) | set(activity.started))
        if not pids or not all(activity.is_waiting(pid, "idle") for pid in pids):
            self._sample = None
            return False
        # A report is up to a tick old, and a child may have exited since. So the same processes must go on
        # reporting the same waits after all were first seen waiting together.
        sample = {pid: activity.waiting_since[pid, "idle"] for pid in pids}
        if sample != self._sample:
            self._sample, self._sampled = sample, time.time()
        if min(activity.waiting[pid].time for pid in pids) < self._sampled + _QUIET_BY_REPORT:
            return False
        return activity.has_failed or bool(
            activity.started and all(activity.waiting[pid].certain for pid in pids)
        )


def _respawns_for_ever(workers: "Sequence[Started]", alive: "Set[int]", activity: "Activity") -> bool:
    """Whether whole generations died of one error, with no survivor from before them."""
    errors = activity.last_errors
    dead = [worker for worker in workers if worker.child in errors or worker.child not in alive]
    living = [worker for worker in workers if worker.child not in errors and worker.child in alive]
    enough = max(_FEWEST_DEATHS, _RESPAWN_ROUNDS * len(living))
    recent = [errors[worker.child] for worker in dead[-enough:] if worker.child in errors]
    if len(recent) < enough:
        return False
    ways = {(error.type, *((place.function, place.line) for place in error.frames[-3:])) for error in recent}
    # An error that depends on the world, such as a server that is not up yet, may pass. So only one counts that
    # comes before the worker runs at all, from finding a name or from multiprocessing itself.
    last = recent[-1]
    is_settled = last.type in _ERRORS_OF_NAMES or (
        last.type == "RuntimeError" and last.frames[-1].origin == "machinery"
    )
    return (
        len(ways) == 1
        and is_settled
        and dead[-1].child not in activity.running
        and all(worker.time > dead[-enough].time for worker in living)
    )
