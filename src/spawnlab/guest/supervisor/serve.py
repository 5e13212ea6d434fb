"""The conversation with the host: its `Opening` asks for the greeting, then one JSON line for each run.

The end of standard input means that the host is done or dead. Either way everything is cleaned up.
"""

import errno
import json
import os
import queue
import sys
import tempfile
import threading
from functools import partial

from .. import protocol
from ..sandbox import levels
from ..sandbox.base import on_a_new_thread
from ..sandbox.copying import Copy
from ..scratch import Scratch
from . import bundle, cell, trees

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Optional

    from ..sandbox.base import Sandbox

    Job = Callable[[protocol.Request, Sandbox, threading.Event, cell.Send], protocol.Record]


def main() -> None:
    base = tempfile.gettempdir()
    # Socket paths end at 108 bytes, and multiprocessing makes some in each run's temporary folder.
    if len(base) > 30 and os.name != "nt" and os.access("/tmp", os.W_OK):
        base = "/tmp"
    home = Scratch(base)
    status = 0
    try:
        if trees.leave_a_janitor():
            _serve(home.path)
    except Exception:
        sys.__excepthook__(*sys.exc_info())
        sys.stderr.flush()
        status = 1
    finally:
        home.close()
    os._exit(status)  # a thread may still be reading standard input, and would make a normal exit abort


def _serve(home: str) -> None:
    requests: "queue.Queue[Optional[protocol.Request]]" = queue.Queue()
    stop = threading.Event()

    def listen() -> None:
        latest: "Any" = None
        try:
            for line in sys.stdin.buffer:
                message = _decoded(line)
                if isinstance(message, protocol.Deadline):
                    latest.timeout = message.seconds
                else:
                    latest = _with_native_paths(message)
                    requests.put(latest)
        finally:
            stop.set()
            requests.put(None)

    # Docker's SDK loses what a process says before it is spoken to.
    first_line = sys.stdin.buffer.readline()
    if not first_line:
        return
    opening: protocol.Opening = _decoded(first_line)
    level, why_no_stronger = levels.strongest(opening.sandbox, home)
    copy = Copy(os.path.join(home, "work"))
    used: "queue.Queue[Optional[Sandbox]]" = queue.Queue()
    cleaner = threading.Thread(target=_close_each, args=(used,), daemon=True)
    cleaner.start()
    threading.Thread(target=listen, daemon=True).start()

    def answer(job: "Job", request: protocol.Request, name: str) -> None:
        sandbox = level(request, os.path.join(home, name), copy)
        try:
            reply = on_a_new_thread(partial(_inside, sandbox, partial(job, request, sandbox, stop, _send)))
        except OSError as error:
            reply = protocol.Refusal(reason=_reason(error, home))
        if isinstance(reply, protocol.Greeting):
            reply.sandbox, reply.why_no_stronger = level.level, why_no_stronger
        if not stop.is_set():
            _send(reply)
        used.put(sandbox)

    run: "Job" = cell.run
    if opening.wine:
        from .under_wine import Relay

        relay = Relay(opening.wine)
        run = relay.run
        answer(relay.greeting, relay.first_request(), "greeting")
    else:
        bundle.write(home)
        _send(_greeting(level.level, why_no_stronger))
    for number, request in enumerate(iter(requests.get, None)):
        answer(run, request, str(number))
    used.put(None)
    cleaner.join()


def _inside(sandbox: "Sandbox", job: "Callable[[], protocol.Record]") -> protocol.Record:
    try:
        return job()
    finally:
        sandbox.leave()


def _close_each(used: "queue.Queue[Optional[Sandbox]]") -> None:
    """Taking a sandbox down takes as long as making it, and the next run need not wait for that."""
    for sandbox in iter(used.get, None):
        sandbox.close()


def _reason(error: OSError, home: str) -> str:
    if error.errno not in (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC)):
        return str(error)
    return "the disk that holds %s is full (%s); make room, or set TMPDIR to a folder on another" % (
        os.path.dirname(home),
        error.strerror,
    )


def _decoded(line: bytes) -> "Any":
    return json.loads(line.decode("ascii"), object_hook=protocol.from_json)


def _with_native_paths(request: protocol.Request) -> protocol.Request:
    """Python 3.6 in the C locale takes file names for ASCII, and reaches other bytes only as surrogates."""

    def native(value: "Any") -> "Any":
        if isinstance(value, list):
            return list(map(native, value))
        return value and os.fsdecode(value.encode("utf-8", "surrogateescape"))

    if os.name != "nt":
        for name in ("command", "root", "files", "writable", "python", "packages", "stdin"):
            setattr(request, name, native(getattr(request, name)))
        for file in request.enclosed:
            file.name = native(file.name)
    return request


def _send(message: protocol.Record) -> None:
    try:
        sys.stdout.buffer.write(json.dumps(message, default=protocol.to_json).encode("ascii") + b"\n")
        sys.stdout.buffer.flush()
    except OSError:
        pass  # the host is gone, and standard input will say so


def _greeting(level: "protocol.SandboxLevel", why_no_stronger: "Optional[str]") -> protocol.Greeting:
    return protocol.Greeting(
        os={"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform),
        python="%d.%d.%d" % sys.version_info[:3],
        executable=sys.executable,
        wine=trees.is_wine(),
        machine=os.uname().machine if sys.platform != "win32" else "x86_64",
        glibc=_glibc(),
        sandbox=level,
        why_no_stronger=why_no_stronger,
    )


def _glibc() -> "Optional[str]":
    try:
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2] or None
    except (AttributeError, ValueError, OSError):
        return None
