"""A command that is a notebook: it is run, cell by cell, in a real Jupyter kernel."""

from __future__ import annotations

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from spawnlab.errors import InputError, UsageError
from spawnlab.results.store import read_json
from spawnlab.runners import interpreters
from spawnlab.steps.suite_setup import Setup

_RUNNER = Path(__file__).parent / "templates/run_notebook.py"
_NEEDS = ("nbclient", "ipykernel")


def as_program(setup: Setup) -> Setup:
    """Any other command stays as it is."""
    name, *arguments = setup.command or ("",)
    if not name.endswith(".ipynb"):
        return setup
    if arguments:
        raise UsageError(f"a notebook takes no arguments, but {name} is followed by {arguments[0]!r}")
    _validate(setup.packages.base / name)
    python, missing = "python", list(_NEEDS)
    if setup.uses_commands_python:
        found = next(filter(None, map(shutil.which, ("jupyter", "python", "python3"))), sys.executable)
        python = interpreters.interpreter_of(Path(found))
        folders = [Path(folder) for folder in interpreters.search_path(Path(python))]
        missing = [need for need in _NEEDS if not any((folder / need).is_dir() for folder in folders)]
    return replace(
        setup,
        command=(python, "-c", _RUNNER.read_text(encoding="utf-8"), name),
        packages=replace(setup.packages, requirements=(*setup.packages.requirements, *missing)),
    )


def _validate(file: Path) -> None:
    document = read_json(file)
    if not (isinstance(document, dict) and isinstance(document.get("cells"), list)):
        raise InputError(file, None, 'is not a notebook of format 4: it has no list of "cells"')
