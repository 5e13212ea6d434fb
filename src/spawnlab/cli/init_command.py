"""Write a matrix file, a scenario that runs this project's tests, and a workflow. Nothing is overwritten."""

from __future__ import annotations

import argparse
import json
import re
import tomllib
from importlib import metadata
from pathlib import Path
from typing import Any

from spawnlab import __version__
from spawnlab.cli.console import say
from spawnlab.errors import ExitStatus, InputError
from spawnlab.files import read_text, write_atomically

_TEMPLATES = Path(__file__).parent / "templates"
_TARGETS = {
    "matrix.yaml": "matrix.yaml",
    "scenarios/test-suite.yaml": "test-suite.yaml",
    ".github/workflows/spawnlab.yml": "workflow.yml",
}
_TEST_NAMES = ("test", "tests", "testing", "dev")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> ExitStatus:
    values = {
        "__REQUIRES__": json.dumps(_test_requirements()),
        "__SPAWNLAB__": json.dumps(_own_requirement()),
    }
    for name, template in _TARGETS.items():
        target = Path(name)
        if target.exists() or target.is_symlink():
            say(f"kept   {name}, which exists")
            continue
        text = (_TEMPLATES / template).read_text(encoding="utf-8")
        write_atomically(target, re.sub("__[A-Z]+__", lambda found: values[found[0]], text))
        say(f"wrote  {name}")
    say("Check `requires` and `command` in scenarios/test-suite.yaml, then try: spawnlab run")
    return ExitStatus.OK


def _test_requirements() -> list[str]:
    project = _pyproject()
    extra = next(
        (name for name in _TEST_NAMES if name in project.get("project", {}).get("optional-dependencies", ())),
        None,
    )
    group = next((name for name in _TEST_NAMES if name in project.get("dependency-groups", ())), None)
    installable = {"project", "build-system"} & set(project) or Path("setup.py").exists()
    patterns = (
        "requirements-{}.txt",
        "requirements_{}.txt",
        "{}-requirements.txt",
        "requirements/{}.txt",
        "{}/requirements.txt",
    )
    files = [pattern.format(name) for name in _TEST_NAMES for pattern in patterns]
    file = next((name for name in files if Path(name).is_file()), None)
    own = [f".[{extra}]" if extra else "."] if installable else []
    if not installable and Path("requirements.txt").is_file():
        own = ["-r requirements.txt"]
    for_tests = [] if extra else [f"--group {group}"] if group else [f"-r {file}"] if file else []
    return [*own, *for_tests, "pytest"]


def _pyproject() -> dict[str, Any]:
    file = Path("pyproject.toml")
    try:
        return tomllib.loads(read_text(file)) if file.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(file, None, f"is not valid TOML: {error}") from None


def _own_requirement() -> str:
    """The workflow installs the spawnlab that wrote it: from the same git address, if that is public."""
    origin = json.loads(metadata.distribution("spawnlab").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and re.match(r"https://[^@]+$", origin["url"]):
        return f"spawnlab @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return f"spawnlab=={__version__}"
