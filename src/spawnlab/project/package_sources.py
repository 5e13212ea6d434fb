"""Where a project says that its packages come from. Elsewhere, the same name may be a stranger's package."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from spawnlab.project import poetry
from spawnlab.project.requirement_lines import extras_of
from spawnlab.project.requirements import normalised, package_in
from spawnlab.project.tables import Table, read_toml

PUBLIC = "pypi"  # stands for the index that the installer would use by itself


@dataclass(frozen=True)
class Indexes:
    """What the tables of Poetry, pdm or uv say, that uv would not find by itself."""

    in_order: tuple[str, ...] = (PUBLIC,)  # the first that has a package serves it
    by_requirement: dict[str, str] = field(default_factory=dict)  # those that must come from one index


def declared_indexes(root: Path, asked_for: list[str]) -> Indexes:
    """`asked_for` are the requirements that are installed beside the project's own."""
    pyproject = read_toml(root / "pyproject.toml")
    tools = pyproject.table("tool")
    if tools.table("poetry").items("source"):
        return _of_poetry(pyproject, asked_for)
    if tools.table("pdm").items("source") or (root / "pdm.toml").is_file():
        return _of_pdm(pyproject, asked_for)
    return _of_uv(root, asked_for)


def own_source(root: Path, line: str) -> str:
    """Returns a requirement with the folder or the address that the project gives for it, or else as it is."""
    name = package_in(line)
    if not name or "@" in line:
        return line
    of_poetry = _poetrys_lists(read_toml(root / "pyproject.toml").table("tool", "poetry"))
    for table in (*_uv_sources(root), *of_poetry):
        for key in (key for key in table.data if normalised(key) == name):
            fields, folder = poetry.variants(table, key)[0], table.file.parent
            extras = f"[{','.join(extras_of(line))}]" if extras_of(line) else ""
            if fields.data.get("workspace"):
                return _relative(_member(workspace_of(root), name, fields), root) + extras
            if "path" in fields:
                return _relative(folder / fields.text("path"), root) + extras
            if "git" in fields or "url" in fields:
                return poetry.requirement(name, fields)
    return line


def _relative(path: Path, root: Path) -> str:
    return f"./{Path(os.path.relpath(path.resolve(), root.resolve())).as_posix()}"


def _member(top: Path, name: str, fields: Table) -> Path:
    for pattern in (".", *_uv(top).table("workspace").texts("members")):
        for folder in [top] if pattern == "." else top.glob(pattern):
            if normalised(read_toml(folder / "pyproject.toml").table("project").text("name")) == name:
                return folder
    raise fields.error("workspace", "is set, but the workspace has no such member")


def _uv_sources(root: Path) -> list[Table]:
    return [_uv(folder).table("sources") for folder in dict.fromkeys([root, workspace_of(root)])]


def _of_uv(root: Path, asked_for: list[str]) -> Indexes:
    """uv ties only a project's own requirements to an index, and not the same name on its command line."""
    declared = [one for folder in (workspace_of(root), root) for one in _uv(folder).items("index")]
    addresses = {one.get("name"): one.get("url") for one in declared if isinstance(one, dict)}
    by_name = {
        normalised(name): address
        for table in reversed(_uv_sources(root))
        for name in table.data
        for fields in poetry.variants(table, name)
        if "index" in fields and "marker" not in fields and (address := addresses.get(fields.text("index")))
    }
    named = ((line, package_in(line)) for line in asked_for if "@" not in line)
    return Indexes(by_requirement={line: by_name[name] for line, name in named if name in by_name})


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
        older = next((flag for flag in ("default", "secondary") if source.data.get(flag)), "")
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
    configured = read_toml(pyproject.file.with_name("pdm.toml")).table("pypi")  # by `pdm config --local`
    named = (source.text("url") for source in sources if source.text("name") == PUBLIC)
    public = next(named, configured.text("url") or PUBLIC)
    # pdm takes the best of all. Asking the project's own first keeps a stranger's higher version out.
    own = [source.text("url") for source in sources if source.text("name") != PUBLIC]
    own += [one["url"] for one in configured.data.values() if isinstance(one, dict) and "url" in one]
    by_requirement = {
        line: source.text("url")
        for source in reversed(sources)
        for line in (*pyproject.table("project").texts("dependencies"), *asked_for)
        if any(fnmatch(package_in(line) or "", normalised(one)) for one in source.texts("include_packages"))
    }
    return Indexes((*own, public), by_requirement)
