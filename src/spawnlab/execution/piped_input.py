"""Keeps what is piped to spawnlab, so that every run can be given all of it."""

from __future__ import annotations

import io
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from spawnlab.debug import log
from spawnlab.guest import protocol
from spawnlab.guest.scratch import Scratch

MAX_BYTES = 256 * 1024 * 1024
_CHUNK = 1024 * 1024


class PipedInput:
    """It is read in the background: a pipe that stays open and silent must not hold the runs up."""

    def __init__(self, source: bytes | BinaryIO) -> None:
        self._scratch = Scratch()
        self.folder = Path(self._scratch.path, "input")
        self.folder.mkdir()
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        spool = (self.folder / protocol.INPUT).open("wb", buffering=0)
        threading.Thread(target=self._keep, args=(file, spool), daemon=True).start()

    def close(self) -> None:
        self._scratch.close()

    def _keep(self, file: BinaryIO, spool: BinaryIO) -> None:
        # A buffered read would wait for a full chunk, and hold a lock that the interpreter needs at exit.
        read = (
            partial(os.read, file.fileno()) if isinstance(file, io.BufferedReader | io.FileIO) else file.read
        )
        try:
            with spool:
                while spool.tell() <= MAX_BYTES and (chunk := read(_CHUNK)):
                    spool.write(chunk)
                (
                    self.folder / (protocol.INPUT_CUT if spool.tell() > MAX_BYTES else protocol.INPUT_ENDED)
                ).touch()
        except OSError as error:
            log.debug("the input could not be kept: %s", error)
            if self.folder.exists():
                (self.folder / protocol.INPUT_CUT).touch()


@contextmanager
def piped_folder(source: bytes | BinaryIO | None) -> Iterator[Path | None]:
    """Gives the folder from which every run reads the input, if there is any."""
    if source is None:
        yield None
    else:
        with closing(PipedInput(source)) as piped:
            yield piped.folder
