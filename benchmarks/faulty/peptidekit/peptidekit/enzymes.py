"""Where proteases cut, and the peptides that result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Peptide(NamedTuple):
    sequence: str
    start: int
    missed: int

    @property
    def positions(self) -> range:
        return range(self.start, self.start + len(self.sequence))


@dataclass(frozen=True)
class Enzyme:
    """Cuts after or before some residues, unless the next one blocks it."""

    after: str = ""
    before: str = ""
    blocked_by: str = ""

    def cuts(self, left: str, right: str) -> bool:
        if right in self.blocked_by:
            return False
        return left in self.after or right in self.before

    def boundaries(self, sequence: str) -> list[int]:
        inner = [i for i in range(1, len(sequence)) if self.cuts(sequence[i - 1], sequence[i])]
        return [0, *inner, len(sequence)]


ENZYMES = {
    "trypsin": Enzyme(after="KR", blocked_by="P"),
    "chymotrypsin": Enzyme(after="FWY", blocked_by="P"),
    "lys-c": Enzyme(after="K"),
    "asp-n": Enzyme(before="D"),
}


def digest(sequence: str, enzyme: str, missed: int = 0) -> list[Peptide]:
    """All peptides that span at most ``missed`` uncut sites."""
    if enzyme not in ENZYMES:
        raise ValueError(f"unknown enzyme: {enzyme}")
    bounds = ENZYMES[enzyme].boundaries(sequence)
    peptides = []
    for index, start in enumerate(bounds[:-1]):
        for skipped, end in enumerate(bounds[index + 1 : index + missed + 2]):
            peptides.append(Peptide(sequence[start:end], start, skipped))
    return peptides
