"""The output folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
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

DEFAULT = Path("reports/latest")


def prepare(folder: Path) -> None:
    """Before the work, so that none of it is lost to a folder that cannot be made."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise UsageError(f"--out {folder} is not a folder") from None
    except OSError as error:
        raise HarnessError(f"cannot make {folder}: {error.strerror}") from None
    if folder == DEFAULT:
        write_atomically(folder / ".gitignore", "*\n")


def write(folder: Path, results: Results, changes: Sequence[Change] | None = None) -> None:
    """The results are masked already."""
    write_results(folder / "results.json", results)
    write_atomically(folder / "index.html", html.render(results, changes, _compiled_templates()))


def _compiled_templates() -> Path | None:
    try:
        folder = cache.entry(f"templates-{__version__}", lambda folder: None)
    except HarnessError as error:
        log.debug("the templates are compiled anew: %s", error)
        return None
    return folder if os.access(folder, os.W_OK) else None
