"""The test that is running, and whether it has done anything that a start method can reach."""

from binascii import crc32

from .. import protocol
from ..asked_for import is_within
from ..originals import os
from . import hooks, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Optional, Set, Tuple

_LONGEST_ID = 8000  # bytes
EXPRESSION, *_ASKED_FOR = os.environ.get(protocol.NARROWING, "").split("\n")
IS_NARROWED = bool(EXPRESSION or _ASKED_FOR)

# Set by the hooks on processes and on multiprocessing. Some run for every message, so they call nothing.
touched = False
is_in_a_child = False  # a runner's worker, so the method reaches every test here
handed_on: "Set[str]" = set()  # the own globals that this test's children can reach, with their values

_test = bytes.fromhex(os.environ.get(protocol.TEST, "")).decode("utf-8", "replace") or None
_selection: "Optional[Tuple[str, Set[str]]]" = None
_announced = False
_root = ""


def current() -> "Optional[str]":
    """Also in the test's subprocesses. So a test run inside a test is part of that test."""
    return _test or os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0] or None


def announce() -> None:
    global _announced
    if not _announced:
        _announced = True
        journal.record(protocol.TestsBegan())
        hooks.after_import("threading", lambda threading: hooks.wrap(threading, "_shutdown", _exiting))


def _exiting(original: "Any") -> "Any":
    """Python calls threading._shutdown as soon as the main thread has ended, before it waits for anything."""
    runner = os.getpid()

    def shutdown() -> "Any":
        if os.getpid() == runner:
            journal.record(protocol.RunnerExiting())
        return original()

    return shutdown


def begin(test: str) -> None:
    global touched
    announce()
    touched = False
    handed_on.clear()
    _become(test)
    journal.record(protocol.TestStarted(test=test))


def end(test: str, outcome: "protocol.TestOutcome", is_reached: bool = False) -> None:
    global touched
    announce()
    is_reached = is_reached or touched or is_in_a_child
    digest = "%x" % crc32("\n".join(sorted(handed_on)).encode("utf-8", "replace")) if handed_on else ""
    journal.record(protocol.TestEnded(test=test, outcome=outcome, is_reached=is_reached, handed_on=digest))
    touched = False
    _become(None)


def is_chosen(test: str) -> bool:
    kind, tests = _read_selection()
    is_asked_for = not _ASKED_FOR or any(is_within(test, part) for part in _ASKED_FOR)
    return is_asked_for and kind != "none" and (test in tests) == (kind == "only")


def is_file_needed(file: str) -> bool:
    kind, tests = _read_selection()
    if _ASKED_FOR and not any(is_within(file, part.partition("::")[0]) for part in _ASKED_FOR):
        return False
    return any(test.partition("::")[0] == file for test in tests) if kind == "only" else file not in tests


def name_tests_from(root: str) -> None:
    """Has each path of a `--test` begin at the runner's root folder, where that is below the current one."""
    global _root
    _root, here = root, os.path.join(os.getcwd(), "")
    below = root[len(here) :].replace(os.sep, "/") + "/" if root.startswith(here) else ""
    _ASKED_FOR[:] = [(part[len(below) :] or part) if part.startswith(below) else part for part in _ASKED_FOR]


def is_folder_needed(folder: str) -> bool:
    """A `--test` that is no path from the root may mean a test anywhere."""
    paths = [part.partition("::")[0].rstrip("/") for part in _ASKED_FOR]
    return not paths or any(
        not os.path.exists(os.path.join(_root, path))
        or (path + "/").startswith(folder + "/")
        or (folder + "/").startswith(path + "/")
        for path in paths
    )


def only_collects() -> bool:
    return _read_selection()[0] == "none"


def are_some_left_out() -> bool:
    return bool(_read_selection()[0]) or IS_NARROWED


def variable() -> str:
    """What a subprocess is told. An id may hold anything, and an environment may not."""
    return (_test or "").encode("utf-8", "replace")[:_LONGEST_ID].hex()


def _become(test: "Optional[str]") -> None:
    global _test
    _test = test
    os.putenv(protocol.TEST, variable())  # not in os.environ, which tests compare and clear


def _read_selection() -> "Tuple[str, Set[str]]":
    global _selection
    if _selection is None:
        kind, *tests = journal.read(protocol.SELECTION) or [""]
        _selection = (kind, set(tests))
    return _selection
