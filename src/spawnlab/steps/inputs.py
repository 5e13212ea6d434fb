"""The arguments that several workflows take, checked and resolved."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spawnlab.config.locations import here_or_shipped
from spawnlab.config.matrix import is_spec, load_matrix, resolve_environment
from spawnlab.config.scenarios import load_scenarios
from spawnlab.config.schema import unknown
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import UsageError
from spawnlab.model import START_METHODS, Access, EnvironmentSpec, Scenario

PathLike = str | os.PathLike[str]
MAX_TIMEOUT = 7 * 24 * 3600


def folder(cwd: PathLike | None) -> Path:
    """What relative paths start from."""
    here = Path(cwd or "")
    if not here.is_dir():
        raise UsageError(f"{here} is not a folder")
    return here


def words(name: str, given: Sequence[PathLike]) -> tuple[str, ...]:
    if isinstance(given, str):
        raise UsageError(f"{name} must be a list, such as {given.split()!r}")
    return tuple(os.fspath(word) for word in given)


def start_methods(given: Sequence[str]) -> tuple[str, ...]:
    for method in words("start_methods", given):
        if method not in START_METHODS:
            raise UsageError(unknown("start method", method, START_METHODS))
    return tuple(method for method in START_METHODS if method in given or not given)


def timeout(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= MAX_TIMEOUT:
        raise UsageError(f"the timeout must be a number of seconds between 0 and {MAX_TIMEOUT}")
    return seconds


def scenarios(given: PathLike | None, here: Path = Path()) -> list[Scenario]:
    return load_scenarios(here / given if given else here_or_shipped("scenarios", here), signatures())


def matrix(given: PathLike | None, here: Path = Path()) -> list[EnvironmentSpec]:
    return load_matrix(here / given if given else here_or_shipped("matrix.yaml", here))


def environments(
    on: Sequence[str],
    matrix_file: PathLike | None,
    here: Path,
    access: Access,
    everything: bool = False,
) -> list[EnvironmentSpec]:
    # Another tool's matrix.yaml in this folder must not stop a run that does not need one.
    needs_matrix = everything or matrix_file or not all(map(is_spec, words("on", on)))
    known = matrix(matrix_file, here) if needs_matrix else []
    named = [resolve_environment(text, known) for text in on or ([] if everything else ["local"])]
    specs = dict.fromkeys([*named, *(known if everything else [])])
    return [
        replace(
            spec,
            access=replace(access, network=access.network or spec.access.network),
            python=_from(here, spec.python),
        )
        for spec in specs
    ]


def as_options(**given: object) -> list[str]:
    """The command line's spelling of the keywords that were given."""
    options = []
    for name, value in given.items():
        for one in filter(None, value if isinstance(value, tuple) else [value]):
            options += [f"--{name.replace('_', '-')}", *([] if one is True else [str(one)])]
    return options


def _from(here: Path, python: str | None) -> str | None:
    is_relative_path = python and Path(python).name != python and not python.startswith("~")
    return str((here / python).absolute()) if python and is_relative_path else python
