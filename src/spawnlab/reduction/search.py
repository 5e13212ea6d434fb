"""The order of the steps: files, the leaps that a trace allows, and then statement by statement until nothing goes.

picire offers only the halving of a list, and shrinkray reduces a single file and needs Python 3.12.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from spawnlab.reduction import backwards, classes, inlining, merging, observed, parameters, removing
from spawnlab.reduction.draft import Draft
from spawnlab.reduction.program import Program, count_lines

_Step = tuple[str, Callable[[Draft], None]]
_BETWEEN_TRACES = 25  # variants
_MOST_TO_REWRITE = 500  # lines. Each rewrite prints the whole program.
_A_SCREENFUL = 24  # lines
_WORTH_A_TRACE = 60  # lines


def _until_stuck(*steps: Callable[[Draft], None]) -> Callable[[Draft], None]:
    def repeat(draft: Draft) -> None:
        before = None
        while draft.program is not before:
            before = draft.program
            for step in steps:
                step(draft)

    return repeat


def _at_once(*rewrites: Callable[[Draft], None]) -> Callable[[Draft], None]:
    """For those that keep a program's meaning, as a rule."""

    def tidy(draft: Draft) -> None:
        is_small = count_lines(draft.program) <= _MOST_TO_REWRITE
        draft.at_once(
            _until_stuck(removing.unused, *(rewrites if is_small else ())), if_it_fails=removing.unused
        )

    return tidy


def _gather(draft: Draft) -> None:
    for step in (removing.remarks, merging.modules):
        step(draft)


_SWEEPING = (removing.idle_statements, parameters.unread)
_sweep, _tidy = _at_once(*_SWEEPING), _at_once(*_SWEEPING, inlining.calls, inlining.variables)
_FILES: list[_Step] = [("files", removing.files), ("files", lambda draft: draft.at_once(_gather))]
_RESHAPING: list[_Step] = [
    *_FILES,
    ("definitions", classes.entering),
    ("definitions", _tidy),
    ("definitions", classes.only_heirs),
    ("definitions", classes.single_objects),
]


class _Sweep:
    """It traces the program again now and then, since less of it runs once its end is gone."""

    def __init__(self, error_output: Callable[[Program], Sequence[str]]) -> None:
        self._error_output = error_output
        self._traced_at = -_BETWEEN_TRACES

    def __call__(self, draft: Draft) -> None:
        is_due = draft.variants >= self._traced_at + _BETWEEN_TRACES
        if is_due and count_lines(draft.program) > _WORTH_A_TRACE:
            observed.shrink(self._error_output, draft)
            self._traced_at = draft.variants
        _sweep(draft)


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

    sweep = _Sweep(error_output)
    passes = [("statements", partial(one, sweep)) for one in (backwards.after_the_workers, backwards.shrink)]
    # Inlining waits until there is little left to inline.
    take(
        [
            *_FILES,
            ("statements", shortcut),
            ("definitions", sweep),
            *passes,
        ]
    )
    for is_the_last in (False, True):
        while take(_RESHAPING) | take([("statements", partial(backwards.shrink, _tidy))]):
            pass
        if is_the_last or count_lines(draft.program) <= _A_SCREENFUL:
            break
        draft.refused.clear()  # some were tried while more depended on them
    merging.imports(draft)
