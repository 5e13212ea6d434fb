"""Chooses what to install for a project's tests, and what they could do with if that fails."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spawnlab.project import layout, requirement_lists, settings
from spawnlab.project.declarations import Project
from spawnlab.project.package_roles import is_for_other_work, is_imported, is_needed_plugin, runner_packages
from spawnlab.project.package_sources import own_source
from spawnlab.project.requirement_lines import name_of
from spawnlab.project.requirement_lists import RequirementList, is_own, spelt_out
from spawnlab.project.sources import source_bytes
from spawnlab.project.suite_command import SuiteCommand, pytest_configuration

_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., ]+))", re.MULTILINE)
_INDEX_OPTION = re.compile(r"-[if]|--(extra-index-url|index-url|no-index|find-links|trusted-host)")
_HUGE = 25  # entries of a list for development, beyond which only those that the tests use are installed


@dataclass(frozen=True)
class RequirementSet:
    lines: tuple[str, ...]
    origin: str


@dataclass(frozen=True)
class SuiteRequirements:
    attempts: tuple[RequirementSet, ...]  # each is for when those before it cannot be installed
    essential: tuple[str, ...]  # what an existing environment must have, besides the project


def suite_requirements(project: Project, command: SuiteCommand) -> SuiteRequirements:
    if (given := project.settings.requirements) is not None:
        return SuiteRequirements((RequirementSet(given, f"from {settings.ORIGIN}"),), given)
    needs = _Needs(project, command)
    for_tests = requirement_lists.for_tests(project, command)
    lists = for_tests or requirement_lists.for_development(project) or needs.imported_from_extras()
    declared = [line for one in lists for line in spelt_out(project, one.lines)]
    used = needs.with_sources(filter(needs.uses, declared))
    # No attempt does without these, since a bare name may be a stranger's package.
    indexes = [
        line for line in used if _INDEX_OPTION.match(line) or not (line.startswith("-") or _is_bare(line))
    ]
    unpinned = [name for line in used if (name := name_of(line)) and _is_bare(line) and ";" not in line]
    running = requirement_lists.for_running(project)
    own = [".", *_only_known_to_poetry(project)] if project.is_installable else needs.wanted_of(running)
    own += [line for line in requirement_lists.in_the_plain_file(project) if _INDEX_OPTION.match(line)]
    origin = " and ".join(dict.fromkeys(one.origin for one in lists))

    attempts: dict[tuple[str, ...], str] = {}
    if for_tests or sum(map(needs.wants, declared)) <= _HUGE:
        wanted = [line for one in lists for line in needs.wanted_of(one)]
        left_out = [name_of(line) or line for line in declared if not needs.wants(line)]
        attempts[needs.complete([*own, *wanted], declared)] = _all_but(origin, left_out)
    for lines, why in (
        ([*own, *used], f"which is what the tests use of {origin}"),
        ([*own, *indexes, *unpinned], "which is what the tests use, in any version"),
        ([*own, *indexes], "which is the least that can run the tests"),
    ):
        attempts.setdefault(needs.complete(lines, lines), why)
    if project.is_installable and project.runs_uninstalled:
        lines = [*needs.wanted_of(running), *used]
        attempts.setdefault(
            needs.complete(lines, lines), "without the project, which is imported from its folder"
        )
    essential = (*filter(needs.wants, running.lines), *filter(needs.uses, declared), *needs.tools)
    return SuiteRequirements(tuple(RequirementSet(*attempt) for attempt in attempts.items()), essential)


def _is_bare(line: str) -> bool:
    return name_of(line) is not None and "@" not in line


def _only_known_to_poetry(project: Project) -> list[str]:
    """Returns the folders and addresses that Poetry's table adds to a standard one. A build leaves them out."""
    stated = project.pyproject.table("project").texts("dependencies") if "poetry" in project.tools else []
    return [sourced for line in stated if (sourced := own_source(project.root, line)) != line]


def _all_but(origin: str, left_out: list[str]) -> str:
    names = sorted(set(left_out))
    less = f", less {', '.join(names[:3])}{', ...' if names[3:] else ''}" if names else ""
    return f"from {origin}{less}" if origin else "which is the project and its test runner"


class _Needs:
    """Judges requirements by what the tests import and how they are run."""

    def __init__(self, project: Project, command: SuiteCommand) -> None:
        self._project = project
        self._imported = _imported_by_tests(project)
        configuration = pytest_configuration(project)
        options = [*configuration.words("addopts"), *configuration.data] if configuration else []
        self.tools = [name for name in runner_packages(command.words, options) if name != project.name]

    def uses(self, line: str) -> bool:
        name = name_of(line)
        if name is None:  # an index or a constraint holds for whatever is installed
            return line.startswith("-") and not line.startswith(("-e", "--editable"))
        return name in self.tools or is_imported(name, self._imported) or is_needed_plugin(name)

    def wants(self, line: str) -> bool:
        return self.uses(line) or not is_for_other_work(name_of(line) or "")

    def wanted_of(self, listed: RequirementList) -> list[str]:
        """A list that is wanted whole goes by its name, which keeps the command that reruns it short."""
        lines = list(spelt_out(self._project, listed.lines))
        is_whole = all(map(self.wants, lines)) and not any(is_own(self._project, one) for one in listed.lines)
        if listed.reference and lines and is_whole and self._reference_holds(listed, lines):
            return [listed.reference]
        return self.with_sources(filter(self.wants, lines))

    def _reference_holds(self, listed: RequirementList, lines: list[str]) -> bool:
        """Returns whether uv would take each package from its source, as it does for a project that it installs."""
        is_the_projects = self._project.is_installable and not (listed.reference or "").startswith("-r")
        return is_the_projects or self.with_sources(lines) == lines

    def with_sources(self, lines: Iterable[str]) -> list[str]:
        """Returns them with the sources that the project gives, without which a name may be a stranger's."""
        return [own_source(self._project.root, line) for line in lines]

    def imported_from_extras(self) -> list[RequirementList]:
        extras = self._project.metadata.extras.items()
        lists = [
            RequirementList(f"the extra {name}", list(filter(self.uses, lines))) for name, lines in extras
        ]
        return [one for one in lists if one.lines]

    def complete(self, lines: Sequence[str], covered: Sequence[str]) -> tuple[str, ...]:
        """With the tools that are not `covered` already, and nothing twice."""
        missing = [name for name in self.tools if name not in map(name_of, covered)]
        has_extra = any(line.startswith(".[") for line in lines)
        return tuple(dict.fromkeys(line for line in [*lines, *missing] if line != "." or not has_extra))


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
