"""What a project's GitHub workflows install before they run its tests."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spawnlab.debug import log
from spawnlab.files import read_text
from spawnlab.project.direct_command import direct_command
from spawnlab.project.pip_commands import installed_by

# Without that index, a name of theirs may be a stranger's package.
_SETS_AN_INDEX = re.compile(
    r"(PIP|UV)_\w*(INDEX|LINKS|CONFIG)|pip3? config|pip\.(conf|ini)|codeartifact|jfrog"
    r"|(index-url|find-links| -i)[ =\"']+\$",
    re.I,
)


def installed_for_tests(root: Path) -> Iterator[tuple[str, list[str]]]:
    """Yields the workflow's name and the requirements, for each job that runs tests."""
    import yaml

    for file in sorted((root / ".github" / "workflows").glob("*.y*ml")):
        text = read_text(file)
        try:
            jobs = (
                []
                if _SETS_AN_INDEX.search(text)
                else list(map(_commands, yaml.safe_load(text)["jobs"].values()))
            )
        except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError) as error:
            log.debug("%s is skipped: %r", file, error)
            continue
        for commands in jobs:
            if any(direct_command(words, root) for words in commands):
                yield file.name, [line for words in commands for line in installed_by(words)]


def _commands(job: dict[str, Any]) -> list[list[str]]:
    """Returns those that always run, in the root. An installation with a variable in it cannot be known."""
    steps = [step for step in job.get("steps", ()) if "if" not in step and "working-directory" not in step]
    scripts = (
        [] if "working-directory" in str(job.get("defaults")) else [step.get("run", "") for step in steps]
    )
    lines = [line for script in scripts for line in re.split(r"\n|&&", script.replace("\\\n", " "))]
    return [
        shlex.split(line, comments=True)
        for line in lines
        if re.search("test|install", line)
        and not re.search(r"install.*[$|;]", line)
        and not line.startswith("  ")  # it is inside an `if` or a loop
    ]
