"""Where a project says that its packages come from. Elsewhere, the same name may be a stranger's package."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from spawnlab.project import poetry
from spawnlab.project.requirements import normalised, package_in
from spawnlab.project.tables import Table, read_toml

PUBLIC = "pypi"  # stands for the index that the installer would use by itself


@dataclass(frozen=True)
class Indexes:
    """What Poetry's or pdm's tables say. uv reads its own."""

    in_order: tuple[str, ...] = (PUBLIC,)  # the first that has a package serves it
    by_requirement: dict[str, str] = field(default_factory=dict)  # those that must come from one index


def declared_indexes(root: Path, asked_for: list[str]) -> Indexes:
    """`asked_for` are the requirements that are installed beside the project's own."""
    pyproject = read_toml(root / "pyproject.toml")
    tools = pyproject.table("tool")
    if tools.table("poetry").items("source"):
        return _of_poetry(pyproject, asked_for)
    return _of_pdm(pyproject, asked_for) if tools.table("pdm").items("source") else Indexes()


def names_with_a_source(root: Path) -> set[str]:
    """Returns the packages that uv takes from a path, a repository or an index of their own."""
    return {
        normalised(name)
        for folder in {root, workspace_of(root)}
        for name in _uv(folder).table("sources").data
    }


def workspace_of(root: Path) -> Path:
    """Returns the top of the uv workspace that a project is a member of, or else its own folder."""
    root = root.resolve()
    for folder in root.parents:
        workspace, name = _uv(folder).table("workspace"), root.relative_to(folder).as_posix()
        is_a_member = any(fnmatch(name, pattern.strip("./")) for pattern in workspace.texts("members"))
        if is_a_member and not any(
            fnmatch(name, pattern.strip("./")) for pattern in workspace.texts("exclude")
        ):
            return folder
    return root


def folders_needed_by(root: Path) -> set[Path]:
    """Returns its own, its workspace's, and those of the packages that it takes from a path, and so on."""
    found, pending = set(), [root.resolve()]
    for folder in pending:
        if folder not in found and folder.is_dir():
            found.add(folder)
            pending += [workspace_of(folder), *((folder / path).resolve() for path in _paths_in(folder))]
    return found


def _paths_in(root: Path) -> Iterator[str]:
    tools = read_toml(root / "pyproject.toml").table("tool")
    for table in (tools.table("uv", "sources"), *_poetrys_lists(tools.table("poetry"))):
        for name in table.data:
            yield from filter(None, (fields.text("path") for fields in poetry.variants(table, name)))


def _uv(folder: Path) -> Table:
    return read_toml(folder / "pyproject.toml").table("tool", "uv")


def _poetrys_lists(tool: Table) -> list[Table]:
    groups = [tool.table("group", name, "dependencies") for name in tool.table("group").data]
    return [tool.table("dependencies"), tool.table("dev-dependencies"), *groups]


def _sources(tool: Table) -> list[Table]:
    if not all(isinstance(source, dict) for source in tool.items("source")):
        raise tool.error("source", "must be a list of tables")
    return [Table(tool.file, source, (*tool.path, "source")) for source in tool.items("source")]


def _of_poetry(pyproject: Table, asked_for: list[str]) -> Indexes:
    tool = pyproject.table("tool", "poetry")
    addresses = {source.text("name").lower(): source.text("url") or PUBLIC for source in _sources(tool)}
    by_priority: dict[str, list[str]] = {"default": [], "primary": [], "supplemental": [], "explicit": []}
    for source in _sources(tool):
        older = "default" if source.data.get("default") else "secondary" * bool(source.data.get("secondary"))
        priority = (source.text("priority") or older or "primary").replace("secondary", "supplemental")
        if priority not in by_priority:
            raise tool.error("source", f"has the unknown priority {priority!r}")
        by_priority[priority].append(source.text("url") or PUBLIC)
    # A primary source switches the public index off, unless that is listed too.
    first = by_priority["default"] + by_priority["primary"] or [PUBLIC]
    wanted, by_requirement = set(map(package_in, asked_for)), {}
    has_extras = any("[" in line for line in asked_for if not package_in(line))
    for table in _poetrys_lists(tool):
        for name in table.data:
            for fields in (one for one in poetry.variants(table, name) if "source" in one):
                if fields.text("source").lower() not in {*addresses, PUBLIC}:
                    raise table.error(
                        name, f"names the source {fields.text('source')!r}, which is not declared"
                    )
                is_always_needed = table.path == ("tool", "poetry", "dependencies")
                is_always_needed &= has_extras or not fields.data.get("optional")
                if is_always_needed or normalised(name) in wanted:
                    address = addresses.get(fields.text("source").lower(), PUBLIC)
                    by_requirement[poetry.requirement(name, fields)] = address
    return Indexes((*first, *by_priority["supplemental"]), by_requirement)


def _of_pdm(pyproject: Table, asked_for: list[str]) -> Indexes:
    sources = _sources(pyproject.table("tool", "pdm"))
    if any(source.text("type") == "find_links" or not source.text("url") for source in sources):
        raise pyproject.table("tool", "pdm").error(
            "source", "has one that is no index with a url; give a command"
        )
    public = next((source.text("url") for source in sources if source.text("name") == PUBLIC), PUBLIC)
    # pdm takes the best of all. Asking the project's own first keeps a stranger's higher version out.
    own = [source.text("url") for source in sources if source.text("name") != PUBLIC]
    by_requirement = {
        line: source.text("url")
        for source in reversed(sources)
        for line in (*pyproject.table("project").texts("dependencies"), *asked_for)
        if any(fnmatch(package_in(line) or "", normalised(one)) for one in source.texts("include_packages"))
    }
    return Indexes((*own, public), by_requirement)
