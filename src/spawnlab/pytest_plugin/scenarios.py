"""Collects scenario files as pytest items, one for each cell."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import spawnlab
from spawnlab.errors import SpawnlabError

if TYPE_CHECKING:
    from spawnlab.model import Cell, EnvironmentSpec
    from spawnlab.steps.planning import Group


class ScenarioPlugin:
    def __init__(self, folder: Path, config: pytest.Config) -> None:
        self.folder = folder.resolve()
        self._config = config
        self._latest: tuple[Group, tuple[Cell, ...]] | None = None

    def ignores(self, path: Path) -> bool | None:
        """A scenario's programs are not tests of this project, whatever they are called."""
        return True if path.suffix == ".py" and self._holds(path) else None

    def collector(self, file: Path, parent: pytest.Collector, **where: Any) -> ScenarioFile | None:
        if self._holds(file) and file.resolve() in self._files:
            return ScenarioFile.from_parent(parent, file=file, plugin=self, **where)
        return None

    @cached_property
    def specs(self) -> list[EnvironmentSpec]:
        from spawnlab.model import Access
        from spawnlab.steps import inputs

        return inputs.environments(
            self._config.getoption("spawnlab_on"), None, self._config.invocation_params.dir, Access()
        )

    def run(self, file: Path, group: Group, method: str) -> Cell:
        """Runs all of a variant's start methods, once, since each is compared with the others."""
        if self._latest is None or self._latest[0] is not group:
            name, here = f"{group.scenario.id}/{group.variant.name}", self._config.invocation_params.dir
            self._latest = (
                group,
                spawnlab.run([name], cwd=here, scenarios=file, on=[group.spec.name], jobs=1).cells,
            )
        return next(cell for cell in self._latest[1] if cell.start_method == method)

    @cached_property
    def _files(self) -> set[Path]:
        from spawnlab.config.scenarios import find_scenario_files

        return {file.resolve() for file in find_scenario_files(self.folder)}

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.folder)


class _ForPytest7(ScenarioPlugin):
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return self.ignores(collection_path)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> ScenarioFile | None:
        return self.collector(file_path, parent, path=file_path)


class _ForPytest6(ScenarioPlugin):
    """Its hooks and nodes have other names for a path, and another type."""

    def pytest_ignore_collect(self, path: Any) -> bool | None:
        return self.ignores(Path(path))

    def pytest_collect_file(self, path: Any, parent: pytest.Collector) -> ScenarioFile | None:
        return self.collector(Path(path), parent, fspath=path)


def scenario_plugin(folder: Path, config: pytest.Config) -> ScenarioPlugin:
    is_old = int(pytest.__version__.partition(".")[0]) < 7
    return (_ForPytest6 if is_old else _ForPytest7)(folder, config)


class ScenarioFile(pytest.File):
    def __init__(self, file: Path, plugin: ScenarioPlugin, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.file = file
        self.plugin = plugin

    def collect(self) -> Iterator[CellItem]:
        from spawnlab.config.scenarios import load_scenario
        from spawnlab.diagnosis.signatures import signatures
        from spawnlab.steps import planning

        try:
            scenario = load_scenario(self.file.resolve(), self.plugin.folder, signatures())
            specs = self.plugin.specs
        except SpawnlabError as error:
            raise self.CollectError(str(error)) from None
        for group in planning.plan([(scenario, variant) for variant in scenario.variants], specs):
            for method in group.methods:
                where = "" if group.spec.name == "local" else f"-{group.spec.name}"
                name = f"{scenario.id}[{group.variant.name}-{method}{where}]"
                item = CellItem.from_parent(self, name=name, origin=self, group=group, method=method)
                item.extra_keyword_matches.update(scenario.tags)
                installs = {planning.LIBRARIES, planning.PROJECTS} & set(scenario.tags)
                if installs and not self.config.getoption("spawnlab_libraries"):
                    item.add_marker(pytest.mark.skip(reason="it installs packages; add --spawnlab-libraries"))
                yield item


class CellItem(pytest.Item):
    def __init__(self, origin: ScenarioFile, group: Group, method: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._origin = origin
        self._group = group
        self._method = method

    def runtest(self) -> None:
        from spawnlab.model import Outcome
        from spawnlab.reporting import escaping, terminal, wording

        cell = self._origin.plugin.run(self._origin.file.resolve(), self._group, self._method)
        if cell.outcome is Outcome.UNSUPPORTED:
            pytest.skip(cell.reason or "unsupported")
        if not cell.expected:
            self.add_report_section("call", "stdout", escaping.terminal(cell.stdout))
            self.add_report_section("call", "stderr", escaping.terminal(cell.stderr))
            head = wording.surprise(cell) if cell.is_surprise else str(cell.outcome)
            lines = [head, *filter(None, [cell.reason]), *terminal.finding_report(cell.findings)]
            pytest.fail(escaping.terminal("\n".join(lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self._origin.file, 0, self.name
