"""What the guest reports of one run, before any judgement."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from spawnlab.model import Culprit, Location, Pin, Stack


class Fate(StrEnum):
    """What became of an exception."""

    UNCAUGHT = "uncaught"  # it ended a process
    THREAD = "thread"  # it ended a thread
    DROPPED = "dropped"  # a queue's feeder printed it and lost the item
    TEST = "test"  # a test runner reported it as a failure
    STORED = "stored"  # it waits in an AsyncResult or a Future
    IGNORED = "ignored"  # raised where nothing can catch it, as in __del__
    RAISED = "raised"  # seen in passing; the program may have handled it


@dataclass(frozen=True)
class Frame:
    location: Location
    stdlib: bool = False
    source: str = ""


@dataclass(frozen=True)
class Raised:
    type: str
    message: str
    frames: tuple[Frame, ...] = ()


@dataclass(frozen=True)
class ErrorRecord:
    pid: int
    fate: Fate
    chain: tuple[Raised, ...]  # the exception, then those it was raised from
    marks: tuple[str, ...] = ()
    test: str | None = None
    culprits: tuple[Culprit, ...] = ()
    globals: dict[str, str] = field(default_factory=dict)  # summaries of those its frames read
    count: int = 1


@dataclass(frozen=True)
class Child:
    """A process that multiprocessing started."""

    pid: int
    name: str
    method: str
    started_at: Location | None = None
    test: str | None = None
    exit_code: int | None = None
    vanished: bool = False  # gone without a word, whatever its status
    signalled: bool = False  # another process of the program ended it on purpose
    chose_exit: bool = False  # through sys.exit, not a crash
    status_read: bool = False  # the program looked at its exit code


@dataclass(frozen=True)
class Evidence:
    exit_code: int | None = None
    duration: float = 0.0
    stdout: str = ""
    stderr: str = ""
    hang: str | None = None
    proof: str | None = None
    stacks: tuple[Stack, ...] = ()
    python: str | None = None  # of the first process that the probe loaded into
    root_pid: int | None = None
    pids: tuple[int, ...] = ()
    folder: str = ""  # holds the cell's working and temporary folders
    processes: dict[str, int] = field(default_factory=dict)
    children: tuple[Child, ...] = ()  # only those that did not end well
    errors: tuple[ErrorRecord, ...] = ()
    pins: tuple[Pin, ...] = ()
    parent_globals: dict[str, str] = field(default_factory=dict)
    child_globals: dict[str, str] = field(default_factory=dict)
    failures_collected: bool = False  # the program fetched a failed task's result
    ran_tests: bool = False
