"""How a peptide ionises and fragments in the instrument."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate

from .chemistry import PROTON, mass_to_charge, peptide_mass, residue_mass

BASIC = "HKR"
MAX_CHARGE = 4

# Approximate dissociation constants of the groups that carry a charge.
AMINO_END = 9.0
CARBOXYL_END = 2.3
POSITIVE = {"H": 6.0, "K": 10.5, "R": 12.5}
NEGATIVE = {"C": 8.3, "D": 3.9, "E": 4.2, "Y": 10.1}

# Minutes that each residue adds on a standard reversed-phase gradient.
DEAD_TIME = 2.0
RETENTION = (("FLW", 4.2), ("IM", 3.1), ("VY", 2.0), ("ACP", 0.6), ("HKR", -0.8))


@dataclass(frozen=True)
class Ion:
    sequence: str
    charge: int
    mz: float
    fragments: tuple[float, ...]
    minutes: float


def likely_charge(sequence: str) -> int:
    """One proton for the amino end and one per basic side chain."""
    return min(MAX_CHARGE, 1 + sum(residue in BASIC for residue in sequence))


def ladder(sequence: str) -> tuple[float, ...]:
    """Singly charged b and y fragments, lightest first."""
    total = peptide_mass(sequence)
    peaks = []
    for prefix in accumulate(map(residue_mass, sequence[:-1])):
        peaks.append(prefix + PROTON)
        peaks.append(total - prefix + PROTON)
    return tuple(sorted(round(peak, 4) for peak in peaks))


def net_charge(sequence: str, ph: float) -> float:
    """Average charge in solution, by the Henderson-Hasselbalch equation."""
    bases = [AMINO_END, *(POSITIVE[residue] for residue in sequence if residue in POSITIVE)]
    acids = [CARBOXYL_END, *(NEGATIVE[residue] for residue in sequence if residue in NEGATIVE)]
    gained = sum(1 / (1 + 10 ** (ph - pk)) for pk in bases)
    lost = sum(1 / (1 + 10 ** (pk - ph)) for pk in acids)
    return gained - lost


def isoelectric_point(sequence: str) -> float:
    """The pH at which the net charge is zero, found by bisection."""
    low, high = 0.0, 14.0
    while high - low > 0.001:
        middle = (low + high) / 2
        if net_charge(sequence, middle) > 0:
            low = middle
        else:
            high = middle
    return round((low + high) / 2, 2)


def retention_time(sequence: str) -> float:
    """A rough additive estimate of when the peptide leaves the column."""
    held = sum(minutes for group, minutes in RETENTION for residue in sequence if residue in group)
    return round(DEAD_TIME + max(0.0, held), 1)


def ionise(sequence: str) -> Ion:
    charge = likely_charge(sequence)
    mz = mass_to_charge(peptide_mass(sequence), charge)
    return Ion(sequence, charge, round(mz, 4), ladder(sequence), retention_time(sequence))
