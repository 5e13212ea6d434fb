"""Finds what a project's tests need installed, and what they could do with if that fails."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from spawnlab.project import layout, poetry, settings
from spawnlab.project.declarations import Project, requirements_at
from spawnlab.project.package_roles import is_for_other_work, is_imported, is_needed_plugin, runner_packages
from spawnlab.project.requirement_lines import extras_of, lines_of, name_of, normalised
from spawnlab.project.requirements import included_file, path_in, words
from spawnlab.project.sources import source_bytes
from spawnlab.project.suite_command import SuiteCommand, pytest_configuration
from spawnlab.project.tox import ToxEnvironment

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
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., ]+))", re.MULTILINE)
_HUGE = 25  # entries of a list for development, beyond which only those that the tests use are installed


@dataclass(frozen=True)
class RequirementSet:
    lines: tuple[str, ...]
    origin: str


@dataclass(frozen=True)
class SuiteRequirements:
    attempts: tuple[RequirementSet, ...]  # each is for when those before it cannot be installed
    essential: tuple[str, ...]  # what an existing environment must have, besides the project


@dataclass(frozen=True)
class _Source:
    origin: str
    lines: Sequence[str]
    reference: str | None = None  # the one requirement that stands for all its lines


def suite_requirements(project: Project, command: SuiteCommand) -> SuiteRequirements:
    if (given := project.settings.requirements) is not None:
        return SuiteRequirements((RequirementSet(given, f"from {settings.ORIGIN}"),), given)
    for_tests = _from_tox(project, command.tox) if command.tox else []
    if not any(source.lines for source in for_tests):
        for_tests += _named(project, _TEST_NAMES)
    has_own_list = any(source.lines for source in for_tests)
    sources = for_tests if has_own_list else [*for_tests, *_named(project, _DEVELOPMENT_NAMES)]
    imported = _imported_by_tests(project)
    declared = [line for source in sources for line in _opened(project, source.lines)]

    def is_used(line: str) -> bool:
        name = name_of(line)
        return line.startswith("-") if name is None else is_imported(name, imported) or is_needed_plugin(name)

    def is_wanted(line: str) -> bool:
        return is_used(line) or not is_for_other_work(name_of(line) or "")

    configuration = pytest_configuration(project)
    options = [*configuration.words("addopts"), *configuration.data] if configuration else []
    tools = [name for name in runner_packages(command.words, options) if name != project.name]
    runtime = project.dependencies or _requirements_file(project)
    own = ["."] if project.is_installable else runtime
    used = [
        line for line in declared if name_of(line) in tools or (is_used(line) and not _is_own(project, line))
    ]
    wanted = [line for source in sources for line in _lines_to_install(project, source, is_wanted)]
    origin = " and ".join(dict.fromkeys(source.origin for source in sources if source.lines))
    left_out = sorted({name_of(line) or line for line in declared if not is_wanted(line)})
    less = f", less {', '.join(left_out[:3])}{', ...' * bool(left_out[3:])}" if left_out else ""

    def attempt(lines: list[str], named_in: list[str], why: str) -> RequirementSet:
        missing = [name for name in tools if name not in map(name_of, named_in)]
        has_extra = any(line.startswith(".[") for line in lines)
        return RequirementSet(
            tuple(dict.fromkeys(x for x in [*lines, *missing] if x != "." or not has_extra)), why
        )

    unpinned = [name for line in used if (name := name_of(line))]
    attempts = [
        attempt([*own, *wanted], declared, f"from {origin}{less}" if origin else "since no list is declared"),
        attempt([*own, *used], used, f"which is what the tests use of {origin}"),
        attempt([*own, *unpinned], used, "which is what the tests use, in any version"),
        attempt(own, [], "which is the least that can run the tests"),
    ]
    if project.is_installable and project.runs_uninstalled:
        attempts.append(attempt([*runtime, *used], used, "and the project is imported from its folder"))
    if not has_own_list and sum(map(is_wanted, declared)) > _HUGE:
        del attempts[0]
    distinct = {one.lines: one for one in reversed(attempts)}
    ordered = tuple(distinct[lines] for lines in dict.fromkeys(one.lines for one in attempts))
    return SuiteRequirements(ordered, (*runtime, *used, *tools))


def _from_tox(project: Project, tox: ToxEnvironment) -> list[_Source]:
    sources = [_extra(project, name) for name in tox.extras]
    sources += [_group(project, name) for name in tox.groups]
    for line in tox.deps:
        name = included_file(line)
        if name and "://" not in name and not (project.root / name).is_file():
            continue  # a source package often leaves such files out
        is_list = name and "://" not in name and words(line)[0] in ("-r", "--requirement")
        sources.append(_file(project, name) if name and is_list else _Source("", [line]))
    return [_Source(tox.origin, source.lines, source.reference) for source in sources]


def _named(project: Project, names: Sequence[str]) -> list[_Source]:
    """Every list that goes by the first of these names to have one."""
    for name in names:
        if found := [source for source in _lists_called(project, name) if source.lines]:
            return found
    return []


def _lists_called(project: Project, name: str) -> Iterator[_Source]:
    if name in project.extras:
        yield _extra(project, name)
    yield _group(project, name)
    tools, hatch = project.tools, project.tools.table("hatch", "envs", name)
    yield _Source(
        f"poetry's {name} group", poetry.requirements(tools.table("poetry", "group", name, "dependencies"))
    )
    yield _Source(f"pdm's {name} group", tools.table("pdm", "dev-dependencies").texts(name))
    in_hatch = [*hatch.texts("dependencies"), *hatch.texts("extra-dependencies")]
    in_hatch += [f".[{feature}]" for feature in hatch.texts("features")]
    yield _Source(f"hatch's {name} environment", [line for line in in_hatch if "{" not in line])
    if name == "test":
        yield _Source("tests_require", project.tests_require)
    if name == "dev":
        yield _Source(
            "poetry's dev-dependencies", poetry.requirements(tools.table("poetry", "dev-dependencies"))
        )
        yield _Source("uv's dev-dependencies", requirements_at(tools.table("uv"), "dev-dependencies"))
    files = (pattern.format(name) for pattern in _FILE_PATTERNS)
    yield from [_file(project, file) for file in files if (project.root / file).is_file()][:1]


def _extra(project: Project, name: str) -> _Source:
    lines = project.extras.get(normalised(name))
    reference = f".[{name}]" if project.is_installable else None
    return _Source(
        f"the extra {name}", [f".[{name}]"] if lines is None and reference else lines or [], reference
    )


def _group(project: Project, name: str) -> _Source:
    return _Source(f"the dependency group {name}", project.group(name), f"--group {name}")


def _file(project: Project, name: str) -> _Source:
    name = name.removeprefix("./")
    return _Source(name, lines_of(project.root / name, project.root), f"-r {name}")


def _requirements_file(project: Project) -> list[str]:
    file = project.root / "requirements.txt"
    return lines_of(file, project.root) if file.is_file() else []


def _is_own(project: Project, line: str) -> bool:
    return path_in(line) in (".", "./") or name_of(line) == project.name


def _opened(project: Project, lines: Sequence[str], above: tuple[str, ...] = ()) -> Iterator[str]:
    """With the project's own extras spelt out, where they can be read."""
    for line in lines:
        if not _is_own(project, line):
            yield line
            continue
        for name in (name for name in extras_of(line) if name not in above):
            inner = project.extras.get(name)
            yield from [f".[{name}]"] if inner is None else _opened(project, inner, (*above, name))


def _lines_to_install(project: Project, source: _Source, is_wanted: Callable[[str], bool]) -> list[str]:
    """A list that is wanted whole goes by its name, so that what `init` writes stays true as it changes."""
    lines = list(_opened(project, source.lines))
    is_whole = (
        lines and all(map(is_wanted, lines)) and not any(_is_own(project, line) for line in source.lines)
    )
    return [source.reference] if source.reference and is_whole else list(filter(is_wanted, lines))


def _imported_by_tests(project: Project) -> set[str]:
    found = set()
    for name in filter(layout.supports_tests, project.python_files):
        if name in ("setup.py", "noxfile.py"):
            continue
        source = source_bytes(project.root / name)
        # Parsing a large suite would take longer than all the rest of discovery.
        for modules in _IMPORT.findall(source):
            found.update(re.findall(r"(?:^|,)\s*(\w+)", b"".join(modules).decode("ascii").lower()))
    return found
