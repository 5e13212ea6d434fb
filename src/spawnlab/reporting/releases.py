"""The part of a summary that says which libraries have another release than in the baseline."""

from __future__ import annotations

from collections.abc import Sequence

from spawnlab.reporting import wording
from spawnlab.reporting.escaping import markdown
from spawnlab.results.compare import NewRelease

_MAX_LISTED = 100


def as_markdown(releases: Sequence[NewRelease]) -> str:
    lines = [f"- {markdown(_sentence(one))}" for one in releases[:_MAX_LISTED]]
    lines += [f"- and {len(releases) - _MAX_LISTED} more"] if releases[_MAX_LISTED:] else []
    return "\n".join(["", "### Other releases than in the baseline", "", *lines, ""]) if lines else ""


def _sentence(release: NewRelease) -> str:
    kinds = sorted({str(change.kind) for change in release.changes})
    effect = f"{wording.count(len(release.changes), 'cell')} changed ({', '.join(kinds)})"
    return f"{release.package} {release.old} to {release.new}: {effect if kinds else 'no cell changed'}"
