"""Parses a project's Python files, which may be written for any Python or for none."""

from __future__ import annotations

import ast
import warnings
from pathlib import Path

from spawnlab.debug import log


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
        with warnings.catch_warnings(action="ignore"):  # invalid escapes are not ours to report
            return ast.parse(source, name)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        log.debug("%s is skipped, since it does not parse: %s", name, error)
        return ast.Module([], [])
