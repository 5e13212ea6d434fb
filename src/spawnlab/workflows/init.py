"""`init`: the files that set a library's repository up."""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path

from spawnlab import __version__
from spawnlab.debug import log
from spawnlab.files import write_atomically
from spawnlab.project.declarations import Project
from spawnlab.project.discovery import describe, discover
from spawnlab.project.suite_command import PYTEST, SuiteCommand
from spawnlab.results.masking import masker

_TEMPLATES = Path(__file__).parent / "templates"
_TARGETS = {
    "matrix.yaml": "matrix.yaml",
    "scenarios/test-suite.yaml": "test-suite.yaml",
    ".github/workflows/spawnlab.yml": "workflow.yml",
}
_BEFORE_ANY_TEST = SuiteCommand((*PYTEST, "-q"), "as a guess, since no tests were found")


def init(root: Path, note: Callable[[str], None] = log.info) -> Iterator[tuple[str, bool]]:
    """Yields each file's name, and whether it was written. One that exists is kept."""
    project = Project(root)
    suite = discover(project, platform.python_version(), _BEFORE_ANY_TEST)
    requirements = suite.requirements.attempts[0]
    for line in describe(suite.command, requirements):
        note(masker()(line))
    values = {
        "__REQUIRES__": json.dumps(requirements.lines),
        "__COMMAND__": json.dumps(suite.command.words),
        "__PYTHON__": json.dumps(project.required_python.specifier or ">=3.6"),
        "__SPAWNLAB__": json.dumps(_own_requirement()),
    }
    for name, template in _TARGETS.items():
        target = root / name
        is_new = not (target.exists() or target.is_symlink())
        if is_new:
            text = (_TEMPLATES / template).read_text(encoding="utf-8")
            write_atomically(target, re.sub("__[A-Z]+__", lambda found: values[found[0]], text))
        yield name, is_new


def _own_requirement() -> str:
    """The workflow installs the spawnlab that wrote it: from the same git address, if that is public."""
    origin = json.loads(metadata.distribution("spawnlab").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and re.match(r"https://[^@]+$", origin["url"]):
        return f"spawnlab @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return f"spawnlab=={__version__}"
