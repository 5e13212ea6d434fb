"""The level of the sandbox in words, and how to get a stronger one."""

from __future__ import annotations

from collections.abc import Sequence

from spawnlab.model import Cell

_NAMESPACES = "allow user namespaces; on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
_CONTAINER = "use --on docker:IMAGE"
_WHAT_IT_DOES = {
    "overlay": "every write goes to a layer that is thrown away",
    "fence": "runs are in a copy of the folder, and the kernel refuses writes elsewhere",
    "guard": "runs are in a copy of the folder, and only Python's own writes elsewhere are refused",
    "container": "runs see only what was copied in",
    "none": "runs are in a copy of the folder, and all else is in reach",
}


def describe(level: str, is_linux: bool) -> str:
    stronger = {"fence": _NAMESPACES if is_linux else _CONTAINER, "none": "leave out --no-sandbox"}
    stronger["guard"] = stronger["fence"]
    text = f"{level}: {_WHAT_IT_DOES[level]}" if level in _WHAT_IT_DOES else level
    return f"{text}. For a stronger one, {stronger[level]}" if level in stronger else text


def lines(cells: Sequence[Cell]) -> list[str]:
    """Returns one for each level that held any of these cells."""
    described = (
        describe(cell.sandbox, cell.environment.os == "linux" or cell.environment.runner == "wine")
        for cell in cells
        if cell.sandbox and cell.outcome.is_verdict
    )
    return [f"Sandbox {text}." for text in dict.fromkeys(described)]
