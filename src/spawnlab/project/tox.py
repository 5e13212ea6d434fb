"""The tox environment that tests a project on one Python, as far as its files tell without running tox."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spawnlab.debug import log
from spawnlab.project.declarations import Project
from spawnlab.project.tables import Table, read_ini, read_toml

ROOT = "\0root"  # stands for {toxinidir} in a command or a folder
UNKNOWN = "\0unknown"  # and for what only tox can tell, such as {envtmpdir}
_SECTIONS = ("test", "tests", "py", "unit", "unittest", "pytest")
_CONDITION = re.compile(r"([\w!{},.-]+(?:\s*,\s*[\w!{},.-]+)*):(?:\s+(.*)|$)")
_INNERMOST = re.compile(r"(?<!\\)\{([^{}]*)\}")
_PYTHON_FACTOR = re.compile(r"py(py)?[\d.]*t?|\d\.\d+t?")
_UNUSUAL_FACTOR = re.compile(r"main$|master$|dev|git|nightly|pre$|^min|oldest|lowest")
_MAX_DEPTH = 10


@dataclass(frozen=True)
class ToxEnvironment:
    origin: str
    deps: list[str]
    extras: list[str]
    groups: list[str]
    commands: list[list[str]]
    folder: str  # where the commands run
    variables: dict[str, str]


def tox_environments(project: Project, python: str) -> Iterator[ToxEnvironment]:
    """Those that may run the tests, the likeliest first."""
    pyproject = project.tools.table("tox")
    legacy = "legacy_tox_ini" in pyproject
    for ini in (
        read_ini(project.root / "tox.ini"),
        project.setup_cfg if "tox:tox" in project.setup_cfg else None,
        pyproject.embedded_ini("legacy_tox_ini") if legacy else None,
    ):
        if ini and any(name.startswith("testenv") for name in ini.data):
            yield from _from_ini(ini, python)
            return
    yield from _from_toml(pyproject or read_toml(project.root / "tox.toml"))


def _from_ini(ini: Table, python: str) -> Iterator[ToxEnvironment]:
    core = ini.table("tox") or ini.table("tox:tox")
    factors = _factors(core.text("envlist") or core.text("env_list"), python)
    sections = {
        expanded: name for name in ini.data for expanded in _expanded(name) if name.startswith("testenv:")
    }
    own = [name for name in sections if set(name.removeprefix("testenv:").split("-")) <= factors]
    for name in [*own, "testenv", *(f"testenv:{name}" for name in _SECTIONS)]:
        if (section := sections.get(name, name)) in ini:
            reader = _IniReader(ini, section, factors | {name.partition(":")[2]})
            yield ToxEnvironment(
                f"[{section}] in {ini.file.name}",
                _as_requirements(reader.lines("deps")),
                [name for line in reader.lines("extras") for name in re.findall(r"[\w.-]+", line)],
                [name for line in reader.lines("dependency_groups") for name in re.findall(r"[\w.-]+", line)],
                [_split(line) for line in reader.lines("commands")],
                "".join(reader.lines("changedir", "change_dir")[:1]),
                dict(re.findall(r"(?m)^(\w+) *= *(.*)", "\n".join(reader.lines("setenv", "set_env")))),
            )


def _factors(envlist: str, python: str) -> set[str]:
    """This Python's, and the others of the plainest and latest environment that is listed for it."""
    major, minor = python.split(".")[:2]
    own = {"py", f"py{major}", f"py{major}{minor}", f"py{major}.{minor}", f"{major}.{minor}"}
    entries = re.findall(r"(?:[^,\s{]|\{[^}]*\})+", re.sub(r"#.*", "", envlist))
    listed = [set(name.split("-")) for entry in entries for name in _expanded(entry)]
    fitting = [one for one in listed if one & own] or [
        one for one in listed if any(map(_PYTHON_FACTOR.fullmatch, one))
    ]
    others = [{factor for factor in one if not _PYTHON_FACTOR.fullmatch(factor)} for one in reversed(fitting)]
    return own | min(others, key=lambda one: (any(map(_UNUSUAL_FACTOR.search, one)), len(one)), default=set())


def _expanded(text: str) -> list[str]:
    """`py3{9,10}` and `py3{9-10}` are both py39 and py310."""
    found = _INNERMOST.search(text)
    if not found:
        return [text]
    choices: list[str] = []
    for choice in map(str.strip, found[1].split(",")):
        span = re.fullmatch(r"(\d{1,3})-(\d{1,3})", choice)
        choices += map(str, range(int(span[1]), int(span[2]) + 1)) if span else [choice]
    return [name for one in choices for name in _expanded(text[: found.start()] + one + text[found.end() :])]


@dataclass(frozen=True)
class _IniReader:
    ini: Table
    section: str
    factors: set[str]

    def lines(self, *keys: str) -> list[str]:
        """Of a key under any of its spellings. A section has those of [testenv] that it does not set."""
        for section in (self.section, "testenv"):
            for key in keys:
                if key in self.ini.table(section):
                    return [line.strip() for line in self._value(section, key, 0).split("\n") if line.strip()]
        return []

    def _value(self, section: str, key: str, depth: int) -> str:
        text = re.sub(r"\\\n", " ", re.sub(r"(?m)[ \t]+#.*$", "", self.ini.table(section).text(key)))
        kept = []
        for line in text.split("\n"):
            condition = _CONDITION.fullmatch(line.strip())
            if not condition or condition[1].count("{") != condition[1].count("}"):
                kept.append(line)
            elif self._holds(condition[1]):
                kept.append(condition[2] or "")
        text = "\n".join(kept).strip()
        while found := _INNERMOST.search(text):
            text = text[: found.start()] + self._replacement(found[1], section, depth) + text[found.end() :]
        return text

    def _holds(self, condition: str) -> bool:
        return any(
            all(
                (factor.lstrip("!") in self.factors) != factor.startswith("!")
                for factor in one.strip().split("-")
            )
            for expanded in _expanded(condition)
            for one in expanded.split(",")
        )

    def _replacement(self, name: str, section: str, depth: int) -> str:
        if reference := re.fullmatch(r"\[([^\]]+)\]([\w-]+)", name):
            if depth > _MAX_DEPTH:
                raise self.ini.table(section).error(reference[2], "refers to itself")
            return self._value(reference[1], reference[2].lower(), depth + 1)
        return _substitute(name)


def _substitute(name: str) -> str:
    kind, _, rest = name.partition(":")
    if kind in ("posargs", "env"):  # their defaults
        return rest if kind == "posargs" else rest.partition(":")[2]
    known = {"toxinidir": ROOT, "toxroot": ROOT, "envpython": "python", "basepython": "python", "/": "/"}
    return (known | {"envbindir": "bin", ":": ":"}).get(name.replace("_", ""), UNKNOWN)


def _split(command: str) -> list[str]:
    try:
        # A leading - or ! says what tox makes of the exit status.
        return shlex.split(command.lstrip("-! "))
    except ValueError as error:
        log.debug("tox's command %r is skipped: %s", command, error)
        return []


def _as_requirements(deps: list[str]) -> list[str]:
    return [line.replace(f"{ROOT}/", "./").replace(ROOT, ".") for line in deps if UNKNOWN not in line]


def _from_toml(tox: Table) -> Iterator[ToxEnvironment]:
    base = tox.table("env_run_base")
    for own in (base, *(tox.table("env", name) for name in _SECTIONS)):
        if own:
            fields = Table(own.file, {**base.data, **own.data}, own.path)
            variables = fields.data["set_env"] if isinstance(fields.data.get("set_env"), dict) else {}
            yield ToxEnvironment(
                f"[{'.'.join(own.path)}] in {own.file.name}",
                _as_requirements(_flattened(fields.data.get("deps"), tox)),
                _flattened(fields.data.get("extras"), tox),
                _flattened(fields.data.get("dependency_groups"), tox),
                [_flattened(command, tox) for command in fields.items("commands")],
                "".join(_flattened(fields.data.get("change_dir"), tox)),
                {name: "".join(_flattened(value, tox)) for name, value in variables.items()},
            )


def _flattened(value: Any, tox: Table, depth: int = 0) -> list[str]:
    if isinstance(value, str):
        while found := _INNERMOST.search(value):
            value = value[: found.start()] + _substitute(found[1]) + value[found.end() :]
        return [line for line in value.split("\n") if line]
    if isinstance(value, list):
        return [text for item in value for text in _flattened(item, tox, depth)]
    if not isinstance(value, dict) or depth > _MAX_DEPTH:
        return []
    if value.get("replace") != "ref":
        return _flattened(value.get("default"), tox, depth)
    reference = Table(tox.file, value, tox.path)
    path = reference.texts("of") or ["env", reference.text("env"), reference.text("key")]
    *tables, key = path[len(tox.path) :] if tuple(path[:2]) == tox.path and path[2:] else path
    return _flattened((tox.table(*tables) if tables else tox).data.get(key), tox, depth + 1)
