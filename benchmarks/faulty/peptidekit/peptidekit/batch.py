"""Profiling many proteins at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import repeat

from . import chemistry
from .enzymes import digest
from .fasta import Protein
from .ions import Ion, ionise, isoelectric_point


@dataclass(frozen=True)
class Protocol:
    """How the sample is prepared and what the instrument can see."""

    enzyme: str = "trypsin"
    missed: int = 1
    min_length: int = 5
    window: tuple[float, float] = (300.0, 1500.0)

    def detects(self, ion: Ion) -> bool:
        low, high = self.window
        return len(ion.sequence) >= self.min_length and low <= ion.mz <= high


@dataclass(frozen=True)
class Profile:
    name: str
    mass: float
    ions: tuple[Ion, ...]
    coverage: float
    isoelectric_point: float

    def explains(self, mz: float, ppm: float) -> bool:
        """Whether any predicted ion lies within tolerance of a peak."""
        return any(abs(ion.mz - mz) <= mz * ppm / 1e6 for ion in self.ions)


def profile_one(protein: Protein, protocol: Protocol) -> Profile:
    """Digest one protein and keep the ions that would be detected."""
    ions = []
    covered: set[int] = set()
    for peptide in digest(protein.sequence, protocol.enzyme, protocol.missed):
        ion = ionise(peptide.sequence)
        if protocol.detects(ion):
            ions.append(ion)
            covered.update(peptide.positions)
    return Profile(
        name=protein.name,
        mass=chemistry.peptide_mass(protein.sequence),
        ions=tuple(sorted(ions, key=lambda ion: (ion.minutes, ion.mz))),
        coverage=len(covered) / len(protein.sequence),
        isoelectric_point=isoelectric_point(protein.sequence),
    )


def _executor(workers: int) -> ProcessPoolExecutor:
    table = chemistry.modifications()
    return ProcessPoolExecutor(workers, initializer=chemistry.set_modifications, initargs=(table,))


def profile_all(proteins: Iterable[Protein], protocol: Protocol, workers: int = 2) -> list[Profile]:
    """Profile proteins in parallel under the caller's modifications."""
    with _executor(workers) as executor:
        return list(executor.map(profile_one, proteins, repeat(protocol)))


def shared_peptides(profiles: Iterable[Profile]) -> dict[str, list[str]]:
    """Peptides that cannot tell their proteins apart."""
    owners = defaultdict(set)
    for profile in profiles:
        for ion in profile.ions:
            owners[ion.sequence].add(profile.name)
    return {sequence: sorted(names) for sequence, names in owners.items() if len(names) > 1}


def identify(peaks: list[float], profiles: Iterable[Profile], ppm: float = 20.0) -> list[tuple[str, int]]:
    """Rank proteins by how many of the observed peaks they explain."""
    scores = []
    for profile in profiles:
        explained = sum(profile.explains(peak, ppm) for peak in peaks)
        if explained:
            scores.append((profile.name, explained))
    return sorted(scores, key=lambda score: (-score[1], score[0]))
