"""Find the release of a package, or the Python, that broke or mended a command.

Each version that is tried gets a `check`, in the sandbox.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TextIO

from spawnlab.bisecting.narrowing import Listener
from spawnlab.cli import check_command, options
from spawnlab.cli.console import is_interactive, say
from spawnlab.commands.bisect import bisect
from spawnlab.errors import ExitStatus
from spawnlab.reporting import bisection as wording
from spawnlab.reporting.escaping import one_line
from spawnlab.reporting.terminal import WIDTH
from spawnlab.results.bisection import Bisection, Side, Step
from spawnlab.results.masking import masker

_EXAMPLE = "spawnlab bisect requests -- python main.py"
_WORDS = {Side.GOOD: "works", Side.BAD: "fails", Side.SKIPPED: "skipped"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", metavar="PACKAGE", help="a name on your package index, or `python`")
    parser.add_argument("--from", dest="first", metavar="VERSION", help="the oldest version to try")
    parser.add_argument("--to", dest="last", metavar="VERSION", help="the newest version to try")
    parser.add_argument(
        "--json", action="store_true", help="print the answer as JSON, and the rest to stderr"
    )
    check_command.add_arguments(parser)
    parser.usage = "%(prog)s PACKAGE [--from VERSION] [--to VERSION] [--json] [options] -- COMMAND..."


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    if "--" not in words[:-1] and {"-h", "--help"}.isdisjoint(words):
        parser.error(f"give the command after --, as in: {_EXAMPLE}")
    return check_command.parse(parser, words)


def run(arguments: argparse.Namespace) -> ExitStatus:
    stdout = sys.stdout
    with redirect_stdout(sys.stderr if arguments.json else stdout):
        bisection = bisect(
            arguments.subject,
            arguments.command,
            first=arguments.first,
            last=arguments.last,
            listener=_Steps(stdout if arguments.json else None),
            stdin=check_command.piped_input(),
            out=arguments.out,
            **check_command.check_options(arguments),
        )
        if bisection.boundary and not bisection.interrupted:
            say(
                [
                    "",
                    f"The check of {bisection.boundary.bad.version} is written.",
                    options.where(arguments.out),
                ]
            )
    return bisection.exit_status


class _Steps(Listener):
    def __init__(self, json_to: TextIO | None) -> None:
        self._json_to = json_to

    def answered(self, bisection: Bisection) -> None:
        say(["", *wording.answer(bisection)])
        if self._json_to:
            print(json.dumps(wording.as_json(bisection), indent=2), file=self._json_to)

    def planned(self, subject: str, versions: Sequence[str]) -> None:
        self._width = max(map(len, versions))
        say(f"Bisecting {len(versions):,} versions of {subject}, from {versions[0]} to {versions[-1]}.")
        module = subject.replace("-", "_")
        if Path(module, "__init__.py").is_file() or Path(f"{module}.py").is_file():
            say(f"This folder has its own {module}, which Python may import in place of each release.")

    def note(self, message: str) -> None:
        say(one_line(masker()(message)))

    def trying(self, version: str) -> None:
        if is_interactive():
            print(f"  {version:<{self._width}}  ...", end="\r", flush=True)

    def tried(self, step: Step) -> None:
        reason = one_line(masker()(step.reason), 3 * WIDTH)
        say(f"  {step.version:<{self._width}}  {_WORDS[step.side]:<7}  {reason}")
