"""Tells when a run that has met a failure has stood still for so long that waiting on is pointless.

That proves nothing, so it counts as a deadline. It is for the waits that no proof covers: those that poll, and
those beside a thread that does.
"""

import re
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Optional, Set

    from .activity import Activity
    from .capture import Capture
    from .trees import Tree

_AFTERMATH = 2.0  # what is printed this soon after a failure is about it
_IDLE_SHARE = 0.15  # of one core
_WHEN_BLOCKED = 4.0  # seconds, if the main threads all wait with no timeout
_AFTER_A_HAND_OFF = 8.0  # if a hand-off has failed, which no later step can mend
_MAX_KINDS_OF_LINE = 10000


class StallWatch:
    def __init__(
        self,
        tree: "Tree",
        activity: "Activity",
        output: "Capture",
        are_blocked: "Callable[[Set[int]], bool]",
        patience: float,
    ) -> None:
        self._tree = tree
        self._activity = activity
        self._output = output
        self._are_blocked = are_blocked
        self._patience = patience
        self._since: "Optional[float]" = None
        self._was_blocked = False
        self._size, self._cpu, self._measured = 0, 0.0, 0.0
        self._kinds_of_line: "Set[int]" = set()

    def reason(self) -> "Optional[str]":
        now, activity = time.time(), self._activity
        troubled, has_printed = activity.troubled_since(), self._output.size != self._size
        has_news = has_printed and self._read_output()
        if troubled != self._since or troubled is None or now < troubled + _AFTERMATH:
            self._since, self._was_blocked = troubled, True
            self._cpu, self._measured = (self._tree.cpu_seconds() or 0) if troubled else 0, now
            return None
        self._was_blocked = self._was_blocked and self._are_blocked(activity.troubled_families())
        patience = _WHEN_BLOCKED if self._was_blocked else self._patience
        patience = min(patience, _AFTER_A_HAND_OFF) if activity.hand_off_failed else patience
        if has_printed and not (self._was_blocked or activity.hand_off_failed):
            activity.moved_on()
        elif has_news:
            activity.postpone()
        elif now > troubled + patience:
            return self._after_waiting(now, patience)
        return None

    def _after_waiting(self, now: float, patience: float) -> "Optional[str]":
        cpu, activity = self._tree.cpu_seconds(), self._activity
        if activity.is_respawning():
            # What the workers die of may pass, as when a server is not up yet.
            if not activity.hand_off_failed and now < (self._since or now) + self._patience:
                return None
            return "for %.0f s a Pool replaced workers that died, and the program waited for it" % (
                now - (self._since or now)
            )
        if cpu is not None and cpu - self._cpu < _IDLE_SHARE * (now - self._measured):
            return "for %.0f s after a failure the program printed nothing new and hardly ran" % patience
        activity.postpone()
        return None

    def _read_output(self) -> bool:
        """Whether it has a line that is more than an earlier one with other numbers, as a heartbeat's is."""
        data, self._size = self._output.since(self._size)
        kinds = set(map(hash, re.sub(rb"[\d.]+", b"", data).split(b"\n"))) - {hash(b"")}
        is_new = not kinds <= self._kinds_of_line
        if len(self._kinds_of_line) < _MAX_KINDS_OF_LINE:
            self._kinds_of_line |= kinds
        return is_new
