"""Chooses the strongest sandbox that this machine allows."""

import sys

from .base import AlreadyHeld, Container, Guard, Sandbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Optional, Tuple, Type


def strongest(wanted: str, home: str) -> "Tuple[Type[Sandbox], Optional[str]]":
    """Returns the level, and why the machine allows no stronger one. It must be called before any thread starts."""
    fixed = {"none": Sandbox, "container": Container, "held": AlreadyHeld, "guard": Guard}
    if wanted in fixed:
        return fixed[wanted], None
    candidates: "List[Type[Sandbox]]" = []
    if sys.platform == "linux":
        from .landlock import LandlockFence
        from .overlay import Overlay

        candidates = [Overlay, LandlockFence] if wanted == "overlay" else [LandlockFence]
    elif sys.platform == "darwin":
        from .seatbelt import SeatbeltFence

        candidates = [SeatbeltFence]
    obstacles: "List[str]" = []
    for candidate in candidates:
        try:
            candidate.prepare(home)
        except (OSError, ImportError) as error:
            obstacles.append("%s: %s" % (candidate.level, getattr(error, "strerror", None) or error))
        else:
            return candidate, "; ".join(obstacles) or None
    return Guard, "; ".join(obstacles) or None
