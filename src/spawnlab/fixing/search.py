"""Mends one problem after another, and goes back where a repair leads nowhere."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from spawnlab.diagnosis.live.evidence import Evidence, location
from spawnlab.diagnosis.live.lost_state import NOT_INHERITED
from spawnlab.fixing.rewrites.catalogue import repairs_for
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.standard import Objection, Standard
from spawnlab.guest import protocol
from spawnlab.model import Finding, Location
from spawnlab.steps.checker import Checked, Checker

_SPARE_TRIES = 12
_TRIES_PER_PROBLEM = 4
_MOST_PROBLEMS = 50


@dataclass(frozen=True)
class State:
    sources: Sources
    checked: Checked
    repairs: tuple[Repair, ...] = ()


@dataclass(frozen=True)
class DeadEnd:
    state: State
    objection: Objection
    problems: tuple[Problem, ...] = ()  # that no repair is known for


class Search:
    def __init__(self, checker: Checker, standard: Standard, tell: Callable[[str], None]) -> None:
        self._checker = checker
        self._standard = standard
        self._tell = tell
        self._tries = 0
        self._most_problems = 0
        self.furthest: DeadEnd | None = None

    def run(self, start: State) -> State | None:
        found = self._from(start)
        return self._without_hazards(found) if isinstance(found, State) else None

    def _from(self, state: State) -> State | DeadEnd:
        problems = self._problems(state)
        self._most_problems = max(self._most_problems, len(problems) + len(state.repairs) // 2)
        objection = self._standard.objection(state.checked)
        if objection is None:
            return state
        # Lost state that fails nothing by itself may be why the effects differ.
        for problem in problems or self._hazards(state):
            ends = []
            for repair in repairs_for(problem, state.sources):
                if not self._has_tries_left():
                    return self._dead_end(state, Objection(f"it gave up after {self._tries} tries"))
                found = self._after(state, problem, repair)
                if isinstance(found, State):
                    return found
                if any(state.sources.is_among(one, found.state.sources, found.problems) for one in problems):
                    return found  # another repair of this problem would not mend that one
                ends.append(found)
            if ends:
                return replace(ends[0], state=state, problems=(problem,))
        return self._dead_end(state, objection, problems)

    def _has_tries_left(self) -> bool:
        return self._tries < _SPARE_TRIES + _TRIES_PER_PROBLEM * min(self._most_problems, _MOST_PROBLEMS)

    def _after(self, state: State, problem: Problem, repair: Repair) -> State | DeadEnd:
        tried = self._try(state, repair)
        objection = self._standard.damage(tried.checked)
        remaining = self._problems(tried) if self._problems(state) else self._hazards(tried)
        if objection is None and state.sources.is_among(problem, tried.sources, remaining):
            objection = Objection(f"{problem.finding.signature} is still there")
        if objection:
            self._tell(f"  Taken back: {objection.text}")
            return self._dead_end(tried, objection)
        return self._from(tried)

    def _try(self, state: State, repair: Repair) -> State:
        self._tries += 1
        self._tell(f"Trying in {repair.file}: {repair.summary}")
        sources = state.sources.with_file(repair.file, repair.data)
        has_several = len(self._checker.plan.jobs) > 1
        tried = State(sources, self._checker.check(sources.changed, has_several), (*state.repairs, repair))
        # The other environments are slower, and are asked once the first has nothing to say.
        if has_several and not self._standard.objection(tried.checked):
            return replace(tried, checked=self._checker.check(sources.changed))
        return tried

    def _without_hazards(self, state: State) -> State:
        """State that is lost with no effect that was seen may have one elsewhere, as in a database."""
        for problem in self._hazards(state):
            for repair in repairs_for(problem, state.sources):
                tried = self._try(state, repair)
                objection = self._standard.objection(tried.checked)
                if not objection and not state.sources.is_among(problem, tried.sources, self._hazards(tried)):
                    return self._without_hazards(tried) if self._has_tries_left() else tried
                self._tell(f"  Taken back: {objection.text if objection else 'the hazard is still there'}")
        return state

    def _dead_end(self, state: State, objection: Objection, problems: Sequence[Problem] = ()) -> DeadEnd:
        end = DeadEnd(state, objection, tuple(problems))
        if self.furthest is None or len(state.repairs) > len(self.furthest.state.repairs):
            self.furthest = end
        return end

    def _problems(self, state: State) -> list[Problem]:
        causes = [pair for pair in state.checked.causes() if not self._standard.leaves_alone(pair[1])]
        return _distinct(
            problem
            for decision, finding in causes
            for problem in _split(finding, decision.run.evidence, state)
        )

    def _hazards(self, state: State) -> list[Problem]:
        """Where fork was at fault, a child is better off with what it makes for itself."""
        return _distinct(
            problem
            for decision in state.checked.decisions.values()
            for hazard in decision.hazards
            if _is_worth_mending(hazard) and not self._standard.blames_fork
            for problem in _split(hazard, decision.run.evidence, state)
        )


def _is_worth_mending(hazard: Finding) -> bool:
    """Output that is written again, or a lost global. A random generator would only be duplicated."""
    if hazard.signature == "import-side-effect":
        return bool(hazard.differences)
    is_random = any("random generator" in one.parent for one in hazard.inherited)
    return hazard.signature == NOT_INHERITED and bool(hazard.globals) and not is_random


def _split(finding: Finding, evidence: Evidence, state: State) -> Iterator[Problem]:
    """One problem for each culprit. Sites come from every run, since one that fails reaches few."""
    every = [decision.run.evidence for decision in state.checked.decisions.values()]
    sites = _own([event.place for one in every for event in one.all(protocol.Reached)])
    errors = [
        one.error for one in evidence.errors if one.child and one.error.chain[0].type == finding.error_type
    ]
    frames = _own([frame for error in errors[:1] for frame in error.chain[0].frames])
    for culprit in finding.culprits or (None,):
        yield Problem(_with_places(finding, evidence), culprit, sites, frames)


def _with_places(finding: Finding, evidence: Evidence) -> Finding:
    """A hang has no line, but what the child lost or shared has."""
    names = {one.name for one in finding.inherited}
    seen = [(one.pid, one.read_at) for one in evidence.all(protocol.Differed) if one.name in names]
    seen += [(one.pid, one.place) for one in evidence.all(protocol.Shared) if one.name in names]
    for pid, place in seen:
        if (child := evidence.child(pid)) and finding.test in (None, child.start.test):
            started_at = finding.started_at or location(child.start.site)
            return replace(finding, started_at=started_at, location=finding.location or location(place))
    return finding


def _own(places: Sequence[protocol.Place]) -> tuple[Location, ...]:
    return tuple(dict.fromkeys(filter(None, (location(place) for place in places if place.origin == "own"))))


def _distinct(problems: Iterator[Problem]) -> list[Problem]:
    first: dict[object, Problem] = {}
    for problem in problems:
        first.setdefault((problem.subject, problem.place), problem)
    return list(first.values())
