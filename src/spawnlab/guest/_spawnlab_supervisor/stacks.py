"""Asks the processes of a hung cell where they wait.

The answer for each is a list of threads, as `[is_main, frames]` with the outermost frame first.
"""

import os
import re
import signal
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Set

    from .ledger import Ledger

_MAX_PROCESSES = 12
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_THREAD = re.compile(r"^(?:Current thread|Thread) 0x.*$", re.MULTILINE)


def by_signal(ledger: "Ledger", alive: "Set[int]") -> "Dict[int, List[Any]]":
    """faulthandler answers from its signal handler, even while the interpreter is stuck."""
    found = {}
    with open(os.path.join(ledger.folder, "stacks"), "a+", encoding="ascii", errors="replace") as file:
        for pid in _chosen(ledger, alive):
            file.seek(0, os.SEEK_END)
            try:
                os.kill(pid, signal.SIGURG)
            except OSError:
                continue
            text, deadline = "", time.monotonic() + 0.15
            while time.monotonic() < deadline:
                time.sleep(0.004)
                more = file.read()
                if text and not more:
                    break
                text += more
            threads = _THREAD.split(text)[1:]
            found[pid] = [[thread is threads[-1], _frames(thread)] for thread in threads]
    return found


def by_request(ledger: "Ledger", alive: "Set[int]") -> "Dict[int, List[Any]]":
    """Each probe's watch thread looks for this file."""
    with open(os.path.join(ledger.folder, "send-stacks"), "w"):
        pass
    wanted, deadline = _chosen(ledger, alive), time.monotonic() + 0.6
    while time.monotonic() < deadline and not all(pid in ledger.stacks for pid in wanted):
        time.sleep(0.02)
        ledger.read()
    return {pid: ledger.stacks[pid] for pid in wanted if pid in ledger.stacks}


def _chosen(ledger: "Ledger", alive: "Set[int]") -> "List[int]":
    return [pid for pid in ledger.probed if pid in alive][:_MAX_PROCESSES]


def _frames(thread: str) -> "List[Any]":
    # faulthandler escapes what is not ASCII.
    return [
        [file.encode("ascii", "replace").decode("unicode_escape", "replace"), int(line), function, False]
        for file, line, function in reversed(_FRAME.findall(thread))
        if "_spawnlab_probe" not in file
    ]
