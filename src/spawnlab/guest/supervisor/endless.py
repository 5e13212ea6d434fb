"""Tells when a run that has met no failure shows no sign of ever ending.

That proves nothing, so it counts as a deadline, and one that the user gives replaces it.
"""

import time

from ..sandbox import listeners

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Optional, Sequence, Set

    from .activity import Activity
    from .capture import Capture
    from .trees import Tree

_PATIENCE = 20.0
_IDLE_SHARE = 0.05  # of one core


class EndlessWatch:
    def __init__(self, tree: "Tree", activity: "Activity", outputs: "Sequence[Capture]") -> None:
        self._tree, self._activity, self._outputs = tree, activity, outputs
        self._since, self._size, self._cpu = time.time(), 0, 0.0

    def reason(self, alive: "Set[int]") -> "Optional[str]":
        """Returns why the run should be ended now, if it should."""
        now, activity = time.time(), self._activity
        if any(now > since + _PATIENCE and pid in alive for pid, since in activity.exiting_runners.items()):
            return "the tests had finished, and %.0f s later their runner had still not exited" % _PATIENCE
        if now < self._since + _PATIENCE / 4:
            return None
        size, cpu = sum(output.size for output in self._outputs), self._tree.cpu_seconds() or 0
        if size != self._size or abs(cpu - self._cpu) > _IDLE_SHARE * _PATIENCE or activity.runs_tests:
            self._since, self._size, self._cpu = now, size, cpu
        elif now > self._since + _PATIENCE:
            self._since, ports = now, listeners.ports_of(alive)
            if ports:
                return "it listened on port %d, and did nothing else for %.0f s" % (ports[0], _PATIENCE)
        return None
