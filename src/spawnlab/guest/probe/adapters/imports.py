"""Records what is done while a fresh child imports the main module: semaphores, and from Python 3.8 files."""

import sys

from ... import protocol
from ...originals import os
from .. import frames, hooks, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Tuple

_ACTIONS = {"os.remove": "removed", "os.rmdir": "removed", "shutil.rmtree": "removed", "os.rename": "renamed"}
_MAX_RECORDED = 10
_left = 0  # how many more are recorded; none outside the import


def patch_spawn(spawn: "Any") -> None:
    hooks.wrap(spawn, "_fixup_main_from_name", _importing)
    hooks.wrap(spawn, "_fixup_main_from_path", _importing)


def making_a_semaphore(original: "Any") -> "Any":
    def init(*args: "Any", **kwargs: "Any") -> None:
        place = frames.innermost(sys._getframe(), "own", "dependency") if _left else None
        if place and not place.file.startswith("<"):
            journal.record(protocol.MadeSemaphore(place=place))
        try:
            original(*args, **kwargs)
        except BaseException as error:
            hooks.hide_frame(error)
            raise

    return init


def _importing(original: "Any") -> "Any":
    def import_main(name: str) -> "Any":
        global _left
        _left = _MAX_RECORDED
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(_hear)
        try:
            return original(name)
        except BaseException as error:
            hooks.hide_frame(error)
            raise
        finally:
            _left = 0

    return import_main


def _hear(event: str, arguments: "Tuple[Any, ...]") -> None:
    if _left and (event in _ACTIONS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))):
        _record(event, arguments)


@hooks.contained("recording what an import did")
def _record(event: str, arguments: "Tuple[Any, ...]") -> None:
    global _left
    place = frames.innermost(sys._getframe(), "own", "dependency")
    path = "" if isinstance(arguments[0], int) else os.fsdecode(arguments[0])
    # A shared Value's memory is a file that multiprocessing makes and removes.
    is_ours_or_pythons = journal.folder in path or "__pycache__" in path or os.sep + "pym-" in path
    is_the_programs = path and path != os.devnull and not is_ours_or_pythons
    if place and place.origin == "own" and not place.file.startswith("<") and is_the_programs:
        _left -= 1
        action: "Any" = _ACTIONS.get(event) or (
            "truncated" if arguments[2] & os.O_TRUNC else "opened for writing"
        )
        journal.record(protocol.ActedAtImport(action=action, path=path, place=place))
