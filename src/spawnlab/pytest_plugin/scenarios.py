"""Collects scenario files as pytest items, one for each cell."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from spawnlab.errors import SpawnlabError

if TYPE_CHECKING:
    from spawnlab.execution.trial import Trial
    from spawnlab.model import Cell, EnvironmentSpec
    from spawnlab.planning import Group
    from spawnlab.runners.session import Session


class ScenarioPlugin:
    def __init__(self, folder: Path, config: pytest.Config) -> None:
        self.folder = folder.resolve()
        self._config = config
        self._sessions: dict[EnvironmentSpec, Session] = {}
        self._trial: Trial | None = None

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """A scenario's programs are not tests of this project, whatever they are called."""
        return True if collection_path.suffix == ".py" and self._holds(collection_path) else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> ScenarioFile | None:
        if self._holds(file_path) and file_path.resolve() in self._files:
            return ScenarioFile.from_parent(parent, path=file_path, plugin=self)
        return None

    def pytest_unconfigure(self) -> None:
        for session in self._sessions.values():
            session.close()

    @cached_property
    def specs(self) -> list[EnvironmentSpec]:
        from spawnlab.config.locations import here_or_shipped
        from spawnlab.config.matrix import is_spec, load_matrix, resolve_environment

        names = self._config.getoption("spawnlab_on") or ["local"]
        matrix = [] if all(map(is_spec, names)) else load_matrix(here_or_shipped("matrix.yaml"))
        return [resolve_environment(name, matrix) for name in names]

    def run(self, group: Group, method: str) -> Cell:
        """Runs the fork cell too, once, since the others are compared with it."""
        from spawnlab.execution.trial import Settings, Trial
        from spawnlab.runners.session import Session

        if group.spec not in self._sessions:
            self._sessions[group.spec] = Session(group.spec, lambda message: None)
        if self._trial is None or self._trial.group is not group:
            self._trial = Trial(group, self._sessions[group.spec], Settings())
            self._trial.run("fork")
        if method != "fork":
            self._trial.run(method)
        return next(cell for cell in self._trial.conclude() if cell.start_method == method)

    @cached_property
    def _files(self) -> set[Path]:
        from spawnlab.config.scenarios import find_scenario_files

        return {file.resolve() for file in find_scenario_files(self.folder)}

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.folder)


class ScenarioFile(pytest.File):
    def __init__(self, plugin: ScenarioPlugin, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.plugin = plugin

    def collect(self) -> Iterator[CellItem]:
        from spawnlab import planning
        from spawnlab.config.scenarios import load_scenario
        from spawnlab.diagnosis.catalogue import signatures

        try:
            scenario = load_scenario(self.path.resolve(), self.plugin.folder, signatures())
            specs = self.plugin.specs
        except SpawnlabError as error:
            raise self.CollectError(str(error)) from None
        for group in planning.plan([(scenario, variant) for variant in scenario.variants], specs):
            for method in group.methods:
                where = "" if group.spec.name == "local" else f"-{group.spec.name}"
                name = f"{scenario.id}[{group.variant.name}-{method}{where}]"
                item = CellItem.from_parent(self, name=name, plugin=self.plugin, group=group, method=method)
                item.extra_keyword_matches.update(scenario.tags)
                if planning.LIBRARIES in scenario.tags and not self.config.getoption("spawnlab_libraries"):
                    item.add_marker(pytest.mark.skip(reason="it installs packages; add --spawnlab-libraries"))
                yield item


class CellItem(pytest.Item):
    def __init__(self, plugin: ScenarioPlugin, group: Group, method: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._plugin = plugin
        self._group = group
        self._method = method

    def runtest(self) -> None:
        from spawnlab.model import Outcome, Results
        from spawnlab.reporting import escaping, terminal, wording
        from spawnlab.results.masking import masked

        (cell,) = masked(Results((self._plugin.run(self._group, self._method),))).cells
        if cell.outcome is Outcome.UNSUPPORTED:
            pytest.skip(cell.reason or "unsupported")
        if not cell.expected:
            self.add_report_section("call", "stdout", escaping.terminal(cell.stdout))
            self.add_report_section("call", "stderr", escaping.terminal(cell.stderr))
            head = wording.surprise(cell) if cell.is_surprise else str(cell.outcome)
            lines = [head, *filter(None, [cell.reason]), *terminal.finding_report(cell.findings)]
            pytest.fail(escaping.terminal("\n".join(lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
