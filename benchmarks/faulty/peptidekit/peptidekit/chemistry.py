"""Monoisotopic masses, in daltons, worked out from elemental formulae."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

PROTON = 1.007276
ELEMENTS = {"C": 12.0, "H": 1.007825, "N": 14.003074, "O": 15.994915, "S": 31.972071}
RESIDUES = {
    "A": "C3H5NO",
    "C": "C3H5NOS",
    "D": "C4H5NO3",
    "E": "C5H7NO3",
    "F": "C9H9NO",
    "G": "C2H3NO",
    "H": "C6H7N3O",
    "I": "C6H11NO",
    "K": "C6H12N2O",
    "L": "C6H11NO",
    "M": "C5H9NOS",
    "N": "C4H6N2O2",
    "P": "C5H7NO",
    "Q": "C5H8N2O2",
    "R": "C6H12N4O",
    "S": "C3H5NO2",
    "T": "C4H7NO2",
    "V": "C5H9NO",
    "W": "C11H10N2O",
    "Y": "C9H9NO2",
}

_TERM = re.compile(r"([A-Z])(\d*)")
_modifications: dict[str, str] = {}


@cache
def formula_mass(formula: str) -> float:
    """Mass of a formula such as ``H2O``."""
    if _TERM.sub("", formula):
        raise ValueError(f"malformed formula: {formula!r}")
    return sum(ELEMENTS[symbol] * int(count or 1) for symbol, count in _TERM.findall(formula))


def modifications() -> dict[str, str]:
    """The groups currently added to residues, as residue to formula."""
    return dict(_modifications)


def set_modifications(table: Mapping[str, str]) -> None:
    """Replace the fixed modifications for this process."""
    _modifications.clear()
    _modifications.update(table)


@contextmanager
def modified(**table: str) -> Iterator[None]:
    """Apply extra fixed modifications for the length of a block."""
    previous = modifications()
    set_modifications(previous | table)
    try:
        yield
    finally:
        set_modifications(previous)


def residue_mass(residue: str) -> float:
    return formula_mass(RESIDUES[residue]) + formula_mass(_modifications.get(residue, ""))


def peptide_mass(sequence: str) -> float:
    """Neutral mass of the residues plus the water at their ends."""
    return sum(map(residue_mass, sequence)) + formula_mass("H2O")


def mass_to_charge(mass: float, charge: int) -> float:
    return (mass + charge * PROTON) / charge
