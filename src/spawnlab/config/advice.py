"""Reading the `advice.yaml` files that stand beside library scenarios."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from spawnlab.config.locations import shipped


@dataclass(frozen=True)
class LibraryAdvice:
    """What one scenario has shown to help. schemas/advice.json explains the fields."""

    scenario: str
    package: str
    signatures: tuple[str, ...]
    match: tuple[dict[str, str], ...]
    fix: str | None = None
    broken_in: str | None = None
    mended_in: str | None = None


@cache
def shipped_advice() -> tuple[LibraryAdvice, ...]:
    """These files are spawnlab's own, so the tests hold them to their schema and no run pays for that."""
    return tuple(map(_read, sorted(shipped("scenarios").glob("libraries/*/advice.yaml"))))


def _read(file: Path) -> LibraryAdvice:
    # The base loader leaves every scalar as text, so that 2.10 is not 2.1.
    fields = yaml.load(file.read_bytes(), Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return LibraryAdvice(
        file.parent.name, **fields | {key: tuple(fields[key]) for key in ("signatures", "match")}
    )
