"""The verdicts of a command's start methods, once they have been held against each other. No method is the truth."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.divergence import Divergence, Pair
from spawnlab.diagnosis.live.effects.comparing import vary
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.explanation import UNEXPLAINED, explained
from spawnlab.diagnosis.live.fork_faults import fork_faults, was_written_twice
from spawnlab.diagnosis.live.intent import only_chose_its_status, without_handled_failures
from spawnlab.diagnosis.live.late_start import by_late_start
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.refusals import were_refused_alike, with_doubts, without_refused
from spawnlab.diagnosis.live.verdict import Verdict, without_failures
from spawnlab.model import ORDINARY, Delays, Finding, Outcome


class Runs:
    """The first run of each method in one environment, and the repeats that have been asked for."""

    def __init__(
        self,
        first: Mapping[str, Verdict],
        run_again: Callable[[str, Delays], Verdict | None] = lambda method, delays: None,
        name: str = "",
    ) -> None:
        self.first = dict(first)
        self.name = name
        self._run_again = run_again
        self._repeats: dict[tuple[str, object], Verdict | None] = {}

    def repeat(self, method: str, label: object, delays: Delays) -> Verdict | None:
        """Made only once for each label."""
        if (method, label) not in self._repeats:
            self._repeats[method, label] = self._run_again(method, delays)
        return self._repeats[method, label]

    def alike_repeat(self, method: str, number: int, delays: Delays) -> Run | None:
        """One that ends another way says nothing about noise."""
        again, first = self.repeat(method, number, delays), self.first[method]
        is_alike = again and {one.key for one in again.findings} <= {one.key for one in first.findings}
        return again.run if again and (is_alike or only_chose_its_status(again)) else None


@dataclass(frozen=True)
class Terms:
    status_may_be_an_answer: bool = (
        False  # a status that the program chooses under every method is no failure
    )
    repeats_may_differ: bool = False  # one run can change the world for the next
    reference: Runs | None = None  # of another environment, whose fork stands in where this one has none
    agreed_there: frozenset[str] = frozenset()  # the methods that passed beside fork there


def compare(runs: Runs, terms: Terms) -> dict[str, Verdict]:
    home = runs if "fork" in runs.first or terms.reference is None else terms.reference
    judged = {method: verdict for method, verdict in runs.first.items() if verdict.outcome.is_verdict}
    if "fork" in home.first and home.first["fork"].outcome.is_verdict:
        judged.setdefault("fork", home.first["fork"])
    judged = without_refused(judged)

    def repeat_fork(delays: Delays) -> Verdict | None:
        return home.repeat("fork", bool(delays.seconds) and "slowed", delays) if "fork" in judged else None

    verdicts = {
        method: explained(verdict, _counterparts(method, judged), repeat_fork, terms.repeats_may_differ)
        if verdict.outcome.is_broken and not only_chose_its_status(verdict)
        else verdict
        for method, verdict in judged.items()
    }
    verdicts = without_handled_failures(verdicts)
    fork = verdicts.get("fork")
    blamed: dict[str, tuple[Finding, ...]] = {}
    for method, verdict in verdicts.items():
        if fork and method != "fork" and _are_comparable(fork, verdict):
            found = _divergence(runs, home, fork, verdict, terms)
            blamed.update({"fork": blamed.get("fork") or found.of_fork, method: found.of_fresh})
            verdicts[method] = replace(verdict, hazards=found.hazards)
    if fork and not blamed and home is runs and not fork.outcome.is_broken:
        blamed["fork"] = _faults_that_show_alone(runs, fork)
    concluded = {method: _concluded(method, verdicts, blamed, terms, repeat_fork) for method in verdicts}
    if fork and fork.doubts:  # the others have had nothing sound to be held against
        concluded = {name: replace(one, doubts=one.doubts or fork.doubts) for name, one in concluded.items()}
    return {method: with_doubts(concluded.get(method, verdict)) for method, verdict in runs.first.items()}


def _counterparts(method: str, verdicts: Mapping[str, Verdict]) -> list[Verdict]:
    """The runs whose children are of the other kind."""
    others = [one for name, one in verdicts.items() if (name == "fork") != (method == "fork")]
    own = verdicts[method].run.evidence.starts
    return [
        one for one in others if (one.run.evidence.starts or not own) and one.outcome is not Outcome.UNSURE
    ]


def _are_comparable(fork: Verdict, fresh: Verdict) -> bool:
    if Outcome.UNSURE in (fork.outcome, fresh.outcome) or not were_refused_alike(fork.run, fresh.run):
        return False
    ran_to_the_end = all(not one.outcome.is_broken or only_chose_its_status(one) for one in (fork, fresh))
    tried_the_method = fresh.run.evidence.starts.get(fresh.run.method) or fresh.handled
    return ran_to_the_end and bool(tried_the_method and fork.run.evidence.starts.get("fork"))


def _divergence(runs: Runs, home: Runs, fork: Verdict, fresh: Verdict, terms: Terms) -> Divergence:
    method = fresh.run.method
    if home is not runs and method in terms.agreed_there:
        return Divergence()  # a difference here is the platform's
    name = "fork" if home is runs else f"fork on {home.name}"
    found = Pair(
        fork, fresh, partial(home.alike_repeat, "fork"), partial(runs.alike_repeat, method), name
    ).divergence()
    if not (found.of_fresh or found.of_fork):
        late = by_late_start(fresh.run, partial(home.repeat, "fork"), partial(runs.repeat, method), name)
        found = replace(late, hazards=found.hazards + late.hazards)
    if (
        home is not runs
        and method not in home.first
        and [one.signature for one in found.of_fresh] == [UNEXPLAINED]
    ):
        return Divergence(hazards=found.of_fresh)  # the platform is as likely a reason as the method
    return found


def _faults_that_show_alone(runs: Runs, fork: Verdict) -> tuple[Finding, ...]:
    """With no fresh child to compare with, as where the program forks by itself."""
    faults = []
    for fault in fork_faults(fork.run.evidence):
        again = runs.alike_repeat("fork", 1, Delays()) if fault.kind == "generator" else None
        if was_written_twice(fault, fork.run) or (again and vary([fork.run, again])):
            faults.append(fault.finding)
    return tuple(faults)


def _concluded(
    method: str,
    verdicts: Mapping[str, Verdict],
    blamed: Mapping[str, tuple[Finding, ...]],
    terms: Terms,
    repeat_fork: Callable[[Delays], Verdict | None],
) -> Verdict:
    verdict, findings = verdicts[method], blamed.get(method)
    if only_chose_its_status(verdict):
        status, others = verdict.run.answer.exit_code, _counterparts(method, verdicts)
        is_shared = any(other.run.answer.exit_code == status for other in others)
        if (
            terms.status_may_be_an_answer
            and method in blamed
            and (is_shared or (method == "fork" and any(blamed.values())))
        ):
            verdict = without_failures(
                verdict, f"it exits with status {status}, which is taken for its answer"
            )
        elif findings:
            verdict = replace(
                verdict, findings=tuple(replace(one, refines=one.refines or ORDINARY) for one in findings)
            )
        else:
            verdict = explained(verdict, others, repeat_fork, terms.repeats_may_differ)
    if findings and not verdict.outcome.is_broken:
        verdict = replace(verdict, outcome=Outcome.DIVERGED, findings=findings, reason=None)
    return replace(verdict, hazards=_hazards(verdict))


def _hazards(verdict: Verdict) -> tuple[Finding, ...]:
    """Differences in inheritance that explain none of the run's findings."""
    evidence = verdict.run.evidence
    found: Sequence[Finding] = [
        *verdict.hazards,
        *LostState(evidence).hazards(),
        *(fault.finding for fault in fork_faults(evidence)),
        *(
            finding
            for action, finding in start_up.import_actions(evidence)
            if action.action != "opened for writing"
        ),
    ]
    named = {one.name for finding in verdict.findings for one in finding.inherited}
    said = {finding.message for finding in verdict.findings if not finding.inherited}
    return tuple(
        one
        for one in found
        if one.message not in said and named.isdisjoint(thing.name for thing in one.inherited)
    )
