"""The standard streams of a process in a container, over a socket, an SSH channel or a Windows named pipe."""

from __future__ import annotations

import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spawnlab.debug import log

_STDOUT = 1


def connection_errors() -> tuple[type[Exception], ...]:
    """A closed named pipe raises RuntimeError, and a broken one pywin32's error, which is no OSError."""
    from docker.utils.socket import SocketError

    pywin32 = [sys.modules["pywintypes"].error] if "pywintypes" in sys.modules else []
    return (OSError, ValueError, EOFError, RuntimeError, SocketError, *pywin32)


class EngineStream:
    """The other end must not write before it is written to: the SDK loses what comes with the HTTP headers."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._socket = getattr(stream, "_sock", stream)  # the SDK wraps a Unix socket in a read-only file
        self._socket.settimeout(None)
        self._errors = b""
        self._reading = threading.Lock()

    def send(self, line: bytes) -> None:
        try:
            self._socket.sendall(line)
        except connection_errors() as error:
            raise BrokenPipeError(str(error)) from None

    def lines(self) -> Iterator[bytes]:
        from docker.utils.socket import frames_iter

        pending = b""
        with self._reading, _unless_gone("reading"):
            for stream, chunk in frames_iter(self._socket, tty=False):  # type: ignore[no-untyped-call]
                if stream == _STDOUT:
                    *complete, pending = (pending + chunk).split(b"\n")
                    yield from complete
                else:
                    self._errors = (self._errors + chunk)[-4000:]

    def complaint(self) -> str:
        return self._errors.decode("utf-8", "replace")

    def close(self) -> None:
        with _unless_gone("ending its input"):
            self._socket.shutdown(socket.SHUT_WR)  # which closes a named pipe whole
        if self._reading.acquire(timeout=5):
            self._reading.release()
        for part in (getattr(self._stream, "_response", self._stream), self._socket):
            with _unless_gone("closing"):
                part.close()


@contextmanager
def _unless_gone(doing: str) -> Iterator[None]:
    try:
        yield
    except connection_errors() as error:
        log.debug("a container's stream had ended before %s: %r", doing, error)
