"""`report`: many results files to one, with every kind of report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spawnlab.errors import ExitStatus, UsageError
from spawnlab.files import write_atomically
from spawnlab.model import Results
from spawnlab.reporting import markdown
from spawnlab.reporting.badge import badge
from spawnlab.reporting.junit import junit
from spawnlab.results.compare import Change, ChangeKind, changes
from spawnlab.results.github_plan import read_plan
from spawnlab.results.masking import masked
from spawnlab.results.merge import merge
from spawnlab.results.store import read_results
from spawnlab.workflows import output


@dataclass(frozen=True)
class Report:
    results: Results
    changes: list[Change] | None  # None without a baseline
    regressions: list[Change]
    summary: str


def report(paths: Sequence[Path], out: Path, baseline: Path | None, plan: Path | None) -> Report:
    files = [
        file for path in paths for file in (sorted(path.rglob("results.json")) if path.is_dir() else [path])
    ]
    if not files and not plan:
        raise UsageError("no results file was given or found")
    results = masked(merge([*([read_plan(plan)] if plan else []), *map(read_results, files)]))
    changed = changes(masked(read_results(baseline)), results) if baseline else None
    regressions = [change for change in changed or () if change.kind is ChangeKind.REGRESSION]
    results = replace(results, exit_status=ExitStatus.PROBLEM if regressions else ExitStatus.OK)

    output.prepare(out)
    output.write(out, results, changed)
    summary = markdown.summary(results, changed)
    for name, text in {
        "summary.md": summary,
        "junit.xml": junit(results),
        "badge.svg": badge(results),
    }.items():
        write_atomically(out / name, text)
    return Report(results, changed, regressions, summary)
