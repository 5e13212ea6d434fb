"""Predict the peptides that a protein digest will show in a mass spectrometer.

Typical use::

    proteins = parse_fasta(text)
    for profile in profile_all(proteins, Protocol(enzyme="trypsin")):
        print(profile.name, profile.coverage)
"""

from .batch import Profile, Protocol, identify, profile_all, profile_one, shared_peptides
from .chemistry import modified, peptide_mass
from .enzymes import digest
from .fasta import FastaError, Protein, format_fasta, parse_fasta

__all__ = [
    "FastaError",
    "Profile",
    "Protein",
    "Protocol",
    "digest",
    "format_fasta",
    "identify",
    "modified",
    "parse_fasta",
    "peptide_mass",
    "profile_all",
    "profile_one",
    "shared_peptides",
]
