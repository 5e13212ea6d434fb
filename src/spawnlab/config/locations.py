"""Where scenarios and the matrix come from when no option names them."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def shipped(name: str) -> Path:
    """`scenarios` or `matrix.yaml`: inside the wheel, or at the top of a source checkout."""
    packaged = _PACKAGE / "shipped" / name
    return packaged if packaged.exists() else _PACKAGE.parent.parent / name


def here_or_shipped(name: str, here: Path) -> Path:
    return here / name if (here / name).exists() else shipped(name)
