"""Which older signatures a finding also answers to, so that what was written for them keeps working."""

from __future__ import annotations

from spawnlab.diagnosis.signatures import signatures
from spawnlab.model import Finding


def names_of(finding: Finding) -> tuple[str, ...]:
    """Its own signature first."""
    known = signatures().get(finding.signature)
    names = [finding.signature, *(known.refines if known else ()), *filter(None, [finding.refines])]
    return tuple(dict.fromkeys(names))
