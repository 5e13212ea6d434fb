"""Fixes that fit a finding's culprit, where the signature's general fix would not."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spawnlab.config.advice import LibraryAdvice, shipped_advice
from spawnlab.diagnosis.refinement import names_of
from spawnlab.diagnosis.signatures import signatures, squeeze, squeezed_pattern
from spawnlab.model import ORDINARY, Advice, Finding, Location, Role
from spawnlab.project.requirements import normalised

_MAX_GENERAL = 2


def advised(finding: Finding, installed: Mapping[str, str]) -> Finding:
    """`installed` holds the versions that are known apart from the finding's own places."""
    if finding.role is not Role.CAUSE or finding.signature == ORDINARY:
        return finding
    versions = {normalised(at.package): at.version for at in _places(finding) if at.package and at.version}
    fitting = [
        advice
        for entry in shipped_advice()
        if _fits(entry, finding)
        for advice in _from_entry(entry, versions.get(entry.package) or installed.get(entry.package))
    ]
    return replace(finding, advice=tuple(fitting or _for_any_dependency(finding)))


def _places(finding: Finding) -> list[Location]:
    places = [finding.location, finding.called_from, finding.started_at]
    places += [one.defined_at for one in finding.culprits] + [one.set_at for one in finding.inherited]
    return [place for place in places if place]


def _fits(entry: LibraryAdvice, finding: Finding) -> bool:
    if set(entry.signatures).isdisjoint(names_of(finding)):
        return False
    holders = [one.holder for one in finding.culprits if one.holder]
    clues = {
        "type": [one.type for one in finding.culprits] + [one.type for one in holders],
        "message": [f"{finding.error_type or ''}: {finding.message}"],
        "at": [place.without_line().replace("\\", "/") for place in _places(finding)],
        "inherited": [f"{one.name} {one.parent}" for one in finding.inherited],
    }
    return any(all(_is_among(pattern, clues[key]) for key, pattern in rule.items()) for rule in entry.match)


def _is_among(pattern: str, texts: Sequence[str]) -> bool:
    return any(squeezed_pattern(pattern).search(squeeze(text)) for text in texts)


def _from_entry(entry: LibraryAdvice, version: str | None) -> Iterator[Advice]:
    if entry.mended_in:
        is_older = _is_older(version, entry.mended_in)
        if is_older is False:  # then this is another bug than the scenario's
            return
        seen = f"{entry.package} {version if is_older else entry.broken_in} has this bug"
        upgrade = "Upgrade it." if is_older else "If yours is older than that, upgrade it."
        yield Advice(f"{seen}; {entry.mended_in} does not. {upgrade}", entry.scenario)
    if entry.fix:
        yield Advice(entry.fix, entry.scenario)


def _is_older(version: str | None, than: str) -> bool | None:
    from packaging.version import InvalidVersion, Version

    try:
        return Version(version or "") < Version(than)
    except InvalidVersion:
        return None


def _for_any_dependency(finding: Finding) -> list[Advice]:
    """The general fix asks for a change to the culprit, which the user cannot make inside a dependency."""
    if finding.signature == "exception-not-picklable":  # what it holds was made in the child already
        return []
    texts: dict[str, None] = {}
    has_own = False
    for culprit in finding.culprits:
        place = culprit.defined_at
        if culprit.holder and not (place and not place.package):
            text = (
                f"Build the {culprit.holder.type} in the child, in the target or in a pool's initializer, and "
                "send only what it is made from. What it holds is a dependency's, which you cannot move."
            )
            texts[text] = None
        elif place and place.package and finding.started_at and finding.started_at.package == place.package:
            text = (
                f"{place.package} itself sends this to its process, so the fix belongs there. Try its newest "
                f"release; if that fails too, report {place.file}:{place.line} to its maintainers."
            )
            texts[text] = None
        else:
            has_own = True
    general = [signatures()[finding.signature].fix] if texts and has_own else []
    return [Advice(text) for text in [*list(texts)[:_MAX_GENERAL], *general]]
