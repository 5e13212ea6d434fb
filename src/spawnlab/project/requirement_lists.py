"""The lists of requirements that a project keeps: extras, groups, files, and those of its tools."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from spawnlab.project import poetry
from spawnlab.project.declarations import Project
from spawnlab.project.metadata import requirements_at
from spawnlab.project.package_sources import own_source
from spawnlab.project.requirement_lines import extras_of, lines_of, name_of, normalised
from spawnlab.project.requirements import included_file, path_in, words
from spawnlab.project.suite_command import SuiteCommand
from spawnlab.project.tox import ToxEnvironment
from spawnlab.project.workflows import installed_for_tests

_TEST_NAMES = ("test", "tests", "testing", "hatch-test")
_DEVELOPMENT_NAMES = ("dev", "develop", "development", "default", "ci")
_FILE_PATTERNS = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "requirements.{}.txt",
    "{}-requirements.txt",
    "{}_requirements.txt",
    "requirements/{}.txt",
    "{}/requirements.txt",
)


@dataclass(frozen=True)
class RequirementList:
    origin: str
    lines: Sequence[str]
    reference: str | None = None  # the one requirement that stands for all its lines


def for_tests(project: Project, command: SuiteCommand) -> list[RequirementList]:
    return (
        _from_tox(project, command.tox)
        or _named(project, _TEST_NAMES)
        or _from_tox(project, command.unused_tox)
        or _from_a_workflow(project)
    )


def for_development(project: Project) -> list[RequirementList]:
    """Beside a project's own metadata, a requirements.txt is one of these."""
    plain = _plain_file(project) if project.is_installable or project.metadata.dependencies else None
    named = _named(project, _DEVELOPMENT_NAMES)
    # A requirements-dev.txt is mostly meant to go on top of it.
    is_beside = plain and all(
        one.origin.endswith(".txt") and plain.reference not in one.lines for one in named
    )
    return [*named, plain] if plain and is_beside else named


def every_line(project: Project) -> list[str]:
    """Returns what any of its extras, groups and well-known files lists."""
    names = [
        *_TEST_NAMES,
        *_DEVELOPMENT_NAMES,
        *project.metadata.extras,
        *project.pyproject.table("dependency-groups").data,
    ]
    lists = [one for name in dict.fromkeys(names) for one in _lists_called(project, name)]
    lines = [line for one in (*lists, _plain_file(project)) if one for line in one.lines]
    return [line for line in lines if own_source(project.root, line) == line]


def in_the_plain_file(project: Project) -> Sequence[str]:
    plain = _plain_file(project)
    return plain.lines if plain else ()


def for_running(project: Project) -> RequirementList:
    declared = RequirementList("its dependencies", project.metadata.dependencies)
    return declared if project.metadata.dependencies else _plain_file(project) or declared


def _plain_file(project: Project) -> RequirementList | None:
    return _file(project, "requirements.txt") if (project.root / "requirements.txt").is_file() else None


def _from_tox(project: Project, tox: ToxEnvironment | None) -> list[RequirementList]:
    if tox is None:
        return []
    lists = [_extra(project, name) for name in tox.extras]
    lists += [_group(project, name) for name in tox.groups]
    return [replace(one, origin=tox.origin) for one in [*lists, *_lists_in(project, tox.deps)] if one.lines]


def _from_a_workflow(project: Project) -> list[RequirementList]:
    for name, lines in installed_for_tests(project.root):
        if lists := _lists_in(project, lines):
            return [replace(one, origin=f"the workflow {name}") for one in lists]
    return []


def _lists_in(project: Project, lines: Sequence[str]) -> list[RequirementList]:
    """Returns a list for each of pip's requirements. A file that is missing has none: sdists often leave them out."""
    lists = []
    for line in lines:
        (option, *value), name, path = words(line), included_file(line), path_in(line)
        if (local := name or path) and "://" not in local and not (project.root / local).exists():
            continue
        if name and "://" not in name and option in ("-r", "--requirement"):
            lists.append(_file(project, name))
        elif option == "--group":
            lists += [_group(project, group) for group in value]
        elif path in (".", "./"):
            lists += [_extra(project, extra) for extra in extras_of(line)]
        else:
            lists.append(RequirementList("", [line]))
    return [one for one in lists if one.lines]


def _named(project: Project, names: Sequence[str]) -> list[RequirementList]:
    """Every list that goes by the first of these names to have one."""
    for name in names:
        if found := [one for one in _lists_called(project, name) if one.lines]:
            return found
    return []


def _lists_called(project: Project, name: str) -> Iterator[RequirementList]:
    if name in project.metadata.extras:
        yield _extra(project, name)
    yield _group(project, name)
    tools, hatch = project.tools, project.tools.table("hatch", "envs", name)
    yield RequirementList(
        f"poetry's {name} group", poetry.requirements(tools.table("poetry", "group", name, "dependencies"))
    )
    yield RequirementList(f"pdm's {name} group", tools.table("pdm", "dev-dependencies").texts(name))
    in_hatch = [*hatch.texts("dependencies"), *hatch.texts("extra-dependencies")]
    in_hatch += [f".[{feature}]" for feature in hatch.texts("features")]
    yield RequirementList(f"hatch's {name} environment", [line for line in in_hatch if "{" not in line])
    if name == "test":
        yield RequirementList("tests_require", project.tests_require)
    if name == "dev":
        yield RequirementList(
            "poetry's dev-dependencies", poetry.requirements(tools.table("poetry", "dev-dependencies"))
        )
        yield RequirementList("uv's dev-dependencies", requirements_at(tools.table("uv"), "dev-dependencies"))
    files = (pattern.format(name) for pattern in _FILE_PATTERNS)
    yield from [_file(project, file) for file in files if (project.root / file).is_file()][:1]


def _extra(project: Project, name: str) -> RequirementList:
    lines = project.metadata.extras.get(normalised(name))
    reference = f".[{name}]" if project.is_installable else None
    return RequirementList(
        f"the extra {name}", [f".[{name}]"] if lines is None and reference else lines or [], reference
    )


def _group(project: Project, name: str) -> RequirementList:
    return RequirementList(f"the dependency group {name}", project.group(name), f"--group {name}")


def _file(project: Project, name: str) -> RequirementList:
    name = name.removeprefix("./")
    return RequirementList(name, lines_of(project.root / name, project.root), f"-r {name}")


def is_own(project: Project, line: str) -> bool:
    return path_in(line) in (".", "./") or name_of(line) == project.name


def spelt_out(project: Project, lines: Sequence[str], above: tuple[str, ...] = ()) -> Iterator[str]:
    """With the project's own extras spelt out, where they can be read."""
    for line in lines:
        if not is_own(project, line):
            yield line
            continue
        for name in (name for name in extras_of(line) if name not in above):
            inner = project.metadata.extras.get(name)
            yield from [f".[{name}]"] if inner is None else spelt_out(project, inner, (*above, name))
