"""`init`: the files that set a library's repository up."""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path

from spawnlab.debug import log
from spawnlab.files import write_atomically
from spawnlab.project.discovery import describe, discover
from spawnlab.project.suite_command import PYTEST, SuiteCommand
from spawnlab.results.masking import masker
from spawnlab.steps.asking import project_at

_TEMPLATES = Path(__file__).parent / "templates"
_WORKFLOW = ".github/workflows/spawnlab.yml"
_TARGETS = {
    "matrix.yaml": "matrix.yaml",
    "scenarios/test-suite.yaml": "test-suite.yaml",
    _WORKFLOW: "workflow.yml",
}
_AN_ADDRESS = "an address such as git+https://github.com/OWNER/spawnlab@COMMIT"
_NO_SOURCE = (
    "This spawnlab did not come from a public address, and is on no index. "
    f"The workflow stops until you set SPAWNLAB_SOURCE in it to {_AN_ADDRESS}"
)
_BY_NAME = (
    f"That workflow installs spawnlab by name, which anyone could take. Replace the name with {_AN_ADDRESS}"
)
_BEFORE_ANY_TEST = SuiteCommand((*PYTEST, "-q"), "as a guess, since no tests were found")


def init(root: Path, note: Callable[[str], None] = log.info) -> Iterator[tuple[str, bool]]:
    """Yields each file's name, and whether it was written. One that exists is kept."""
    project = project_at(root)
    suite = discover(project, platform.python_version(), _BEFORE_ANY_TEST)
    requirements = suite.requirements.attempts[0]
    for line in describe(suite.command, requirements):
        note(masker()(line))
    source = _own_source()
    values = {
        "__REQUIRES__": json.dumps(requirements.lines),
        "__COMMAND__": json.dumps(suite.command.words),
        "__PYTHON__": json.dumps(project.metadata.requires_python or ">=3.6"),
        "__SPAWNLAB__": json.dumps(source),
    }
    for name, template in _TARGETS.items():
        target = root / name
        is_new = not (target.exists() or target.is_symlink())
        if is_new:
            text = (_TEMPLATES / template).read_text(encoding="utf-8")
            write_atomically(target, re.sub("__[A-Z]+__", lambda found: values[found[0]], text))
        yield name, is_new
        if name == _WORKFLOW and is_new:
            note(f"The workflow installs {source}" if source else _NO_SOURCE)
        elif name == _WORKFLOW and target.is_file() and b'"spawnlab==' in target.read_bytes():
            note(_BY_NAME)


def _own_source() -> str:
    """The address that this spawnlab was installed from, if a runner can reach it with no password."""
    origin = json.loads(metadata.distribution("spawnlab").read_text("direct_url.json") or "{}")
    if not re.fullmatch(r"https://[^@?#]+", origin.get("url", "")):
        return ""
    inside = [f"subdirectory={origin['subdirectory']}"] if "subdirectory" in origin else []
    if control := origin.get("vcs_info"):
        address, fragment = f"{control['vcs']}+{origin['url']}@{control['commit_id']}", inside
    elif digest := origin.get("archive_info", {}).get("hashes", {}).get("sha256"):
        address, fragment = origin["url"], [f"sha256={digest}", *inside]
    else:
        return ""
    return f"spawnlab @ {address}" + ("#" + "&".join(fragment) if fragment else "")
