"""Block buffering loses the prints of a worker that is terminated; none at all tears lines apart."""

import stat
import sys

from ... import protocol
from ...originals import os


def by_line() -> None:
    for number, stream in ((1, sys.stdout), (2, sys.stderr)):
        if stream is None or _is_captured_by_a_test(number):
            continue
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(line_buffering=True, write_through=False)
        else:
            type(stream).__init__(stream, stream.buffer, stream.encoding, stream.errors, None, True)  # type: ignore[call-arg]


def _is_captured_by_a_test(descriptor: int) -> bool:
    """The test may assert on it, so it must lose what it would lose. A run's own output is a pipe."""
    return bool(os.environ.get(protocol.TEST)) and stat.S_ISREG(os.fstat(descriptor).st_mode)
