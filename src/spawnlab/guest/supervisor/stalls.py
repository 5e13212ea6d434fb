"""Tells when a run that has met a failure has stood still for so long that waiting on is pointless.

That proves nothing, so it counts as a deadline. It is for the waits that poll, which no proof covers.
"""

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Optional

    from .activity import Activity
    from .trees import Tree

_AFTERMATH = 2.0  # what is printed this soon after a failure is about it
_IDLE_SHARE = 0.15  # of one core


class StallWatch:
    def __init__(
        self, tree: "Tree", activity: "Activity", printed: "Callable[[], int]", patience: float
    ) -> None:
        self._tree = tree
        self._activity = activity
        self._printed = printed
        self._patience = patience
        self._since: "Optional[float]" = None
        self._size, self._cpu, self._measured = 0, 0.0, 0.0

    def reason(self) -> "Optional[str]":
        now, activity = time.time(), self._activity
        troubled = activity.troubled_since()
        if troubled != self._since or troubled is None or now < troubled + _AFTERMATH:
            self._since, self._size = troubled, self._printed()
            self._cpu, self._measured = (self._tree.cpu_seconds() or 0) if troubled else 0, now
            return None
        if self._printed() != self._size:
            activity.moved_on()
        elif now > troubled + self._patience:
            cpu = self._tree.cpu_seconds()
            if activity.is_respawning():
                return (
                    "for %.0f s a Pool replaced workers that died, and the program waited for it"
                    % self._patience
                )
            if cpu is not None and cpu - self._cpu < _IDLE_SHARE * (now - self._measured):
                return (
                    "for %.0f s after a failure the program printed nothing and hardly ran" % self._patience
                )
            self._cpu, self._measured = cpu or 0, now
            activity.postpone()
        return None
