"""What a runner needs to set an environment up: helper programs (uv, Wine's tools), and a way to say so."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from spawnlab.debug import log

FAILED_BUILD = re.compile(r"Failed to (?:download and )?build `([^`]+)`")  # in uv's words


class Tools:
    """Each environment has its own, so that an interrupt ends only the programs that it started."""

    def __init__(self, notify: Callable[[str], None] = log.info) -> None:
        self.notify = notify
        self._running: set[subprocess.Popen[bytes]] = set()

    def run(
        self,
        argv: Sequence[str | Path],
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        capture: bool = True,
    ) -> subprocess.CompletedProcess[str]:
        """A program that cannot be started, or outlasts `timeout`, is reported like one that failed."""
        log.debug("running %s", " ".join(map(str, argv)))
        stream = subprocess.PIPE if capture else subprocess.DEVNULL
        try:
            process = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
            )
        except OSError as error:
            return subprocess.CompletedProcess(argv, 127, "", f"{argv[0]}: {error.strerror}")
        self._running.add(process)
        try:
            output = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            output = (b"", f"{argv[0]} did not finish in {timeout} s".encode())
        finally:
            process.kill()
            self._running.discard(process)
        stdout, stderr = ((data or b"").decode("utf-8", "surrogateescape") for data in output)
        return subprocess.CompletedProcess(argv, process.wait(), stdout, stderr)

    def stop(self) -> None:
        for process in list(self._running):
            process.terminate()


def last_words(output: str, width: int = 400) -> str:
    """A tool's complaint on one line, from its end. A compiler's output must not push out what was being built."""
    text = " ".join(word for word in output.split() if any(map(str.isascii, word)))
    failed = FAILED_BUILD.search(text[:-width])
    return text if len(text) <= width else f"{failed[0] + ' ' if failed else ''}...{text[-width:]}"
