"""The output folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from spawnlab import __version__
from spawnlab.debug import log
from spawnlab.errors import HarnessError, UsageError
from spawnlab.files import write_atomically
from spawnlab.model import Results
from spawnlab.reporting import html
from spawnlab.results.compare import Change
from spawnlab.results.store import write_results
from spawnlab.runners import cache
from spawnlab.steps.own_files import is_replaceable, unplain_folder

DEFAULT_FOR_REPORTS = Path("reports/latest")  # of `run` and `report`
DEFAULT = Path(".spawnlab/latest")  # setuptools would take a visible folder for a package of a flat layout
_ALWAYS = ("results.json", "index.html")
Writers = Mapping[str, Callable[[Results], str]]  # of a command's further files, by name


class NotWrittenError(HarnessError):
    """The work was done, but its report could not be written. `results` has the verdict."""

    def __init__(self, problem: str, results: Results) -> None:
        super().__init__(problem)
        self.results = results


def prepare(folder: Path, further: Iterable[str] = ()) -> None:
    """Before the work, so that none of it is lost to a folder that cannot be used."""
    prepare_for(folder, (*_ALWAYS, *further))


def prepare_for(folder: Path, names: Iterable[str]) -> None:
    """For a command that writes only these files, and no report."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise UsageError(f"--out {folder} is not a folder") from None
    except OSError as error:
        raise HarnessError(f"cannot make {folder}: {error.strerror}") from None
    _refuse_foreign_files(folder, names)
    if not os.access(folder, os.W_OK):
        raise HarnessError(f"cannot write in {folder}; give --out another folder")
    if folder in (DEFAULT, DEFAULT_FOR_REPORTS) and not os.path.lexists(folder / ".gitignore"):
        write_atomically(folder / ".gitignore", "*\n")


def write(
    folder: Path,
    results: Results,
    further: Writers | None = None,
    changes: Sequence[Change] | None = None,
    is_derived: bool = False,
) -> None:
    """The results are masked already."""
    try:
        _refuse_foreign_files(folder, (*_ALWAYS, *(further or ())))  # the program may have written there
        write_results(folder / "results.json", results, is_derived)
        page = html.render(results, changes, _compiled_templates(), "badge.svg" in (further or ()))
        write_atomically(folder / "index.html", page)
        for name, text_of in (further or {}).items():
            write_atomically(folder / name, text_of(results))
    except (HarnessError, UsageError, OSError) as error:
        raise NotWrittenError(str(error), results) from None


def _refuse_foreign_files(folder: Path, names: Iterable[str]) -> None:
    for file in (folder / name for name in names):
        if obstacle := unplain_folder(file, folder):
            raise UsageError(f"{obstacle} is not a plain folder; move it, or give --out another folder")
        if not is_replaceable(file):
            raise UsageError(f"{file} was not written by spawnlab; move it, or give --out another folder")


def _compiled_templates() -> Path | None:
    try:
        folder = cache.entry(f"templates-{__version__}", lambda _: None, lambda _: True)
    except HarnessError as error:
        log.debug("the templates are compiled anew: %s", error)
        return None
    return folder if os.access(folder, os.W_OK) else None
