"""Loads spawnlab's probe, after the sitecustomize that this file hides."""

import os
import sys


def _chain():
    # type: () -> None
    here, me = os.path.dirname(__file__), sys.modules.pop("sitecustomize")
    places = [(index, entry) for index, entry in enumerate(sys.path) if entry == here]
    sys.path[:] = [entry for entry in sys.path if entry != here]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", me)
        for index, entry in places:
            sys.path.insert(index, entry)


def _is_resource_tracker():
    # type: () -> bool
    """It runs none of the program's code, so it is spared the probe's few milliseconds."""
    code = "".join(getattr(sys, "orig_argv", [])[-1:])
    return code.startswith("from multiprocessing.resource_tracker import main")


try:
    if "SPAWNLAB_OVERLAY" in os.environ:
        # Being on PYTHONPATH does not get a folder's .pth files read.
        sys.modules["site"].addsitedir(os.environ["SPAWNLAB_OVERLAY"])
    _chain()
finally:
    # The program may start any Python, 2.7 included; hence also the type comment above.
    if sys.hexversion >= 0x03060000 and "SPAWNLAB_JOURNAL" in os.environ and not _is_resource_tracker():
        import _spawnlab_probe

        _spawnlab_probe.install()
