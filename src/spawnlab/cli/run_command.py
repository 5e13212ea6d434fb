"""Run scenarios under every start method, and hold each cell to its expectation."""

from __future__ import annotations

import argparse
import os
import re

from spawnlab import planning
from spawnlab.cli import options, output
from spawnlab.cli.console import say, warn
from spawnlab.cli.progress import progress
from spawnlab.errors import ExitStatus
from spawnlab.execution.pool import execute
from spawnlab.execution.trial import Settings
from spawnlab.reporting import terminal
from spawnlab.results.masking import masked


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
    output.add_out(parser)


def run(arguments: argparse.Namespace) -> ExitStatus:
    variants = options.variants(arguments)
    specs = options.environments(arguments, everything=arguments.all)
    groups = planning.plan(variants, specs, arguments.start_method, arguments.shard)
    output.prepare(arguments.out)
    with progress(sum(len(group.methods) for group in groups)) as observer:
        results = masked(execute(groups, _settings(arguments), observer))
    where = output.write(arguments.out, results)
    say(["", *terminal.closing_matrix(results)])
    for problem in terminal.problems(results.cells):
        warn(problem)
    say(["Interrupted: these are the cells that had finished.", where] if results.interrupted else where)
    verdict = ExitStatus.PROBLEM if any(cell.is_surprise for cell in results.cells) else ExitStatus.OK
    return output.harness_status(results, arguments.on or ([] if arguments.all else ["local"])) or verdict


def _settings(arguments: argparse.Namespace) -> Settings:
    given = {name: getattr(arguments, name) for name in ("scenarios", "matrix", "timeout")}
    carried = [word for name, value in given.items() if value for word in (f"--{name}", str(value))]
    carried += ["--network"] if arguments.network else []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Settings(
        jobs=arguments.jobs or cores or 1,
        timeout=arguments.timeout,
        rerun=lambda group, cell: group.rerun_command(cell, carried),
    )


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 1/4")
    return int(found[1]), int(found[2])
