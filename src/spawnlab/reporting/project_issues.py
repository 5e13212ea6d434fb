"""A bug report on someone else's project, from a published matrix."""

from __future__ import annotations

from dataclasses import replace

from spawnlab.model import CHECK, PATCH, REDUCED, Results, release
from spawnlab.reporting.escaping import markdown, markdown_block
from spawnlab.reporting.markdown import bug_report
from spawnlab.reporting.projects import Release


def issue(broken: Release, spawnlab: str | None) -> str:
    """It speaks of one environment where the release breaks: one that has a fork, with the newest Python."""
    where = max(
        (cell.environment for cell in broken.breaking),
        key=lambda one: (one.os != "windows", release(one.python)),
    )
    cells = [replace(cell, scenario=CHECK[0]) for cell in broken.cells if cell.environment.name == where.name]
    listings = broken.info.listings
    command = next((one.text for one in listings if one.variant == CHECK[1]), broken.info.title)
    parts = []
    if programs := [one for one in listings if one.variant == REDUCED]:
        parts.append("### Reduced program")
        for one in programs:
            parts += [markdown(one.file or ""), markdown_block(one.text, "python")]
    for one in (one for one in listings if one.variant == PATCH):
        parts += [
            "### Patch",
            "With it, these tests pass under every method.",
            markdown_block(one.text, "diff"),
        ]
    return bug_report(Results(tuple(cells), spawnlab=spawnlab), command, parts)
