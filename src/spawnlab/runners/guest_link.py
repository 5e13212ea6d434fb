"""One supervisor, as the host talks to it: a request, then its answer."""

from __future__ import annotations

import json
import queue
import threading
from typing import Any

from spawnlab.codec import decode
from spawnlab.errors import HarnessError
from spawnlab.runners import tools
from spawnlab.runners.base import Channel, Facts

_START_PATIENCE = 120.0
_ANSWER_PATIENCE = 120.0  # beyond the cell's own deadline, for copying its files and cleaning up


class GuestLostError(HarnessError):
    pass


class GuestLink:
    def __init__(self, channel: Channel) -> None:
        self.is_alive = True
        self._channel = channel
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def greeting(self) -> Facts:
        return decode(Facts, self._receive(_START_PATIENCE))

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            self._channel.send(json.dumps(request).encode("ascii") + b"\n")
        except (OSError, ValueError):
            raise self._lost("ended unexpectedly") from None
        return self._receive(request["timeout"] and request["timeout"] + _ANSWER_PATIENCE)

    def close(self) -> None:
        self.is_alive = False
        self._channel.close()

    def _listen(self) -> None:
        try:
            for line in self._channel.lines():
                self._lines.put(line)
        finally:
            self.is_alive = False
            self._lines.put(None)

    def _receive(self, patience: float | None) -> dict[str, Any]:
        try:
            while (line := self._lines.get(timeout=patience)) is not None:
                if line.startswith(b"{"):  # a wrapper script around the interpreter may have its say first
                    message: dict[str, Any] = json.loads(line)
                    return message
        except queue.Empty:
            raise self._lost("stopped answering") from None
        except ValueError:
            pass  # cut off in mid-line
        raise self._lost("ended unexpectedly")

    def _lost(self, how: str) -> GuestLostError:
        said = tools.gist(self._channel.complaint(), 200)
        return GuestLostError(f"the guest {how}" + (f": {said}" if said else ""))
