"""GitHub workflow commands that annotate a run with its regressions and surprises."""

from __future__ import annotations

from collections.abc import Sequence

from spawnlab.model import Results
from spawnlab.reporting import wording
from spawnlab.reporting.escaping import one_line, terminal
from spawnlab.results.compare import Change, ChangeKind

_SHOWN = 10  # GitHub shows no more of one level for a step


def workflow_commands(results: Results, changes: Sequence[Change] = ()) -> list[str]:
    notes = {
        change.old.key: (f"Regression: {wording.cell_name(change.old)}", wording.change(change))
        for change in changes
        if change.kind is ChangeKind.REGRESSION
    }
    word = wording.unwanted(results.cells)
    for cell in results.cells:
        if cell.is_surprise:
            said = f". {wording.error_line(cell.findings[0])}" if cell.findings else ""
            notes.setdefault(
                cell.key, (f"{word.capitalize()}: {wording.cell_name(cell)}", wording.surprise(cell) + said)
            )
    shown = list(notes.values())
    if len(shown) > _SHOWN:
        shown[_SHOWN - 1 :] = [(f"More {word}s", f"{len(shown) - _SHOWN + 1} more are in the job summary")]
    return [f"::error title={_property(title)}::{_data(message)}" for title, message in shown]


def _data(text: str) -> str:
    return terminal(one_line(text, 1000)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
