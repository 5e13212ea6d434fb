"""A project's TOML and INI files as tables, whose mistakes are reported by file and line."""

from __future__ import annotations

import configparser
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spawnlab.errors import InputError
from spawnlab.files import read_text


@dataclass(frozen=True)
class Table:
    """A file that does not exist, and a key that is missing, give what is empty."""

    file: Path
    data: Mapping[str, Any] = field(default_factory=dict)
    path: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.data)

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def table(self, key: str, *deeper: str) -> Table:
        value = self.data.get(key, {})
        if not isinstance(value, Mapping):
            raise self.error(key, "must be a table")
        inner = Table(self.file, value, (*self.path, key))
        return inner.table(*deeper) if deeper else inner

    def text(self, key: str) -> str:
        value = self.data.get(key, "")
        if not isinstance(value, str):
            raise self.error(key, "must be a string")
        return value

    def items(self, key: str) -> list[Any]:
        value = self.data.get(key, [])
        if not isinstance(value, list):
            raise self.error(key, "must be a list")
        return value

    def texts(self, key: str) -> list[str]:
        """A list of strings, or the lines of one."""
        value = self.data.get(key, [])
        found = value.splitlines() if isinstance(value, str) else value
        if not isinstance(found, list) or not all(isinstance(item, str) for item in found):
            raise self.error(key, "must be a list of strings")
        return [item.strip() for item in found if item.strip()]

    def words(self, key: str) -> list[str]:
        """A list of strings, or one that is split as a shell would."""
        value = self.data.get(key, [])
        if not isinstance(value, str):
            self.texts(key)
            return list(value)
        try:
            return shlex.split(value)
        except ValueError as error:
            raise self.error(key, f"cannot be split into words: {error}") from None

    def error(self, key: str, problem: str) -> InputError:
        path = (*self.path, key)
        line = (_toml_line if self.file.suffix == ".toml" else _ini_line)(read_text(self.file), path)
        return InputError(self.file, line, f"{'.'.join(path)} {problem}")


def read_toml(file: Path) -> Table:
    try:
        return Table(file, tomllib.loads(read_text(file)) if file.is_file() else {})
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).rpartition(" (at ")
        numbered = re.match(r"line (\d+)", place)
        line = int(numbered[1]) if numbered else len(read_text(file).splitlines())
        raise InputError(file, line, f"is not valid TOML: {problem}") from None


def read_ini(file: Path) -> Table:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(read_text(file) if file.is_file() else "")
    except configparser.MissingSectionHeaderError as error:
        raise InputError(file, error.lineno, "has text before its first [section]") from None
    except configparser.ParsingError as error:
        line = error.errors[0][0]
        raise InputError(file, line, "is neither a [section] nor `key = value`") from None
    return Table(file, {name: dict(parser[name]) for name in parser.sections()})


def _toml_line(text: str, path: tuple[str, ...]) -> int | None:
    """tomllib keeps no lines. A key stands on the last line that names it and has all of it still to come."""
    lines = text.split("\n")
    for index in reversed([index for index, line in enumerate(lines) if path[-1] in line]):
        try:
            before: Any = tomllib.loads("\n".join(lines[:index]))
        except tomllib.TOMLDecodeError:
            continue  # this line is inside a value
        for key in path:
            before = before.get(key) if isinstance(before, dict) else None
        if before is None:
            return index + 1
    return None


def _ini_line(text: str, path: tuple[str, ...]) -> int | None:
    section = "".join(rf"^\[{re.escape(name)}\].*?" for name in path[:-1])
    found = re.search(
        rf"{section}^[ \t]*{re.escape(path[-1])}[ \t]*[=:]", text, re.MULTILINE | re.DOTALL | re.IGNORECASE
    )
    return text.count("\n", 0, found.end()) + 1 if found else None
