"""Reads the probes' journal as it grows, and keeps what matters of it in bounded memory."""

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Set, Tuple

    Event = Dict[str, Any]

_MAX_ERRORS = {"raised": 500, "stored": 100, "ignored": 50}  # distinct ones; the program may handle these
_MAX_FATAL_ERRORS = 1000
_REPORT_GAP = 0.19  # just under two ticks of a watch thread


class Ledger:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.hello: "Optional[Event]" = None
        self.probed: "Dict[int, None]" = {}
        self.children: "Dict[int, Event]" = {}
        self.methods: "Dict[str, int]" = {}
        self.errors: "Dict[Tuple[Any, ...], Event]" = {}
        self.pins: "List[Event]" = []
        self.parent_globals: "Dict[str, str]" = {}
        self.child_globals: "Dict[str, str]" = {}
        self.flags: "Set[str]" = set()
        self.housekeepers: "Set[int]" = set()
        self.alarms: "Set[int]" = set()
        self.results_lost: "Set[int]" = set()
        self.waiting: "Dict[int, Event]" = {}
        self.stacks: "Dict[int, List[Any]]" = {}
        self._offsets: "Dict[str, int]" = {}
        self._kept: "Dict[str, int]" = {}

    def read(self) -> None:
        events = []
        for entry in os.scandir(self.folder):
            if entry.name.startswith("events"):
                events += self._new_events(entry.path)
        for event in sorted(events, key=lambda event: event["time"]) if os.name == "nt" else events:
            handle = getattr(self, "_on_" + event["event"].replace("-", "_"), None)
            if handle:
                handle(event)
            else:
                self.flags.add(event["event"])

    def started(self) -> "Dict[int, Event]":
        """The processes that multiprocessing started."""
        return {pid: child for pid, child in self.children.items() if "method" in child}

    def is_waiting(self, pid: int, kind: str) -> bool:
        """Whether a process's watch thread has just reported this kind of wait."""
        report = self.waiting.get(pid)
        return bool(report and report[kind] and time.time() - report["time"] < _REPORT_GAP)

    def _new_events(self, path: str) -> "List[Event]":
        events = []
        with open(path, "rb") as file:
            file.seek(self._offsets.setdefault(path, 0))
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self._offsets[path] += len(line)
                try:
                    events.append(json.loads(line.decode("ascii")))
                except ValueError:
                    pass  # its writer was killed half way
        return events

    def _child(self, pid: int) -> "Event":
        return self.children.setdefault(pid, {})

    def _on_hello(self, event: "Event") -> None:
        self.hello = self.hello or event
        self.probed[event["pid"]] = None

    def _on_run(self, event: "Event") -> None:
        self.probed[event["pid"]] = None
        self._child(event["pid"])["ran"] = True
        self.child_globals = self.child_globals or event["globals"]

    def _on_start(self, event: "Event") -> None:
        # Windows reuses ids quickly. What the child itself said can arrive before this event.
        if "method" in self._child(event["child"]):
            del self.children[event["child"]]
        self.parent_globals.update(event.pop("globals"))
        self._child(event["child"]).update(event)
        self.methods[event["method"]] = self.methods.get(event["method"], 0) + 1

    def _on_done(self, event: "Event") -> None:
        self._child(event["pid"]).update(done=True, returned=event["returned"])

    def _on_exit(self, event: "Event") -> None:
        self._child(event["child"])["exit_code"] = event["code"]

    def _on_signal(self, event: "Event") -> None:
        child = self._child(event["child"])
        if event["child"] == event["pid"]:
            child["signalled_itself"] = True
        else:
            child.setdefault("signalled", event["time"])

    def _on_status_read(self, event: "Event") -> None:
        self._child(event["child"])["status_read"] = True

    def _on_pin(self, event: "Event") -> None:
        if len(self.pins) < 20 and not any(pin["frame"] == event["frame"] for pin in self.pins):
            self.pins.append(event)

    def _on_error(self, event: "Event") -> None:
        child, first, fate = self._child(event["pid"]), event["chain"][0], event["fate"]
        if event["time"] > child.get("signalled", float("inf")):
            return  # a KeyboardInterrupt or the like: the program's own way to stop that child
        place = str(first["frames"][-3:])
        if fate == "uncaught":
            child["error"] = (first["type"], place)
        key = (fate, event["test"], first["type"], first["message"], place, tuple(event["marks"]))
        if key not in self.errors:
            self._kept[fate] = self._kept.get(fate, 0) + 1
            if self._kept[fate] > _MAX_ERRORS.get(fate, _MAX_FATAL_ERRORS):
                return
        self.errors.setdefault(key, dict(event, pids=[]))["pids"].append(event["pid"])

    def _on_housekeeper(self, event: "Event") -> None:
        self.housekeepers.add(event["thread"])

    def _on_alarm(self, event: "Event") -> None:
        (self.alarms.add if event["pending"] else self.alarms.discard)(event["pid"])

    def _on_results_lost(self, event: "Event") -> None:
        self.results_lost.add(event["pid"])

    def _on_waiting(self, event: "Event") -> None:
        """Notes since when each kind of report has come without a break."""
        before = self.waiting.get(event["pid"], {})
        unbroken = event["time"] - before.get("time", 0) < _REPORT_GAP
        for kind in ("idle", "on_pool"):
            event[kind] = event[kind] and ((unbroken and before[kind]) or event["time"])
        self.waiting[event["pid"]] = event

    def _on_stacks(self, event: "Event") -> None:
        self.stacks[event["pid"]] = event["threads"]
