"""Fixes that fit a finding's culprit, where the signature's general fix would not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spawnlab.config.advice import LibraryAdvice, shipped_advice
from spawnlab.diagnosis.signatures import signatures, squeeze, squeezed_pattern
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Advice, Culprit, Finding, Location, Role, Stack
from spawnlab.project.requirements import normalised

_MAX_HOLDERS = 2
_BY_LOST_NAME = {
    protocol.HASH_SEED: (
        "hash() of text differs between fresh processes. For a number that they must agree on, use "
        "zlib.crc32 or hashlib."
    ),
    protocol.IDENTITY_OF: (
        "Pickle copies a plain object(). Make the sentinel a member of an Enum, or give it a class whose "
        "__reduce__ returns its name."
    ),
}


def advised(
    finding: Finding, installed: Mapping[str, str], stacks: Sequence[Stack] = (), has_a_pool: bool = True
) -> Finding:
    """`installed` holds the versions that are known anyway, and `stacks` are those of a run that hung."""
    if finding.role is not Role.CAUSE or finding.signature == ORDINARY or finding.advice:
        return finding
    places, waits = _places(finding), [frame for stack in stacks for frame in stack.frames]
    versions = {normalised(at.package): at.version for at in places + waits if at.package and at.version}
    clues = _clues(finding, waits)
    entries = [entry for entry in shipped_advice() if _fits(entry, finding, clues)]
    # Where a library starts the process, the user cannot change what it sends along.
    starter = normalised(finding.started_at.package or "") if finding.started_at else ""
    entries = [entry for entry in entries if entry.package == starter] or entries
    fitting = [
        advice
        for entry in entries
        for advice in _from_entry(entry, versions.get(entry.package) or installed.get(entry.package))
    ]
    signature = signatures()[finding.signature]
    general = Advice(signature.fix if has_a_pool else signature.fix_without_pool or signature.fix)
    rest = tuple(culprit for culprit in finding.culprits if not _is_covered(culprit, entries))
    if fitting and 0 < len(rest) < len(finding.culprits):
        more = _for_any_culprit(replace(finding, culprits=rest), general, has_a_pool) or [general]
        fitting = more + fitting if rest[0] is finding.culprits[0] else fitting + more
    fitting = (
        fitting
        or _for_any_culprit(finding, general, has_a_pool)
        or _for_what_cannot_be_passed(finding, general)
    )
    return replace(finding, advice=tuple(fitting or ([general] if general.text != signature.fix else [])))


def _is_covered(culprit: Culprit, entries: Sequence[LibraryAdvice]) -> bool:
    types = [culprit.type, culprit.holder.type if culprit.holder else ""]
    return any(_is_among(rule["type"], types) for entry in entries for rule in entry.match if "type" in rule)


def _places(finding: Finding) -> list[Location]:
    places = [finding.location, finding.called_from, finding.started_at]
    places += [one.defined_at for one in finding.culprits] + [one.set_at for one in finding.inherited]
    return [place for place in places if place]


def _clues(finding: Finding, waits: Sequence[Location]) -> dict[str, list[str]]:
    """The texts that each key of a `match` is held against."""
    holders = [one.holder for one in finding.culprits if one.holder]
    return {
        "type": [one.type for one in finding.culprits] + [one.type for one in holders],
        "message": [f"{finding.error_type or ''}: {finding.message}"],
        "at": [place.without_line().replace("\\", "/") for place in _places(finding)],
        "waits": [frame.without_line() for frame in waits],
        "inherited": [
            f"{one.name} {one.parent} {one.set_at.source if one.set_at else ''}" for one in finding.inherited
        ],
    }


def _fits(entry: LibraryAdvice, finding: Finding, clues: Mapping[str, Sequence[str]]) -> bool:
    return finding.signature in entry.signatures and any(
        all(_is_among(pattern, clues[key]) for key, pattern in rule.items()) for rule in entry.match
    )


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


def _for_any_culprit(finding: Finding, general: Advice, has_a_pool: bool) -> list[Advice]:
    """The general fix asks for a change to the culprit, which the user cannot always make."""
    if finding.signature == "exception-not-picklable":  # what it holds was made in the child already
        return []
    texts = [_about_culprit(culprit, finding, has_a_pool) for culprit in finding.culprits]
    fitted = [Advice(text) for text in dict.fromkeys(texts) if text][:_MAX_HOLDERS]
    besides = [general] if fitted and None in texts else []
    return besides + fitted if texts and texts[0] is None else fitted + besides


def _for_what_cannot_be_passed(finding: Finding, general: Advice) -> list[Advice]:
    texts = [
        next((text for name, text in _BY_LOST_NAME.items() if one.name.startswith(name)), None)
        for one in finding.inherited
    ]
    fitted = [Advice(text) for text in dict.fromkeys(texts) if text]
    return fitted + ([general] if fitted and None in texts else [])


def _about_culprit(culprit: Culprit, finding: Finding, has_a_pool: bool) -> str | None:
    """None where the general fix fits."""
    if culprit.test_method:
        return (
            f"Make {culprit.test_method} a module-level function or a staticmethod, and pass it what it needs. "
            "A bound method brings its whole TestCase, and with it the test runner."
        )
    if culprit.captures:
        names = ", ".join(captured.partition(" ")[0] for captured in culprit.captures)
        return (
            f"Move it to module level, and have it make {names} in the child, from what can be sent, such as a "
            f"path. Passing {names} as an argument would fail too."
        )
    place, holder = culprit.defined_at, culprit.holder
    senders = [at for at in (finding.location, finding.started_at) if at and at.package]
    # A pool's own wrapper around a task is not something that the user built.
    is_wrapper = holder and any(
        holder.type.partition(".")[0] == re.split(r"[/.]", at.file)[0] for at in senders
    )
    is_generated = place and (place.file.startswith("<") or culprit.path.endswith(".__class__"))
    if holder and not is_wrapper and (not place or place.package or is_generated):
        where = "in the target or in a pool's initializer" if has_a_pool else "in the target"
        return f"Build the {holder.type} in the child, {where}, and send only what it is made from."
    if place and place.package and any(at.package == place.package for at in senders):
        return (
            f"{place.package} both defines and sends this, so the fix belongs there. Try its newest release; "
            f"if that fails too, report {place.file}:{place.line} to its maintainers."
        )
    return None
