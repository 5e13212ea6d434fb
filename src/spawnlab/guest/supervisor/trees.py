"""This platform's way to start a process and end everything that descends from it."""

import sys

if sys.platform == "win32":
    from .tree_windows import Tree, is_wine, leave_a_janitor
else:
    from .tree_posix import Tree, is_wine, leave_a_janitor

__all__ = ["Tree", "is_wine", "leave_a_janitor"]
