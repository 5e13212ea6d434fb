"""Names the cause behind a failure that says little itself: an ordinary error, a death or a hang."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.evidence import location
from spawnlab.diagnosis.live.fork_faults import ForkFault, fork_faults, in_native_runtime
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.diagnosis.live.ranking import causes_first
from spawnlab.guest import protocol
from spawnlab.model import (
    ORDINARY,
    UNEXPLAINED,
    Advice,
    Control,
    Doubt,
    Finding,
    Role,
    RunSpec,
    Selection,
    Timing,
)
from spawnlab.verdict import proofs
from spawnlab.verdict.case import Case, Cases, counterparts
from spawnlab.verdict.controls import Controls, Result
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import Observation, only_chose_its_status
from spawnlab.verdict.retests import kind_of_failure, only
from spawnlab.verdict.subset import is_in

_HANGS = ("deadlock", "timed-out")
_UNPICKLING = "unpickle-failed"  # which may be for want of what the parent had set up
# A worker that raises only under spawn is the root, even if its exception then gets lost on the way back.
_SPECIFIC = ("exception-not-picklable", _UNPICKLING)
_VAGUE = (ORDINARY, "worker-died", "broken-pipe", *_HANGS, *_SPECIFIC)
# What differs between the runs of one failure: paths, words with digits, and multiprocessing's own names.
_VARIES = re.compile(r"\S*[/\\]tmp\S*|\w*\d\w*|mp_|(?i:forkserver|fork|spawn)")
_COUNT = re.compile(r"(?<![\w.])\d{1,3}(?![\w.])")
_TELLING_CHARACTERS = 40  # of a message. A long one goes on to list what differs anyway, such as processes.
_NOTHING_TO_COMPARE = "no run gets past this failure, so no control can test it"
_ONLY_SOMETIMES = "fork fails in only some runs, so no control can show that it is mended"
_ONLY_THE_FORK_SERVER = Advice(
    "spawn passes, so look at what only forkserver does: the server is each child's real parent, which shows in "
    "os.getppid(), a list of a process's children and a parent's death signal."
)
_CANNOT_BE_REPEATED = Doubt(
    "it failed, and so does fork when it runs again, so the command cannot be repeated",
    "close the sandbox, or have the command start from the same state each time",
)


def with_causes(cases: Cases, inquiry: Inquiry) -> Cases:
    """A status that the program chose is left until its effects have been compared."""
    named = {
        method: case if only_chose_its_status(case) else explained(case, counterparts(method, cases), inquiry)
        for method, case in cases.items()
    }
    if "forkserver" in named and "spawn" in named:
        named["forkserver"] = _advised_on_the_fork_server(named["forkserver"], named["spawn"])
    return named


def _advised_on_the_fork_server(case: Case, spawn: Case) -> Case:
    """What spawn gets past is no fault of a fresh child as such."""
    findings = (
        replace(one, advice=(_ONLY_THE_FORK_SERVER,))
        if one.signature == UNEXPLAINED and _gets_past(spawn, one)
        else one
        for one in case.findings
    )
    return replace(case, findings=tuple(findings))


def explained(case: Case, others: Sequence[Case], inquiry: Inquiry | None) -> Case:
    """`others` ran the same work with the other kind of child. With no `inquiry`, no run is asked for."""
    explainer = _Explainer(case, others, inquiry)
    in_focus = case.focus.tests if case.focus else ()
    explanations = {
        id(finding): explainer.explain(finding)
        for finding in sorted(case.findings, key=lambda finding: finding.test not in in_focus)
        if finding.role is Role.CAUSE and finding.signature in _VAGUE
    }
    findings = [better for finding in case.findings for better in explanations.get(id(finding), [finding])]
    if findings != list(case.findings):
        case = case.keeping(fold(causes_first(findings)))
    if explainer.cannot_be_repeated:
        return replace(case.doubting(_CANNOT_BE_REPEATED), is_cut_short=not case.findings)
    return case


def fails_alike(seen: Observation, finding: Finding) -> bool:
    """Returns whether a run failed in the same way."""
    if finding.signature in _HANGS:
        return finding.test in seen.hung_tests if finding.test else seen.is_hung
    return finding.key in seen.keys


def caught_only_here(case: Case, others: Sequence[Case], test: str | None) -> list[Finding]:
    elsewhere = {finding.key for other in others for finding in other.handled}
    return [finding for finding in case.handled if finding.test == test and finding.key not in elsewhere]


class _Explainer:
    def __init__(self, case: Case, others: Sequence[Case], inquiry: Inquiry | None) -> None:
        self.cannot_be_repeated = False
        self._case, self._run, self._others, self._inquiry = case, case.run, others, inquiry
        self._lost = LostState(case.run.evidence)
        self._by_kind: dict[object, Finding] = {}  # what the controls showed for the tests that they ran

    def explain(self, finding: Finding) -> list[Finding]:
        alike = [other for other in self._others if fails_alike(other, finding)]
        if alike or not any(_gets_past(other, finding) for other in self._others):
            return self._with_nothing_to_compare(finding, alike)
        caught = (
            caught_only_here(self._case, self._others, finding.test) if finding.signature == ORDINARY else []
        )
        if caught and not self._lost.suspects(finding):
            return [*caught, replace(finding, role=Role.SYMPTOM)]
        focus, kind = self._case.focus, kind_of_failure(finding, self._lost)
        if focus and finding.test and finding.test not in focus.tests and kind in self._by_kind:
            return [_like(finding, self._by_kind[kind])]
        found = self._under_fork(finding) if self._run.method == "fork" else self._under_fresh(finding)
        if caught and found and not found[0].proved_by and finding.process != "child":
            return [*caught, replace(finding, role=Role.SYMPTOM)]
        if found:
            self._by_kind.setdefault(kind, found[0])
        return found

    def _with_nothing_to_compare(self, finding: Finding, alike: Sequence[Case]) -> list[Finding]:
        """The same failure counts against an explanation only in a run that lacks the same evidence."""
        if finding.signature in (_UNPICKLING, "broken-pipe"):
            return [finding]
        controls = _without_controls(_NOTHING_TO_COMPARE)
        if all(other.run.evidence.starts.get("fork") for other in alike):
            faults = [fault for fault in self._faults(finding) if _is_telling(fault, finding)]
            if better := self._by_fork(finding, faults, controls):
                return [better]
        is_lost_in_all = all(LostState(other.run.evidence).suspects(finding) for other in alike)
        lost = self._lost.suspects(finding) if is_lost_in_all and finding.signature != "worker-died" else []
        if better := proofs.likely_lost(finding, lost, self._lost, controls):
            return [better]
        return (not alike and self._too_slow(finding, likely=_NOTHING_TO_COMPARE)) or [finding]

    def _under_fork(self, finding: Finding) -> list[Finding]:
        def judge(seen: Observation) -> Result:
            if _has_passed(seen, finding):
                return Result.LIKE_FRESH
            return Result.LIKE_FORK if _is_reproduced(seen, finding) else Result.NEITHER

        if finding.signature in _SPECIFIC:
            return [finding]
        controls = Controls(self._inquiry, self._tests_for(finding), judge)
        faults = self._faults(finding)
        if not (faults or in_native_runtime(self._run, finding)) or any(fault.is_race for fault in faults):
            is_a_race = not controls.why_missing and controls.with_timing(Timing.NORMAL) is Result.LIKE_FRESH
            if is_a_race:
                controls.give_up(_ONLY_SOMETIMES)
        better = self._by_fork(finding, faults, controls) or self._by_inherited_state(finding, controls)
        return [better or _unexplained(finding)]

    def _by_inherited_state(self, finding: Finding, controls: Controls) -> Finding | None:
        """What a fresh child is better off without, such as a flag that says that something is running."""
        state, controls.confirms = LostState(self._others[0].run.evidence), True
        read = [one for one in state.of(finding.test) if one.read_at and (one.in_own_code or one.set_later)]
        found = proofs.among(finding, read, state, controls)
        return proofs.as_forks_fault(found) if found and found.proved_by and found.globals else None

    def _faults(self, finding: Finding) -> list[ForkFault]:
        faults = fork_faults(self._run.evidence, finding.test) if finding.signature != "worker-died" else []
        if finding.signature not in _HANGS:
            return faults
        can_hang = [fault for fault in faults if fault.kind in ("lock", "thread", "socket")]
        return sorted(can_hang, key=lambda fault: fault.kind != "lock")

    def _by_fork(self, finding: Finding, faults: Sequence[ForkFault], controls: Controls) -> Finding | None:
        native = (
            in_native_runtime(self._run, finding) if finding.signature in ("worker-died", *_HANGS) else None
        )
        if native and all(fault.is_only_held for fault in faults):
            return native
        standing = proofs.what_was_shared(faults, controls, tests_all=True)
        return standing[0].explaining(finding) if standing else native

    def _under_fresh(self, finding: Finding) -> list[Finding]:
        controls, state = self._reproducing(finding), self._lost
        if any(one.kind != "descriptor" for one in state.named_by(finding)):  # the error is its own proof
            return [state.explaining(finding, state.named_by(finding))]
        is_hurried = self._inquiry and self._inquiry.conditions.most_samples and state.suspects(finding)
        timing = (
            None if finding.signature in _SPECIFIC or is_hurried else controls.with_timing(Timing.AS_SLOW)
        )
        # A script's failure may have come by chance. Tests have been run again already.
        controls.confirms = (
            finding.test is None and finding.signature not in _HANGS and not controls.why_missing
        )
        if controls.confirms and not self._fails_again(finding):
            controls.give_up("it fails in only some runs, so no control can show why")
        elif timing is Result.LIKE_FRESH and not (
            controls.confirms and controls.with_timing(Timing.AS_SLOW, 2) is not timing
        ):
            return self._by_a_helper(finding, controls) or self._by_timing(finding, controls)
        proved = proofs.what_was_lost(finding, state, controls)
        if finding.signature in _SPECIFIC:
            return [proved if proved and proved.globals else finding]
        suspects = state.suspects(finding) or state.made_anew(finding.test) + state.hash_seeds(finding.test)
        if better := proved or proofs.likely_lost(finding, suspects, state, controls):
            return [better]
        if finding.process == "child" and finding.error_type in ("ImportError", "ModuleNotFoundError"):
            return [replace(finding, signature="child-import-error")]
        if refusal := self._refuses_the_method(finding):
            return [refusal]
        if timing is Result.NOT_RUN and (slow := self._too_slow(finding, likely=controls.why_missing)):
            return slow
        # The program may fork by itself too.
        faults = [fault for fault in self._faults(finding) if _is_telling(fault, finding)]
        untested = _without_controls("a control cannot change a process that the program forks by itself")
        return [self._by_fork(finding, faults, untested) or _unexplained(finding)]

    def _reproducing(self, finding: Finding, exactly: bool = False) -> Controls:
        """Returns controls that try to bring about a fresh method's failure under fork."""

        def judge(seen: Observation) -> Result:
            if _is_reproduced(seen, finding, exactly):
                return Result.LIKE_FRESH
            return Result.LIKE_FORK if _has_passed(seen, finding) else Result.NEITHER

        return Controls(self._inquiry, self._tests_for(finding), judge)

    def _refuses_the_method(self, finding: Finding) -> Finding | None:
        """Returns the finding as a demand for fork, if the function that raised it has asked for the method."""
        askers = {
            location(one.place).without_line() for one in self._run.evidence.all(protocol.AskedForMethod)
        }
        place = finding.location
        if (
            not place
            or place.function == "<module>"
            or place.without_line() not in askers
            or is_in(finding.test or "", PurePosixPath(place.file))
        ):
            return None
        why = "the function that raised this asks which start method is in use"
        return replace(finding, signature="start-method-unavailable", refines=finding.signature, likely=why)

    def _fails_again(self, finding: Finding) -> bool:
        """The other fresh method's first run counts as a repeat."""
        assert self._inquiry
        firsts = [self._inquiry.ledger.runs.get(RunSpec(method)) for method in ("spawn", "forkserver")]
        if all(isinstance(seen, Observation) and _is_reproduced(seen, finding) for seen in firsts):
            return True
        spec = replace(self._run.spec, control=Control.ALONE, sample=2)
        again = self._inquiry.ask(spec, "whether it fails every time")
        return again is not None and _is_reproduced(again, finding)

    def _by_a_helper(self, finding: Finding, controls: Controls) -> list[Finding]:
        """A count of processes is too low where they are slow, and too high with a helper, at the same line."""
        exact = self._reproducing(finding, exactly=True)
        exact.confirms = controls.confirms
        if exact.with_timing(Timing.AS_SLOW) is Result.LIKE_FRESH:
            return []
        proved = proofs.by_a_helper(finding, self._lost, exact)
        return [proved] if proved else []

    def _by_timing(self, finding: Finding, controls: Controls) -> list[Finding]:
        """Returns the failure as a slow start, or nothing if it is an earlier run's real effects that cause it."""
        is_open = self._inquiry and self._inquiry.conditions.is_open
        if is_open and controls.with_timing(Timing.NORMAL) is Result.LIKE_FRESH:
            self.cannot_be_repeated = True
            return []
        proved_by = "fork fails alike if its children are as slow to start"
        return self._too_slow(finding, proved_by=proved_by) or [
            replace(finding, signature=start_up.SLOW_START, refines=finding.signature, proved_by=proved_by)
        ]

    def _too_slow(
        self, finding: Finding, proved_by: str | None = None, likely: str | None = None
    ) -> list[Finding]:
        """Returns the wait that ran out as the cause, and the failure as its symptom."""
        slow = start_up.wait_that_ran_out(self._run, finding.test) if finding.signature == ORDINARY else None
        if slow is None:
            return []
        cause = replace(slow, test=finding.test, refines=ORDINARY, proved_by=proved_by, likely=likely)
        return [cause, replace(finding, role=Role.SYMPTOM)]

    def _tests_for(self, finding: Finding) -> Selection | None:
        focus = self._case.focus
        if not (focus and finding.test):
            return self._run.selection
        return focus if finding.test in focus.tests else only([finding.test])


def _without_controls(why: str) -> Controls:
    controls = Controls(None, None, lambda _: Result.NOT_RUN)
    controls.why_missing = why
    return controls


def _is_telling(fault: ForkFault, finding: Finding) -> bool:
    """Whether it would explain the failure even with no run that does better."""
    is_seen = (
        fault.is_race or finding.signature in _HANGS or (fault.kind == "thread" and fault.was_seen_in_use)
    )
    return is_seen and not fault.is_only_held


def _is_reproduced(seen: Observation, finding: Finding, exactly: bool = False) -> bool:
    """A fresh child's start has frames that a control's lacks, so the same error at the same line is enough.

    `exactly` takes the same counts in its message too.
    """
    if not (finding.error_type and finding.location):
        return fails_alike(seen, finding)

    def gist(one: Finding) -> object:
        said = _VARIES.sub("", one.message.partition(" + where ")[0])
        counts = _COUNT.findall(one.message.partition("\n")[0])[:2] if exactly else []
        return one.error_type, one.location, one.test, said[:_TELLING_CHARACTERS], counts

    return any(gist(one) == gist(finding) for one in seen.findings)


def _has_passed(seen: Observation, finding: Finding) -> bool:
    if finding.test in seen.run.evidence.tests:
        return seen.has_passed(finding.test or "")
    return not (seen.fails_outside_tests or seen.is_hung)


def _like(finding: Finding, tested: Finding) -> Finding:
    """Returns a finding with the cause of another test's, which stood for it in the controls."""
    return replace(
        finding,
        signature=tested.signature,
        refines=tested.refines,
        inherited=tested.inherited,
        globals=tested.globals,
        likely="it fails like the tests in which a control proved this"
        if tested.proved_by
        else tested.likely,
    )


def _unexplained(finding: Finding) -> Finding:
    is_ordinary = finding.signature == ORDINARY
    return replace(finding, signature=UNEXPLAINED, refines=ORDINARY) if is_ordinary else finding


def _gets_past(case: Case, finding: Finding) -> bool:
    """Returns whether a run got through what failed here: the whole program, or that one test."""
    if not case.findings:
        return True
    has_ended = not case.is_hung
    by_test = (
        finding.test
        and finding.test not in case.failed_tests
        and (
            case.run.evidence.has_failed(finding.test) is False
            or (has_ended and not case.fails_outside_tests)
        )
    )
    return bool(by_test) or (has_ended and case.run.answer.exit_code == 0)
