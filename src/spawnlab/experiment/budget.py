"""Which of the runs that the rules ask for are made next."""

from __future__ import annotations

from collections.abc import Sequence

from spawnlab.model import CONFIRMED, Control, RunSpec, Timing
from spawnlab.verdict.decide import open_questions
from spawnlab.verdict.ledger import Ledger, Question
from spawnlab.verdict.observation import Observation

# Of one command in one environment. With the sandbox open each has real effects, and the user is told this number.
MOST_RUNS = 20
_KEPT_FROM_SEARCHES = 1  # so that a control that halves its suspects leaves a run for the rules after it
# A suite's further runs may take as long as its first ones did, or this many seconds: a short one is cheap to repeat.
_LEAST_SUITE_SECONDS = 60
_MOST_PARTS = 20
_MOST_PARTS_WHEN_OPEN = 4  # which leaves room for every method's first run


def next_runs(ledger: Ledger) -> tuple[Question, ...]:
    """Returns the runs to make now, each with what it would settle. None is left once there is a verdict."""
    chosen, seconds_left = [], _seconds_left(ledger)
    # A verdict that is not confirmed is lost, so those runs come on top where they have no real effects.
    confirms = ledger.conditions.needs_confirming and not ledger.conditions.is_open

    def can_afford(question: Question) -> bool:
        if confirms and len(ledger.runs) >= MOST_RUNS:
            return question.rule == CONFIRMED
        is_too_deep = question.spec.subjects and len(ledger.runs) >= MOST_RUNS - _KEPT_FROM_SEARCHES
        return question.is_first or not (is_too_deep or _likely_seconds(question.spec, ledger) > seconds_left)

    for question in open_questions(ledger, can_afford):
        seconds = 0 if question.is_first else _likely_seconds(question.spec, ledger)
        if seconds <= seconds_left or question.is_first:
            chosen.append(question)
            seconds_left -= seconds
    if confirms and chosen and chosen[0].rule == CONFIRMED:
        return tuple(chosen)
    further_parts = (
        sum(seen.run.parts - 1 for seen in ledger.observations()) if ledger.conditions.is_open else 0
    )
    return tuple(chosen[: max(0, MOST_RUNS - len(ledger.runs) - further_parts)])


def most_parts(is_open: bool, earlier: Sequence[Observation]) -> int:
    """Returns how often one run may start its command, to get past the tests that hang or end it.

    With the sandbox open each start has real effects, and so counts as a run.
    """
    left = MOST_RUNS - sum(seen.run.parts for seen in earlier)
    return min(_MOST_PARTS_WHEN_OPEN, left) if is_open else _MOST_PARTS


def _is_a_first_run(spec: RunSpec) -> bool:
    """A suite that has to run whole after all is still in its first run."""
    is_unchanged = spec.control is None or (spec.control is Control.ALONE and spec.tests is None)
    return is_unchanged and spec.sample == 1 and spec.timing is Timing.NORMAL


def _seconds_left(ledger: Ledger) -> float:
    runs = [seen.run for seen in ledger.observations()]
    if not any(run.is_a_suite for run in runs):
        return float("inf")
    first = sum(run.answer.duration for run in runs if _is_a_first_run(run.spec))
    further = sum(run.answer.duration for run in runs) - first
    return max(first, _LEAST_SUITE_SECONDS) - further


def _likely_seconds(spec: RunSpec, ledger: Ledger) -> float:
    """Returns how long the method's first run took, less the tests that this one leaves out."""
    first = next((seen for seen in ledger.observations() if seen.run.method == spec.method), None)
    return first.run.answer.duration - _seconds_saved(spec, first) if first else 0


def _seconds_saved(spec: RunSpec, first: Observation) -> float:
    if spec.tests is None:
        return 0
    named, keeps_named = set(spec.tests.tests), spec.tests.kind == "only"
    left_out = (test for test in first.run.evidence.tests.values() if (test.id in named) != keeps_named)
    return min(first.run.answer.duration, sum(test.seconds for test in left_out))
