"""Runs the helper programs of a set-up (uv, git, Wine's tools), so that an interrupt can end them."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

_running: set[subprocess.Popen[bytes]] = set()


def run(
    argv: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    capture: bool = True,
) -> subprocess.CompletedProcess[str]:
    """A program that cannot be started, or outlasts `timeout`, is reported like one that failed."""
    stream = subprocess.PIPE if capture else subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
        )
    except OSError as error:
        return subprocess.CompletedProcess(argv, 127, "", f"{argv[0]}: {error.strerror}")
    _running.add(process)
    try:
        output = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        output = (b"", f"{argv[0]} did not finish in {timeout} s".encode())
    finally:
        process.kill()
        _running.discard(process)
    stdout, stderr = ((data or b"").decode("utf-8", "surrogateescape") for data in output)
    return subprocess.CompletedProcess(argv, process.wait(), stdout, stderr)


def stop_all() -> None:
    for process in list(_running):
        process.terminate()


def gist(output: str, width: int = 400) -> str:
    """A tool's complaint on one line, from its end."""
    text = " ".join(word for word in output.split() if any(map(str.isascii, word)))
    return text if len(text) <= width else "..." + text[-width:]
