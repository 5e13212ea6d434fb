"""One run of one command."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Packages:
    requirements: tuple[str, ...] = ()
    no_deps: bool = False
    base: Path = Path()  # where requirements such as `.` and `-r FILE` start


@dataclass(frozen=True)
class Files:
    """What the folder that a job runs in holds."""

    root: Path
    whole: bool = True  # all of `root`, less what git ignores; otherwise only `program`
    program: str | None = None
    source: str | None = None  # the program's text, where it is not a file in `root`
    in_place: bool = False  # a local job runs in `root` itself


@dataclass(frozen=True)
class Job:
    command: tuple[str, ...]
    files: Files
    packages: Packages = Packages()
    method: str = "spawn"
    timeout: float | None = None
    override_pins: bool = False
    own_packages: tuple[str, ...] = ()  # top-level names that are own code even where they are installed
