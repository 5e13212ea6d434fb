"""The interface of a sandbox, and the levels that need nothing of the kernel."""

import marshal
import os
import sys
import threading

from .. import protocol, scratch
from ..walls import SHARED_MEMORY, Walls, is_within
from . import changes, listeners
from .copying import Copy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, List, Optional, Sequence, TypeVar

    from .witness import Witness

    T = TypeVar("T")


class Sandbox:
    """The world of one run. This class is the level `none`: a copy of the folder, with no walls.

    `enter` may move the calling thread into the sandbox for good. So a run has a thread of its own, on which
    `enter`, `start`, `refusals`, `changes` and `leave` are called in turn. `close` comes after that thread has ended.
    """

    level: "protocol.SandboxLevel" = "none"
    probe_refuses: "Sequence[protocol.Duty]" = ()
    witness_refuses: "Sequence[protocol.Duty]" = ()  # the probe stands in where there can be no witness
    isolates_temporary = False  # so that a TMPDIR that the user has set can stay

    def __init__(self, request: protocol.Request, folder: str, copy: Copy) -> None:
        """`folder` is for the run's own files, and is not there yet. `copy` lasts from run to run."""
        self.folder = folder
        self.journal = os.path.join(folder, "journal")
        self.temporary = os.path.join(folder, "tmp")
        self.work = ""  # where the program runs
        self.walls = Walls([folder, copy.folder, *request.writable])
        self._request = request
        self._copy = copy
        self._witness: "Optional[Witness]" = None
        self._watched: "List[changes.Watched]" = []

    @classmethod
    def prepare(cls, home: str) -> None:
        """Gets this process ready for the level, or raises OSError if the machine does not allow it."""

    def enter(self) -> None:
        """Makes the run's folders."""
        for path in (self.journal, self.temporary):
            os.makedirs(path)
        self.work = self._make_work()
        for path in self._request.writable if self._request.probe else ():
            self.watch(path)

    def watch(self, path: str) -> None:
        """Counts what changes there among the run's effects."""
        self._watched.append(changes.Watched(path))

    def start(self, argv: "List[str]", variables: "Dict[str, str]", launch: "Callable[..., T]") -> "T":
        """Calls `launch(argv, env=variables)` in such a way that the new process is inside the walls."""

        def confined() -> "T":
            duties = self._duties(self.probe_refuses)
            if not self._attach_witness():
                duties += self._duties(self.witness_refuses)
            own = self._instruct_the_probe(duties) if self._request.probe else {}
            return launch(self._confine(argv), env=dict(variables, **own))

        self._survey()
        if sys.platform == "linux" and self._duties(self.witness_refuses):
            from .witness import Witness

            self._witness = Witness(self, self._duties(self.witness_refuses))
        # Landlock and seccomp bind one thread and its descendants. The supervisor's other threads stay free.
        return on_a_new_thread(confined)

    def refusals(self) -> "List[protocol.Refused]":
        """Returns those so far, less the probe's, which are in the journal."""
        return list(self._witness.refusals) if self._witness else []

    def changes(self) -> "changes.Changes":
        """Returns the files that the run has made, changed or removed."""
        found = self._copy.changes()
        for watched in self._watched:
            found.update(watched.changes())
        return found

    def leave(self) -> None:
        """Undoes at once what the next run must not see."""

    def close(self) -> None:
        if self._witness:
            self._witness.stop()
        scratch.remove(self.folder)

    # The witness asks these.

    def refuses_write(self, path: str) -> bool:
        return self.walls.refuses_write(path)

    def is_foreign_socket(self, path: str) -> bool:
        return self.walls.is_foreign_socket(path)

    def as_outside(self, path: str) -> str:
        """Returns a path by which the supervisor sees this one as it is outside the sandbox."""
        return path

    def rename(self, pid: int, source: str, target: str) -> bool:
        """Renames for a process where the sandbox would get in the way, and returns whether it has."""
        return False

    def link(self, source: str, target: str) -> bool:
        """The same for a hard link."""
        return False

    # Levels override these.

    def _make_work(self) -> str:
        return self._copy.fill(self._request, self.walls)

    def _survey(self) -> None:
        """Notes what is there before the run, and so is not the program's own."""
        if "network" in self._duties([*self.probe_refuses, *self.witness_refuses]):
            self.walls.ports, self.walls.abstract_sockets = listeners.ports(), listeners.abstract_sockets()

    def _confine(self, argv: "List[str]") -> "List[str]":
        """Restricts the calling thread, or returns a command that restricts itself."""
        return argv

    def _duties(self, duties: "Sequence[protocol.Duty]") -> "List[protocol.Duty]":
        return [duty for duty in duties if not (self._request.network and duty in ("network", "lookups"))]

    def _attach_witness(self) -> bool:
        return self._witness is not None and self._witness.attach()

    def _instruct_the_probe(self, duties: "List[protocol.Duty]") -> "Dict[str, str]":
        """Returns the variables that tell the probe what to refuse."""
        if self.walls.copied:
            duties = [*duties, "copy"]
        if os.name != "nt" and (self._request.network or not self.walls.has_own_loopback):
            duties = [*duties, "ports"]
        if {"writes", "network", "copy"}.intersection(duties):
            with open(os.path.join(self.journal, protocol.WALLS), "wb") as file:
                marshal.dump(dict(vars(self.walls), ports=set(self.walls.ports)), file, 2)
        return {protocol.GUARD: " ".join(duties)}


class Guard(Sandbox):
    """A copy of the folder. The probe refuses Python's own writes elsewhere, and its connections."""

    level = "guard"
    probe_refuses = ("writes", "network", "lookups")

    def _survey(self) -> None:
        super()._survey()
        share_memory(self.walls)


class Container(Sandbox):
    """The container is the walls. What they refuse is only named here."""

    level = "container"
    probe_refuses = ("lookups",)
    witness_refuses = ("network",)

    def _survey(self) -> None:
        """No server of the user's is in the container, so none is noted as foreign."""


class AlreadyHeld(Sandbox):
    """For the supervisor under Wine, which runs inside the sandbox of a supervisor on Linux.

    It adds no walls, so its level is `none`. The host is told the level of the outer one.
    """

    probe_refuses = ("lookups",)

    def _make_work(self) -> str:
        return self._request.root


def share_memory(walls: Walls) -> None:
    """Lets the run make semaphores and shared memory, but not change those of other programs."""
    if os.path.isdir(SHARED_MEMORY) and sys.platform == "linux":
        before = (os.path.join(SHARED_MEMORY, name) for name in os.listdir(SHARED_MEMORY))
        walls.protected = [path for path in before if not any(is_within(one, path) for one in walls.writable)]
        walls.writable.append(SHARED_MEMORY)


def on_a_new_thread(function: "Callable[[], T]") -> "T":
    """Calls it there, and returns its result or raises its exception here."""
    outcome: "Dict[str, Any]" = {}

    def call() -> None:
        try:
            outcome["result"] = function()
        except BaseException as error:
            outcome["error"] = error

    thread = threading.Thread(target=call, daemon=True)
    thread.start()
    thread.join()
    if "error" in outcome:
        raise outcome["error"]
    result: "T" = outcome["result"]
    return result
