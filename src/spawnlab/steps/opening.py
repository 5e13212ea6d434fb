"""How far the user opens the sandbox, and what they are told about that before anything runs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import InputError, UsageError
from spawnlab.experiment.budget import MOST_RUNS
from spawnlab.model import Access
from spawnlab.project.declarations import project_root
from spawnlab.project.settings import read_access
from spawnlab.project.tables import read_toml
from spawnlab.reporting.wording import listed
from spawnlab.runners.base import wanted_sandbox
from spawnlab.steps import inputs


def access(here: Path, network: bool, writable: Sequence[inputs.PathLike], no_sandbox: bool) -> Access:
    """Adds the options to what the project's `[tool.spawnlab]` opens."""
    paths = {text: here / Path(text).expanduser() for text in inputs.words("writable", writable)}
    for text, path in paths.items():
        if not (text and path.exists()):
            raise UsageError(f"--writable {text}: no such file or folder")
    stored = _stored(project_root(here) / "pyproject.toml")
    opened = tuple(dict.fromkeys([*stored.writable, *(path.resolve() for path in paths.values())]))
    if any(path == path.parent for path in opened):
        raise UsageError("--writable cannot open the whole file system; --no-sandbox does that")
    wanted_sandbox(Access())  # a mistake in its variable is bad input too
    return Access(network or stored.network, opened, no_sandbox or stored.no_sandbox)


def warning(opened: Access, further: str = "") -> list[str]:
    """Returns a sentence on how many runs may have real effects, or none while the sandbox is closed."""
    if not opened.is_open:
        return []
    reach = [*(["the network"] if opened.network else []), *map(str, opened.writable)]
    state = "There is no sandbox" if opened.no_sandbox else f"The sandbox is open to {listed(reach)}"
    return [f"{state}: up to {MOST_RUNS} runs in each environment may have real effects{further}."]


def _stored(pyproject: Path) -> Access:
    try:
        table = read_toml(pyproject)
    except InputError as error:
        if b"spawnlab" in pyproject.read_bytes():
            raise
        log.debug("it has no settings of spawnlab's, and need not be valid: %s", error)
        return Access()
    return read_access(table)
