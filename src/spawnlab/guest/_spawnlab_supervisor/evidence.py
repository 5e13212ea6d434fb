"""The ledger in the shape of the host's `Evidence`."""

import linecache

from .owners import Locator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Set

    from .ledger import Event, Ledger

_MAX_CHILDREN = 200
# SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV. A pool also signals the workers that have crashed already.
_CRASHES = (-4, -6, -7, -8, -11)


def collect(
    ledger: "Ledger", work: str, alive: "Set[int]", stacks: "Dict[int, List[Any]]"
) -> "Dict[str, Any]":
    linecache.checkcache()
    locator, started = Locator(work), ledger.started()
    hello = ledger.hello or {}
    errors = [
        _error(event, started, locator) for event in sorted(ledger.errors.values(), key=lambda e: e["time"])
    ]
    troubled = {error["pid"] for error in errors}
    children = [
        _child(pid, child, pid in alive, locator)
        for pid, child in started.items()
        if pid in troubled or _ended_badly(child, pid in alive)
    ]
    children.sort(key=lambda child: (child["pid"] not in troubled, child["signalled"]))
    return {
        "python": hello.get("python"),
        "root_pid": hello.get("pid"),
        "pids": list(ledger.probed)[:1000],
        "processes": ledger.methods,
        "children": children[: _MAX_CHILDREN + len(troubled)],
        "errors": errors,
        "pins": [{"method": pin["method"], "location": locator.locate(pin["frame"])} for pin in ledger.pins],
        "parent_globals": ledger.parent_globals,
        "child_globals": ledger.child_globals,
        "failures_collected": "collected" in ledger.flags,
        "ran_tests": "tests" in ledger.flags,
        "stacks": [
            {
                "process": started[pid]["name"]
                if pid in started
                else "main"
                if pid == hello.get("pid")
                else "process %d" % pid,
                "thread": "main" if is_main else "thread %d" % number,
                "frames": [locator.locate(frame) for frame in _since_start(frames)[-25:]],
            }
            for pid, threads in stacks.items()
            if not _is_helper(threads)
            for number, (is_main, frames) in enumerate(sorted(threads, key=lambda thread: not thread[0])[:12])
            if frames
        ],
    }


def _is_helper(threads: "List[Any]") -> bool:
    """The resource tracker and the fork server always wait, which says nothing."""
    functions = {(frame[0].rpartition("/")[2], frame[2]) for _, frames in threads for frame in frames}
    helpers = {(name, "main") for name in ("resource_tracker.py", "semaphore_tracker.py", "forkserver.py")}
    return bool(functions & helpers) and ("forkserver.py", "_serve_one") not in functions


def _since_start(frames: "List[Any]") -> "List[Any]":
    """A forked child still has its parent's frames beneath its own."""
    starts = [
        n for n, frame in enumerate(frames) if frame[2] == "_bootstrap" and frame[0].endswith("process.py")
    ]
    return frames[starts[-1] :] if starts else frames


def _has_vanished(child: "Event", is_alive: bool) -> bool:
    if is_alive or not child.get("ran") or "error" in child:
        return False
    # A Pool's worker that leaves its loop any other way than by returning takes its task along, even with status 0.
    return not child.get("returned") if child["pool_worker"] else not {"exit_code", "done"} & set(child)


def _ended_badly(child: "Event", is_alive: bool) -> bool:
    return bool(child.get("exit_code")) or _has_vanished(child, is_alive)


def _child(pid: int, child: "Event", is_alive: bool, locator: Locator) -> "Dict[str, Any]":
    # SIGTERM also comes through tools that the probe cannot see, and is nobody's accident.
    terminated = child.get("exit_code") == -15 and "signalled_itself" not in child
    return {
        "pid": pid,
        "name": child["name"],
        "method": child["method"],
        "started_at": locator.locate(child["frame"]),
        "test": child["test"],
        "exit_code": child.get("exit_code"),
        "vanished": _has_vanished(child, is_alive),
        "signalled": terminated or ("signalled" in child and child.get("exit_code") not in _CRASHES),
        "chose_exit": "done" in child,
        "status_read": "status_read" in child,
    }


def _error(event: "Event", started: "Dict[int, Event]", locator: Locator) -> "Dict[str, Any]":
    pid = next((pid for pid in event["pids"] if pid in started), event["pid"])
    test: "Optional[str]" = event["test"]
    if started.get(pid, {}).get("method") == "forkserver":
        test = started[pid]["test"]  # its own variables are those of the server's start
    return {
        "pid": pid,
        "fate": event["fate"],
        "chain": [
            dict(raised, frames=[_frame(frame, locator) for frame in raised["frames"]])
            for raised in event["chain"]
        ],
        "marks": event["marks"],
        "test": test,
        "culprits": [
            dict(found, defined_at=locator.locate(found["defined_at"])) for found in event["culprits"]
        ],
        "globals": event["globals"],
        "count": len(event["pids"]),
    }


def _frame(frame: "List[Any]", locator: Locator) -> "Dict[str, Any]":
    file, line, _, is_stdlib = frame
    source = "" if file.startswith("<") else linecache.getline(locator.absolute(file), line or 0)
    return {
        "location": locator.locate(frame),
        "stdlib": is_stdlib or file == "<string>",
        "source": source.strip()[:200],
    }
