"""Reads `-k` and `--test`."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spawnlab.errors import UsageError
from spawnlab.model import Narrowing
from spawnlab.steps import inputs


def narrowing(expression: str | None, tests: Sequence[str]) -> Narrowing:
    """Raises UsageError for an expression that is not words joined by `and`, `or`, `not` and brackets."""
    text = " ".join((expression or "").split())
    logic = re.sub(r"[^\s()]+", lambda word: word[0] if word[0] in ("and", "or", "not") else "True", text)
    try:
        nodes = list(ast.walk(ast.parse(logic or "True", mode="eval")))
    except (SyntaxError, RecursionError, MemoryError):
        nodes = []
    if not nodes or any(isinstance(node, ast.Call | ast.Tuple) for node in nodes):
        raise UsageError(f"-k {text!r} is not an expression such as 'pool and not slow'")
    return Narrowing(text, tuple(test.removeprefix("./") for test in inputs.words("tests", tests)))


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
