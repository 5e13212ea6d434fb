"""A scenario with `package`: `check` of a release's own tests, whose cells become the scenario's."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import SpawnlabError
from spawnlab.execution.session import Session
from spawnlab.model import Cell, Environment, EnvironmentSpec, Outcome, Scenario
from spawnlab.project.requirements import package_in
from spawnlab.results.masking import masked_cell, masker
from spawnlab.runners.tools import Tools
from spawnlab.steps import expectations, fetching, inputs
from spawnlab.steps.cells import clipped
from spawnlab.steps.check_plan import CheckOptions, plan_check
from spawnlab.steps.planning import Group
from spawnlab.steps.progress import Observer

_KEPT_OUTPUT = 1500  # characters at each end, of a run that did not pass. A matrix holds many suites.


def options_of(scenario: Scenario) -> CheckOptions:
    """Returns what `check`, `fix` and `reduce` take to run the scenario's tests."""
    packages = scenario.variants[0].packages
    return {
        "package": scenario.package,
        "requirements": packages.requirements,
        "no_deps": packages.no_deps,
        "expression": scenario.narrowing.expression,
        "tests": scenario.narrowing.tests,
        "timeout": scenario.timeout,
    }


def as_a_check(scenario: Scenario, options: Sequence[str] = ()) -> str:
    """Returns the command line that does the same with no scenario file, on any machine."""
    variant, narrowing = scenario.variants[0], scenario.narrowing
    words = ["spawnlab", "check", "--package", scenario.package or "", *options]
    words += inputs.as_options(test=narrowing.tests, no_deps=variant.packages.no_deps)
    words += ["-k", narrowing.expression] if narrowing.expression else []
    words += [f"--with={line}" for line in variant.packages.requirements]
    return shlex.join([*words, "--", *variant.command] if variant.command else words)


def narrowed_to(scenario: Scenario) -> tuple[str, ...]:
    """Returns the tests, the expression and the command that stand in for its whole suite."""
    expression, command = scenario.narrowing.expression, scenario.variants[0].command
    return (
        *scenario.narrowing.tests,
        *([shlex.join(["-k", expression])] if expression else []),
        *([shlex.join(command)] if command else []),
    )


@dataclass(frozen=True)
class _Relay(Observer):
    """Passes on what is slow, under the scenario's name. The cells are told of once they are the scenario's."""

    observer: Observer
    scenario: Scenario

    def note(self, message: str) -> None:
        self.observer.note(f"{self.scenario.id}: {message}")

    def starting(self, cell: Cell) -> None:
        self.observer.starting(replace(cell, scenario=self.scenario.id))


class Projects:
    """Checks one release after another. Each check uses the machine's cores itself."""

    def __init__(self, here: Path, shared: CheckOptions, observer: Observer) -> None:
        """`shared` are the options of `run` that `check` has too."""
        self._here, self._shared, self._observer = here, shared, observer
        self._environment = cache(self._look_at)

    def cells(self, groups: Sequence[Group]) -> tuple[tuple[Cell, ...], bool]:
        """Returns their cells, masked, and whether Ctrl-C cut them short."""
        cells: list[Cell] = []
        try:
            for name in dict.fromkeys(group.scenario.id for group in groups):
                for cell in self._of_one([group for group in groups if group.scenario.id == name]):
                    cells.append(cell)
                    self._observer.finished(cell)
        except KeyboardInterrupt:
            return tuple(cells), True
        return tuple(cells), False

    def _of_one(self, groups: Sequence[Group]) -> list[Cell]:
        scenario, variant = groups[0].scenario, groups[0].variant
        cells = {
            (group.spec.name, method): self._before_any_run(group, method)
            for group in groups
            for method in group.methods
        }
        wanted = [key for key, cell in cells.items() if cell.outcome is not Outcome.UNSUPPORTED]
        try:
            checked = self._checked(scenario, wanted) if wanted else []
        except SpawnlabError as error:  # such as a release with no tests, which must not cost the others
            checked = [masked_cell(replace(cells[key], reason=str(error)), masker()) for key in wanted]
        for cell in checked:
            if (key := (cell.environment.name, cell.start_method)) in wanted:
                cells[key] = expectations.held_to(variant, _as_the_scenarios(cell, scenario))
        return list(cells.values())

    def _before_any_run(self, group: Group, method: str) -> Cell:
        environment = self._environment(group.spec)
        why_not = environment.os and expectations.why_unsupported(
            group.scenario, group.variant, environment, method
        )
        outcome = Outcome.UNSUPPORTED if why_not else Outcome.ERROR
        cell = Cell(
            group.scenario.id, group.variant.name, method, environment, outcome, reason=why_not or None
        )
        return replace(cell, measured=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))

    def _checked(self, scenario: Scenario, wanted: Sequence[tuple[str, str]]) -> list[Cell]:
        relay, package = _Relay(self._observer, scenario), scenario.package or ""
        # Pinned, so that the command that reproduces a cell has the release that it ran.
        version = fetching.version_of(package, self._here)
        name = package_in(package) or package
        options: CheckOptions = {
            **options_of(scenario),
            **self._shared,
            "package": f"{name}=={version}",
            "on": list(dict.fromkeys(environment for environment, _ in wanted)),
            "start_methods": inputs.start_methods([method for _, method in wanted]),
        }
        plan = plan_check(scenario.variants[0].command or None, self._here, options, relay)
        results = plan.for_publishing().run(None, relay)
        if results.interrupted:
            raise KeyboardInterrupt
        pinned = replace(scenario, package=f"{name}=={version}")
        return [
            replace(
                cell,
                packages={name: version, **cell.packages},
                rerun=as_a_check(pinned, ["--on", cell.environment.name]),
            )
            for cell in results.cells
        ]

    def _look_at(self, spec: EnvironmentSpec) -> Environment:
        """Opens it before any set-up, which is wasted where the scenario rules the environment out."""
        with closing(
            Session(spec, Tools(lambda message: self._observer.note(f"{spec.name}: {message}")))
        ) as one:
            try:
                return one.environment()
            except SpawnlabError as error:
                log.debug("the cells of %s will say why it cannot be opened: %s", spec.name, error)
                return Environment(spec.name, spec.runner)


def _as_the_scenarios(cell: Cell, scenario: Scenario) -> Cell:
    kept = _KEPT_OUTPUT if cell.outcome.is_broken or cell.outcome is Outcome.ERROR else 0
    stdout, stderr = (clipped(text, kept) if kept else "" for text in (cell.stdout, cell.stderr))
    # Only the probe sees a hazard, so none can be confirmed.
    return replace(cell, scenario=scenario.id, stdout=stdout, stderr=stderr, hazards=())
