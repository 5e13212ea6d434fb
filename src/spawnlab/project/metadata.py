"""A project's name, requirements and extras: from its standard table, from poetry-core, or from its build backend."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from email import message_from_string
from pathlib import Path
from typing import Any

from spawnlab.errors import HarnessError
from spawnlab.files import read_text
from spawnlab.project import poetry
from spawnlab.project.requirement_lines import mistake_in, normalised
from spawnlab.project.tables import Table

# Runs one of `project/scripts` with these arguments and these packages, and returns its answer.
Ask = Callable[[str, Sequence[str], Sequence[str]], Any]

_NEEDED = {"dependencies", "optional-dependencies", "requires-python", "entry-points"}
_OF_AN_EXTRA = re.compile(r"""( and )?extra == ['"](?P<name>[\w.-]+)['"](?(1)|( and )?)""")


@dataclass(frozen=True)
class Metadata:
    name: str = ""
    requires_python: str = ""
    dependencies: Sequence[str] = ()
    extras: dict[str, list[str]] = field(default_factory=dict)
    is_a_plugin: bool = False  # it has entry points other than scripts
    tests_require: Sequence[str] = ()
    build_writes_modules: bool = False
    problem: str = ""  # why the backend could not be asked


def read_metadata(pyproject: Table, has_a_backend: bool, ask: Ask) -> Metadata:
    standard, of_poetry = pyproject.table("project"), pyproject.table("tool", "poetry")
    is_stated = standard and _NEEDED.isdisjoint(standard.texts("dynamic"))
    if is_stated or of_poetry or not has_a_backend:
        return _stated(standard, of_poetry)
    try:
        return _from_the_backend(pyproject.table("build-system"), ask)
    except HarnessError as error:
        return replace(_as_released(pyproject.file.parent), problem=str(error))


def requirements_at(table: Table, key: str) -> list[str]:
    for line in table.texts(key):
        if mistake := mistake_in(line):
            raise table.error(key, mistake)
    return table.texts(key)


def _stated(standard: Table, of_poetry: Table) -> Metadata:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    python, optional = standard.text("requires-python"), standard.table("optional-dependencies")
    try:
        SpecifierSet(python)
    except InvalidSpecifier:
        raise standard.error(
            "requires-python", f"is {python!r}, which is not a condition such as '>=3.9'"
        ) from None
    extras = poetry.extras(of_poetry) | {name: requirements_at(optional, name) for name in optional.data}
    return Metadata(
        normalised(standard.text("name") or of_poetry.text("name")),
        python or poetry.required_python(of_poetry.table("dependencies")),
        [*requirements_at(standard, "dependencies"), *poetry.requirements(of_poetry.table("dependencies"))],
        {normalised(name): lines for name, lines in extras.items()},
        "entry-points" in standard or "plugins" in of_poetry,
    )


def _from_the_backend(build: Table, ask: Ask) -> Metadata:
    backend = [
        build.text("build-backend") or "setuptools.build_meta:__legacy__",
        *build.texts("backend-path"),
    ]
    needs = build.texts("requires") + ([] if "build-backend" in build else ["setuptools"])
    needs += ask("ask_backend", ["needs", *backend], needs)
    answer = ask("ask_backend", ["metadata", *backend], needs)
    groups = set(re.findall(r"(?m)^\[(.*)\]", answer["entry_points"]))
    return replace(
        _from_headers(answer["headers"]),
        is_a_plugin=bool(groups - {"console_scripts", "gui_scripts"}),
        tests_require=[line.strip() for line in answer["tests_require"] if not mistake_in(line.strip())],
        build_writes_modules=answer["writes_modules"],
    )


def _as_released(root: Path) -> Metadata:
    """Returns what a source package has kept of the build that made it."""
    return _from_headers(read_text(root / "PKG-INFO")) if (root / "PKG-INFO").is_file() else Metadata()


def _from_headers(text: str) -> Metadata:
    headers = message_from_string(text)
    lists: dict[str, list[str]] = {normalised(name): [] for name in headers.get_all("Provides-Extra", ())}
    for line in headers.get_all("Requires-Dist", ()):
        extra = _OF_AN_EXTRA.search(line)
        lists.setdefault(normalised(extra["name"]) if extra else "", []).append(
            _OF_AN_EXTRA.sub("", line).strip("; ")
        )
    dependencies = lists.pop("", [])
    return Metadata(
        normalised(headers.get("Name", "")), headers.get("Requires-Python", ""), dependencies, lists
    )
