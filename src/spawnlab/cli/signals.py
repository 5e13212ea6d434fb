"""A cancelled CI job and a closed terminal are cleaned up like Ctrl-C."""

from __future__ import annotations

import os
import signal
import sys


def treat_as_interrupts() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.default_int_handler)
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]

        def hang_up(*_: object) -> None:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell passes on one of its own
            for descriptor in terminals:
                if not os.isatty(descriptor):  # it has gone, and every write would fail
                    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            raise KeyboardInterrupt

        signal.signal(signal.SIGHUP, hang_up)
