"""SPAWNLAB_DEBUG=1: log what spawnlab does, and keep the probe's journals."""

from __future__ import annotations

import logging
import os
import tempfile
import traceback

log = logging.getLogger("spawnlab")


def own_fault(error: Exception) -> str:
    """Logs the traceback of a bug in spawnlab, and returns what the user is told."""
    log.debug("%s", "".join(traceback.format_exception(error)))
    return f"spawnlab itself failed: {error!r}"


def is_on() -> bool:
    return os.environ.get("SPAWNLAB_DEBUG", "") not in ("", "0")


def keep_journal(text: str, method: str) -> None:
    descriptor, path = tempfile.mkstemp(".jsonl", f"spawnlab-journal-{method}-")
    with os.fdopen(descriptor, "w", encoding="ascii") as file:
        file.write(text)
    log.debug("kept the journal in %s", path)
