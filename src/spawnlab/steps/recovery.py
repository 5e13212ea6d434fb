"""Collects a project's tests in a new environment, and mends the environment where they cannot be imported."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from spawnlab.errors import HarnessError, UnavailableError
from spawnlab.execution.session import Session
from spawnlab.guest import protocol
from spawnlab.model import (
    NOT_SET_UP,
    ORDINARY,
    Cell,
    Files,
    Finding,
    Job,
    Narrowing,
    Outcome,
    Packages,
    Role,
    Selection,
    TestOutcome,
    default_start_method,
)
from spawnlab.project import requirement_lists
from spawnlab.project.declarations import Project
from spawnlab.project.package_roles import is_imported, is_needed_plugin
from spawnlab.project.requirement_lines import name_of
from spawnlab.project.suite_command import SuiteCommand
from spawnlab.runners import cache

_MISSING = re.compile(r"No module named '?(\w+)'?\s*$", re.MULTILINE)
_MOST_TRIES = 5
_SECONDS_TO_COLLECT = 300
_OLD = timedelta(days=180)


@dataclass(frozen=True)
class _Collection:
    tests: int  # that were found and can run
    errors: int
    missing: frozenset[str]  # top-level modules

    def is_better_than(self, other: _Collection, may_tie: bool) -> bool:
        """Where it `may_tie`, it is enough that a module is no longer missing."""
        if (self.tests, self.errors) == (other.tests, other.errors):
            return may_tie and not other.missing <= self.missing
        return (self.tests, -self.errors) > (other.tests, -other.errors)


@dataclass(frozen=True)
class Recovery:
    session: Session
    project: Project
    command: SuiteCommand
    narrowing: Narrowing
    tell: Callable[[str], None]

    def of(self, packages: Packages) -> Packages:
        """Returns the packages with what was found to be lacking. What worked is remembered."""
        site = self.session.site(packages)
        if site is None:
            return packages
        key = cache.digest([str(site), *self.command.words, self.narrowing.expression, *self.narrowing.tests])

        def search(folder: Path) -> None:
            added = self._search(packages)
            (folder / "added").write_text("\n".join(added), "utf-8")

        cache.prune("recoveries/*")
        added = (cache.installation(f"recoveries/{key}", search) / "added").read_text("utf-8").splitlines()
        if added:
            self.tell(f"Added: `{' '.join(added)}`, without which some of the tests cannot be collected")
        return _with(packages, added)

    def _search(self, packages: Packages) -> list[str]:
        added: list[str] = []
        tried: set[tuple[str, ...]] = set()
        best = self._collect(packages)
        while best and best.errors and len(tried) < _MOST_TRIES:
            remedy = next((one for one in self._remedies(best) if one not in tried), None)
            if remedy is None:
                break
            tried.add(remedy)
            now = self._collect(_with(packages, [*added, *remedy]))
            # Older releases may only break the runner, and so hide what is missing.
            if now and now.is_better_than(best, may_tie=not remedy[0].startswith("-")):
                added, best = [*added, *remedy], now
        return added

    def _remedies(self, found: _Collection) -> Iterator[tuple[str, ...]]:
        """Only what the project itself lists is installed: a module's name may be a stranger's package."""
        modules = {module.lower() for module in found.missing}
        listed = requirement_lists.every_line(self.project)
        by_name = {name: line for line in reversed(listed) if (name := name_of(line))}
        if providers := tuple(line for name, line in by_name.items() if is_imported(name, modules)):
            yield providers
        if plugins := tuple(
            line for name, line in by_name.items() if is_needed_plugin(name) and not found.tests
        ):
            yield plugins
        if "pkg_resources" in modules:
            yield ("setuptools<81",)  # the last that had it. Old packages took it for granted.
        if date := _date_if_old(self.project.root):
            yield (f"--exclude-newer={date}",)

    def _collect(self, packages: Packages) -> _Collection | None:
        """Returns None if they cannot be installed, or the command is no runner that can be kept from running."""
        if {"pytest", "unittest"}.isdisjoint(self.command.words[:3]):
            return None
        environment = self.session.environment()
        job = Job(
            self.command.words,
            Files(packages.base),
            packages,
            self.command.variables,
            method=default_start_method(environment.os or "", environment.python or "") or "spawn",
            timeout=_SECONDS_TO_COLLECT,
            selection=Selection("none", ()),
            narrowing=self.narrowing,
            runs_every_test=True,
        )
        try:
            answer = self.session.run(job).answer
        except (HarnessError, UnavailableError) as error:
            self.tell(f"{environment.name}: {error}")
            return None
        collected = sum(
            event.count for event in answer.testimony.events if isinstance(event, protocol.TestsLeftOut)
        )
        errors = sum(test.outcome == "fail" for test in answer.testimony.tests)
        could_not_start = answer.exit_code not in (0, 5) and not collected  # 5 is for no tests
        missing = frozenset(_MISSING.findall(f"{answer.stdout}\n{answer.stderr}"))
        return _Collection(collected, errors or could_not_start, missing)


def as_set_up_errors(cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
    """Returns the cells as errors if all that fails is a missing module, or the runner before it has run a test."""
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    return (
        tuple(_as_an_error(cell) if cell in ran else cell for cell in cells)
        if all(map(_is_set_up_badly, ran))
        else cells
    )


def _is_set_up_badly(cell: Cell) -> bool:
    causes = [finding for finding in cell.findings if finding.role is Role.CAUSE]
    if cell.outcome is not Outcome.FAIL or any(one.signature != ORDINARY for one in causes):
        return False
    if cell.processes or cell.test_counts.get(TestOutcome.PASS):
        return all(_lacks_a_module(one, cell) for one in causes)
    return not cell.test_counts or any(_lacks_a_module(one, cell) or _is_at_import(one) for one in causes)


def _lacks_a_module(finding: Finding, cell: Cell) -> bool:
    """unittest reports a module that it could not import by an ImportError of its own."""
    is_unittests = "Failed to import test module" in finding.message and _MISSING.search(cell.stderr)
    return finding.error_type == "ModuleNotFoundError" or bool(is_unittests)


def _is_at_import(finding: Finding) -> bool:
    return finding.place is not None and finding.place.function == "<module>"


def _as_an_error(cell: Cell) -> Cell:
    output, first, cell = (
        f"{cell.stdout}\n{cell.stderr}",
        cell.findings[0],
        replace(cell, cause=None, findings=()),
    )
    if cell.exit_code == 5 and not cell.test_counts:
        return replace(cell, outcome=Outcome.UNTESTED, expected=True, reason="no test was chosen")
    printed = re.findall(r"(?m)^(?:E\s+)?(\w*Error: .*|.*: error: .*)$", output)
    is_its_own = first.error_type and "Failed to import test module" not in first.message
    error = f"{first.error_type}: {first.message}" if is_its_own else (printed or [first.message])[-1]
    missing = " ".join(f"--with {name}" for name in dict.fromkeys(_MISSING.findall(f"{error}\n{output}")))
    hint = f"; if a package of that name provides it, add {missing}" if missing else ""
    return replace(cell, outcome=Outcome.ERROR, expected=None, reason=f"{NOT_SET_UP}: {error[:300]}{hint}")


def _with(packages: Packages, lines: list[str]) -> Packages:
    return replace(packages, requirements=tuple(dict.fromkeys([*packages.requirements, *lines])))


def _date_if_old(root: Path) -> str | None:
    """Returns the day after a source package was made, if that is long ago."""
    if not (root / "PKG-INFO").is_file():
        return None
    made = datetime.fromtimestamp((root / "PKG-INFO").stat().st_mtime, UTC)
    # Some backends give every file one fixed date, to make the archive reproducible.
    is_fixed = made.year < 2008 or f"{made:%F %T}" == "2020-02-02 00:00:00"
    return f"{made + timedelta(days=1):%F}" if datetime.now(UTC) - made > _OLD and not is_fixed else None
