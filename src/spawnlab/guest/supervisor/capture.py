"""Drains a pipe, and keeps only the head and the tail of what came through."""

import os
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

_KEEP = 128 * 1024  # bytes, at each end


class Capture:
    def __init__(self, pipe: "IO[bytes]") -> None:
        self.inode = os.fstat(pipe.fileno()).st_ino
        self._pipe = pipe
        self._head = bytearray()
        self._tail = bytearray()
        self._size = 0
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Whether every process has closed its end."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def text(self, encoding: str) -> str:
        tail = self._tail[-_KEEP:]
        left_out = self._size - len(self._head) - len(tail)
        gap = b"\n[... %d bytes left out ...]\n" % left_out if left_out else b""
        return (self._head + gap + tail).decode(encoding, "replace").replace(os.linesep, "\n")

    def _drain(self) -> None:
        with self._pipe:
            while True:
                chunk = os.read(self._pipe.fileno(), 65536)
                if not chunk:
                    return
                self._size += len(chunk)
                room = _KEEP - len(self._head)
                self._head += chunk[:room]
                self._tail += chunk[room:]
                del self._tail[:-_KEEP]
