"""The whole contract of a runner. Everything about processes is the guest's job."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from spawnlab.guest.protocol import Greeting
from spawnlab.model import Packages

GUEST = Path(__file__).parent.parent / "guest"
SUPERVISOR_OPTIONS = ("-I", "-S")  # nothing of the user's loads into the supervisor


@dataclass(frozen=True)
class Toolset:
    """Where installed packages are, as the guest names it."""

    python: str | None = None  # a virtual environment's interpreter
    overlay: str | None = None  # or a folder to put on the path of the environment's own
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
    copies_slowly: bool  # so that the host makes and removes each cell's folder for it

    def start(self) -> None:
        """Provide a Python, or raise UnavailableError."""

    def revive(self) -> bool:
        """Replace the environment if it has died, and say whether it had."""

    def launch(self) -> Channel:
        """Start a supervisor. Several may run at once."""

    def put(self, folder: Path, files: Sequence[str]) -> str:
        """Make these files readable by the guest, and return its name for the folder."""

    def install(self, wanted: Packages, facts: Greeting) -> Toolset:
        """Raises HarnessError if they cannot be installed."""

    def close(self) -> None:
        """Release everything. Safe at any point, also after a failed start."""
