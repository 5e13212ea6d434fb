"""The conversation with the host: an empty line asks for the greeting, then one JSON line for each cell.

The end of standard input means that the host is done or dead. Either way everything is cleaned up.
"""

import json
import os
import queue
import sys
import tempfile
import threading

from .. import protocol
from . import bundle, cell, trees, workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Optional, Union


def main() -> None:
    base = tempfile.gettempdir()
    # Socket paths end at 108 bytes, and multiprocessing makes some in each cell's temporary folder.
    if len(base) > 30 and os.name != "nt" and os.access("/tmp", os.W_OK):
        base = "/tmp"
    home = os.path.realpath(tempfile.mkdtemp(prefix="spawnlab-", dir=base))
    status = 0
    try:
        if trees.leave_a_janitor():
            _serve(home)
    except Exception:
        sys.__excepthook__(*sys.exc_info())
        sys.stderr.flush()
        status = 1
    finally:
        workspace.remove(home)
    os._exit(status)  # a thread may still be reading standard input, and would make a normal exit abort


def _serve(home: str) -> None:
    requests: "queue.Queue[Optional[protocol.Request]]" = queue.Queue()
    stop = threading.Event()

    def listen() -> None:
        try:
            for line in sys.stdin.buffer:
                requests.put(
                    _with_native_paths(json.loads(line.decode("ascii"), object_hook=protocol.from_json))
                )
        finally:
            stop.set()
            requests.put(None)

    bundle.write(home)
    # Docker's SDK loses what a process says before it is spoken to.
    if not sys.stdin.buffer.readline():
        return
    _send(_greeting())
    threading.Thread(target=listen, daemon=True).start()
    for number, request in enumerate(iter(requests.get, None)):
        answer: "Union[protocol.Answer, protocol.Refusal]"
        try:
            answer = cell.run(request, os.path.join(home, str(number)), stop, _send)
        except OSError as error:
            answer = protocol.Refusal(reason=str(error))
        if stop.is_set():
            if request.prepared:  # the host may be dead
                workspace.remove(request.prepared)
            return
        _send(answer)


def _with_native_paths(request: protocol.Request) -> protocol.Request:
    """Python 3.6 in the C locale takes file names for ASCII, and reaches other bytes only as surrogates."""

    def native(text: str) -> str:
        return os.fsdecode(text.encode("utf-8", "surrogateescape"))

    if os.name != "nt":
        for name in ("root", "in_place", "python", "overlay", "stdin", "original"):
            setattr(request, name, getattr(request, name) and native(getattr(request, name)))
        request.files, request.command = list(map(native, request.files)), list(map(native, request.command))
        for file in request.enclosed:
            file.name = native(file.name)
    return request


def _send(message: protocol.Record) -> None:
    try:
        sys.stdout.buffer.write(json.dumps(message, default=protocol.to_json).encode("ascii") + b"\n")
        sys.stdout.buffer.flush()
    except OSError:
        pass  # the host is gone, and standard input will say so


def _greeting() -> protocol.Greeting:
    return protocol.Greeting(
        os={"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform),
        python="%d.%d.%d" % sys.version_info[:3],
        executable=sys.executable,
        wine=trees.is_wine(),
        machine=os.uname().machine if sys.platform != "win32" else "x86_64",
        glibc=_glibc(),
    )


def _glibc() -> "Optional[str]":
    try:
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2] or None
    except (AttributeError, ValueError, OSError):
        return None
