"""The platform that a log shows. Facts that cannot hold together are left out."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

from spawnlab.diagnosis.engine import Error
from spawnlab.diagnosis.signatures import log_data
from spawnlab.model import default_start_method

_PYTHON_IN_PATH = re.compile(r"(?i)[/\\]c?python[-@]?([23])\.?(\d{1,2})(?!\d)")
_PYTHON_IN_PROSE = re.compile(r"(?i)\bPython[ :=]{1,2}([23])\.?(\d{1,2})(?!\d)")


@dataclass(frozen=True)
class Platform:
    os: str | None = None
    python: str | None = None
    start_method: str | None = None
    host: str | None = None  # a kind of Linux, such as Android

    def of(self, error: Error) -> Platform:
        """A thread of comments holds logs from several machines, so an error's own paths come first."""
        paths = "\n".join(frame.location.file for frame in error.frames)
        os = _commonest(_system_signs(paths)) or self.os
        if os != self.os:
            return Platform(os, _python(paths))
        return replace(self, python=_python(paths) or self.python)

    def marks(self) -> set[str]:
        marks = {self.os} if self.os else set()
        if self.start_method == "fork":
            return marks | {"forked"}
        method = self.start_method or default_start_method(self.os, self.python)
        return marks | {"fresh"} if method in ("spawn", "forkserver") else marks


def platform_in(text: str) -> Platform:
    data = log_data()
    signs = _system_signs(text) or _only_system_named(text)
    methods = [name for name, sign in data.start_methods.items() if re.search(sign, text)]
    method = methods[0] if methods else None
    os, python = _commonest(signs), _python(text)
    host = next((name for name, sign in data.hosts.items() if re.search(sign, text)), None)
    if os == "windows" and method in ("fork", "forkserver") and "spawn" not in methods:
        # A fork took place, so not on Windows: its paths belong to a client, or to another comment.
        os = _commonest(signs - Counter(windows=signs["windows"]))
    elif os == "windows":
        method = "spawn"
    if os in ("windows", "macos"):
        host = None
    if python and python.startswith("2.") and method in ("spawn", "forkserver") and os != "windows":
        python = None  # Python 2 only forks there
    return Platform("linux" if host else os, python, method, host)


def _system_signs(text: str) -> Counter[str]:
    return +Counter({name: len(re.findall(sign, text)) for name, sign in log_data().systems.items()})


def _only_system_named(text: str) -> Counter[str]:
    named = [name for name, words in log_data().systems_in_prose.items() if re.search(words, text)]
    return Counter(named if len(named) == 1 else [])


def _python(text: str) -> str | None:
    versions = _PYTHON_IN_PATH.findall(text) or _PYTHON_IN_PROSE.findall(text)
    return _commonest(Counter(f"{major}.{minor}" for major, minor in versions))


def _commonest(counts: Counter[str]) -> str | None:
    return counts.most_common(1)[0][0] if counts else None
