"""Mends one problem after another, and goes back where a repair leads nowhere."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from spawnlab.diagnosis.live.evidence import Evidence, location
from spawnlab.diagnosis.live.lost_state import NOT_INHERITED
from spawnlab.fixing.rewrites.catalogue import repairs_for, stopgaps_for
from spawnlab.fixing.rewrites.lost_state import not_handed_over
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.standard import Objection, Standard, is_forks_fault
from spawnlab.guest import protocol
from spawnlab.model import Finding, Location
from spawnlab.project.layout import supports_tests
from spawnlab.steps.checker import Checked, Checker

_SPARE_TRIES = 12
_TRIES_PER_PROBLEM = 4
_MOST_PROBLEMS = 50
_LONGEST_CHAIN = 3
_MOST_REFUSALS = 2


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
        self._checked: dict[frozenset[tuple[str, bytes]], Checked] = {}
        self._most_problems = 0
        self._is_pinning = False  # so only the first environment, which has a fork, is asked
        self.furthest: DeadEnd | None = None

    def run(self, start: State) -> State | None:
        """Returns the state in which nothing is left to mend, if one is found."""
        found = self._from(start)
        if isinstance(found, DeadEnd):
            return None
        return (
            self._on_every_path(self._without_hazards(found), self._standard.objection)
            if found.repairs
            else found
        )

    def partly(self, start: State) -> State | None:
        """Returns a state in which some of the problems are mended, and nothing is worse."""
        state, given_up = start, list[Problem]()
        while problem := next((one for one in self.problems(state) if one not in given_up), None):
            given_up.append(problem)
            state = self._without(problem, state, _LONGEST_CHAIN) or state
        worse = partial(self._standard.worse_than, start.checked)
        # With no problem left, the search itself has turned this state down.
        return self._on_every_path(state, worse) if state.repairs and self.problems(state) else None

    def with_stopgaps(self, state: State) -> State | None:
        """Returns the state in which fork is pinned at each site that has a problem left."""
        standard, self._is_pinning = self._standard.accepting_fork(), True
        while problems := self.problems(state):
            for repair in stopgaps_for(problems[0], state.sources):
                tried = self._try(state, repair)
                if not (standard.damage(tried.checked) or self._is_left(problems[0], state, tried)):
                    state = tried
                    break
            else:
                return None
        return None if standard.objection(state.checked) else self._on_every_path(state, standard.objection)

    def problems(self, state: State) -> list[Problem]:
        causes = [pair for pair in state.checked.causes() if not self._standard.leaves_alone(pair[1])]
        return _distinct(
            replace(problem, is_forks=decision.run.method == "fork" and is_forks_fault(finding))
            for decision, finding in causes
            for problem in _split(finding, decision.run.evidence, state)
        )

    def _from(self, state: State) -> State | DeadEnd:
        problems = self.problems(state)
        self._most_problems = max(self._most_problems, len(problems) + len(state.repairs) // 2)
        objection = self._standard.objection(state.checked)
        if objection is None:
            return state
        refusals = []
        # Lost state that fails nothing by itself may be why the effects differ.
        for problem in problems or self._hazards(state):
            ends = []
            for repair in repairs_for(problem, state.sources):
                if not self._has_tries_left():
                    return self._dead_end(state, Objection(f"it gave up after {len(self._checked)} tries"))
                found = self._after(state, problem, repair)
                if isinstance(found, State):
                    return found
                if any(state.sources.is_among(one, found.state.sources, found.problems) for one in problems):
                    return found  # another repair of this problem would not mend that one
                ends.append(found)
            refusals += state.sources.take_refusals()
            if ends:
                return replace(ends[0], state=state, problems=(problem,))
        return self._dead_end(state, _no_rewrite(problems, refusals) if problems else objection, problems)

    def _without(self, problem: Problem, state: State, most_repairs: int) -> State | None:
        """Returns a state in which its line has no problem. One repair may uncover the next there."""
        for repair in repairs_for(problem, state.sources) if self._has_tries_left(2) else ():
            tried = self._try(state, repair)
            left = state.sources.at_its_place(problem, tried.sources, self.problems(tried))
            if not left and not self._standard.worse_than(state.checked, tried.checked):
                return tried
            is_another = left and not self._is_left(problem, state, tried) and most_repairs > 1
            if is_another and (further := self._without(left[0], tried, most_repairs - 1)):
                return None if self._standard.worse_than(state.checked, further.checked) else further
        return None

    def _is_left(self, problem: Problem, state: State, tried: State) -> bool:
        return state.sources.is_among(problem, tried.sources, self.problems(tried))

    def _on_every_path(self, state: State, objection: Callable[[Checked], Objection | None]) -> State | None:
        """Returns it with every global handed over that children may read, on a path that did not run too."""
        is_a_suite = any(one.run.is_a_suite for one in state.checked.decisions.values())
        # A test has no other inputs than those that it ran with.
        changed = [state.sources.get(name) for name in state.sources.changed if not supports_tests(name)]
        sites = [one for one in _sites(state) if not is_a_suite or state.sources.at(one) in changed]
        if not is_a_suite:  # a site that did not run may now be reached under spawn
            sites += [
                Location(one.file, one.line)
                for one in state.checked.results.cells[0].sites
                if not one.reached
            ]
        for where, repairs in not_handed_over(sites, state.sources):
            for repair in filter(None, repairs) if self._has_tries_left(2) else ():
                if not objection((tried := self._try(state, repair)).checked):
                    return self._on_every_path(tried, objection)
            why = [f"{where}, and that cannot be handed over", *state.sources.take_refusals()[:1]]
            self.furthest = DeadEnd(state, Objection("; ".join(why)))
            return None
        return state

    def _has_tries_left(self, budgets: int = 1) -> bool:
        """The steps after the search itself have a second budget."""
        budget = _SPARE_TRIES + _TRIES_PER_PROBLEM * min(self._most_problems, _MOST_PROBLEMS)
        return len(self._checked) < budgets * budget

    def _after(self, state: State, problem: Problem, repair: Repair) -> State | DeadEnd:
        tried = self._try(state, repair)
        objection = self._standard.damage(tried.checked)
        remaining = self.problems(tried) if self.problems(state) else self._hazards(tried)
        if objection is None and state.sources.is_among(problem, tried.sources, remaining):
            objection = Objection(f"{problem.finding.signature} is still there")
        if objection:
            self._tell(f"  Taken back: {objection.text}")
            return self._dead_end(tried, objection)
        return self._from(tried)

    def _try(self, state: State, repair: Repair) -> State:
        sources = state.sources
        for part in filter(None, (repair, repair.also)):
            sources = sources.with_file(part.file, part.data)
        key, has_several = frozenset(sources.changed.items()), len(self._checker.plan.jobs) > 1
        if key not in self._checked:
            self._tell(f"Trying in {repair.file}: {repair.summary}")
            checked = self._checker.check(sources.changed, has_several)
            # The other environments are slower, and are asked once the first has nothing to say.
            if has_several and not self._is_pinning and not self._standard.objection(checked):
                checked = self._checker.check(sources.changed)
            self._checked[key] = checked
        return State(sources, self._checked[key], (*state.repairs, repair))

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
    """One problem for each culprit."""
    errors = [
        one.error for one in evidence.errors if one.child and one.error.chain[0].type == finding.error_type
    ]
    frames = _own([frame for error in errors[:1] for frame in error.chain[0].frames])
    placed, sites = _with_places(finding, evidence), _sites(state)
    for culprit in finding.culprits or (None,):
        yield Problem(placed, culprit, sites, frames)


def _sites(state: State) -> tuple[Location, ...]:
    """Returns those of every run, since one that fails reaches few."""
    every = [decision.run.evidence for decision in state.checked.decisions.values()]
    return _own([event.place for one in every for event in one.all(protocol.Reached)])


def _no_rewrite(problems: Sequence[Problem], refusals: Sequence[str]) -> Objection:
    signatures = " and ".join(dict.fromkeys(one.finding.signature for one in problems))
    if refusals:
        return Objection(f"no rewrite of {signatures} is safe here: {'; '.join(refusals[:_MOST_REFUSALS])}")
    place = next((f", at {one.place.file}:{one.place.line}" for one in problems if one.place), "")
    return Objection(f"no safe rewrite is known for this case of {signatures}{place}")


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
