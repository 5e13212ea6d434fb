"""Notices own globals that hold the time at which the run began, to the second, as the name of a log folder does."""

import re
import time

from .. import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional

_FIRST_SECONDS = 30  # of a run, in which it does its imports


class Timestamps:
    def __init__(self) -> None:
        self._began = int(time.time()) - 1
        self._seen: "Dict[str, Optional[protocol.HoldsTheTime]]" = {}

    def hear(self, event: protocol.Event) -> None:
        if not (isinstance(event, protocol.Looked) and event.parent):
            return
        for variable in event.variables or ():
            is_own = variable.home is not None and variable.home.origin == "own"
            if is_own and variable.read_at and variable.name not in self._seen:
                is_stamped = re.search(self._pattern(), "\n".join(part.text for part in variable.parts))
                found = protocol.HoldsTheTime(pid=event.pid, time=event.time, variable=variable.name)
                self._seen[variable.name] = found if is_stamped else None

    def events(self) -> "List[protocol.Event]":
        return [event for event in self._seen.values() if event]

    def _pattern(self) -> str:
        """A finer time is left out. It differs in every child, with no need to wait for that."""
        seconds = range(self._began, min(int(time.time()), self._began + _FIRST_SECONDS) + 1)
        clocks = {convert(second)[3:6] for second in seconds for convert in (time.localtime, time.gmtime)}
        stamps = [*map(str, seconds), *(r"%02d\D?%02d\D?%02d" % clock for clock in sorted(clocks))]
        return r"(?:%s)(?![.,]\d|_?\d{3})" % "|".join(stamps)
