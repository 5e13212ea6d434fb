"""Everything that reaches the terminal goes through here, so a program's text can never control it."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterable

from spawnlab.reporting.escaping import one_line, terminal
from spawnlab.results.masking import masker

_COLOURS = {"pass": 32, "fail": 31, "hang": 35, "diverged": 33, "Surprise:": 31, "Cause:": 1, "Symptom:": 1}
_COLOURED = re.compile(r"(?<=  )(?:pass|fail|hang|diverged)(?=!|  | \(|$)|^(?:Surprise|Cause|Symptom):")


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)


def is_interactive() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def say(lines: str | Iterable[str] = "") -> None:
    coloured = (
        is_interactive()
        and not os.environ.get("NO_COLOR")
        and (os.name != "nt" or "WT_SESSION" in os.environ)
    )
    for line in [lines] if isinstance(lines, str) else lines:
        text = terminal(line)
        print(
            _COLOURED.sub(lambda word: f"\x1b[{_COLOURS[word[0]]}m{word[0]}\x1b[0m", text)
            if coloured
            else text
        )


def warn(message: str) -> None:
    print(terminal(f"spawnlab: {one_line(masker(homes=False)(message))}"), file=sys.stderr)
