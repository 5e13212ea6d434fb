"""Stack frames as plain values, and whose code they are."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, List, Optional

_PROBE = os.path.dirname(__file__)
_STDLIB = os.path.dirname(getattr(os, "__file__", "<frozen os>")) + os.sep
_FORKS = tuple(os.sep + name + os.sep for name in ("multiprocess", "billiard"))


def is_probe(file: str) -> bool:
    return file.startswith(_PROBE)


def is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file


def is_machinery(file: str) -> bool:
    """The standard library, and the packages that are copies of multiprocessing."""
    if is_installed(file):
        return any(name in file for name in _FORKS)
    return file.startswith((_STDLIB, "<frozen ")) or is_probe(file)


def describe(frame: "FrameType", line: "Optional[int]" = None) -> "List[Any]":
    code = frame.f_code
    return [code.co_filename, line or frame.f_lineno, code.co_name, is_machinery(code.co_filename)]


def stack(frame: "Optional[FrameType]") -> "List[FrameType]":
    """Outermost first, without the probe's own."""
    found = []
    while frame is not None:
        if not is_probe(frame.f_code.co_filename):
            found.append(frame)
        frame = frame.f_back
    return found[::-1]


def program_frame(frame: "Optional[FrameType]") -> "Optional[List[Any]]":
    """The innermost frame that belongs to the program or one of its packages."""
    while frame is not None and is_machinery(frame.f_code.co_filename):
        frame = frame.f_back
    return describe(frame) if frame else None


def current_test() -> "Optional[str]":
    return os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0] or None
