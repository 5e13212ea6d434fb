"""What a project says of itself in pyproject.toml, setup.cfg and setup.py."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spawnlab.files import read_text
from spawnlab.project import layout, poetry
from spawnlab.project.files import project_files
from spawnlab.project.requirement_lines import lines_of, mistake_in, normalised
from spawnlab.project.settings import read_settings
from spawnlab.project.setup_script import setup_arguments
from spawnlab.project.tables import Table, read_ini, read_toml

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "tox.toml", "pytest.ini")
_COMPILED = (".c", ".cc", ".cpp", ".pyx", ".rs", ".f90")


@dataclass(frozen=True)
class RequiredPython:
    specifier: str = ""
    origin: str = ""

    def allows(self, version: str) -> bool:
        from packaging.specifiers import SpecifierSet

        return SpecifierSet(self.specifier).contains(version, prereleases=True)


def project_root(folder: Path) -> Path:
    """The nearest folder with a project's files, looking upwards only inside a repository."""
    above = [folder.resolve(), *folder.resolve().parents]
    top = next((depth for depth, one in enumerate(above) if (one / ".git").exists()), 0)
    for depth, one in enumerate(above[: top + 1]):
        if any((one / name).is_file() for name in _PROJECT_FILES):
            return one if depth else folder
    return folder


class Project:
    def __init__(self, root: Path, is_foreign: bool = False) -> None:
        """A project that `is_foreign` was fetched, and has no say in how it is run."""
        self.root, self.is_foreign = root, is_foreign
        self.pyproject = read_toml(root / "pyproject.toml")
        self.settings = read_settings(Table(self.pyproject.file) if is_foreign else self.pyproject)
        self.setup_cfg = read_ini(root / "setup.cfg")
        arguments = setup_arguments(root / "setup.py")
        self.setup_py, self.setup_py_is_opaque = arguments or {}, arguments is None
        self.tools = self.pyproject.table("tool")
        self._standard = self.pyproject.table("project")
        self._poetry = self.tools.table("poetry")
        self._options = self.setup_cfg.table("options")

    @cached_property
    def files(self) -> list[str]:
        return project_files(self.root)

    @cached_property
    def python_files(self) -> list[str]:
        return layout.python_files(self.files)

    @cached_property
    def name(self) -> str:
        tables = (self._standard, self._poetry, self.setup_cfg.table("metadata"))
        return normalised(next(filter(None, (table.text("name") for table in tables)), self._literal("name")))

    @property
    def is_installable(self) -> bool:
        if (
            self._poetry.data.get("package-mode") is False
            or self.tools.table("uv").data.get("package") is False
        ):
            return False
        described = self._standard or self._poetry or "build-system" in self.pyproject
        return bool(described) or (self.root / "setup.py").is_file()

    @property
    def is_generated_in_part(self) -> bool:
        """Whether a build adds files to its package, so that the checkout alone cannot be imported."""
        scm = self.tools.table("setuptools_scm")
        hook = self.tools.table("hatch", "build", "hooks", "vcs")
        in_script = self.setup_py.get("use_scm_version")
        written = [scm.text("write_to"), scm.text("version_file"), hook.text("version-file")]
        written += [in_script.get("write_to") or ""] if isinstance(in_script, dict) else []
        packages = tuple(
            name.removesuffix("__init__.py")
            for name in self.python_files
            if name.endswith("/__init__.py") and not layout.supports_tests(name)
        )
        return any(
            isinstance(name, str) and name and not (self.root / name).exists() for name in written
        ) or any(name.endswith(_COMPILED) and name.startswith((*packages, "src/")) for name in self.files)

    @property
    def runs_uninstalled(self) -> bool:
        """Whether its tests can import all of it from the root."""
        folders = tuple(f"{folder}/" for folder in layout.SOURCE_FOLDERS)
        is_nested = any(name.startswith(folders) for name in self.python_files)
        has_entry_points = (
            "entry-points" in self._standard
            or "plugins" in self._poetry
            or set(self.setup_cfg.table("options.entry_points").data) - {"console_scripts"}
            or set(self.setup_py.get("entry_points") or ()) - {"console_scripts"}
        )
        return not (self.is_installable and (is_nested or has_entry_points or self.is_generated_in_part))

    @cached_property
    def required_python(self) -> RequiredPython:
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        script = Table(self.root / "setup.py", {"python_requires": self._literal("python_requires")})
        for table, key in (
            (self._standard, "requires-python"),
            (self._poetry.table("dependencies"), "python"),
            (self._options, "python_requires"),
            (script, "python_requires"),
        ):
            if text := poetry.specifier(table.text(key)) if key == "python" else table.text(key).strip():
                try:
                    return RequiredPython(str(SpecifierSet(text)), f"{key} in {table.file.name}")
                except InvalidSpecifier:
                    raise table.error(key, f"is {text!r}, which is not a condition such as '>=3.9'") from None
        return RequiredPython()

    @cached_property
    def pinned_python(self) -> str:
        """The first entry of .python-version, which may also be a name that only pyenv knows."""
        file = self.root / ".python-version"
        lines = read_text(file).split("\n") if file.is_file() else []
        return next((word for line in lines for word in line.partition("#")[0].split()), "")

    @cached_property
    def dependencies(self) -> list[str]:
        return [
            *requirements_at(self._standard, "dependencies"),
            *poetry.requirements(self._poetry.table("dependencies")),
            *self._in_setup_cfg(self._options, "install_requires"),
            *_listed(self.setup_py.get("install_requires")),
        ]

    @property
    def tests_require(self) -> list[str]:
        return [
            *self._in_setup_cfg(self._options, "tests_require"),
            *_listed(self.setup_py.get("tests_require")),
        ]

    @cached_property
    def extras(self) -> dict[str, list[str] | None]:
        """None for one whose contents only a build can tell."""
        in_script = self.setup_py.get("extras_require")
        found: dict[str, list[str] | None] = {
            name: None if value is None else _listed(value)
            for name, value in (in_script.items() if isinstance(in_script, dict) else ())
        }
        found |= dict.fromkeys(self._poetry.table("extras").data)
        found |= dict.fromkeys(self.tools.table("setuptools", "dynamic", "optional-dependencies").data)
        in_cfg = self.setup_cfg.table("options.extras_require")
        found |= {name: self._in_setup_cfg(in_cfg, name) for name in in_cfg.data}
        for table in (
            self.tools.table("flit", "metadata", "requires-extra"),
            self._standard.table("optional-dependencies"),
        ):
            found |= {name: requirements_at(table, name) for name in table.data}
        return {normalised(name): lines for name, lines in found.items()}

    def group(self, name: str, above: tuple[str, ...] = ()) -> list[str]:
        """A standard dependency group, with those that it includes."""
        groups = self.pyproject.table("dependency-groups")
        known = {normalised(key): key for key in groups.data}
        key, found = known.get(normalised(name), name), []
        for item in groups.items(key):
            included = item.get("include-group") if isinstance(item, dict) else None
            if isinstance(included, str):
                if normalised(included) not in known or known[normalised(included)] in (*above, key):
                    raise groups.error(key, f"includes {included!r}, which is unknown or includes it in turn")
                found += self.group(included, (*above, key))
            elif (
                mistake := mistake_in(item)
                if isinstance(item, str)
                else "must hold strings and include-groups"
            ):
                raise groups.error(key, mistake)
            else:
                found.append(item)
        return found

    def _literal(self, keyword: str) -> str:
        value = self.setup_py.get(keyword)
        return value if isinstance(value, str) else ""

    def _in_setup_cfg(self, section: Table, key: str) -> list[str]:
        text = section.text(key).strip()
        if text.startswith("file:"):
            files = [self.root / name.strip() for name in text.removeprefix("file:").split(",")]
            return [line for file in files if file.is_file() for line in lines_of(file, self.root)]
        # On one line, setuptools takes a semicolon to separate requirements.
        lines = _listed(text if "\n" in section.text(key) else text.split(";"))
        return [line for line in lines if not mistake_in(line)]


def requirements_at(table: Table, key: str) -> list[str]:
    for line in table.texts(key):
        if mistake := mistake_in(line):
            raise table.error(key, mistake)
    return table.texts(key)


def _listed(value: Any) -> list[str]:
    lines = value.split("\n") if isinstance(value, str) else value if isinstance(value, list) else []
    return [text for line in lines if (text := line.partition(" #")[0].strip()) and not text.startswith("#")]
