"""Loads spawnlab's probe, after the sitecustomize that this file hides.

The program may start any Python, 2.7 included; hence the type comments.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any  # noqa: F401


class _Bundle:
    """Imports the probe from the file that supervisor/bundle.py wrote."""

    def __init__(self, path):
        # type: (str) -> None
        with open(path, "rb") as file:
            self._modules = marshal.loads(file.read())

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        if name not in self._modules:
            return None
        file = self._modules[name][0]
        spec = sys.modules["_frozen_importlib"].ModuleSpec(name, self, origin=file)
        spec.has_location = True
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(file)]
        return spec

    def create_module(self, spec):
        # type: (Any) -> None
        return None

    def exec_module(self, module):
        # type: (Any) -> None
        exec(marshal.loads(self._modules[module.__name__][1]), module.__dict__)


def _use_bundle(journal):
    # type: (str) -> None
    home = os.path.dirname(os.path.dirname(journal))
    path = os.path.join(home, "%s-%x" % (sys.implementation.cache_tag, sys.hexversion))
    # Only a supervisor's own folder is safe from other users. The pytest plugin has none.
    if os.path.basename(home).startswith("spawnlab-") and os.access(path, os.R_OK):
        sys.meta_path.insert(0, _Bundle(path))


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
        if "SPAWNLAB_PACKAGES" in os.environ:
            # Being on PYTHONPATH does not get a folder's .pth files read.
            sys.modules["site"].addsitedir(os.environ["SPAWNLAB_PACKAGES"])
        _chain()
    finally:
        if sys.hexversion >= 0x03060000 and "SPAWNLAB_JOURNAL" in os.environ:
            _use_bundle(os.environ["SPAWNLAB_JOURNAL"])
            load_probe(True)
