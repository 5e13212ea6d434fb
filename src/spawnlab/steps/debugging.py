"""Sends the debug log to standard error, as safe to show as any other output."""

from __future__ import annotations

import logging

from spawnlab import debug
from spawnlab.reporting.escaping import terminal
from spawnlab.results.masking import masker


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return terminal(masker(homes=False)(super().format(record)))


def start_logging() -> None:
    if debug.is_on() and not debug.log.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(_SafeFormatter("spawnlab: %(relativeCreated)6d ms: %(message)s"))
        debug.log.addHandler(handler)
        debug.log.setLevel(logging.DEBUG)
