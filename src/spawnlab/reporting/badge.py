"""A badge, as an SVG that needs no service."""

from __future__ import annotations

from spawnlab.model import Outcome, Results
from spawnlab.reporting import wording

_LABEL = "start methods"
_CHARACTER_WIDTH = 6.3


def badge(results: Results) -> str:
    cells = results.cells
    text = wording.standing(cells)
    incomplete = not any(
        cell.outcome.is_verdict and cell.outcome is not Outcome.UNTESTED for cell in cells
    ) or any(cell.outcome in (Outcome.ERROR, Outcome.NOT_RUN) for cell in cells)
    colour = "#b3261e" if any(cell.is_surprise for cell in cells) else "#8a6100" if incomplete else "#1a7f37"
    left, right = (round(len(part) * _CHARACTER_WIDTH) + 14 for part in (_LABEL, text))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" '
        f'aria-label="{_LABEL}: {text}"><rect width="{left + right}" height="20" rx="3" fill="#444"/>'
        f'<rect x="{left}" width="{right}" height="20" rx="3" fill="{colour}"/>'
        '<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">'
        f'<text x="{left / 2}" y="14">{_LABEL}</text><text x="{left + right / 2}" y="14">{text}</text></g></svg>\n'
    )
