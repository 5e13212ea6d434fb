"""Merge results files, and write the page, the job summary, JUnit XML, badges and libraries.json."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from spawnlab.cli import options
from spawnlab.cli.console import say
from spawnlab.commands.report import Report, report, write
from spawnlab.errors import ExitStatus
from spawnlab.project.layout import SOURCE_FOLDERS
from spawnlab.reporting import wording
from spawnlab.reporting.annotations import workflow_commands
from spawnlab.reporting.escaping import one_line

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
    options.add_out(parser)


def run(arguments: argparse.Namespace) -> ExitStatus:
    made = report(arguments.files, arguments.baseline, arguments.plan, arguments.out)
    try:
        write(made, arguments.out)
    finally:
        _show(made, arguments.github)
    say(options.where(arguments.out))
    return made.results.exit_status


def _in_the_repository(file: str) -> str | None:
    """Returns the name by which GitHub finds a file. An installed copy is named without its source's folder."""
    top = Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve()
    paths = (Path(folder, file).resolve() for folder in ("", *SOURCE_FOLDERS))
    found = next((path for path in paths if os.path.isfile(path) and path.is_relative_to(top)), None)  # noqa: PTH113
    return found.relative_to(top).as_posix() if found else None


def _show(made: Report, for_github: bool) -> None:
    results, changed, regressions = made.results, made.changes, made.regressions
    if for_github:
        for line in workflow_commands(results, changed, _in_the_repository):
            print(line)
        if job_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(job_summary).open("a", encoding="utf-8") as file:
                file.write(made.summary)
    say(wording.totals(results.cells))
    say(
        one_line(f"Regression: {wording.cell_name(one.old)}: {wording.change(one)}")
        for one in regressions[:_MAX_LISTED]
    )
    if changed is not None:
        changes_seen = wording.count(len(changed), "change")
        say(f"Against the baseline: {wording.count(len(regressions), 'regression')} in {changes_seen}.")
