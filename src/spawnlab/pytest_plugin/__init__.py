"""The pytest plugin. Until an option asks for something, it does nothing and imports nothing more."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("spawnlab")
    group.addoption(
        "--start-method",
        dest="spawnlab_start_method",
        choices=("fork", "spawn", "forkserver"),
        help="make this multiprocessing's default, and add spawnlab's diagnosis to each failure",
    )
    group.addoption(
        "--spawnlab-on",
        action="append",
        default=[],
        metavar="ENV",
        help="where scenario cells run (default: local)",
    )
    group.addoption(
        "--spawnlab-libraries", action="store_true", help="also run the scenarios that install packages"
    )
    parser.addini("spawnlab_scenarios", "the folder whose scenario files are collected, one item per cell")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before any conftest.py, which may well use multiprocessing."""
    if method := early_config.known_args_namespace.spawnlab_start_method:
        from spawnlab.pytest_plugin.start_method import StartMethodPlugin

        early_config.pluginmanager.register(StartMethodPlugin(method, early_config))


def pytest_configure(config: pytest.Config) -> None:
    if folder := config.getini("spawnlab_scenarios"):
        from spawnlab.pytest_plugin.scenarios import scenario_plugin

        config.pluginmanager.register(scenario_plugin(config.rootpath / folder, config))
