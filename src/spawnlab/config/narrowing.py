"""Reads `-k` and `--test`, from the command line or a scenario."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from spawnlab.errors import UsageError
from spawnlab.model import Narrowing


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
    return Narrowing(text, tuple(test.removeprefix("./") for test in tests))
