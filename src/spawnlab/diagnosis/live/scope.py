"""What a verdict covers, and what it leaves out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import location
from spawnlab.diagnosis.live.verdict import Verdict
from spawnlab.guest import protocol
from spawnlab.model import Outcome, Site

_MAX_NAMED = 3


def sites_of(verdict: Verdict, sites: Iterable[Site]) -> tuple[Site, ...]:
    lines: dict[str, set[int]] = {}
    for place in (*(one.place for one in verdict.run.evidence.all(protocol.Reached)), *verdict.also_reached):
        lines.setdefault(place.file, set()).add(place.line or 0)
    return tuple(replace(site, reached=_is_reached(site, lines)) for site in sites)


def noting_serial_work(verdict: Verdict, fork: Verdict) -> Verdict:
    """A library may silently do without processes where it cannot fork."""
    evidence = verdict.run.evidence
    if verdict.outcome is not Outcome.PASS and not (evidence.tests and verdict.outcome.is_verdict):
        return verdict
    here = {
        child.start.site and (child.start.site.file, child.start.site.line) for child in evidence.children
    }
    has_fewer = len(evidence.children) < len(fork.run.evidence.children)
    tried = {one.started_at for one in (*verdict.findings, *verdict.handled)}
    places: dict[str, None] = {}
    for start in (child.start for child in fork.run.evidence.children):
        test = evidence.tests.get(start.test or "")
        is_serial = (
            test.outcome == "pass" and not test.processes and test.id not in verdict.failed_tests
            if test
            else has_fewer
            and not evidence.tests
            and start.site
            and (start.site.file, start.site.line) not in here
        )
        if is_serial and start.place and location(start.place) not in tried:
            places[str(location(start.place))] = None
    if not places:
        return verdict
    named = ", ".join(list(places)[:_MAX_NAMED]) + (", ..." if len(places) > _MAX_NAMED else "")
    note = f"no process was started at {named}, as it is under fork, so that work was not tested in a child"
    return replace(verdict, notes=(*verdict.notes, note))


def _is_reached(site: Site, lines: dict[str, set[int]]) -> bool:
    span = range(site.line, (site.end_line or site.line) + 1)
    # An installed copy is named from site-packages, and so without the `src/` of its source.
    names = (site.file, site.file.partition("/")[2])
    return any(not lines.get(name, set()).isdisjoint(span) for name in names)
