"""Gives the probe's bytecode to a cell's processes as one file, which boot/sitecustomize.py reads.

Finding and opening its forty modules one by one is most of what the probe costs a short process.
"""

import marshal
import os
import sys
from importlib.machinery import SourceFileLoader

from .. import origins


def write(home: str) -> None:
    """`home` holds the cells' folders. A program on another Python finds no bundle, and imports as usual."""
    modules = {}
    for folder, _, names in os.walk(origins.GUEST):
        for file in (os.path.join(folder, name) for name in names if name.endswith(".py")):
            parts = [
                part for part in file[len(origins.GUEST) : -3].split(os.sep) if part not in ("", "__init__")
            ]
            if parts and parts[0] not in ("boot", "supervise", "supervisor", "sandbox", "scratch"):
                code = SourceFileLoader("guest", file).get_code("guest")
                modules[".".join(["_spawnlab", *parts])] = (file, marshal.dumps(code))
    with open(os.path.join(home, "%s-%x" % (sys.implementation.cache_tag, sys.hexversion)), "wb") as bundle:
        marshal.dump(modules, bundle)
