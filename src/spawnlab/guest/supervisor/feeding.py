"""Gives a run the input that was piped to spawnlab, following it for as long as it grows."""

import os
import threading

from .. import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO


class Feeder:
    def __init__(self, folder: str, pipe: "IO[bytes]") -> None:
        self.inode = os.fstat(pipe.fileno()).st_ino
        self.reached_the_cut = False
        self._folder = folder
        self._pipe = pipe
        self._done = threading.Event()
        threading.Thread(target=self._feed, daemon=True).start()

    def stop(self) -> None:
        self._done.set()

    def _feed(self) -> None:
        try:
            with self._pipe, open(os.path.join(self._folder, protocol.INPUT), "rb", 0) as file:
                while not self._done.is_set():
                    is_cut, has_ended = map(self._has, (protocol.INPUT_CUT, protocol.INPUT_ENDED))
                    data = file.read(65536)
                    self._pipe.write(data)
                    self._pipe.flush()
                    if not data and (is_cut or has_ended):
                        self.reached_the_cut = is_cut
                        return
                    self._done.wait(0 if data else 0.02)
        except OSError:
            return  # the program has closed its input, or has ended

    def _has(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._folder, name))
