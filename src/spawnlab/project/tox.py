"""The tox environments that may test a project, as tox itself reads them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Any

from spawnlab.guest.protocol import RUN_FOLDER
from spawnlab.project.declarations import Project
from spawnlab.project.pip_commands import installed_by
from spawnlab.project.tables import read_ini

ROOT = RUN_FOLDER  # {toxinidir}
UNKNOWN = "<tox's own folder>"  # such as {envtmpdir}
_INDEX_VARIABLE = re.compile(r"(?:PIP|UV)_((?:EXTRA_)?INDEX_URL|FIND_LINKS)")
# Those of tox and its installers, those for coverage, which is taken off, and those that hold on this machine only.
_NOT_FOR_THE_TESTS = re.compile(
    r"(TOX|PIP|UV|COV|COVERAGE|SPAWNLAB)_.*|VIRTUAL_?ENV.*|PATH|PYTHONIOENCODING|.*\W.*"
)


@dataclass(frozen=True)
class ToxEnvironment:
    origin: str
    deps: list[str]  # with what its commands install
    extras: list[str]
    groups: list[str]
    commands: list[list[str]]
    folder: str  # where the commands run
    variables: dict[str, str]


def tox_environments(project: Project, python: str) -> list[ToxEnvironment]:
    """Returns the likeliest first. Raises HarnessError if tox cannot read its configuration."""
    is_configured = (
        any(name.startswith("testenv") for name in read_ini(project.root / "tox.ini").data)
        or "tox:tox" in project.setup_cfg
        or "tox" in project.tools
        or (project.root / "tox.toml").is_file()
    )
    return (
        list(map(_environment, project.ask("ask_tox", [python, ROOT, UNKNOWN], ()))) if is_configured else []
    )


def _environment(answer: dict[str, Any]) -> ToxEnvironment:
    variables = answer["variables"]
    indexes = [
        f"--{option[1].lower().replace('_', '-')}={address}"
        for name, value in variables.items()
        if (option := _INDEX_VARIABLE.fullmatch(name))
        for address in value.split()
    ]
    commands = [answer["installer"], *answer["before"], *answer["commands"]]
    lines = [*indexes, *answer["deps"], *(line for command in commands for line in installed_by(command))]
    return ToxEnvironment(
        f"tox's environment {answer['name']}",
        [line.replace(ROOT + os.sep, "./").replace(ROOT, ".") for line in lines if UNKNOWN not in line],
        answer["extras"],
        answer["groups"],
        answer["commands"],
        answer["folder"],
        {
            name: value
            for name, value in variables.items()
            if not (_NOT_FOR_THE_TESTS.fullmatch(name) or UNKNOWN in value)
        },
    )
