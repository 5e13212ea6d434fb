"""What a project's tests need installed."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Any

from spawnlab.errors import InputError
from spawnlab.files import read_text

_TEST_NAMES = ("test", "tests", "testing", "dev")
_FILE_PATTERNS = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "{}-requirements.txt",
    "requirements/{}.txt",
    "{}/requirements.txt",
)


def requirements_for_tests(root: Path) -> list[str]:
    project = _pyproject(root / "pyproject.toml")
    extras = project.get("project", {}).get("optional-dependencies", ())
    extra = next((name for name in _TEST_NAMES if name in extras), None)
    group = next((name for name in _TEST_NAMES if name in project.get("dependency-groups", ())), None)
    installable = {"project", "build-system"} & set(project) or (root / "setup.py").exists()
    files = [pattern.format(name) for name in _TEST_NAMES for pattern in _FILE_PATTERNS]
    file = next((name for name in files if (root / name).is_file()), None)
    own = [f".[{extra}]" if extra else "."] if installable else []
    if not installable and (root / "requirements.txt").is_file():
        own = ["-r requirements.txt"]
    for_tests = [] if extra else [f"--group {group}"] if group else [f"-r {file}"] if file else []
    return [*own, *for_tests, "pytest"]


def _pyproject(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(file)) if file.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(file, None, f"is not valid TOML: {error}") from None
