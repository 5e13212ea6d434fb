"""Print the job matrix for GitHub Actions: a job for each environment and shard."""

from __future__ import annotations

import argparse
import json
from itertools import product

from spawnlab.cli import options
from spawnlab.errors import ExitStatus, UsageError
from spawnlab.results.github_plan import MAX_JOBS, job
from spawnlab.steps import inputs, planning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_catalogue(parser)
    options.add_matrix(parser)
    parser.add_argument(
        "--shards", type=options.positive, default=1, metavar="N", help="jobs for each environment"
    )
    parser.add_argument(
        "--github", action="store_true", required=True, help="print JSON for `strategy.matrix`"
    )


def run(arguments: argparse.Namespace) -> ExitStatus:
    known, specs = inputs.scenarios(arguments.scenarios), inputs.matrix(arguments.matrix)
    variants = planning.select(known, arguments.names, arguments.tag, arguments.include_libraries)
    shards = min(arguments.shards, len(variants))
    if len(specs) * shards > MAX_JOBS:
        raise UsageError(f"that makes {len(specs) * shards} jobs, and GitHub allows {MAX_JOBS}")
    jobs = []
    for number, (spec, index) in enumerate(product(specs, range(1, shards + 1)), 1):
        groups = planning.plan(variants, [spec], shard=(index, shards))
        jobs.append(
            job(spec, (index, shards), [(group.scenario.id, group.variant.name) for group in groups], number)
        )
    print(json.dumps({"include": jobs}, separators=(",", ":")))
    return ExitStatus.OK
