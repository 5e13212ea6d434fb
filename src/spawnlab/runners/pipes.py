"""A supervisor that is a child process of this one."""

from __future__ import annotations

import contextlib
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from spawnlab.errors import HarnessError


class PipeChannel:
    def __init__(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        try:
            # In a session of its own, Ctrl-C reaches only spawnlab, which then ends things in order.
            self._process = subprocess.Popen(
                argv,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise HarnessError(f"cannot start {argv[0]}: {error.strerror}") from None
        self._errors: deque[bytes] = deque(maxlen=20)
        self._drain = threading.Thread(target=self._keep_errors, daemon=True)
        self._drain.start()

    def send(self, line: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(line)
        self._process.stdin.flush()

    def lines(self) -> Iterator[bytes]:
        assert self._process.stdout
        with self._process.stdout as output:
            yield from output

    def complaint(self) -> str:
        self._drain.join(0.5)
        return b"".join(list(self._errors)).decode("utf-8", "replace")

    def close(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        for insist in (self._process.terminate, self._process.kill):
            try:
                self._process.wait(10)
            except subprocess.TimeoutExpired:
                insist()

    def _keep_errors(self) -> None:
        assert self._process.stderr
        with self._process.stderr as errors:
            self._errors.extend(errors)
