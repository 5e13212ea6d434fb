"""One run of one command."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from spawnlab.model.runs import Control
from spawnlab.model.suites import Narrowing, Selection


@dataclass(frozen=True)
class Packages:
    requirements: tuple[str, ...] = ()
    no_deps: bool = False
    base: Path = Path()  # where requirements such as `.` and `-r FILE` start
    edits: tuple[tuple[str, bytes], ...] = ()  # files below `base`, as they are to be built
    newest_on: str | None = None  # a date: another day's installation may lack a release


@dataclass(frozen=True)
class Files:
    """The folder that a job runs in. By default it is `root` as it is, seen through the sandbox."""

    root: Path
    names: tuple[tuple[str, str], ...] | None = (
        None  # a new folder instead: each file's name there, and in `root`
    )
    edits: tuple[tuple[str, bytes], ...] = ()  # further files, or other contents
    is_moved: bool = False  # a new folder instead, with all that git does not ignore
    has_neighbours: bool = False  # the new folder stands beside `root`, where the sandbox can do that


class Author(Enum):
    """Whose program a job runs, which decides whether the weakest sandbox is enough for it."""

    SPAWNLAB = auto()  # a shipped scenario, or a helper
    USER = auto()  # the user's own command, unchanged
    VARIANT = auto()  # with a patch, with parts taken out, or with other releases


@dataclass(frozen=True)
class Delays:
    """How long children are held back before they run, to learn what depends on timing alone."""

    seconds: tuple[float, ...] = ()  # for each in turn
    children: int = 0  # of each parent
    before_first: float = 0.0  # how long the parent waits to start its first child


@dataclass(frozen=True)
class Job:
    command: tuple[str, ...]
    files: Files
    packages: Packages = Packages()
    variables: tuple[tuple[str, str], ...] = ()
    method: str = "spawn"
    timeout: float | None = None
    override_pins: bool = False
    own_packages: tuple[str, ...] = ()  # top-level names that are own code even where they are installed
    patience: float | None = None  # how long it may stand still after a failure
    stdin: Path | None = None  # a PipedInput's folder
    delays: Delays = Delays()
    selection: Selection | None = None
    narrowing: Narrowing = field(default_factory=Narrowing)
    test_timeout: float | None = None
    runs_every_test: bool = False  # no test that fails or hangs keeps the others from running
    chooses_tests: bool = False  # those that could show nothing new are left out
    needs_confirming: bool = False  # its verdict stands only as far as runs without the probe agree
    control: Control | None = None
    subjects: tuple[str, ...] = ()  # of the control
    is_brief: bool = False  # it is watched for a hang from its start, and more often
    author: Author = Author.USER
    is_tool: bool = False  # it is only held in the sandbox, with no probe
