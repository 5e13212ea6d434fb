"""Makes one finding of the repeats of a failure."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from spawnlab.model import Finding, FindingKey, Role


def fold(findings: Iterable[Finding], by_place: bool = True) -> list[Finding]:
    """Each gets a count, and the fullest details of any of its repeats.

    A log shows one error at several places, as each process passes it on, so it is not folded `by_place`.
    Nor is an error that is a symptom.
    """
    folded: dict[tuple[FindingKey, int], Finding] = {}
    for finding in findings:
        key, line = replace(finding.key, occurrence=1), (finding.place and finding.place.line) or 0
        if not by_place or (finding.role is Role.SYMPTOM and finding.error_type):
            key, line = key.anywhere(), 0
        if held := folded.get((key, line)):
            fuller = max(
                held, finding, key=lambda f: (bool(f.culprits), bool(f.location), bool(f.error_type))
            )
            finding = replace(fuller, role=held.role, count=held.count + finding.count)
        folded[key, line] = finding
    lines: dict[FindingKey, list[int]] = {}
    for key, line in sorted(folded, key=lambda pair: pair[1]):
        lines.setdefault(key, []).append(line)
    return [
        replace(finding, occurrence=lines[key].index(line) + 1) for (key, line), finding in folded.items()
    ]
