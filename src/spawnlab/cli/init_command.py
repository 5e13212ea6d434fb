"""Write a GitHub workflow that runs `spawnlab check` on Linux, Windows and macOS. Nothing is overwritten."""

from __future__ import annotations

import argparse
from pathlib import Path

from spawnlab.cli.console import say
from spawnlab.commands.init import WORKFLOW, init
from spawnlab.errors import ExitStatus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> ExitStatus:
    say(f"Wrote {WORKFLOW}. Commit it and push." if init(Path(), say) else f"Kept {WORKFLOW}, which exists.")
    return ExitStatus.OK
