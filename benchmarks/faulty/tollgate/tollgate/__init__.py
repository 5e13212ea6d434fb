"""A healthy project. The benchmark of `reduce` gives it one fault at a time."""

from .engine import Engine
from .journeys import Journey

__all__ = ["Engine", "Journey"]
__version__ = "2.4.1"
