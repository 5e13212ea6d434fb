"""Badges, as SVG that needs no service."""

from __future__ import annotations

from html import escape

from spawnlab.model import Outcome, Results
from spawnlab.reporting import wording
from spawnlab.reporting.escaping import one_line
from spawnlab.reporting.libraries import Standing, Status

_LABEL = "start methods"
_CHARACTER_WIDTH = 6.3
_RED, _AMBER, _GREEN, _GREY = "#b3261e", "#8a6100", "#1a7f37", "#6a737d"
_COLOURS = {
    Status.BREAKS: _RED,
    Status.NEEDS_CARE: _AMBER,
    Status.UNKNOWN: _GREY,
    Status.MENDED: "#0b57c2",
    Status.PASSES: _GREEN,
}


def badge(results: Results) -> str:
    cells = results.cells
    incomplete = not any(
        cell.outcome.is_verdict and cell.outcome is not Outcome.UNTESTED for cell in cells
    ) or any(cell.outcome in (Outcome.ERROR, Outcome.NOT_RUN, Outcome.UNSURE) for cell in cells)
    colour = _RED if any(cell.is_surprise for cell in cells) else _AMBER if incomplete else _GREEN
    return _svg(wording.standing(cells), colour)


def package_badge(standing: Standing) -> str:
    return _svg(standing.text, _COLOURS[standing.status])


def _svg(message: str, colour: str) -> str:
    message = one_line(message, 100)
    left, right = (round(len(part) * _CHARACTER_WIDTH) + 14 for part in (_LABEL, message))
    text = escape(message)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" '
        f'aria-label="{_LABEL}: {text}"><rect width="{left + right}" height="20" rx="3" fill="#444"/>'
        f'<rect x="{left}" width="{right}" height="20" rx="3" fill="{colour}"/>'
        '<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">'
        f'<text x="{left / 2}" y="14">{_LABEL}</text><text x="{left + right / 2}" y="14">{text}</text></g></svg>\n'
    )
