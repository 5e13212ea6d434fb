"""The output folder."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path

from spawnlab.errors import ExitStatus, HarnessError, UsageError
from spawnlab.files import write_atomically
from spawnlab.model import Outcome, Results
from spawnlab.reporting import html
from spawnlab.results.compare import Change
from spawnlab.results.store import write_results

_DEFAULT = Path("reports/latest")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=_DEFAULT, metavar="DIR", help=f"default: {_DEFAULT.as_posix()}"
    )


def prepare(folder: Path) -> None:
    """Before the work, so that none of it is lost to a folder that cannot be made."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise UsageError(f"--out {folder} is not a folder") from None
    except OSError as error:
        raise HarnessError(f"cannot make {folder}: {error.strerror}") from None
    if folder == _DEFAULT:
        write_atomically(folder / ".gitignore", "*\n")


def write(folder: Path, results: Results, changes: Sequence[Change] | None = None) -> str:
    """Writes results that are masked already, and returns the line that says where."""
    write_results(folder / "results.json", results)
    write_atomically(folder / "index.html", html.render(results, changes))
    return f"Report: {(folder / 'index.html').absolute()}"


def harness_status(results: Results, required: Collection[str]) -> ExitStatus | None:
    """The statuses that win over any verdict. `required` are the environments asked for by name."""
    if results.interrupted:
        return ExitStatus.INTERRUPTED
    for cell in results.cells:
        if cell.outcome is Outcome.ERROR or (
            cell.outcome is Outcome.NOT_RUN and cell.environment.name in required
        ):
            return ExitStatus.HARNESS
    return None
