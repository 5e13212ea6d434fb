"""Markdown: the job summary, and a bug report from `check`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from spawnlab.model import CHECK, Cell, Difference, Finding, Outcome, Results
from spawnlab.reporting import diagnoses, sandboxes, scope, wording
from spawnlab.reporting.escaping import markdown, markdown_block, one_line
from spawnlab.reporting.grid import arrange, environments
from spawnlab.reporting.headline import headline, is_check
from spawnlab.reporting.suite_table import Kind, suite_table
from spawnlab.results.compare import Change

MAX_BYTES = 1000 * 1000  # GitHub silently drops a step summary of more than 1 MiB
_MAX_LISTED = 100
_MAX_FINDINGS = 20
SYMBOLS = {
    Outcome.PASS: "✓",
    Outcome.FAIL: "✕",
    Outcome.HANG: "‖",
    Outcome.DIVERGED: "≠",
    Outcome.UNTESTED: "?",
    Outcome.UNSURE: "≈",
    Outcome.UNSUPPORTED: "⊘",
    Outcome.NOT_RUN: "○",
    Outcome.ERROR: "!",
}


def summary(results: Results, changes: Sequence[Change] | None = None) -> str:
    lines, size = [], 0
    for line in _summary_lines(results, changes):
        size += len(line.encode()) + 1
        if size > MAX_BYTES:
            lines += ["", "The rest is left out, to stay within GitHub's limit. The HTML report has it all."]
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def bug_report(results: Results, command: str, further: Sequence[str] = ()) -> str:
    """The verdict, the findings with their source, the tests and the sites, for one project's tracker."""
    cells = results.cells
    shown = [cell for cell in cells if cell.outcome is not Outcome.UNSUPPORTED] or cells
    rows = [
        [wording.environment_label(c.environment), c.start_method, _word(c), wording.processes(c.processes)]
        for c in shown
    ]
    parts = [f"## {markdown(headline(results))}", markdown_block(command, "console")]
    parts.append("\n".join(_table(["Environment", "Start method", "Result", "Started"], rows)))
    parts += [markdown(sentence) for sentence in _circumstances(cells)]
    parts += _diagnosis(cells)
    return "\n\n".join([*parts, *further, markdown(wording.measured(results))]) + "\n"


def _diagnosis(cells: Sequence[Cell]) -> list[str]:
    """Returns the paragraphs on a check's findings, its tests and what it covered."""
    parts: list[str] = []
    causes, hazards = diagnoses.grouped(cells), diagnoses.hazards(cells)
    for group in causes[:_MAX_FINDINGS]:
        parts += _finding_with_source(group, group.advice(), "")
    for group in hazards[:_MAX_FINDINGS]:
        parts += _finding_with_source(group, [], "Hazard")
    if left_out := len(causes[_MAX_FINDINGS:]) + len(hazards[_MAX_FINDINGS:]):
        parts.append(f"And {wording.count(left_out, 'more finding')}.")
    suite = suite_table(cells)
    if tests := suite.of(Kind.DIFFERS, Kind.FAILS_WHERE_TRIED, Kind.FLAKY, Kind.ALWAYS_FAILS):
        rows = [[test.id, *(outcome or "" for outcome in test.outcomes)] for test in tests]
        parts += ["### Tests", "\n".join(_listing(["Test", *suite.columns], rows))]
    if facts := [fact for fact in scope.covered(cells, 10) if fact[0] != "missed"]:
        parts += ["### Covered", "\n".join(f"- **{label}:** {markdown(text)}" for label, text in facts)]
    if sites := scope.sites(cells):
        rows = [[place, "yes" if is_reached else "no"] for place, is_reached in sites.items()]
        parts.append("\n".join(_listing(["Start site", "Reached"], sorted(rows, key=lambda row: row[1]))))
    if rerun := next((cell.rerun for cell in cells if cell.outcome.is_broken), None):
        parts += ["### To reproduce", markdown_block(rerun, "console")]
    return parts


def _circumstances(cells: Sequence[Cell]) -> Iterator[str]:
    if packages := {f"{name} {version}": None for cell in cells for name, version in cell.packages.items()}:
        yield f"With {wording.listed(packages)}."
    if any(cell.environment.runner == "wine" for cell in cells):
        yield "Wine runs Windows CPython on Linux; it is not real Windows."
    for (outcome, reason), names in wording.unmeasured(cells).items():
        yield f"{outcome.capitalize()} on {', '.join(names)}: {reason}"
    yield from (*diagnoses.notes(cells), *sandboxes.lines(cells))


def _finding_with_source(group: diagnoses.CauseGroup, advice: wording.Facts, kind: str) -> list[str]:
    """Its lines of source stand apart from its facts, where a tracker highlights them."""
    facts = group.facts()
    heading, block, *rest = finding_block(group.cause, [fact for fact in facts if fact[0]], advice, kind)
    lines = [f"# {one_line(place)}\n{source}" for (_, place), (label, source) in pairwise(facts) if not label]
    return [heading, block, *([markdown_block("\n\n".join(lines), "python")] if lines else []), *rest]


def finding_block(finding: Finding, facts: wording.Facts, advice: wording.Facts, kind: str = "") -> list[str]:
    title = markdown(wording.title(finding.signature))
    heading = f"### {kind or wording.role(finding)}: {title} (`{finding.signature}`)"
    block = markdown_block("\n".join(f"{label:<9}{one_line(text)}" for label, text in facts))
    return [
        heading,
        block,
        *(markdown_block(_diff(difference), "diff") for difference in finding.differences),
        *(f"**{label[0].upper()}{label[1:]}:** {markdown(text)}" for label, text in advice),
    ]


def _diff(difference: Difference) -> str:
    lines = [
        f"--- {difference.effect} under {difference.other_method}",
        f"+++ {difference.effect} under {difference.method}",
    ]
    return "\n".join(
        [*lines, *(f"-{line}" for line in difference.other_lines), *(f"+{line}" for line in difference.lines)]
    )


def _summary_lines(results: Results, changes: Sequence[Change] | None) -> Iterator[str]:
    cells = results.cells
    yield from ("## Start method compatibility", "", f"**{markdown(headline(results))}**", "")
    yield wording.totals(cells)
    if changes is not None:
        yield from ("", "### Against the baseline", "")
        rows = [[change.kind, wording.cell_name(change.old), wording.change(change)] for change in changes]
        yield from _listing(["Change", "Cell", "Result"], rows) if rows else ["Nothing changed."]
    if is_check(cells):
        yield from (f"\n{part}" for part in _diagnosis(cells))
    elif surprises := [
        [wording.cell_name(cell), wording.surprise(cell)] for cell in cells if cell.is_surprise
    ]:
        yield from ("", "### Surprises", "", *_listing(["Cell", "Result"], surprises))
    unrun = [[", ".join(names), *why] for why, names in wording.unmeasured(cells).items()]
    if unrun:
        yield from ("", "### Not measured", "", *_listing(["Environment", "Outcome", "Reason"], unrun))
    ran_on = [
        wording.environment_label(one) for one in environments([c for c in cells if c.outcome.is_verdict])
    ]
    yield from (
        "",
        markdown(wording.measured(results) + (f" On {wording.listed(ran_on)}." if ran_on else "")),
    )
    yield from _matrices(results)


def _matrices(results: Results) -> Iterator[str]:
    """One table for each platform: GitHub's page is narrow."""
    grid = arrange(results)
    for platform in dict.fromkeys(band.platform for band in grid.bands):
        columns = [(band, method) for band, method in grid.columns if band.platform == platform]
        heads = [
            f"{band.label} {method}{' (default)' if method == band.default else ''}"
            for band, method in columns
        ]
        rows = (
            [
                row.scenario.title
                if (row.scenario.id, row.variant) == CHECK
                else f"{row.scenario.id}/{row.variant}",
                *(_word(next(iter(row.at(*column)), None)) for column in columns),
            ]
            for row in grid.rows
        )
        yield from ("", f"### {markdown(platform)}", "")
        yield from _table(["Scenario", *heads], rows)


def _word(cell: Cell | None) -> str:
    if cell is None:
        return ""
    flag = ", a surprise" if cell.is_surprise and not cell.is_check else ""
    return f"{SYMBOLS[cell.outcome]} {wording.result(cell)}{flag}"


def _listing(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    yield from _table(heads, rows[:_MAX_LISTED])
    if rows[_MAX_LISTED:]:
        yield from ("", f"And {len(rows) - _MAX_LISTED:,} more.")


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield "| " + " | ".join(map(markdown, heads)) + " |"
    yield "|" + "---|" * len(heads)
    for row in rows:
        yield "| " + " | ".join(markdown(one_line(text, 300)) for text in row) + " |"
