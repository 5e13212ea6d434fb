"""Fits `-k` and `--test` to the project and its command."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from spawnlab.model import Narrowing


def from_the_root(narrowed: Narrowing, here: Path, root: Path) -> Narrowing:
    """Returns it with each path as the test runner has it."""

    def moved(test: str) -> str:
        path, separator, inside = test.partition("::")
        file = (here / path).resolve()
        is_a_path = os.path.exists(file) and file.is_relative_to(root.resolve())  # noqa: PTH110
        return file.relative_to(root.resolve()).as_posix() + separator + inside if is_a_path else test

    return replace(narrowed, tests=tuple(map(moved, narrowed.tests)))


def without_own_filter(command: tuple[str, ...]) -> tuple[str, ...]:
    """unittest applies its -k while it loads the tests, before the probe can put the user's in its place."""
    if "unittest" not in command:
        return command
    dropped = {index + offset for index, word in enumerate(command) if word == "-k" for offset in (0, 1)}
    return tuple(word for index, word in enumerate(command) if index not in dropped)
