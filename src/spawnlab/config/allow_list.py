"""The findings that a project knows of and accepts: one a line, as `SIGNATURE PLACE @ DETAIL`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from spawnlab.config.schema import unknown
from spawnlab.errors import InputError
from spawnlab.files import read_text
from spawnlab.model import Finding, FindingKey, Pin
from spawnlab.text import printable

PIN = "pinned-fork"  # in place of a signature
_DETAIL = " @ "


@dataclass(frozen=True)
class AllowList:
    patterns: tuple[re.Pattern[str], ...] = ()

    def allows(self, finding: Finding) -> bool:
        entries = [
            entry_for(finding.key),
            *(_plain(f"{finding.signature} {place}") for place in _places(finding)),
        ]
        return any(pattern.fullmatch(entry) for pattern in self.patterns for entry in entries)

    def allows_pin(self, pin: Pin) -> bool:
        return any(pattern.fullmatch(_entry_for_pin(pin)) for pattern in self.patterns)


def read_allow_list(path: Path, signatures: Collection[str]) -> AllowList:
    patterns = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = line.split(maxsplit=1)
        if not words or words[0].startswith("#"):
            continue
        if words[0].lower() not in (*signatures, PIN):
            raise InputError(path, number, unknown("signature", words[0], signatures))
        entry = _plain(f"{words[0].lower()} {words[1].strip() if words[1:] else '*'}")
        # Only `*` is a wildcard: test ids hold brackets.
        patterns.append(re.compile(".*".join(map(re.escape, entry.split("*")))))
    return AllowList(tuple(patterns))


def entry_for(key: FindingKey) -> str:
    details = [key.place if key.test else None, key.subject, f"#{key.occurrence}"]
    entry = f"{key.signature} {key.test or key.place or '-'}{_DETAIL}{' '.join(filter(None, details))}"
    return _plain(entry)


def _plain(entry: str) -> str:
    """Returns it on one line, with no control character."""
    return printable(" ".join(entry.splitlines())).replace("\t", "\\t")


def text_of(findings: Iterable[Finding], pins: Iterable[Pin] = ()) -> str:
    entries = {entry_for(finding.key) for finding in findings}
    entries |= {_entry_for_pin(pin) for pin in pins if pin.method == "fork"}
    return "".join(f"{entry}\n" for entry in sorted(entries))


def _entry_for_pin(pin: Pin) -> str:
    return _plain(f"{PIN} {pin.location.without_line()}")


def _places(finding: Finding) -> list[str]:
    """A line with no detail stands for every finding of its signature in that test or function."""
    places = [finding.test] if finding.test else []
    # spawnlab 0.1.0 knew only pytest's tests, and named the function for any other.
    if "::" not in (finding.test or ""):
        places += [
            one.without_line() for one in (finding.place, finding.location or finding.started_at) if one
        ]
        if not finding.error_type:
            places += [finding.started_at.without_line()] if finding.started_at else []
        if not (finding.error_type and finding.started_at):
            places.append("-")  # spawnlab 0.1.0 knew no place for these
    return places
