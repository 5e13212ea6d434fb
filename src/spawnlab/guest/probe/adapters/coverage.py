"""Keeps the probe and the packages of `--with` out of coverage.py's data, and so out of every report."""

from ... import origins
from ...originals import os
from .. import frames, hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_data(module: "Any") -> None:
    def without_the_probe(original: "Any") -> "Any":
        def add(self: "Any", by_file: "Any") -> "Any":
            return original(self, {name: by_file[name] for name in by_file if not _is_spawnlabs(name)})

        return add

    for name in ("add_lines", "add_arcs") if hasattr(module, "CoverageData") else ():
        hooks.wrap(module.CoverageData, name, without_the_probe)


def _is_spawnlabs(file: str) -> bool:
    def is_in(folder: str) -> bool:
        return os.path.normcase(os.path.realpath(file)).startswith(os.path.normcase(os.path.realpath(folder)))

    packages = os.environ.get("SPAWNLAB_PACKAGES")
    return is_in(origins.GUEST) or bool(packages and is_in(packages) and frames.origin(file) != "own")
