"""Run scenarios under every start method, and hold each cell to its expectation."""

from __future__ import annotations

import argparse
import re

import spawnlab
from spawnlab.cli import options
from spawnlab.cli.console import say, warn
from spawnlab.cli.progress import progress
from spawnlab.errors import ExitStatus
from spawnlab.reporting import terminal
from spawnlab.steps.output import NotWrittenError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_catalogue(parser)
    options.add_running(parser)
    parser.add_argument("--all", action="store_true", help="every environment of the matrix file")
    parser.add_argument(
        "--jobs", type=options.positive, metavar="N", help="cells at once (default: one a core)"
    )
    parser.add_argument(
        "--shard", type=_shard, default=(1, 1), metavar="I/N", help="only part I of N, from 1"
    )
    parser.add_argument(
        "--newest", action="store_true", help="lift each scenario's pin on its library or package"
    )
    parser.add_argument(
        "--draft-issues", action="store_true", help="reduce and fix each project's bug that has no reference"
    )
    options.add_out(parser)


def run(arguments: argparse.Namespace) -> ExitStatus:
    unwritten = None
    try:
        with progress() as observer:
            results = spawnlab.run(
                arguments.names,
                tags=arguments.tag,
                include_libraries=arguments.include_libraries,
                scenarios=arguments.scenarios,
                matrix=arguments.matrix,
                on=arguments.on,
                all_environments=arguments.all,
                start_methods=arguments.start_method,
                jobs=arguments.jobs,
                timeout=arguments.timeout,
                shard=arguments.shard,
                network=arguments.network,
                writable=arguments.writable,
                no_sandbox=arguments.no_sandbox,
                newest=arguments.newest,
                draft_issues=arguments.draft_issues,
                out=arguments.out,
                observer=observer,
            )
    except spawnlab.Interrupted as interrupt:
        results = interrupt.results
    except NotWrittenError as error:
        results, unwritten = error.results, error
    say(["", *terminal.closing_matrix(results)])
    for problem in terminal.problems(results.cells):
        warn(problem)
    if results.interrupted:
        say("Interrupted: these are the cells that had finished.")
    if unwritten:
        raise unwritten
    say(options.where(arguments.out))
    return results.exit_status


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 1/4")
    return int(found[1]), int(found[2])
