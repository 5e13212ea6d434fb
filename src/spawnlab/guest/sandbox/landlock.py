"""The level `fence` on Linux: a copy of the folder, and Landlock refuses writes elsewhere."""

import os
import struct

from .. import protocol, scratch
from ..walls import SHARED_MEMORY, is_within
from . import linux
from .base import Sandbox, share_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Set

    from .copying import Copy

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_VERSION = _PATH_BENEATH = 1
_WRITE_FILE, _MOVE_BETWEEN_FOLDERS, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_MAKE_AND_REMOVE = 0b111111111 << 4


class LandlockFence(Sandbox):
    level = "fence"
    probe_refuses = ("lookups",)
    witness_refuses = ("writes", "network", "signals")
    version = 0  # of Landlock

    def __init__(self, request: protocol.Request, folder: str, copy: "Copy") -> None:
        super().__init__(request, folder, copy)
        self._shared: "Set[str]" = set()

    @classmethod
    def prepare(cls, home: str) -> None:
        cls.version = linux.call("syscall", _CREATE_RULESET, None, 0, _ASK_FOR_VERSION, doing="no Landlock")

    def rename(self, pid: int, source: str, target: str) -> bool:
        """The first version of Landlock lets nothing move between folders."""
        is_needed = self.version == 1 and all(
            is_within(path, *self.walls.writable) for path in (source, target)
        )
        if is_needed:
            os.rename(source, target)
        return is_needed

    def refuses_write(self, path: str) -> bool:
        """Also notes what the run makes in the machine's shared memory."""
        is_new = os.path.dirname(path) == SHARED_MEMORY and not os.path.lexists(path)
        if is_new and not is_within(path, *self._request.writable):
            self._shared.add(path)
        return super().refuses_write(path)

    def leave(self) -> None:
        for path in filter(os.path.lexists, list(self._shared)):
            scratch.remove(path)

    def _survey(self) -> None:
        super()._survey()
        share_memory(self.walls)

    def _confine(self, argv: "List[str]") -> "List[str]":
        of_files = _WRITE_FILE | (_TRUNCATE if self.version >= 3 else 0)
        of_folders = of_files | _MAKE_AND_REMOVE | (_MOVE_BETWEEN_FOLDERS if self.version >= 2 else 0)
        rules = linux.call("syscall", _CREATE_RULESET, struct.pack("Q", of_folders), 8, 0)
        try:
            for path in ("/dev", "/proc"):  # terminals, GPUs and the names of threads
                _allow(rules, path, of_files)
            for path in filter(os.path.exists, self.walls.writable):
                _allow(rules, path, of_folders if os.path.isdir(path) else of_files)
            linux.forbid_new_privileges()
            linux.call("syscall", _RESTRICT_SELF, rules, 0)
        finally:
            os.close(rules)
        return argv


def _allow(rules: int, path: str, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    try:
        linux.call("syscall", _ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    finally:
        os.close(descriptor)
