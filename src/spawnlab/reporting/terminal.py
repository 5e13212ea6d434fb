"""Plain text for a terminal: the closing matrix of `run`, and the diagnoses of `check` and `explain`."""

from __future__ import annotations

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from spawnlab.errors import ExitStatus
from spawnlab.model import ORDINARY, Cell, Difference, Finding, Outcome, Results, Role
from spawnlab.reporting import diagnoses, sandboxes, scope, wording
from spawnlab.reporting.escaping import one_line
from spawnlab.reporting.grid import Grid, Row, arrange, environments
from spawnlab.reporting.headline import headline
from spawnlab.reporting.suite_table import Kind, suite_table
from spawnlab.text import printable

WIDTH = 100
_MAX_ROWS = 14
_MAX_COLUMNS = 6
_MAX_LISTED = 6
_MAX_CAUSES = 3
_MAX_ONE_LINERS = 12
_MAX_TESTS = 15
_MAX_HAZARDS = 2
_PASS_LINES = 14  # with the progress, the headings and where the report is, a pass then takes at most 25
_MAX_DIFFERENCES = 3
_INDENT = " " * 11
_SHORT = {Outcome.UNSUPPORTED: "n/a"}


def closing_matrix(results: Results) -> Iterator[str]:
    cells = results.cells
    grid = arrange(
        Results(tuple(cell for cell in cells if cell.outcome is not Outcome.NOT_RUN), results.scenarios)
    )
    if grid.rows:
        yield from table(_matrix(grid) if len(grid.columns) <= _MAX_COLUMNS else _by_environment(grid))
        yield ""
    surprises = [cell for cell in cells if cell.is_surprise]
    for cell in surprises[:_MAX_LISTED]:
        yield f"Surprise: {wording.cell_name(cell)}: {wording.surprise(cell)}"
        if said := wording.error_line(cell.findings[0]) if cell.findings else cell.reason:
            yield f"  {one_line(said, WIDTH - 2)}"
        yield from (f"  {one_line(doubt.settle_by)}" for doubt in cell.doubts)
    if surprises[_MAX_LISTED:]:
        yield f"... and {len(surprises) - _MAX_LISTED} more in the report"
    yield from _wrapped(sandboxes.lines(cells))
    yield wording.totals(cells)


def problems(cells: Sequence[Cell]) -> Iterator[str]:
    """One line for each reason why cells did not run, and for each fault of the probe."""
    for (outcome, reason), names in wording.unmeasured(cells).items():
        first, *others = names
        yield one_line(f"{first}{f' and {len(others)} more' if others else ''}: {outcome}: {reason}")
    # Where the program failed anyway, the outcome stands, but a finding may lack a part.
    yield from map(
        one_line, dict.fromkeys(fault for cell in cells if cell.outcome.is_broken for fault in cell.faults)
    )


def check_report(results: Results) -> Iterator[str]:
    cells = results.cells
    verdict = [*_cells(cells), *_wrapped([*sandboxes.lines(cells), "", headline(results)])]
    notes = [list(_wrapped([note])) for note in diagnoses.notes(cells)]
    hazards = [list(_wrapped([wording.hazard(group.cause)])) for group in diagnoses.hazards(cells)]
    covered = [list(_labelled([fact])) for fact in scope.covered(cells, _MAX_CAUSES)]
    failures = [*_tests(cells), *_causes(cells)]
    is_a_pass = results.exit_status is ExitStatus.OK
    if is_a_pass and not any(cell.outcome.is_broken for cell in cells):
        failures = []  # the headline counts the flaky tests
    room = _PASS_LINES - len(verdict) if is_a_pass else math.inf
    shown = _first_that_fit([hazards[:_MAX_HAZARDS], covered, notes], room)
    left_out = len(hazards) + len(covered) + len(notes) - sum(map(len, shown))
    shown_hazards, shown_covered, shown_notes = (list(chain.from_iterable(part)) for part in shown)
    yield from (*verdict, *shown_notes, *failures)
    yield from ("", *shown_hazards) if shown_hazards and failures else shown_hazards
    yield from ("", "Covered:", *shown_covered) if shown_covered else ()
    if left_out:
        yield f"{wording.count(left_out, 'more remark')} in the report."


def _cells(cells: Sequence[Cell]) -> Iterator[str]:
    for environment in environments(cells):
        yield wording.environment_label(environment)
        own = [cell for cell in cells if cell.environment.name == environment.name]
        yield from table([["", cell.start_method, wording.result(cell), _remark(cell)] for cell in own])


def _first_that_fit(parts: Sequence[Sequence[list[str]]], room: float) -> list[list[list[str]]]:
    """Returns each part with the paragraphs for which there are lines left."""
    shown: list[list[list[str]]] = []
    for paragraphs in parts:
        shown.append([])
        for paragraph in paragraphs:
            if len(paragraph) <= room:
                shown[-1].append(paragraph)
                room -= len(paragraph)
    return shown


def _wrapped(paragraphs: Sequence[str]) -> Iterator[str]:
    for text in paragraphs:
        yield from textwrap.wrap(one_line(text), WIDTH, break_long_words=False, break_on_hyphens=False) or [
            ""
        ]


def _tests(cells: Sequence[Cell]) -> Iterator[str]:
    suite = suite_table(cells)
    pressing = (Kind.DIFFERS, Kind.FAILS_WHERE_TRIED, Kind.FLAKY)
    rows = suite.of(*pressing) + suite.of(Kind.ALWAYS_FAILS)[:_MAX_CAUSES]
    left_out = len(suite.of(*pressing, Kind.ALWAYS_FAILS)) - len(rows[:_MAX_TESTS])
    if rows:
        lines = [["", *(outcome or "-" for outcome in row.outcomes), row.id] for row in rows[:_MAX_TESTS]]
        yield from ("", *table([["", *suite.columns, "test"], *lines]))
    if left_out:
        yield f"  and {left_out:,} more in the report"
    for row in suite.of(Kind.ALWAYS_FAILS)[:_MAX_CAUSES]:
        errors = (
            one for cell in cells for one in cell.findings if one.test == row.id and one.signature == ORDINARY
        )
        if error := next(errors, None):
            yield from ("", one_line(f"Under every method, {row.id} fails:"))
            yield from _labelled([("error", wording.error_line(error)), ("at", str(error.place or ""))])


def _causes(cells: Sequence[Cell]) -> Iterator[str]:
    """Without the ordinary errors of the tests that always fail, which stand with the tests."""
    always = {row.id for row in suite_table(cells).of(Kind.ALWAYS_FAILS)}
    groups = [
        group
        for group in diagnoses.grouped([cell for cell in cells if cell.is_surprise], beside=cells)
        if not (group.cause.signature == ORDINARY and group.tests and always.issuperset(group.tests))
    ]
    said: set[tuple[str, tuple[str, str]]] = set()
    for group in groups[:_MAX_CAUSES]:
        advice = [fact for fact in group.advice() if (group.cause.signature, fact) not in said]
        yield from ("", *finding_block(group.cause, group.facts(), advice))
        said.update((group.cause.signature, fact) for fact in advice)
    rest = [group.cause for group in groups[_MAX_CAUSES:]]
    if rest:
        yield from ("", f"{wording.count(len(rest), 'more cause')}, in full in the report:")
        yield from table([["", one.signature, _in_brief(one)] for one in rest[:_MAX_ONE_LINERS]])


def _in_brief(finding: Finding) -> str:
    names = [(one.holder or one).path for one in finding.culprits] + [one.name for one in finding.inherited]
    what = names[0] if names else wording.error_line(finding)
    return one_line(f"{finding.place}: {what}" if finding.place else what, 70)


def finding_report(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        advice = diagnoses.advice(finding) if finding.role is Role.CAUSE else []
        yield from finding_block(finding, wording.details(finding), advice)


def finding_block(
    finding: Finding, facts: wording.Facts, advice: wording.Facts, heading: str = ""
) -> Iterator[str]:
    repeats = f" (seen {finding.count} times)" if finding.count > 1 else ""
    yield f"{heading or wording.role(finding)}: {finding.signature}. {wording.title(finding.signature)}{repeats}"
    yield from _labelled(facts)
    for difference in finding.differences[:_MAX_DIFFERENCES]:
        yield from _side_by_side(difference)
    yield from _labelled(advice)


def _labelled(facts: wording.Facts) -> Iterator[str]:
    for label, text in facts:
        wrapper = textwrap.TextWrapper(
            WIDTH,
            f"  {label:<9}" if label else f"{_INDENT}  ",
            _INDENT,
            break_long_words=False,
            break_on_hyphens=False,
        )
        yield from wrapper.wrap(one_line(text, 600))


def _side_by_side(difference: Difference) -> Iterator[str]:
    """Spaces are kept, since they may be the difference."""
    rows = [
        [printable(text).expandtabs(4).replace("\n", " ") for text in row]
        for row in wording.side_by_side(difference)
    ]
    most = (WIDTH - len(_INDENT) - 3) // 2
    width = min(most, max(len(left) for left, _ in rows))
    for number, (left, right) in enumerate(rows):
        lefts, rights = (
            [text[at : at + most] for at in range(0, min(len(text), 2 * most), most)]
            for text in (left, right)
        )
        for one, other in zip_longest(lefts, rights, fillvalue=""):
            yield f"{_INDENT if number else f'  {difference.effect:<9}'}{one:<{width}} | {other}".rstrip()


def _remark(cell: Cell) -> str:
    was_cut_off = cell.outcome is Outcome.UNSURE and cell.exit_code is None
    if not cell.outcome.is_verdict or cell.outcome is Outcome.UNTESTED or was_cut_off:
        return cell.reason or ""
    pins = [f"{pin.method} pinned at {pin.location}" for pin in cell.pins if pin.method != cell.start_method]
    allowed = ["on the allow-list"] if cell.outcome.is_broken and cell.expected else []
    hang = {"proved": ["hang proved"], "timeout": ["timed out"]}.get(cell.hang or "", [])
    unsure = [cell.reason] if cell.reason and cell.outcome is Outcome.PASS else []
    return ", ".join(
        [wording.processes(cell.processes), f"{cell.duration:.1f} s", *hang, *pins[:1], *allowed, *unsure]
    )


def _matrix(grid: Grid) -> list[list[str]]:
    def words(row: Row) -> tuple[str, ...]:
        firsts = (next(iter(row.at(band, method)), None) for band, method in grid.columns)
        return tuple(
            f"{_SHORT.get(c.outcome, c.outcome)}{'!' if c.is_surprise else ''}" if c else "" for c in firsts
        )

    # A long catalogue is shown by pattern, so that it still fits one screen.
    alike: dict[object, list[Row]] = {}
    for number, row in enumerate(grid.rows):
        alike.setdefault(words(row) if len(grid.rows) > _MAX_ROWS else number, []).append(row)
    lines = [
        [
            "",
            *(f"{band.platform} {band.label}" if m == band.methods[0] else "" for band, m in grid.columns),
            "",
        ],
        ["", *(method for _, method in grid.columns), "cause"],
    ]
    groups = sorted(alike.values(), key=lambda rows: -len(rows))
    for rows in groups[:_MAX_ROWS]:
        causes = Counter(
            cause for row in rows for cause in {cell.cause for cell in row.cells.values()} if cause
        )
        names = sorted(causes, key=lambda name: (-causes[name], name))
        name = f"{len(rows)} variants" if rows[1:] else f"{rows[0].scenario.id}/{rows[0].variant}"
        lines.append([name, *words(rows[0]), ", ".join(names[:2]) + (", ..." if names[2:] else "")])
    if groups[_MAX_ROWS:]:
        lines.append([f"and {sum(map(len, groups[_MAX_ROWS:]))} more"])
    return lines


def _by_environment(grid: Grid) -> list[list[str]]:
    cells = [cell for row in grid.rows for cell in row.cells.values()]
    outcomes = [outcome for outcome in Outcome if any(cell.outcome is outcome for cell in cells)]
    lines = [["", *outcomes, "surprises"]]
    for environment in environments(cells):
        own = [cell for cell in cells if cell.environment.name == environment.name]
        numbers = [sum(cell.outcome is outcome for cell in own) for outcome in outcomes]
        lines.append(
            [wording.environment_label(environment), *map(str, numbers), str(sum(c.is_surprise for c in own))]
        )
    return lines


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A text with only empty columns to its right may run on into them."""
    texts = [[one_line(text) for text in row] for row in rows]
    widths: Counter[int] = Counter()
    for row in texts:
        for column, text in enumerate(row[:-1]):
            if row[column + 1] or column == 0:
                widths[column] = max(widths[column], len(text))
    for row in texts:
        line, edge = "", 0
        for column, text in enumerate(row):
            line = (f"{line.ljust(edge - 1)} " if column else "") + text if text else line
            edge += widths[column] + 2
        yield line.rstrip()
