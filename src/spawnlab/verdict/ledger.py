"""The runs of one command in one environment, and the way that a rule asks for another."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from spawnlab.model import Outcome, RunSpec
from spawnlab.verdict.observation import Observation


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What holds for every run of a ledger."""

    methods: tuple[str, ...]  # those to decide on; fork is first if it is among them
    is_a_check: bool = False  # the user's own command, which is looked into further than a scenario
    chooses_tests: bool = False  # later methods leave out the tests that no method can reach
    status_may_be_an_answer: bool = False  # as a linter's is; in a scenario any status but 0 is a failure
    needs_confirming: bool = False  # the verdict is a public claim about someone else's project
    has_deadline: bool = False  # the user gave one
    is_open: bool = False  # the sandbox lets some effects out
    is_windows: bool = False
    tests_asked_for: tuple[str, ...] = ()  # by --test
    fork_from: str | None = None  # the environment that makes the fork runs, if this one cannot
    passed_there: frozenset[str] = frozenset()  # the methods that agreed with fork in that environment
    most_samples: int | None = None  # so many runs of a method are taken to settle any difference


@dataclass(frozen=True)
class NoRun:
    """Why a run could not be made."""

    outcome: Outcome
    reason: str


@dataclass(frozen=True)
class Ledger:
    """Each run that was asked for, with what it showed. A run is only ever added."""

    conditions: Conditions
    runs: Mapping[RunSpec, Observation | NoRun] = field(default_factory=dict)

    def adding(self, spec: RunSpec, run: Observation | NoRun) -> Ledger:
        return replace(self, runs={**self.runs, spec: run})

    def observations(self) -> list[Observation]:
        return [run for run in self.runs.values() if isinstance(run, Observation)]


@dataclass(frozen=True)
class Question:
    """A run that a rule wants, and what it would settle."""

    spec: RunSpec
    rule: str
    why: str
    is_first: bool  # a method has no verdict without it, so the budget does not hold it back


class Inquiry:
    """Gives the rules the runs that the ledger has, and notes which they asked for."""

    def __init__(self, ledger: Ledger, can_afford: Callable[[Question], bool] = lambda _: True) -> None:
        self.ledger, self._can_afford = ledger, can_afford
        self.conditions = ledger.conditions
        self.rule = ""  # the one that is asking
        self.questions: dict[RunSpec, Question] = {}

    def ask(self, spec: RunSpec, why: str, is_first: bool = False) -> Observation | None:
        """Returns None if the run has not been made yet, or could not be."""
        self.questions.setdefault(spec, Question(spec, self.rule, why, is_first))
        run = self.ledger.runs.get(spec)
        return run if isinstance(run, Observation) and (is_first or not run.error) else None

    def unanswered(self) -> list[Question]:
        missing = [question for spec, question in self.questions.items() if spec not in self.ledger.runs]
        return list(filter(self._can_afford, missing))
