"""The whole contract of a runner. Everything about processes is the guest's job."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from spawnlab.errors import UsageError
from spawnlab.guest.protocol import Greeting, Opening
from spawnlab.model import Access, Packages

GUEST = Path(__file__).parent.parent / "guest"
SUPERVISOR_OPTIONS = ("-I", "-S")  # nothing of the user's loads into the supervisor

# Runs an installer in the sandbox, with the network: its command, its folder, and where it may write.
# It returns what the installer said if it failed, and else None.
Builder = Callable[[Sequence[str], Path, Sequence[Path]], str | None]


def wanted_sandbox(access: Access) -> Literal["overlay", "fence", "guard", "none"]:
    """Returns the strongest level to try on this machine. SPAWNLAB_SANDBOX can name a weaker one."""
    if access.no_sandbox:
        return "none"
    match os.environ.get("SPAWNLAB_SANDBOX") or "overlay":
        case "overlay" | "fence" | "guard" as level:
            return level
        case other:
            raise UsageError(f"SPAWNLAB_SANDBOX is {other!r}; it must be overlay, fence or guard")


@dataclass(frozen=True)
class Toolset:
    """Where installed packages are, as the guest names it."""

    python: str | None = None  # a virtual environment's interpreter
    packages: str | None = None  # or a folder to put on the path of the environment's own
    site: Path | None = None  # the folder that holds them, as the host names it


class Channel(Protocol):
    """The standard streams of one supervisor."""

    def send(self, line: bytes) -> None: ...

    def lines(self) -> Iterator[bytes]: ...

    def complaint(self) -> str:
        """What it wrote to standard error."""

    def close(self) -> None:
        """End its input, and wait while it cleans up."""


class Runner(Protocol):
    shares_files: bool  # with the host, so that `put` costs nothing

    def start(self) -> None:
        """Provide a Python, or raise UnavailableError."""

    def revive(self) -> bool:
        """Replace the environment if it has died, and say whether it had."""

    def launch(self) -> Channel:
        """Start a supervisor. Several may run at once."""

    def opening(self) -> Opening:
        """What each supervisor is told first."""

    def put(self, folder: Path, files: Sequence[str]) -> str:
        """Make these files readable by the guest, and return its name for the folder."""

    def install(self, wanted: Packages, facts: Greeting, build: Builder) -> Toolset:
        """Raises HarnessError if they cannot be installed."""

    def close(self) -> None:
        """Release everything. Safe at any point, also after a failed start."""
