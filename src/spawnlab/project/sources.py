"""Parses a project's Python files, which may be written for any Python or for none."""

from __future__ import annotations

import ast
import gc
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spawnlab.debug import log

_PARSING = threading.Lock()


def source_bytes(file: Path | str) -> bytes:
    """Bytes, since Python's parser knows a source file's encoding best. Empty if it cannot be read."""
    try:
        with open(file, "rb", buffering=0) as opened:  # noqa: PTH123 - a project may have 50,000
            return opened.read()
    except OSError as error:
        log.debug("%s is skipped: %s", file, error)
        return b""


def parsed(source: bytes, name: str) -> ast.Module:
    """An empty module if it does not parse."""
    try:
        with (
            _undisturbed(),
            warnings.catch_warnings(action="ignore"),
        ):  # invalid escapes are not ours to report
            return ast.parse(source, name)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        log.debug("%s is skipped, since it does not parse: %s", name, error)
        return ast.Module([], [])


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Python 3.11's parser raises SystemError if a garbage collection lets another thread parse meanwhile."""
    with _PARSING:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()
