"""`init`: the workflow that checks a repository on GitHub."""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import InputError, UsageError
from spawnlab.files import write_atomically
from spawnlab.project.discovery import describe, discover
from spawnlab.results.masking import masker
from spawnlab.steps.asking import project_at

WORKFLOW = ".github/workflows/spawnlab.yml"
_TEMPLATE = Path(__file__).parent / "templates/workflow.yml"
_AN_ADDRESS = "an address such as git+https://github.com/OWNER/spawnlab@COMMIT"
_NO_SOURCE = (
    "This spawnlab did not come from a public address, and is on no index. "
    f"The workflow stops until you set SPAWNLAB_SOURCE in it to {_AN_ADDRESS}"
)
_BY_NAME = (
    f"That workflow installs spawnlab by name, which anyone could take. Replace the name with {_AN_ADDRESS}"
)


def init(root: Path, note: Callable[[str], None] = log.info) -> bool:
    """Writes the workflow unless there is one, and returns whether it did."""
    target = root / WORKFLOW
    if target.exists() or target.is_symlink():
        if target.is_file() and b'"spawnlab==' in target.read_bytes():
            note(_BY_NAME)
        return False
    for line in _what_it_will_run(root):
        note(masker()(line))
    source = _own_source()
    write_atomically(
        target, _TEMPLATE.read_text(encoding="utf-8").replace("__SPAWNLAB__", json.dumps(source))
    )
    note(f"The workflow installs {source}" if source else _NO_SOURCE)
    return True


def _what_it_will_run(root: Path) -> list[str]:
    try:
        suite = discover(project_at(root), platform.python_version())
    except InputError:
        raise
    except UsageError as error:
        return [f"Note: {error}"]
    return describe(suite.command, suite.requirements.attempts[0])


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
