"""Asks the processes of a hung run where they wait, and reads where others crashed."""

import itertools
import os
import re
import signal
import time

from .. import origins, protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator, List, Set

    from .activity import Activity
    from .ledger import Ledger

_MAX_PROCESSES = 12
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_THREAD = re.compile(r"^(?:Current thread|Thread) 0x.*$", re.MULTILINE)


def collect(
    ledger: "Ledger", activity: "Activity", alive: "Set[int]", whose: origins.Origins
) -> "List[protocol.Stacks]":
    pids = [pid for pid in activity.probed if pid in alive][:_MAX_PROCESSES]
    return _by_request(ledger, activity, pids) if os.name == "nt" else list(_by_signal(ledger, pids, whose))


def add_crashes(ledger: "Ledger", whose: origins.Origins) -> None:
    """A child has faulthandler write to a file of its own when a signal such as SIGSEGV ends it."""
    for entry in os.scandir(ledger.folder):
        if entry.name.startswith("crash-") and os.path.getsize(entry.path):
            with open(entry.path, encoding="ascii", errors="replace") as file:
                thread = file.read(65536).rpartition("Current thread")[2].partition("\n\n")[0]
            pid, when = ledger.known_as(int(entry.name[len("crash-") :])), time.time()
            ledger.add(protocol.Crashed(pid=pid, time=when, frames=_frames(thread, whose)))


def _threads(text: str, whose: origins.Origins) -> "List[protocol.Thread]":
    """faulthandler's report, in which the main thread is the last."""
    threads = _THREAD.split(text)[1:]
    return [
        protocol.Thread(is_main=thread is threads[-1], frames=_frames(thread, whose)) for thread in threads
    ]


def _by_signal(ledger: "Ledger", pids: "List[int]", whose: origins.Origins) -> "Iterator[protocol.Stacks]":
    """faulthandler answers from its signal handler, even while the interpreter is stuck."""
    with open(os.path.join(ledger.folder, "stacks"), "a+", encoding="ascii", errors="replace") as file:
        for pid in pids:
            file.seek(0, os.SEEK_END)
            try:
                os.kill(pid, signal.SIGURG)
            except OSError:
                continue  # it has just ended
            text, deadline = "", time.monotonic() + 0.15
            while time.monotonic() < deadline:
                time.sleep(0.004)
                more = file.read()
                if text and not more:
                    break
                text += more
            yield protocol.Stacks(pid=pid, time=time.time(), threads=_threads(text, whose))


def _by_request(ledger: "Ledger", activity: "Activity", pids: "List[int]") -> "List[protocol.Stacks]":
    """Each probe's watch thread looks for these files, one after another."""
    paths = (os.path.join(ledger.folder, protocol.STACKS_WANTED % number) for number in itertools.count())
    with open(next(path for path in paths if not os.path.exists(path)), "w"):
        activity.stacks.clear()
    deadline = time.monotonic() + 0.6
    while time.monotonic() < deadline and not all(pid in activity.stacks for pid in pids):
        time.sleep(0.02)
        ledger.read()
    return [protocol.Stacks(**vars(sent)) for sent in activity.stacks.values()]


def _frames(thread: str, whose: origins.Origins) -> "List[protocol.Place]":
    places = []
    for escaped, line, function in reversed(_FRAME.findall(thread)):
        file = escaped.encode("ascii", "replace").decode("unicode_escape", "replace")
        if not origins.is_guest(file):
            places.append(protocol.Place(file=file, line=int(line), function=function, origin=whose.of(file)))
    return places
