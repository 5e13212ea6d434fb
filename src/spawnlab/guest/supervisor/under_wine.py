"""Makes a run under Wine, inside a sandbox of Linux's.

Wine's server opens files for its clients, so it has to be in the sandbox with them. Each run therefore gets a
prefix, a server and a Windows supervisor of its own. This passes on what that supervisor says, and adds what only
the sandbox has seen.
"""

import json
import os
import shutil
import subprocess
import threading
from functools import partial

from .. import origins, protocol, scratch
from ..walls import is_within
from . import cell, effects, workspace
from .capture import Capture
from .trees import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional

    from ..sandbox.base import Sandbox

_WRITTEN_BY_PROGRAMS = ("users", "ProgramData")  # of drive C:


def windows_path(path: str) -> str:
    return "Z:" + path.replace("/", "\\")


class Relay:
    def __init__(self, wine: protocol.Wine) -> None:
        self._wine = wine

    def first_request(self) -> protocol.Request:
        """Returns one for the greeting. It lets Python keep the bytecode that each later run would make again."""
        kept = [os.path.realpath(path) for path in (origins.GUEST, os.path.dirname(self._wine.python))]
        return protocol.Request(
            command=[], probe=None, timeout=None, root=origins.GUEST, files=[], writable=kept
        )

    def greeting(
        self, request: protocol.Request, sandbox: "Sandbox", stop: threading.Event, send: "cell.Send"
    ) -> protocol.Record:
        sandbox.enter()
        return self._converse(sandbox, [protocol.Opening(sandbox="held")], stop, send)

    def run(
        self, request: protocol.Request, sandbox: "Sandbox", stop: threading.Event, send: "cell.Send"
    ) -> protocol.Record:
        inner = protocol.Request(**vars(request))
        for name in ("root", "packages", "stdin"):
            setattr(inner, name, getattr(request, name) and windows_path(getattr(request, name)))
        if sandbox.level == "guard":  # Linux has no walls to offer, so it is all as on Windows
            inner.writable = list(map(windows_path, request.writable))
            os.makedirs(sandbox.temporary)
            os.mkdir(sandbox.journal)
            return self._converse(sandbox, [protocol.Opening(sandbox="guard"), inner], stop, send)
        sandbox.enter()
        inner.root, inner.files, inner.enclosed, inner.writable = windows_path(sandbox.work), None, (), ()
        inner.command = [workspace.in_the_copy(word, sandbox) for word in request.command]
        answer = self._converse(sandbox, [protocol.Opening(sandbox="held"), inner], stop, send)
        workspace.ensure_room(sandbox)
        if isinstance(answer, protocol.Answer):
            self._add_what_linux_saw(answer, sandbox, send)
        return answer

    def _add_what_linux_saw(self, answer: protocol.Answer, sandbox: "Sandbox", send: "cell.Send") -> None:
        refusals = [one for one in sandbox.refusals() if one.time >= answer.began]  # earlier ones are Wine's
        for refusal in refusals:
            refusal.pid, refusal.ancestors = 0, ()  # Windows knows the processes by other numbers
        answer.testimony.events = [*answer.testimony.events, *refusals]
        if answer.effects:
            found = {
                path: change
                for path, change in sandbox.changes().items()
                if not (is_within(path, *_servers_folders()) or _is_windows_temporary(path, sandbox))
            }
            others = [effect for effect in answer.effects if effect.name != "files"]
            answer.effects = [*others, cell.changed_files(sandbox, found, send)]

    def _converse(
        self, sandbox: "Sandbox", lines: "List[protocol.Record]", stop: threading.Event, send: "cell.Send"
    ) -> protocol.Record:
        """Says these lines to a new supervisor under Wine, and returns its reply to the last."""
        tree = self._start(sandbox)
        process: "Any" = tree.process
        replies: "List[protocol.Record]" = []
        complaint = Capture(process.stderr, effects.Spool(sandbox.folder, "stderr"))

        def talk() -> None:
            try:
                for line in lines:
                    process.stdin.write(json.dumps(line, default=protocol.to_json).encode("ascii") + b"\n")
                    process.stdin.flush()
                    reply = _next_reply(process.stdout, send)
                    if reply is None:
                        return
                    replies.append(reply)
            except BrokenPipeError:
                return  # its standard error says why

        talker = threading.Thread(target=talk, daemon=True)
        try:
            talker.start()
            # Wine's services hold the pipes too, so the end of the output does not show that the supervisor is gone.
            while talker.is_alive() and not stop.is_set() and process.poll() is None:
                talker.join(0.1)
        finally:
            tree.kill()
            talker.join(1)
            complaint.wait(1)
            complaint.close()
            _remove_the_servers_socket(os.path.join(sandbox.folder, "prefix"))
        if len(replies) < len(lines):
            raise OSError("Wine ended unexpectedly: " + " ".join(complaint.text("utf-8").split())[-200:])
        return replies[-1]

    def _start(self, sandbox: "Sandbox") -> Tree:
        prefix = os.path.join(sandbox.folder, "prefix")
        _make_prefix(self._wine.prefix, prefix)
        sandbox.watch(os.path.join(prefix, "drive_c"))
        for folder in _servers_folders():
            os.makedirs(folder, 0o700, exist_ok=True)
            sandbox.walls.writable.append(folder)
        variables = dict(os.environ, WINEPREFIX=prefix, TMPDIR=sandbox.temporary)
        supervisor = windows_path(os.path.join(origins.GUEST, "supervise.py"))
        command = [self._wine.program, self._wine.python, "-I", "-S", supervisor]
        pipes: "Dict[str, Any]" = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return sandbox.start(command, variables, partial(Tree, cwd=sandbox.folder, **pipes))


def _next_reply(output: "Any", send: "cell.Send") -> "Optional[protocol.Record]":
    """Passes on progress and pieces until another record comes. Returns None at the end of the output."""
    for line in output:
        if line.startswith(b"{") and line.endswith(b"\n"):
            record: protocol.Record = json.loads(line.decode("ascii"), object_hook=protocol.from_json)
            if not isinstance(record, (protocol.Progress, protocol.Piece)):
                return record
            send(record)
    return None


def _make_prefix(model: str, prefix: str) -> None:
    """Copies the registry and the users' folders. The 700 MB of Windows itself stay in spawnlab's cache."""
    drive = os.path.join(model, "drive_c")
    os.makedirs(os.path.join(prefix, "drive_c"))
    os.mkdir(os.path.join(prefix, "dosdevices"))
    os.symlink("../drive_c", os.path.join(prefix, "dosdevices", "c:"))
    os.symlink("/", os.path.join(prefix, "dosdevices", "z:"))
    for name in ("system.reg", "user.reg", "userdef.reg"):
        shutil.copyfile(os.path.join(model, name), os.path.join(prefix, name))
    with open(os.path.join(prefix, ".update-timestamp"), "w") as file:
        file.write("disable")  # an update would write to the shared part
    for name in os.listdir(drive):
        if name not in _WRITTEN_BY_PROGRAMS:
            os.symlink(os.path.join(drive, name), os.path.join(prefix, "drive_c", name))
            continue
        # Wine makes Documents and the like links to the user's home. Here they become empty folders.
        for folder, inner, _ in os.walk(os.path.join(drive, name)):
            for below in ("", *inner):
                os.makedirs(os.path.join(prefix + folder[len(model) :], below), exist_ok=True)


def _servers_folders() -> "List[str]":
    """Returns where Wine keeps its servers' sockets, and where Debian's does unless it takes TMPDIR."""
    folders = ("/tmp/.wine-%d" % os.getuid(), "/run/user/%d/wine" % os.getuid())
    return [folder for folder in folders if os.access(os.path.dirname(folder), os.W_OK)]


def _remove_the_servers_socket(prefix: str) -> None:
    status = os.stat(prefix)
    for folder in _servers_folders():
        scratch.remove(os.path.join(folder, "server-%x-%x" % (status.st_dev, status.st_ino)))


def _is_windows_temporary(path: str, sandbox: "Sandbox") -> bool:
    return is_within(path, sandbox.folder) and "Temp" in path[len(sandbox.folder) :].split("/")
