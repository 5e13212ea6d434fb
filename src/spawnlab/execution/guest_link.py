"""One supervisor, as the host talks to it: a request, then its answer."""

from __future__ import annotations

import json
import queue
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import IO

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.execution import wire
from spawnlab.guest import protocol
from spawnlab.runners.base import Channel
from spawnlab.runners.tools import last_words

_START_PATIENCE = 120.0
_ANSWER_PATIENCE = 120.0  # beyond the cell's own deadline, for copying its files and cleaning up
_MAX_UNREAD = 16  # lines
_LONGEST_LINE = 64 * 1024

# Hears how a run stands. It may return a new deadline for the run, in seconds from its start.
Listener = Callable[[protocol.Progress], float | None]


class GuestLostError(HarnessError):
    pass


class Reply:
    """An answer, and the effects that were too long to be inside it. Those wait on disk."""

    answer: protocol.Answer

    def __init__(self) -> None:
        self._spools: dict[str, IO[str]] = {}

    def add(self, piece: protocol.Piece) -> None:
        if piece.effect not in self._spools:
            spool = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n")  # noqa: SIM115
            weakref.finalize(self, spool.close)
            self._spools[piece.effect] = spool
        self._spools[piece.effect].write(piece.text)

    def lines(self, effect: str) -> Iterator[str]:
        spool = self._spools[effect]
        spool.seek(0)
        return iter(lambda: spool.readline(_LONGEST_LINE), "")


class GuestLink:
    def __init__(self, channel: Channel) -> None:
        self.is_alive = True
        self._channel = channel
        self._lines: queue.Queue[bytes | None] = queue.Queue(_MAX_UNREAD)
        threading.Thread(target=self._listen, daemon=True).start()

    def greeting(self, opening: protocol.Opening) -> protocol.Greeting:
        try:
            self._channel.send(wire.to_line(opening))
        except (OSError, ValueError) as error:
            log.debug("the guest is gone already, and its output will say why: %s", error)
        greeting = self._receive(_START_PATIENCE)
        if isinstance(greeting, protocol.Refusal):
            raise GuestLostError(greeting.reason)
        if not isinstance(greeting, protocol.Greeting):
            raise self._lost("did not greet")
        return greeting

    def ask(self, request: protocol.Request, listener: Listener | None = None) -> Reply:
        self._send(request)
        reply, patience = Reply(), request.timeout and request.timeout + _ANSWER_PATIENCE
        while isinstance(answer := self._receive(patience), protocol.Piece | protocol.Progress):
            if isinstance(answer, protocol.Piece):
                reply.add(answer)
            elif listener and (seconds := listener(answer)):
                self._send(protocol.Deadline(seconds=seconds))
        if isinstance(answer, protocol.Refusal):
            raise HarnessError(answer.reason)
        if not isinstance(answer, protocol.Answer):
            raise self._lost("spoke out of turn")
        reply.answer = answer
        return reply

    def close(self) -> None:
        self.is_alive = False
        self._channel.close()

    def _send(self, record: protocol.Record) -> None:
        try:
            self._channel.send(wire.to_line(record))
        except (OSError, ValueError):
            raise self._lost("ended unexpectedly") from None

    def _listen(self) -> None:
        try:
            for line in self._channel.lines():
                self._lines.put(line)
        finally:
            self.is_alive = False
            self._lines.put(None)

    def _receive(self, patience: float | None) -> protocol.Record:
        try:
            while (line := self._lines.get(timeout=patience)) is not None:
                if line.startswith(b"{"):  # a wrapper script around the interpreter may have its say first
                    return wire.from_json(json.loads(line))
        except queue.Empty:
            raise self._lost("stopped answering") from None
        except ValueError:
            raise self._lost("was cut off in mid-line") from None
        raise self._lost("ended unexpectedly")

    def _lost(self, how: str) -> GuestLostError:
        said = last_words(self._channel.complaint(), 200)
        return GuestLostError(f"the guest {how}" + (f": {said}" if said else ""))
