"""Shortens the published results to keep reports/ under 8 MB: shorten_results.py FILE. The page has them whole."""

import sys
from dataclasses import replace
from pathlib import Path

from spawnlab.model import CONFIRMED, Cell
from spawnlab.results.store import read_results, write_results


def shortened(cell: Cell) -> Cell:
    """Keeps the last line of each output, and of the reasons only the confirmation."""
    stdout, stderr = (text.rstrip().rpartition("\n")[2][-300:] for text in (cell.stdout, cell.stderr))
    reasons = tuple(reason for reason in cell.reasons if reason.rule == CONFIRMED)
    return replace(cell, stdout=stdout, stderr=stderr, stacks=(), reasons=reasons[-1:])


file = Path(sys.argv[1])
results = read_results(file)
write_results(file, replace(results, cells=tuple(map(shortened, results.cells))), is_derived=True)
