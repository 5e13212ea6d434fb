"""The order of the steps: files, then definitions and statements, then arguments.

picire offers only the halving of a list, and shrinkray reduces a single file and needs Python 3.12.
"""

from __future__ import annotations

from collections.abc import Callable

from spawnlab.reduction import inlining, merging, removing, simplifying
from spawnlab.reduction.draft import Draft
from spawnlab.reduction.program import Program

_Step = tuple[str, Callable[[Draft], None]]
_FIRST: list[_Step] = [
    ("files", removing.files),
    ("definitions", removing.remarks),
    ("definitions", removing.unused),
    ("files", merging.modules),
]
_COARSE: list[_Step] = [
    ("definitions", removing.unused),
    ("statements", removing.statements),
    ("statements", removing.nesting),
    ("files", removing.files),
    ("files", merging.modules),
    ("definitions", inlining.calls),
]
_FINE: list[_Step] = [
    ("arguments", simplifying.parameters),
    ("definitions", removing.unused),
    ("statements", inlining.variables),
]
# These take many variants for each line that they save, so they wait until the others are stuck.
_COSTLY: list[_Step] = [
    ("definitions", removing.definitions),
    ("arguments", simplifying.elements),
    ("arguments", simplifying.values),
]


def shrink(
    program: Program,
    still_fails: Callable[[Program], bool],
    working_on: Callable[[str], None],
    shortcut: Callable[[Draft], None] = lambda draft: None,
) -> None:
    """Each program that `still_fails` accepts replaces the one before."""
    draft = Draft(program, still_fails)

    def take(steps: list[_Step]) -> bool:
        before = draft.program
        for name, step in steps:
            working_on(name)
            step(draft)
        return draft.program is not before

    take([*_FIRST, ("statements", shortcut)])
    take(_COARSE)
    while take(_FINE) | take(_COARSE) or any(take([step]) for step in _COSTLY):
        pass
    merging.imports(draft)
