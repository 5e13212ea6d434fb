"""The `[tool.spawnlab]` table, which overrides what is discovered."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from spawnlab.model import Access
from spawnlab.project.requirement_lines import mistake_in
from spawnlab.project.requirements import included_file
from spawnlab.project.tables import Table

ORIGIN = "[tool.spawnlab]"
_KEYS = ("command", "with", "python", "on", "network", "writable", "no-sandbox")
_MAY_BE_EMPTY = ("with", "network", "writable", "no-sandbox")


@dataclass(frozen=True)
class Settings:
    table: Table  # for mistakes that show only later
    command: tuple[str, ...]
    requirements: tuple[str, ...] | None
    python: str
    on: tuple[str, ...]


def read_access(pyproject: Table) -> Access:
    """Reads the keys that open the sandbox. They hold for every command that is run in the project."""
    table = pyproject.table("tool", "spawnlab")
    for key in ("network", "no-sandbox"):
        if not isinstance(table.data.get(key, False), bool):
            raise table.error(key, "must be true or false")
    writable = {text: table.file.parent / Path(text).expanduser() for text in table.texts("writable")}
    for text, path in writable.items():
        if not path.exists():
            raise table.error("writable", f"names {text}, which does not exist")
    paths = tuple(path.resolve() for path in writable.values())
    return Access(table.data.get("network", False), paths, table.data.get("no-sandbox", False))


def read_settings(pyproject: Table) -> Settings:
    table = pyproject.table("tool", "spawnlab")
    for key, value in table.data.items():
        if key not in _KEYS:
            raise table.error(key, f"is an unknown key; use one of: {', '.join(_KEYS)}")
        if key == "python" and not isinstance(value, str):
            raise table.error(key, 'must be a version in quotes, such as "3.12", or a path')
        if key not in _MAY_BE_EMPTY and not (table.words(key) if key == "command" else table.texts(key)):
            raise table.error(key, "is empty")
    for requirement in table.texts("with"):
        file = included_file(requirement)
        if file and "://" not in file and not (table.file.parent / file).is_file():
            raise table.error("with", f"names {file}, which does not exist")
        if mistake := mistake_in(requirement):
            raise table.error("with", mistake)
    requirements = tuple(table.texts("with")) if "with" in table else None
    return Settings(
        table,
        tuple(table.words("command")),
        requirements,
        table.text("python").strip(),
        tuple(table.texts("on")),
    )
