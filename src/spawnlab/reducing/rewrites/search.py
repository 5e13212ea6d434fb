"""The order of the steps: files, the leaps that a trace allows, and then statement by statement until nothing goes.

picire offers only the halving of a list, and shrinkray reduces a single file and needs Python 3.12.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from spawnlab.reducing.rewrites import backwards, classes, inlining, merging, observed, parameters, removing
from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.program import Program, count_lines

_Step = tuple[str, Callable[[Draft], None]]
_BETWEEN_TRACES = 25  # variants
_MOST_TO_REWRITE = 500  # lines. Each rewrite prints the whole program.
_A_SCREENFUL = 24  # lines
_WORTH_A_TRACE = 60  # lines


@dataclass(frozen=True)
class Hints:
    """What is known of the failure. They save variants, and decide nothing."""

    needed: Sequence[str] = ()  # names that matter even if no code reads them
    key_names: Sequence[str] = ()  # with their modules; the failure is known by them
    shortcut: Callable[[Draft], None] = lambda draft: None
    error_output: Callable[[Program], Sequence[str]] = (
        lambda program: ()
    )  # of the failing run, then the others


_NO_HINTS = Hints()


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


_SWEEPING = (removing.idle_statements, parameters.unread)
_sweep, _tidy = _at_once(*_SWEEPING), _at_once(*_SWEEPING, inlining.calls, inlining.variables)
_RESHAPING: list[_Step] = [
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
    hints: Hints = _NO_HINTS,
) -> None:
    """Each program that `still_fails` accepts replaces the one before."""
    draft = Draft(program, still_fails, set(hints.needed))

    def take(steps: list[_Step]) -> bool:
        before = draft.program
        for name, step in steps:
            working_on(name)
            step(draft)
        return draft.program is not before

    def gather(hopeful: Draft) -> None:
        removing.remarks(hopeful)
        merging.modules(hints.key_names, hopeful)

    files: list[_Step] = [("files", removing.files), ("files", lambda draft: draft.at_once(gather))]
    sweep = _Sweep(hints.error_output)
    take([*files, ("statements", hints.shortcut), ("definitions", sweep)])
    # Inlining waits until there is little left to inline.
    take([("statements", partial(one, sweep)) for one in (backwards.after_the_workers, backwards.shrink)])
    for is_the_last in (False, True):
        while take([*files, *_RESHAPING, ("statements", partial(backwards.shrink, _tidy))]):
            pass
        if is_the_last or count_lines(draft.program) <= _A_SCREENFUL:
            break
        draft.refused.clear()  # some were tried while more depended on them
    merging.imports(draft)
