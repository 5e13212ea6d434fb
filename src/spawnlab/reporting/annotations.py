"""GitHub workflow commands: a check's causes at their lines, and a matrix's regressions and surprises."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from spawnlab.model import Cell, Location, Outcome, Results
from spawnlab.reporting import diagnoses, wording
from spawnlab.reporting.escaping import one_line, terminal
from spawnlab.reporting.headline import headline, is_check
from spawnlab.results.compare import Change, ChangeKind, new_causes

_SHOWN = 10  # GitHub shows no more of one level for a step


@dataclass(frozen=True)
class _Annotation:
    level: str
    title: str
    lines: Sequence[str]
    place: Location | None = None


def workflow_commands(
    results: Results, changes: Sequence[Change] | None, path_of: Callable[[str], str | None]
) -> list[str]:
    """`changes` is None without a baseline. `path_of` gives a file's name in the repository, if it is there."""
    of = _of_a_check if is_check(results.cells) else _of_a_matrix
    annotations, commands = list(of(results, changes)), []
    for level in ("error", "warning"):
        shown = [one for one in annotations if one.level == level]
        if len(shown) > _SHOWN:
            more = f"{len(shown) - _SHOWN + 1} more are in the job summary"
            shown[_SHOWN - 1 :] = [_Annotation(level, f"More {wording.unwanted(results.cells)}s", [more])]
        commands += [_command(one, path_of) for one in shown]
    return commands


def _of_a_check(results: Results, changes: Sequence[Change] | None) -> Iterator[_Annotation]:
    """What the baseline has too is a warning, and a cell that the allow-list covers is left out."""
    failed = [cell for cell in results.cells if cell.is_surprise]
    new = {
        cause.key.in_any_test()
        for change in changes or ()
        if change.kind is ChangeKind.REGRESSION and change.new
        for cause in new_causes(change.old, change.new)
    }
    for group in diagnoses.grouped(failed):
        cause, is_new = group.cause, changes is None or group.cause.key.in_any_test() in new
        title = f"{wording.title(cause.signature)} ({cause.signature})"
        facts = [*(fact for fact in group.facts() if fact[0]), *diagnoses.fixes(cause)[:1]]
        lines = [f"{label}: {text}" for label, text in facts]
        yield _Annotation(
            "error" if is_new else "warning", title if is_new else f"Not new: {title}", lines, cause.place
        )
    if not any(cell.outcome.is_broken for cell in results.cells) and _vouches_for_nothing(results.cells):
        yield _Annotation("warning", "Nothing is vouched for", [headline(results)])


def _vouches_for_nothing(cells: Sequence[Cell]) -> bool:
    return any(cell.outcome is Outcome.UNSURE for cell in cells) or not any(
        cell.tested_a_fresh_child for cell in cells
    )


def _of_a_matrix(results: Results, changes: Sequence[Change] | None) -> Iterator[_Annotation]:
    regressions = {one.old.key: one for one in changes or () if one.kind is ChangeKind.REGRESSION}
    for change in regressions.values():
        yield _Annotation("error", f"Regression: {wording.cell_name(change.old)}", [wording.change(change)])
    for cell in results.cells:
        if cell.is_surprise and cell.key not in regressions:
            said = f". {wording.error_line(cell.findings[0])}" if cell.findings else ""
            yield _Annotation(
                "error", f"Surprise: {wording.cell_name(cell)}", [wording.surprise(cell) + said]
            )


def _command(annotation: _Annotation, path_of: Callable[[str], str | None]) -> str:
    properties, place = {"title": annotation.title}, annotation.place
    if place and place.line and not place.cell and (file := path_of(place.file)):
        properties = {"file": file, "line": str(place.line), **properties}
    given = ",".join(f"{name}={_property(text)}" for name, text in properties.items())
    return f"::{annotation.level} {given}::{'%0A'.join(map(_data, annotation.lines))}"


def _data(text: str) -> str:
    return terminal(one_line(text, 1000)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
