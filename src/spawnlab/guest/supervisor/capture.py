"""Drains a pipe, to a spool for comparing. It keeps the head and the tail for showing."""

import os
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Tuple

    from .effects import Spool

_KEEP = 64 * 1024  # bytes, at each end


class Capture:
    def __init__(self, pipe: "IO[bytes]", spool: "Spool") -> None:
        self.spool = spool
        self.inode = os.fstat(pipe.fileno()).st_ino
        self._pipe = pipe
        self._head = bytearray()
        self._tail = bytearray()
        self.size = 0
        self._writing, self._is_over = threading.Lock(), False
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Whether every process has closed its end."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def close(self) -> None:
        """An orphan that could not be ended may still be writing."""
        with self._writing:
            self._is_over = True
            self.spool.close()

    def text(self, encoding: str) -> str:
        tail = self._tail[-_KEEP:]
        left_out = self.size - len(self._head) - len(tail)
        gap = b"\n[... %d bytes left out ...]\n" % left_out if left_out else b""
        return (self._head + gap + tail).decode(encoding, "replace").replace(os.linesep, "\n")

    def since(self, size: int) -> "Tuple[bytes, int]":
        """What came after the first `size` bytes, as far as it is kept, and how many have come in all."""
        with self._writing:
            kept = self._tail if self.size > len(self._head) + len(self._tail) else self._head + self._tail
            return bytes(kept[max(0, len(kept) - (self.size - size)) :]), self.size

    def _drain(self) -> None:
        with self._pipe:
            while True:
                chunk = os.read(self._pipe.fileno(), 65536)
                if not chunk:
                    return
                with self._writing:
                    self.size += len(chunk)
                    if not self._is_over:
                        self.spool.write(chunk)
                    room = _KEEP - len(self._head)
                    self._head += chunk[:room]
                    self._tail += chunk[room:]
                    del self._tail[:-_KEEP]
