"""Merge results files, and write the page, the job summary, JUnit XML and a badge."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from spawnlab.cli import output
from spawnlab.cli.console import say
from spawnlab.errors import ExitStatus, UsageError
from spawnlab.files import write_atomically
from spawnlab.reporting import markdown, wording
from spawnlab.reporting.annotations import workflow_commands
from spawnlab.reporting.badge import badge
from spawnlab.reporting.escaping import one_line
from spawnlab.reporting.junit import junit
from spawnlab.results.compare import ChangeKind, changes
from spawnlab.results.github_plan import read_plan
from spawnlab.results.masking import masked
from spawnlab.results.merge import merge
from spawnlab.results.store import read_results

_MAX_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="RESULTS.json", help="a file, or a folder to search for them"
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="RESULTS.json", help="compare with this; exit 1 on a regression"
    )
    parser.add_argument(
        "--plan", type=Path, metavar="FILE", help="from `plan --github`: what never reported is not-run"
    )
    parser.add_argument(
        "--github", action="store_true", help="also print annotations and write the job summary"
    )
    output.add_out(parser)


def run(arguments: argparse.Namespace) -> ExitStatus:
    files = [
        file
        for path in arguments.files
        for file in (sorted(path.rglob("results.json")) if path.is_dir() else [path])
    ]
    if not files and not arguments.plan:
        raise UsageError("no results file was given or found")
    planned = [read_plan(arguments.plan)] if arguments.plan else []
    results = masked(merge([*planned, *map(read_results, files)]))
    changed = changes(masked(read_results(arguments.baseline)), results) if arguments.baseline else None
    regressions = [change for change in changed or () if change.kind is ChangeKind.REGRESSION]

    output.prepare(arguments.out)
    where = output.write(arguments.out, results, changed)
    summary = markdown.summary(results, changed)
    for name, text in {
        "summary.md": summary,
        "junit.xml": junit(results),
        "badge.svg": badge(results),
    }.items():
        write_atomically(arguments.out / name, text)

    if arguments.github:
        for line in workflow_commands(results, regressions):
            print(line)
        if job_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(job_summary).open("a", encoding="utf-8") as file:
                file.write(summary)
    say(wording.totals(results.cells))
    say(
        one_line(f"Regression: {wording.cell_name(one.old)}: {wording.change(one)}")
        for one in regressions[:_MAX_LISTED]
    )
    if changed is not None:
        changes_seen = wording.count(len(changed), "change")
        say(f"Against the baseline: {wording.count(len(regressions), 'regression')} in {changes_seen}.")
    say(where)
    return ExitStatus.PROBLEM if regressions else ExitStatus.OK
