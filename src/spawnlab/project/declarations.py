"""What a project says of itself."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from spawnlab.files import read_text
from spawnlab.project import layout
from spawnlab.project.files import project_files
from spawnlab.project.metadata import Ask, Metadata, read_metadata
from spawnlab.project.requirement_lines import allows, mistake_in, normalised
from spawnlab.project.settings import read_settings
from spawnlab.project.tables import Table, read_ini, read_toml

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "tox.toml", "pytest.ini")
_COMPILED = (".c", ".cc", ".cpp", ".pyx", ".rs", ".f90")


def project_root(folder: Path) -> Path:
    """The nearest folder with a project's files, looking upwards only inside a repository."""
    above = [folder.resolve(), *folder.resolve().parents]
    top = next((depth for depth, one in enumerate(above) if (one / ".git").exists()), 0)
    for depth, one in enumerate(above[: top + 1]):
        if any((one / name).is_file() for name in _PROJECT_FILES):
            return one if depth else folder
    return folder


class Project:
    def __init__(self, root: Path, ask: Ask, is_foreign: bool = False) -> None:
        """A project that `is_foreign` was fetched, and has no say in how it is run."""
        self.root, self.ask, self.is_foreign = root, ask, is_foreign
        self.pyproject = read_toml(root / "pyproject.toml")
        self.settings = read_settings(Table(self.pyproject.file) if is_foreign else self.pyproject)
        self.setup_cfg = read_ini(root / "setup.cfg")
        self.tools = self.pyproject.table("tool")

    @cached_property
    def files(self) -> list[str]:
        return project_files(self.root)

    @cached_property
    def python_files(self) -> list[str]:
        return layout.python_files(self.files)

    @cached_property
    def metadata(self) -> Metadata:
        has_a_backend = self.is_installable or "options" in self.setup_cfg  # setuptools reads that by itself
        return read_metadata(self.pyproject, has_a_backend, self.ask)

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def is_installable(self) -> bool:
        of_poetry = self.tools.table("poetry")
        if of_poetry.data.get("package-mode") is False or self.tools.table("uv").data.get("package") is False:
            return False
        is_described = of_poetry or self.pyproject.table("project") or "build-system" in self.pyproject
        return bool(is_described) or (self.root / "setup.py").is_file()

    @property
    def is_generated_in_part(self) -> bool:
        """Whether a build adds files to its package, so that the checkout alone cannot be imported."""
        scm = self.tools.table("setuptools_scm")
        hook = self.tools.table("hatch", "build", "hooks", "vcs")
        written = [scm.text("write_to"), scm.text("version_file"), hook.text("version-file")]
        packages = tuple(
            name.removesuffix("__init__.py")
            for name in self.python_files
            if name.endswith("/__init__.py") and not layout.supports_tests(name)
        )
        return (
            self.metadata.build_writes_modules
            or any(name and not (self.root / name).exists() for name in written)
            or any(name.endswith(_COMPILED) and name.startswith((*packages, "src/")) for name in self.files)
        )

    @property
    def runs_uninstalled(self) -> bool:
        """Whether its tests can import all of it from the root."""
        folders = tuple(f"{folder}/" for folder in layout.SOURCE_FOLDERS)
        is_nested = any(name.startswith(folders) for name in self.python_files)
        return not (
            self.is_installable and (is_nested or self.metadata.is_a_plugin or self.is_generated_in_part)
        )

    def allows_python(self, version: str) -> bool:
        return allows(self.metadata.requires_python, version)

    @cached_property
    def pinned_python(self) -> str:
        """The first entry of .python-version, which may also be a name that only pyenv knows."""
        file = self.root / ".python-version"
        lines = read_text(file).split("\n") if file.is_file() else []
        return next((word for line in lines for word in line.partition("#")[0].split()), "")

    @property
    def tests_require(self) -> list[str]:
        """setuptools no longer reads this key of setup.cfg."""
        text = self.setup_cfg.table("options").text("tests_require")
        lines = [line.partition("#")[0].strip() for line in text.split("\n" if "\n" in text else ";") if line]
        return [*(line for line in lines if not mistake_in(line)), *self.metadata.tests_require]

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
