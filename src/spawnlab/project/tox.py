"""The tox environments that may test a project, as tox itself reads them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Any

from spawnlab.errors import HarnessError, InputError
from spawnlab.guest.protocol import RUN_FOLDER
from spawnlab.project.declarations import Project
from spawnlab.project.pip_commands import installed_by
from spawnlab.project.tables import read_ini, read_toml

ROOT = RUN_FOLDER  # {toxinidir}
UNKNOWN = "<tox's own folder>"  # such as {envtmpdir}
_NAMES_AN_INDEX = re.compile(r"index[-_]?(url|server)|find[-_]links|[ ']-i ?http", re.IGNORECASE)
_INDEX_VARIABLE = re.compile(r"(?:PIP|UV)_((?:EXTRA_)?INDEX_URL|FIND_LINKS)")
# Those of tox and its installers, those for coverage, which is taken off, and those that hold on this machine only.
_NOT_FOR_THE_TESTS = re.compile(
    r"(TOX|PIP|UV|COV|COVERAGE|SPAWNLAB)_.*|VIRTUAL_?ENV.*|PATH|TE?MP(DIR)?|PYTHONIOENCODING|.*\W.*"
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
    unset: list[str]  # the variables that name a folder of tox's own
    is_a_sibling: bool  # it is only listed for the same Python as the first


def tox_environments(project: Project, python: str) -> list[ToxEnvironment]:
    """Returns the likeliest first. Raises HarnessError if tox cannot read its configuration."""
    ini, toml = read_ini(project.root / "tox.ini"), read_toml(project.root / "tox.toml")
    tables = [
        ini if any(name.startswith("testenv") for name in ini.data) else None,
        project.setup_cfg if "tox:tox" in project.setup_cfg else None,
        project.tools.table("tox"),
        toml,
    ]
    if (configuration := next(filter(None, tables), None)) is None:
        return []
    try:
        answers = project.ask("ask_tox", [python, ROOT, UNKNOWN], ())
    except HarnessError as error:
        if _NAMES_AN_INDEX.search(str(configuration.data)):
            problem = f"names an index, and tox cannot read it: {error}; give a command and --with"
            raise InputError(configuration.file, None, problem) from None
        raise
    # tox 4 has dropped this key, and would take the same names from the public index.
    servers = re.findall(r"(?m)^\s*default\s*=\s*(\S+)", ini.table("tox").text("indexserver"))
    return [_environment(answer, [f"--index-url={one}" for one in servers]) for answer in answers]


def _portable(word: str) -> str:
    """On Windows, tox spells a path with backslashes, which a container would not take."""
    return word.replace(os.sep, "/") if ROOT in word else word


def _environment(answer: dict[str, Any], servers: list[str]) -> ToxEnvironment:
    variables = answer["variables"]
    indexes = [
        f"--{option[1].lower().replace('_', '-')}={address}"
        for name, value in variables.items()
        if (option := _INDEX_VARIABLE.fullmatch(name))
        for address in value.split()
    ]
    commands = [answer["installer"], *answer["before"], *answer["commands"]]
    lines = [
        *servers,
        *indexes,
        *answer["deps"],
        *(line for command in commands for line in installed_by(command)),
    ]
    wanted = {name: value for name, value in variables.items() if not _NOT_FOR_THE_TESTS.fullmatch(name)}
    return ToxEnvironment(
        f"tox's environment {answer['name']}",
        [_portable(line).replace(ROOT, ".") for line in lines if UNKNOWN not in line],
        answer["extras"],
        answer["groups"],
        [list(map(_portable, command)) for command in answer["commands"]],
        _portable(answer["folder"]),
        {name: value for name, value in wanted.items() if UNKNOWN not in value},
        [name for name, value in wanted.items() if UNKNOWN in value],
        answer["is_a_sibling"],
    )
