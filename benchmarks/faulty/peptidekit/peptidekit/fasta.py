"""Reading and writing protein sequences in FASTA format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .chemistry import RESIDUES


class FastaError(ValueError):
    """The input is not a well-formed set of protein records."""


@dataclass(frozen=True)
class Protein:
    name: str
    sequence: str
    description: str = ""

    def __post_init__(self) -> None:
        if not self.sequence:
            raise FastaError(f"{self.name}: empty sequence")
        unknown = sorted(set(self.sequence) - set(RESIDUES))
        if unknown:
            raise FastaError(f"{self.name}: unknown residues {''.join(unknown)}")


def _records(text: str) -> Iterator[tuple[str, str]]:
    header = None
    parts: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith(";"):
            continue
        if line.startswith(">"):
            if header is not None:
                yield header, "".join(parts)
            header, parts = line[1:], []
        elif header is None:
            raise FastaError("sequence before the first header")
        else:
            parts.append(line.upper())
    if header is not None:
        yield header, "".join(parts)


def parse_fasta(text: str) -> list[Protein]:
    """Parse all records; names must be unique."""
    proteins: dict[str, Protein] = {}
    for header, sequence in _records(text):
        name, _, description = header.partition(" ")
        if name in proteins:
            raise FastaError(f"{name}: duplicate name")
        proteins[name] = Protein(name, sequence, description)
    return list(proteins.values())


def format_fasta(proteins: Iterable[Protein], width: int = 60) -> str:
    lines = []
    for protein in proteins:
        lines.append(f">{protein.name} {protein.description}".rstrip())
        for start in range(0, len(protein.sequence), width):
            lines.append(protein.sequence[start : start + width])
    return "\n".join(lines) + "\n"
