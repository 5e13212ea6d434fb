"""The order of the steps: files, then definitions and statements, then arguments.

picire offers only the halving of a list, and shrinkray reduces a single file and needs Python 3.12.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from spawnlab.reduction import inlining, merging, observed, removing, simplifying
from spawnlab.reduction.draft import Draft
from spawnlab.reduction.program import Program

_Step = tuple[str, Callable[[Draft], None]]


def _until_stuck(*steps: Callable[[Draft], None]) -> Callable[[Draft], None]:
    def repeat(draft: Draft) -> None:
        before = None
        while draft.program is not before:
            before = draft.program
            for step in steps:
                step(draft)

    return repeat


def _tidy(draft: Draft) -> None:
    """The rewrites that keep a program's meaning, as a rule."""
    steps = (
        removing.unused,
        removing.idle_statements,
        simplifying.parameters,
        inlining.calls,
        inlining.variables,
    )
    draft.at_once(_until_stuck(*steps), if_it_fails=removing.unused)


def _gather(draft: Draft) -> None:
    for step in (removing.files, removing.remarks, merging.modules):
        step(draft)


_COARSE: list[_Step] = [
    ("definitions", _tidy),
    ("statements", partial(removing.statements, _tidy)),
    ("statements", removing.nesting),
    ("files", removing.files),
    ("files", merging.modules),
]
# These take many variants for each line that they save, so they wait until the others are stuck.
_COSTLY: list[_Step] = [
    ("arguments", simplifying.elements),
    ("arguments", simplifying.values),
    ("definitions", removing.definitions),
]


def shrink(
    program: Program,
    still_fails: Callable[[Program], bool],
    working_on: Callable[[str], None],
    shortcut: Callable[[Draft], None] = lambda draft: None,
    error_output: Callable[[Program], Sequence[str]] = lambda program: (),
    needed: Iterable[str] = (),
) -> None:
    """Each program that `still_fails` accepts replaces the one before."""
    draft = Draft(program, still_fails, set(needed))

    def take(steps: list[_Step]) -> bool:
        before = draft.program
        for name, step in steps:
            working_on(name)
            step(draft)
        return draft.program is not before

    take([("files", lambda draft: draft.at_once(_gather)), ("statements", shortcut)])
    take([("statements", partial(observed.shrink, error_output))])
    while take(_COARSE) or any(take([step]) for step in _COSTLY):
        pass
    merging.imports(draft)
