"""Loads spawnlab's probe, after the sitecustomize that this file hides.

The program may start any Python, 2.7 included; hence the type comments.
"""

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


def load_probe(supervised):
    # type: (bool) -> None
    guest = sys.modules.setdefault("_spawnlab", type(sys)("_spawnlab"))
    guest.__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
    command = " ".join(getattr(sys, "orig_argv", ()))
    # The resource tracker runs none of the program's code, so it is spared the probe's few milliseconds.
    if not __import__("_spawnlab.probe.cpython", fromlist=["_"]).is_resource_tracker(command):
        __import__("_spawnlab.probe.install", fromlist=["_"]).install(supervised)


if __name__ == "sitecustomize":  # the pytest plugin runs this file too, for load_probe alone
    try:
        if "SPAWNLAB_OVERLAY" in os.environ:
            # Being on PYTHONPATH does not get a folder's .pth files read.
            sys.modules["site"].addsitedir(os.environ["SPAWNLAB_OVERLAY"])
        _chain()
    finally:
        if sys.hexversion >= 0x03060000 and "SPAWNLAB_JOURNAL" in os.environ:
            load_probe(True)
