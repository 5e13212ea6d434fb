"""The findings that a project knows of and accepts: one a line, as `SIGNATURE PLACE`."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from spawnlab.config.schema import unknown
from spawnlab.errors import InputError
from spawnlab.files import read_text
from spawnlab.model import Cell, Finding, Role


def read_allow_list(path: Path, signatures: Collection[str]) -> list[str]:
    entries = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = line.split(maxsplit=1)
        if not words or words[0].startswith("#"):
            continue
        if words[0].lower() not in signatures:
            raise InputError(path, number, unknown("signature", words[0], signatures))
        entries.append(f"{words[0].lower()} {words[1].strip() if words[1:] else '*'}")
    return entries


def entry_for(finding: Finding) -> str:
    """Leaves out line numbers, addresses and messages, which change between runs and Pythons."""
    place = finding.location or finding.started_at
    if finding.test or place is None:
        return f"{finding.signature} {' '.join((finding.test or '-').splitlines())}"
    return f"{finding.signature} {place.file}::{place.function or '<module>'}"


def unlisted(cell: Cell, entries: Sequence[str]) -> list[str]:
    """The entries that the cell's causes would need. Only `*` is a wildcard: test ids hold brackets."""
    patterns = [re.compile(".*".join(map(re.escape, entry.split("*")))) for entry in entries]
    needed = dict.fromkeys(entry_for(finding) for finding in cell.findings if finding.role is Role.CAUSE)
    return [entry for entry in needed if not any(pattern.fullmatch(entry) for pattern in patterns)]
