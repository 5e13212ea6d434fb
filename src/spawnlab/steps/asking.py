"""Puts questions to a project's own tools, in the sandbox."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from spawnlab.errors import HarnessError, UnavailableError
from spawnlab.execution.session import Session
from spawnlab.model import Author, EnvironmentSpec, Files, Job, Packages
from spawnlab.project import scripts
from spawnlab.project.declarations import Project
from spawnlab.runners.tools import Tools, last_words

_SECONDS = 120


def project_at(root: Path, is_foreign: bool = False) -> Project:
    @cache
    def answer(script: str, arguments: tuple[str, ...], requirements: tuple[str, ...]) -> Any:
        # With -P, the scripts' own folder hides no module.
        command = (sys.executable, "-P", str(Path(scripts.__file__).with_name(f"{script}.py")), *arguments)
        packages = Packages(requirements, base=root.absolute())
        job = Job(command, Files(root), packages, timeout=_SECONDS, author=Author.SPAWNLAB, is_tool=True)
        with closing(Session(EnvironmentSpec("tools", "local"), Tools(), sys.executable)) as session:
            try:
                said = session.run(job).answer
            except UnavailableError as error:
                raise HarnessError(str(error)) from None
        last_line = said.stdout.strip().rpartition("\n")[2]
        if said.exit_code != 0 or not last_line.startswith(("[", "{")):
            raise HarnessError(last_words(said.stderr.strip().rpartition("\n")[2]) or "it gave no answer")
        return json.loads(last_line)

    def ask(script: str, arguments: Sequence[str], requirements: Sequence[str]) -> Any:
        return answer(script, tuple(arguments), tuple(requirements))

    return Project(root, ask, is_foreign)
