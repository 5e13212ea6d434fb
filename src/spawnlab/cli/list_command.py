"""List the scenarios, with their tags and titles."""

from __future__ import annotations

import argparse

from spawnlab.cli import options
from spawnlab.cli.console import say
from spawnlab.errors import ExitStatus
from spawnlab.reporting.terminal import table
from spawnlab.steps import inputs, planning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_catalogue(parser)


def run(arguments: argparse.Namespace) -> ExitStatus:
    known = inputs.scenarios(arguments.scenarios)
    names = arguments.names or ([] if arguments.tag else [scenario.id for scenario in known])
    chosen = planning.select(known, names, arguments.tag, arguments.include_libraries)
    scenarios = {scenario.id: scenario for scenario, _ in chosen}.values()
    say(table([[scenario.id, ", ".join(scenario.tags) or "-", scenario.title] for scenario in scenarios]))
    return ExitStatus.OK
