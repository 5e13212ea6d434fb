"""From a command that a project wrote down to one that runs its tests and nothing else."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from spawnlab.project.tox import ROOT, UNKNOWN

_MODULES = {
    "pytest": "pytest",
    "py.test": "pytest",
    "unittest": "unittest",
    "nose2": "nose2",
    "trial": "twisted.trial",
    "twisted.trial": "twisted.trial",
    "zope-testrunner": "zope.testrunner",
    "zope.testrunner": "zope.testrunner",
}
_SCRIPT = re.compile(r"(run_?tests?|tests?|test_\w+|\w+_tests?)\.py")
_COVERAGE_WITH_VALUE = {
    "--source",
    "--rcfile",
    "--include",
    "--omit",
    "--concurrency",
    "--data-file",
    "--context",
}
# Coverage, linters, reports, and xdist, whose workers are processes of its own. Each with a value, then without.
_DROPPED_WITH_VALUE = re.compile(
    r"--cov(-(report|config|fail-under|context))?|--coverage(-report|-config)?|--junit-?xml|--html|--basetemp"
    r"|-n|--numprocesses|--maxprocesses|--dist|--maxfail"
)
_DROPPED = re.compile(
    r"--(no-)?cov(-[\w-]+)?|--with-coverage|-n(\d+|auto|logical)|-x|--exitfirst|--self-contained-html"
    r"|--(flake8|flakes|pep8|pycodestyle|pydocstyle|pylint|mypy|black|isort|ruff)(-[\w-]+)?"
)


def direct_command(words: Sequence[str], root: Path, folder: str = "") -> list[str] | None:
    """None unless it runs tests. It was written to run in `folder`, and the result runs in `root`."""
    program, arguments = _unwrapped(list(words))
    arguments = _without_unknown(arguments)
    folder = "" if UNKNOWN in folder else posixpath.normpath(folder.replace(ROOT, "."))
    folder = folder if folder != "." and (root / folder).is_dir() else ""
    moved = [_from_root(word, root, folder) for word in arguments]
    module = _MODULES.get(posixpath.basename(program))
    if module is None:
        script, name = _from_root(program, root, folder), posixpath.basename(program)
        runs_tests = _SCRIPT.fullmatch(name) or (name == "manage.py" and arguments[:1] == ["test"])
        return ["python", script, *moved] if runs_tests and (root / script).is_file() else None
    moved = without_extras(moved) if module in ("pytest", "nose2") else moved
    names_a_path = any(os.path.lexists(root / word.partition("::")[0]) for word in moved)
    if folder and module == "pytest" and not names_a_path and "--pyargs" not in moved:
        moved.append(folder)
    elif folder and module in ("unittest", "nose2") and not names_a_path:
        moved = [*(moved or ["discover"] * (module == "unittest")), "-s", folder]
    return ["python", "-m", module, *moved]


def without_extras(arguments: Sequence[str]) -> list[str]:
    """A runner's arguments, less those for coverage, linters, reports, stopping early and parallel runs."""
    kept, rest = [], list(arguments)
    while rest:
        word = rest.pop(0)
        option, equals, _ = word.partition("=")
        if _DROPPED_WITH_VALUE.fullmatch(option):
            if not equals and rest and not rest[0].startswith("-"):
                rest.pop(0)
        elif not _DROPPED.fullmatch(option):
            kept.append(word)
    return kept


def _unwrapped(words: list[str]) -> tuple[str, list[str]]:
    """The module or script that runs in the end, and its arguments."""
    while words:
        name = posixpath.basename(words[0])
        if name in ("uv", "poetry", "pdm", "hatch", "coverage") and words[1:2] == ["run"]:
            words, with_value = words[2:], _COVERAGE_WITH_VALUE | {"--group", "--extra", "--with"}
        elif re.fullmatch(r"python[\d.]*", name) and "-c" not in words[1:2]:
            words, with_value = words[1:], {"-W", "-X"}
        else:
            return words[0], words[1:]
        while words and words[0].startswith("-"):
            words = words[2 if words[0] in with_value else 1 :]
    return "", []


def _without_unknown(arguments: list[str]) -> list[str]:
    """Less each word that holds a value of tox's own, and the option that it belongs to."""
    kept: list[str] = []
    for word in arguments:
        if UNKNOWN not in word:
            kept.append(word)
        elif kept and not word.startswith("-") and re.fullmatch(r"--[\w-]+", kept[-1]):
            kept.pop()
    return kept


def _from_root(word: str, root: Path, folder: str) -> str:
    if ROOT in word:
        return word.replace(f"{ROOT}/", "").replace(ROOT, ".") or "."
    if folder and word and os.path.lexists(root / folder / word.partition("::")[0]):
        return posixpath.normpath(posixpath.join(folder, word))
    return word
