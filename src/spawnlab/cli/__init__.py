"""The command line. Each command is a module with `add_arguments` and `run`, imported only when it is used."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from spawnlab import __version__
from spawnlab.errors import ExitStatus, SpawnlabError

_COMMANDS = {
    "run": "run scenarios under every start method",
    "check": "run your own command under every start method",
    "explain": "name the cause in a pasted log",
    "fix": "find a patch for what check finds, and verify it",
    "reduce": "shrink a failure to a minimal scenario",
    "bisect": "find the release that broke or mended a command",
    "report": "merge results files into a report",
    "plan": "print the job matrix for GitHub Actions",
    "init": "set a library's repository up for spawnlab",
    "list": "list the scenarios",
    "doctor": "show which runners, Pythons and sandbox this machine has",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from spawnlab.results.masking import masker

        super().error(masker(homes=False)(message))  # it quotes the words that it does not know


def main(argv: Sequence[str] | None = None) -> int:
    from spawnlab.cli.console import prepare_streams
    from spawnlab.cli.signals import treat_as_interrupts
    from spawnlab.results import secrets

    prepare_streams()
    if argv is None:
        treat_as_interrupts()
    words = list(sys.argv[1:] if argv is None else argv)
    with secrets.forgotten_afterwards():
        secrets.learn_from(words)
        return _status_of(words)


def _status_of(words: list[str]) -> int:
    """Runs the command, and turns each kind of failure into one message."""
    from spawnlab.cli.console import warn

    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except SpawnlabError as error:
        warn(str(error))
        return error.status
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except BrokenPipeError:  # as in `spawnlab list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.HARNESS
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return ExitStatus.HARNESS
    return status


def _dispatch(words: list[str]) -> int:
    parser = _Parser(
        prog="spawnlab",
        description="See how Python code behaves under fork, spawn and forkserver, and why it fails.",
    )
    parser.add_argument("--version", action="version", version=f"spawnlab {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in _COMMANDS.items():
        commands.add_parser(name, help=purpose)
    if not words or words[0] not in _COMMANDS:
        parser.parse_args(words)
    name, *words = words
    module = import_module(f"spawnlab.cli.{name}_command")
    parser = _Parser(prog=f"spawnlab {name}", description=module.__doc__, allow_abbrev=False)
    module.add_arguments(parser)
    parse = getattr(module, "parse", argparse.ArgumentParser.parse_intermixed_args)
    return int(module.run(parse(parser, words)))
