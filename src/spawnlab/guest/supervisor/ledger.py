"""Reads the probes' journal as it grows, and keeps its events in bounded memory."""

import json
import os

from .. import protocol
from ..cutting import cut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence, Set, Tuple

_MAX_ERRORS = {"raised": 500, "stored": 100, "ignored": 50}  # distinct ones; the program may handle these
_MAX_FATAL_ERRORS = 1000
_MAX_STARTS = 5000  # beyond these, a child that ends well is only counted
_MAX_DISTINCT = {
    protocol.Pinned: 20,
    protocol.Fault: 20,
    protocol.WaitSucceeded: 500,
    protocol.AskedForMethod: 20,
    protocol.ActedAtImport: 50,
    protocol.MadeSemaphore: 10,
    protocol.UsedDefault: 1,
    protocol.WasReset: 500,
    protocol.WasDetached: 500,
    protocol.Reached: 5000,
}
_OF_NO_PROCESS = (protocol.Reached, protocol.Pinned, protocol.UsedDefault, protocol.Refused)
_MAX_WITH_REPEATS = {protocol.Shared: 2000, protocol.WaitRanOut: 500, protocol.Refused: 5000}


class Ledger:
    def __init__(self, folder: str, listeners: "Sequence[Callable[[protocol.Event], None]]" = ()) -> None:
        """The listeners hear every event, also those that are not kept."""
        self.folder = folder
        self.starts: "Dict[str, int]" = {}
        self._listeners = listeners
        self._events: "Dict[int, List[protocol.Event]]" = {}  # by the process that they are about
        self._offsets: "Dict[str, int]" = {}
        self._counts: "Dict[Any, int]" = {}
        self._first_errors: "Dict[Tuple[Any, ...], protocol.Error]" = {}
        self._kept_errors: "Set[Tuple[int, int]]" = set()
        self._said: "Set[str]" = set()
        self._troubled: "Set[int]" = set()
        self._launchers: "Dict[int, int]" = {}

    def read(self) -> None:
        events = self._new_events()
        for event in sorted(events, key=lambda event: event.time) if os.name == "nt" else events:
            self._rename(event)
            for listener in self._listeners:
                listener(event)
            self.add(event)

    def known_as(self, pid: int) -> int:
        """A process goes by the id that its parent has for it."""
        return self._launchers.get(pid, pid)

    def _rename(self, event: protocol.Event) -> None:
        if isinstance(event, protocol.Relaunched):
            self._launchers[event.pid] = event.launcher
        elif isinstance(event, protocol.Hello):
            self._launchers.pop(event.pid, None)  # Windows reuses ids quickly
        elif self._launchers:
            event.pid = self.known_as(event.pid)
            if isinstance(event, protocol.Looked) and event.parent:
                event.parent = self.known_as(event.parent)

    def add(self, event: protocol.Event) -> None:
        kept = self._worth_keeping(event)
        if kept is None:
            return
        # What is said only once must outlive the process that said it.
        subject = 0 if type(kept) in _OF_NO_PROCESS else getattr(kept, "child", kept.pid)
        self._events.setdefault(subject, []).append(kept)
        if isinstance(kept, protocol.Started) and kept.purpose != "fork":
            self.starts[kept.method] = self.starts.get(kept.method, 0) + 1
        elif isinstance(kept, (protocol.Error, protocol.ErrorRepeated, protocol.Fault)):
            self._troubled.add(subject)
        ended_well = isinstance(kept, protocol.Exited) and not kept.code and subject not in self._troubled
        if ended_well and len(self._events) > _MAX_STARTS:
            del self._events[subject]

    def events(self) -> "List[protocol.Event]":
        return sorted((event for own in self._events.values() for event in own), key=lambda event: event.time)

    def whole_journal(self) -> str:
        return b"".join(line for path in sorted(self._offsets) for line in _lines(path, 0)).decode("ascii")

    def _worth_keeping(self, event: protocol.Event) -> "Optional[protocol.Event]":
        if isinstance(event, (protocol.WatchEvent, protocol.Relaunched)):
            return None
        if isinstance(event, protocol.Error):
            return self._first_or_repeat(event)
        if isinstance(event, protocol.CulpritsFound):
            return event if (event.pid, event.error) in self._kept_errors else None
        if type(event) in _MAX_DISTINCT:
            said = json.dumps(dict(vars(event), pid=0, time=0), default=protocol.to_json, sort_keys=True)
            said += type(event).__name__
            if said in self._said or not self._count(type(event), _MAX_DISTINCT[type(event)]):
                return None
            self._said.add(said)
        if type(event) in _MAX_WITH_REPEATS and not self._count(type(event), _MAX_WITH_REPEATS[type(event)]):
            return None
        return event

    def _first_or_repeat(self, error: protocol.Error) -> "Optional[protocol.Event]":
        raised = error.chain[0]
        lines = [(place.file, place.line) for place in (*raised.frames, error.sent_from) if place]
        key = (error.fate, error.test, raised.type, raised.message, tuple(lines), tuple(error.marks))
        first = self._first_errors.get(key)
        # Pools fail to pickle in a thread of their own, so only the culprits tell two such errors apart.
        if first and not (lines and "pickling" in error.marks and self._count(key, 20)):
            return protocol.ErrorRepeated(
                pid=error.pid, time=error.time, first_pid=first.pid, first_number=first.number
            )
        if not self._count(error.fate, _MAX_ERRORS.get(error.fate, _MAX_FATAL_ERRORS)):
            return None
        self._first_errors.setdefault(key, error)
        self._kept_errors.add((error.pid, error.number))
        return error

    def _count(self, kind: "Any", most: int) -> bool:
        self._counts[kind] = self._counts.get(kind, 0) + 1
        return self._counts[kind] <= most

    def _new_events(self) -> "Iterator[protocol.Event]":
        for entry in list(os.scandir(self.folder)):
            if entry.name.startswith("lost-"):
                _, pid, why = entry.name.split("-", 2)
                yield protocol.Fault(pid=int(pid), doing="writing its journal", error=why)
            elif entry.name.startswith("events"):
                for line in _lines(entry.path, self._offsets.setdefault(entry.path, 0)):
                    self._offsets[entry.path] += len(line)
                    yield _decode(line)


def _lines(path: str, offset: int) -> "Iterator[bytes]":
    with open(path, "rb") as file:
        file.seek(offset)
        for line in file:
            if not line.endswith(b"\n"):
                return  # it is still being written
            yield line


def _decode(line: bytes) -> protocol.Event:
    try:
        event = json.loads(line.decode("ascii"), object_hook=protocol.from_json)
        if isinstance(event, protocol.Event):
            return event
        problem = "not an event"
    except (ValueError, KeyError, TypeError) as error:
        problem = repr(error)
    return protocol.Fault(doing="reading the journal", error="%s in %s" % (problem, cut(repr(line), 100)))
