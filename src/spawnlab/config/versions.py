"""Conditions on the Python version."""

from __future__ import annotations

import re
from functools import cache


def is_version(text: str) -> bool:
    return re.fullmatch(r"\d{1,2}\.\d{1,3}(\.\d{1,3})?", text, re.ASCII) is not None


@cache
def fits(python: str, condition: str) -> bool:
    """Whether a version meets a specifier. A bare `3.10` or `==3.10` stands for all its patch releases.

    Raises ValueError if the condition is no specifier.
    """
    if not condition:
        return True
    from packaging.specifiers import SpecifierSet

    clauses = [clause.strip() for clause in condition.split(",")]
    clauses = [f"=={clause}" if clause[:1].isdigit() else clause for clause in clauses]
    return SpecifierSet(",".join(map(_whole_minor, clauses))).contains(python, prereleases=True)


def _whole_minor(clause: str) -> str:
    """People who write `<=3.13` count 3.13.5 in, which PEP 440 does not."""
    found = re.fullmatch(r"(==|!=|<=|>)\s*(\d+)\.(\d+)", clause)
    if not found:
        return clause
    operator, major, minor = found.groups()
    if operator in ("==", "!="):
        return f"{operator}{major}.{minor}.*"
    return f"{'<' if operator == '<=' else '>='}{major}.{int(minor) + 1}"
