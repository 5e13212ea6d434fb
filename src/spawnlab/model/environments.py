"""Where a program runs, and under which start method."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

START_METHODS = ("fork", "spawn", "forkserver")


@dataclass(frozen=True)
class Access:
    """How far the user has opened the sandbox."""

    network: bool = False
    writable: tuple[Path, ...] = ()  # real paths
    no_sandbox: bool = False

    @property
    def is_open(self) -> bool:
        return self != Access()


@dataclass(frozen=True)
class EnvironmentSpec:
    """An environment as it was asked for."""

    name: str
    runner: str
    python: str | None = None  # a version, or for `local` also a path
    os: str | None = None
    image: str | None = None
    access: Access = Access()
    runs_on: str | None = None


@dataclass(frozen=True)
class Environment:
    """An environment as the guest saw it. Where no guest started, what is known of it."""

    name: str
    runner: str
    os: str | None = None
    python: str | None = None


def default_start_method(os: str | None, python: str | None) -> str | None:
    """The method that a platform uses when nothing asks for one, if enough is known to say."""
    if os in ("windows", "macos"):
        return "spawn" if os == "windows" or not (0,) < release(python) < (3, 8) else "fork"
    if os != "linux" or not release(python):
        return None
    return "forkserver" if release(python) >= (3, 14) else "fork"


def release(python: str | None) -> tuple[int, ...]:
    """The leading numbers of a version, for ordering."""
    numbers = []
    for part in (python or "").split("."):
        if not part.isdecimal():
            break
        numbers.append(int(part))
    return tuple(numbers)
