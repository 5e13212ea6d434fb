"""Keeps the probe out of coverage.py's data, and so out of every report."""

import os

from ... import origins
from .. import hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_data(module: "Any") -> None:
    def without_the_probe(original: "Any") -> "Any":
        def add(self: "Any", by_file: "Any") -> "Any":
            guest = os.path.normcase(os.path.realpath(origins.GUEST))
            kept = [
                name for name in by_file if not os.path.normcase(os.path.realpath(name)).startswith(guest)
            ]
            return original(self, {name: by_file[name] for name in kept})

        return add

    for name in ("add_lines", "add_arcs") if hasattr(module, "CoverageData") else ():
        hooks.wrap(module.CoverageData, name, without_the_probe)
