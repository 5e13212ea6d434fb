"""`report`: many results files to one, with every kind of report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spawnlab.errors import ExitStatus, UsageError
from spawnlab.model import Results
from spawnlab.reporting import libraries, markdown, projects, releases
from spawnlab.reporting.badge import badge, package_badge
from spawnlab.reporting.grid import arrange
from spawnlab.reporting.junit import junit
from spawnlab.reporting.project_issues import issue
from spawnlab.results.compare import Change, ChangeKind, changes, new_releases
from spawnlab.results.github_plan import read_plan
from spawnlab.results.masking import masked
from spawnlab.results.merge import merge
from spawnlab.results.store import read_results
from spawnlab.steps import output, own_files


@dataclass(frozen=True)
class Report:
    results: Results
    changes: list[Change] | None  # None without a baseline
    regressions: list[Change]
    summary: str
    is_derived: bool  # wholly from other files than the one that it replaces
    libraries: list[libraries.Library]
    projects: list[projects.Project]


def report(paths: Sequence[Path], baseline: Path | None, plan: Path | None, out: Path) -> Report:
    """Nothing is written yet, but `out` is ready."""
    earlier = (out / "results.json").resolve()
    files = _results_files(paths, earlier)
    if not files and not plan:
        raise UsageError("no results file was given or found")
    results = masked(merge([*([read_plan(plan)] if plan else []), *map(read_results, files)]))
    before = masked(read_results(baseline)) if baseline else None
    changed = changes(before, results) if before else None
    regressions = [change for change in changed or () if change.kind is ChangeKind.REGRESSION]
    results = replace(results, exit_status=ExitStatus.PROBLEM if regressions else ExitStatus.OK)
    is_derived = all(file.resolve() != earlier for file in files)
    rows = arrange(results).rows
    released = releases.as_markdown(new_releases(before, results)) if before else ""
    summary = markdown.summary(results, changed) + released
    made = Report(
        results, changed, regressions, summary, is_derived, libraries.libraries(rows), projects.projects(rows)
    )
    output.prepare(out, _further_files(made, out))
    return made


def write(made: Report, out: Path) -> None:
    files = _further_files(made, out)
    output.write(out, made.results, files, made.changes, made.is_derived)
    # What is no longer measured would go on making its claim.
    for file in own_files.claims_in(out):
        if file.relative_to(out).as_posix() not in files:
            file.unlink()


def _further_files(made: Report, out: Path) -> output.Writers:
    files = {"summary.md": _text(made.summary), "junit.xml": junit, "badge.svg": badge}
    if made.libraries or own_files.is_ours(out / "libraries.json"):
        files["libraries.json"] = _text(libraries.as_json(made.libraries))
    files |= {one.badge_file: _text(package_badge(one.standing)) for one in made.libraries}
    for project in made.projects:
        files[project.badge_file] = _text(package_badge(project.standing))
        files |= {
            one.issue_file: _text(own_files.sealed(issue(one, made.results.spawnlab)))
            for one in project.releases
            if one.issue_file
        }
    return files


def _text(text: str) -> Callable[[Results], str]:
    return lambda _: text


def _results_files(paths: Sequence[Path], earlier: Path) -> list[Path]:
    """A search leaves out this report's `earlier` output, unless its folder is named and holds no other."""
    files = []
    for path in paths:
        found = sorted(path.rglob("results.json")) if path.is_dir() else [path]
        is_named = not path.is_dir() or (len(found) == 1 and path.resolve() == earlier.parent)
        files += [
            file for file in found if is_named or file.resolve() != earlier or not own_files.is_derived(file)
        ]
    return files
