"""What a run did, as lines of text on disk, for the host to compare in whole."""

import codecs
import os
from binascii import crc32

from .. import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

MAX_BYTES = 64 * 1024 * 1024  # of one effect; the rest counts as one line
_PIECE = 128 * 1024


class Spool:
    def __init__(self, folder: str, name: "Any") -> None:
        self._path = os.path.join(folder, name)
        self._name = name
        self._file = open(self._path, "wb")  # noqa: SIM115
        self._size = self._rest = 0

    def write(self, data: bytes) -> None:
        room = max(0, MAX_BYTES - self._size)
        self._size += len(data)
        self._file.write(data[:room])
        self._rest = crc32(data[room:], self._rest)

    def close(self) -> None:
        if self._size > MAX_BYTES and not self._file.closed:
            self._file.write(b"\n<%d more bytes #%08x>\n" % (self._size - MAX_BYTES, self._rest))
        self._file.close()

    def deliver(self, encoding: str, send: "Callable[[protocol.Record], None]") -> protocol.Effect:
        """A long text goes ahead in pieces, so that neither side holds all of it."""
        self.close()
        is_short, text = self._size <= _PIECE, ""
        whole = sums = squares = 0
        for piece in self._pieces(encoding):
            data = piece.encode("utf-8", "replace")
            whole, marks = crc32(data, whole), list(map(crc32, data.splitlines()))
            sums, squares = sums + sum(marks), squares + sum(map(int.__mul__, marks, marks))
            if is_short:
                text += piece
            else:
                send(protocol.Piece(effect=self._name, text=piece))
        return protocol.Effect(
            name=self._name,
            digest="%x" % whole,
            unordered_digest="%x-%x" % (sums, squares),
            text=text if is_short else None,
        )

    def _pieces(self, encoding: str) -> "Iterator[str]":
        """Each ends with a line, unless the line is very long."""
        decoder = codecs.getincrementaldecoder(encoding)("backslashreplace")
        with open(self._path, "rb") as file:
            for data in iter(lambda: file.read(_PIECE) + file.readline(_PIECE), b""):
                yield decoder.decode(data).replace("\r\n", "\n")


def from_journal(effect: str, folder: str, journal: str) -> Spool:
    """Joins the lines that each process has written for this effect."""
    spool = Spool(folder, effect)
    for name in sorted(name for name in os.listdir(journal) if name.startswith(effect + "-")):
        with open(os.path.join(journal, name), "rb") as file:
            for data in iter(lambda: file.read(_PIECE), b""):
                spool.write(data)
    return spool
