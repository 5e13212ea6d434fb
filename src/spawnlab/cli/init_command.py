"""Write a matrix file, a scenario that runs this project's tests, and a workflow. Nothing is overwritten."""

from __future__ import annotations

import argparse
from pathlib import Path

from spawnlab.cli.console import say
from spawnlab.commands.init import init
from spawnlab.errors import ExitStatus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> ExitStatus:
    for name, is_new in init(Path(), say):
        say(f"wrote  {name}" if is_new else f"kept   {name}, which exists")
    say("Check `requires` and `command` in scenarios/test-suite.yaml, then try: spawnlab run")
    return ExitStatus.OK
