"""Prints as JSON what the build backend says of the project in the current folder.

The arguments are `needs` or `metadata`, the backend's name, and the folders that it is imported from.
"""

from __future__ import annotations

import json
import pkgutil
import sys
import tempfile
from pathlib import Path
from typing import Any


def _record_setup(arguments: dict[str, Any]) -> None:
    """Keeps what setup.py gives to `setup()`, since some of that is in no metadata."""
    core = pkgutil.resolve_name("distutils.core")
    original = core.setup

    def setup(**given: Any) -> Any:
        arguments.update(given)
        return original(**given)

    core.setup = setup


def _metadata(backend: Any) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    if "setuptools" in sys.modules:
        _record_setup(arguments)
    before = set(Path().glob("*/*.py"))
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, backend.prepare_metadata_for_build_wheel(folder))
        entry_points = made / "entry_points.txt"
        for_tests = arguments.get("tests_require") or ()
        return {
            "headers": (made / "METADATA").read_text("utf-8").partition("\n\n")[0],
            "entry_points": entry_points.read_text("utf-8") if entry_points.exists() else "",
            "tests_require": for_tests.splitlines() if isinstance(for_tests, str) else list(for_tests),
            "writes_modules": set(Path().glob("*/*.py")) != before,
        }


def main(question: str, name: str, *folders: str) -> None:
    sys.path[:0] = [str(Path(folder).resolve()) for folder in folders]
    backend = pkgutil.resolve_name(name)
    needs = getattr(backend, "get_requires_for_build_wheel", list)
    print("\n" + json.dumps(needs() if question == "needs" else _metadata(backend)))


if __name__ == "__main__":
    main(*sys.argv[1:])
