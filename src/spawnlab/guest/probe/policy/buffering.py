"""Block buffering loses the prints of a worker that is terminated; none at all tears lines apart."""

import sys


def by_line() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(line_buffering=True, write_through=False)
        elif stream is not None:
            type(stream).__init__(stream, stream.buffer, stream.encoding, stream.errors, None, True)  # type: ignore[call-arg]
