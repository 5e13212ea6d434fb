"""One run of one command."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from spawnlab.model.suites import Selection


@dataclass(frozen=True)
class Packages:
    requirements: tuple[str, ...] = ()
    no_deps: bool = False
    base: Path = Path()  # where requirements such as `.` and `-r FILE` start
    edits: tuple[tuple[str, bytes], ...] = ()  # files below `base`, as they are to be built
    newest_on: str | None = None  # a date: another day's installation may lack a release


@dataclass(frozen=True)
class Files:
    """What the folder that a job runs in holds."""

    root: Path
    whole: bool = True  # all of `root`, less what git ignores; otherwise only `program`
    program: str | None = None
    source: str | None = None  # the program's text, where it is not a file in `root`
    names: tuple[str, ...] | None = None  # the files of `root`, where they have been listed already
    in_place: bool = False  # a local job runs in `root` itself
    original: Path | None = None  # the user's folder, if `root` is a copy of it
    linked_files: Path | None = None  # the list of those that are links to the user's
    import_folders: tuple[str, ...] = ()  # of a copy, which come before an editable install of the original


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
    method: str = "spawn"
    timeout: float | None = None
    override_pins: bool = False
    own_packages: tuple[str, ...] = ()  # top-level names that are own code even where they are installed
    patience: float | None = None  # how long it may stand still after a failure
    stdin: Path | None = None  # a PipedInput's folder
    delays: Delays = Delays()
    selection: Selection | None = None
    test_timeout: float | None = None
    runs_every_test: bool = False  # no test that fails or hangs keeps the others from running
    survey: bool = False  # a process whose hand-off fails is forked instead
    is_brief: bool = False  # it is watched for a hang from its start, and more often
