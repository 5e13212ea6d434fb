"""Holds the effects of each fresh method against fork's, and says which side is to blame for a difference."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from spawnlab.diagnosis.live import start_up
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.fork_faults import ForkFault, fork_faults, was_written_twice
from spawnlab.diagnosis.live.lost_state import NOT_INHERITED, LostState
from spawnlab.guest import protocol
from spawnlab.model import (
    COMPARED,
    SHARED_AFTER_FORK,
    UNEXPLAINED,
    Control,
    Doubt,
    Finding,
    Role,
    RunSpec,
    Timing,
)
from spawnlab.verdict import proofs
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.classify import (
    Differs,
    EffectDifference,
    Noise,
    Suspects,
    Undecided,
    Varies,
    listed,
    steady_differences,
    values_shared_only_by_reference,
    vary,
)
from spawnlab.verdict.controls import Controls, Result
from spawnlab.verdict.explanation import caught_only_here
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import Observation, only_chose_its_status
from spawnlab.verdict.refusals import were_refused_alike
from spawnlab.verdict.sampling import Samples, settle

Differences = Sequence[EffectDifference]
_WHY_REPEATED = "whether what differs is noise"
_WAIT_FOR_CHILDREN = "have the program wait for its children, and not for a fixed time"
_END_ALIKE = "look for a race, or for a wait that a slow child can miss"
_SEEN_WITH_NO_PROBE = ("stdout", "files", "status")
_MAX_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class _Conclusion:
    text: str
    forks_fault: Sequence[Finding] = ()
    fresh_fault: Sequence[Finding] = ()
    hazards: Sequence[Finding] = ()  # these and the doubts are the fresh method's
    doubts: Sequence[Doubt] = ()


def with_differences(cases: Cases, inquiry: Inquiry) -> Cases:
    """A test suite is not compared: its tests are the judge."""
    if any(case.run.is_a_suite for case in cases.values()):
        return cases
    judged, conditions = dict(cases), inquiry.conditions
    for method in (name for name in cases if name != "fork" and not cases[name].is_pinned):
        fork, fresh = judged.get("fork"), judged[method]
        if method in conditions.passed_there:
            text = f"it agreed with fork on {conditions.fork_from}, so a difference here is the platform's"
            judged[method] = replace(fresh.because(COMPARED, text), is_compared=True)
        elif fork and _are_comparable(fork, fresh):
            judged["fork"], judged[method] = _Comparer(fork, fresh, inquiry).judged()
        elif fork is None and _ran_to_its_end(fresh):
            remedy = "add a fork to compare with, as in --on local --start-method fork"
            judged[method] = fresh.doubting(*doubt_about_lost_state(fresh, "there was no fork run", remedy))
    fork = judged.get("fork")
    if fork and not (fork.is_compared or fork.findings or conditions.fork_from):
        judged["fork"] = replace(fork, differences=_faults_that_show_alone(fork, inquiry))
    return judged


def _ran_to_its_end(case: Case) -> bool:
    return not case.is_cut_short and (not case.findings or only_chose_its_status(case))


def _are_comparable(fork: Case, fresh: Case) -> bool:
    tried_the_method = fresh.run.evidence.starts.get(fresh.run.method) or fresh.handled
    tried_both = bool(tried_the_method and fork.run.evidence.starts.get("fork"))
    return (
        tried_both
        and _ran_to_its_end(fork)
        and _ran_to_its_end(fresh)
        and were_refused_alike(fork.run, fresh.run)
    )


def doubt_about_lost_state(fresh: Case, why_unseen: str, remedy: str) -> list[Doubt]:
    # A missing attribute raises an error where it is used, so it has no hidden effect.
    lost = [one for one in LostState(fresh.run.evidence).certain() if one.kind != "attribute"]
    names = list(dict.fromkeys(one.name for one in lost))
    named = ", ".join(names[:_MAX_NAMED]) + (", ..." if names[_MAX_NAMED:] else "")
    question = f"a child read {named}, which it did not get from its parent, and {why_unseen}"
    return [Doubt(question, f"hand that to the child, or {remedy}")] if names else []


def _faults_that_show_alone(fork: Case, inquiry: Inquiry) -> tuple[Finding, ...]:
    """Returns what is wrong with a fork that has no fresh child to be compared with."""
    faults = []
    for fault in fork_faults(fork.run.evidence):
        why = "whether the numbers of a generator that was copied reach any effect"
        again = inquiry.ask(replace(fork.run.spec, sample=3), why) if fault.kind == "generator" else None
        if was_written_twice(fault, fork.run) or (
            again and not again.findings and vary([fork.run, again.run])
        ):
            faults.append(replace(fault.finding, likely="there is no fresh child to compare it with"))
    return tuple(faults)


class _Comparer:
    """Compares one fresh method with fork."""

    def __init__(self, fork: Case, fresh: Case, inquiry: Inquiry) -> None:
        self._fork, self._fresh, self._conditions = fork, fresh, inquiry.conditions
        self._inquiry = inquiry
        ask = partial(inquiry.ask, why=_WHY_REPEATED)
        self._forks, self._others = Samples(fork.run.spec, ask), Samples(fresh.run.spec, ask)
        self._lost = LostState(fresh.run.evidence)
        self._faults = fork_faults(fork.run.evidence)

    def judged(self) -> tuple[Case, Case]:
        found = self._conclusion()
        runs = [run.spec for run in (*self._forks.runs, *self._others.runs)]
        fork, fresh = (replace(case, is_compared=True) for case in (self._fork, self._fresh))
        if found.forks_fault and not fork.differences:
            fork = replace(fork, differences=tuple(found.forks_fault)).because(COMPARED, found.text, runs)
        fresh = replace(fresh, differences=tuple(found.fresh_fault), hazards=tuple(found.hazards))
        return fork, fresh.doubting(*found.doubts).because(COMPARED, found.text, runs)

    def _conclusion(self) -> _Conclusion:
        found = settle(self._forks, self._others, self._suspects(), self._conditions.most_samples)
        if isinstance(found, Undecided):
            return self._unsettled(found.differences)
        differences = found.differences if isinstance(found, Differs) else ()
        noisy = (
            found.noisy if isinstance(found, Differs) else found.effects if isinstance(found, Noise) else ()
        )
        if not all(one.is_a_banner for one in differences):
            controls = self._controls(differences)
            return self._forks_fault(differences, noisy, controls) or self._fresh_fault(differences, controls)
        banner = [self._showing(_printed_again(differences), differences)] if differences else []
        conclusion = (
            self._forks_fault((), noisy, self._controls(()))
            or self._race_hidden_by_the_probe()
            or self._hidden_by_noise(noisy)
            or self._leak()
            or self._no_difference(noisy)
        )
        return replace(conclusion, hazards=[*conclusion.hazards, *banner])

    def _suspects(self) -> Suspects:
        lost, fresh = self._lost, self._fresh
        at_import = start_up.import_actions(fresh.run.evidence)
        caught = caught_only_here(fresh, [self._fork], None)
        faults = [fault for fault in self._faults if not fault.is_only_held]
        has_lost_state = bool(lost.certain()) or any(one.set_later and one.read_at for one in lost.of())
        return Suspects(
            any_known=has_lost_state or bool(lost.hash_seeds() or faults or at_import or caught),
            lost_state=has_lost_state,
            reference_races=any(fault.is_race for fault in self._faults),
            candidate_races=bool(lost.hash_seeds()),  # a few keys hash alike by chance
        )

    def _unsettled(self, differences: Differences) -> _Conclusion:
        races = [fault.finding for fault in self._faults if fault.is_race]
        if races and self._forks.failed:
            race = replace(races[0], likely="fork fails in only some runs, as it would if they race for this")
            blamed = [self._showing(race, differences, is_fork=True)]
            return _Conclusion(text="fork has a race, and failed when it ran again", forks_fault=blamed)
        what = _message(differences) if differences else "the runs may agree by chance"
        if failed := self._forks.failed or self._others.failed:
            doubt = Doubt(f"{what}, and {_failed_again(failed)}", _END_ALIKE)
        else:
            doubt = Doubt(
                f"{what}, and the runs that were made cannot tell that from noise",
                "give it a fixed seed and leave measurements out of its output, or check fewer start methods",
            )
        return self._only_a_doubt(doubt, differences)

    def _only_a_doubt(self, doubt: Doubt, differences: Differences) -> _Conclusion:
        shown = [self._showing(_unexplained(differences), differences)] if differences else []
        return _Conclusion(text=doubt.question, doubts=[doubt], hazards=shown)

    def _controls(self, differences: Differences, forks: Sequence[Run] = ()) -> Controls:
        kinds = {(one.effect, one.lines.kind) for one in differences}
        effects = {one.effect for one in differences}

        def differs(runs: Sequence[Run], seen: Observation) -> bool:
            """A fresh child also starts later and imports again, which is not what is being tested."""
            return any(
                one.effect in effects
                and (one.lines.kind == "content" or (one.effect, one.lines.kind) in kinds)
                for one in steady_differences(runs, [seen.run], self._suspects())
            )

        def judge(seen: Observation) -> Result:
            if seen.findings and not only_chose_its_status(seen):
                return Result.NEITHER
            is_like_fork = not differs(forks or self._forks.runs, seen)
            fork_varies = all(one.varies is Varies.REFERENCE for one in differences)
            if (fork_varies or not is_like_fork) and not differs(self._others.runs, seen):
                return Result.LIKE_FRESH
            return Result.LIKE_FORK if is_like_fork and not fork_varies else Result.NEITHER

        controls = Controls(self._inquiry, None, judge)
        if not differences:
            controls.give_up("its effect is hidden by noise, so no control can show it")
        return controls

    def _forks_fault(
        self, differences: Differences, noisy: Sequence[str], controls: Controls
    ) -> _Conclusion | None:
        faults = [fault for fault in self._faults if self._has_an_effect(fault, differences, bool(noisy))]
        faults = [fault for fault in faults if fault.was_seen_in_use] or faults[:1]
        is_explained = self._lost.certain() or all(one.lines.kind == "repeats" for one in differences)
        faults = proofs.what_was_shared(faults, controls, tests_all=not is_explained)
        is_proved = any(fault.finding.proved_by for fault in faults)
        if not is_proved and self._lost.certain():
            faults = [fault for fault in faults if not fault.is_only_held or fault.is_race]
        if not faults:
            return None
        besides = [] if is_proved or not differences else self._besides(faults, differences, controls)
        return _Conclusion(
            text="what a fork shares, copies or drops has reached the effects",
            forks_fault=[self._showing(fault.finding, differences, is_fork=True) for fault in faults],
            fresh_fault=[self._showing(finding, differences) for finding in besides],
        )

    def _besides(
        self, faults: Sequence[ForkFault], differences: Differences, controls: Controls
    ) -> list[Finding]:
        """Returns what the fresh method may do wrong, beside what fork does."""
        if by_import := self._by_import(differences):
            return [proofs.by_the_import(by_import, controls)]
        shared = {fault.variable for fault in faults}
        lost = [
            one
            for one in self._lost.certain()
            if one.kind != "generator" and shared.isdisjoint({one.variable, one.variable.rpartition(".")[2]})
        ]
        finding = Finding(NOT_INHERITED, Role.CAUSE, _message(differences))
        cause = proofs.among(finding, lost, self._lost, controls)
        return [cause] if cause else []

    def _has_an_effect(self, fault: ForkFault, differences: Differences, is_noisy: bool) -> bool:
        if fault.kind == "generator":
            # Fresh children that seed it as they import draw the same numbers too.
            is_fresh_there = any(
                one.kind == "generator" for one in self._fresh.run.evidence.all(protocol.Differed)
            )
            return is_fresh_there and (bool(differences) or is_noisy)
        if fault.is_race:
            return bool(differences)
        is_read_on = fault.kind == "offset" and all(use.detail == "reads on" for use in fault.uses)
        if is_read_on and any(lost.variable == fault.variable for lost in self._lost.of() if lost.read_at):
            return False  # the child means to go on where its parent stopped
        if fault.kind == "buffer":
            return any(one.effect in ("files", "stdout") for one in differences)
        serves = {f"serves {lost.variable}" for lost in self._lost.certain()}
        serves_what_is_lost = any(use.detail in serves for use in fault.uses)
        return bool(differences) and (fault.was_seen_in_use or not serves or serves_what_is_lost)

    def _fresh_fault(self, differences: Differences, controls: Controls) -> _Conclusion:
        causes = self._causes(differences, controls)
        if causes[0].signature == SHARED_AFTER_FORK:
            blamed = [self._showing(causes[0], differences, is_fork=True)]
            return _Conclusion(text="fork varies, for what its child has from its parent", forks_fault=blamed)
        if causes[0].signature == UNEXPLAINED and (why_weak := self._why_weak(differences)):
            doubt = Doubt(f"{_message(differences)}, {why_weak}", "look at the lines that differ")
            return self._only_a_doubt(doubt, differences)
        return _Conclusion(
            text=f"{_message(differences)}, and that is no noise",
            fresh_fault=[self._showing(cause, differences) for cause in causes],
        )

    def _why_weak(self, differences: Differences) -> str | None:
        """Returns why a difference that nothing explains is too little for a finding, if it is."""
        if self._conditions.fork_from:
            return "and the platform is as likely a reason as the method"
        telling = [one for one in differences if one.effect != "stderr"]
        if not telling:
            return "where libraries also talk about the start method"
        return None if any(one.is_in_every_run for one in telling) else "but only in some runs"

    def _causes(self, differences: Differences, controls: Controls) -> list[Finding]:
        if caught := caught_only_here(self._fresh, [self._fork], None):
            return caught
        state, finding = self._lost, Finding(NOT_INHERITED, Role.CAUSE, _message(differences))
        is_only_repeated = all(one.lines.kind == "repeats" for one in differences)
        by_import = self._by_import(differences) or (
            _printed_again(differences) if is_only_repeated else None
        )
        by_import = by_import and proofs.by_the_import(by_import, controls)
        if by_import and by_import.proved_by:
            return [by_import]
        proved = proofs.what_was_lost(finding, state, controls)
        if all(one.varies is Varies.REFERENCE for one in differences) and not (by_import or state.certain()):
            # Only fork varies, and not with anything that the program has set.
            if proved and proved.globals and not any(one.set_at for one in proved.inherited):
                return [proofs.as_forks_fault(proved)]
            return [proved or _unexplained(differences)]
        if proved:
            return [proofs.on_either_side(proved) if self._may_be_forks_fault(proved) else proved]
        suspects = state.suspects(finding)
        if by_import:
            suspects = [] if is_only_repeated else [one for one in suspects if one.set_later]
        else:
            suspects = suspects or state.made_anew() + state.hash_seeds()
        likely = proofs.likely_lost(finding, suspects, state, controls)
        return list(filter(None, (by_import, likely))) or [_unexplained(differences)]

    def _may_be_forks_fault(self, proved: Finding) -> bool:
        """An import may make a value so that each process has its own. And fork may only do twice what is done once."""
        is_made_anew = set(proved.globals) <= {one.variable for one in self._lost.made_anew()}
        surplus = steady_differences(self._others.runs, self._forks.runs)
        is_repeated = bool(surplus) and all(one.lines.kind == "repeats" for one in surplus)
        return bool(proved.globals) and (is_made_anew or is_repeated)

    def _by_import(self, differences: Differences) -> Finding | None:
        """Returns the child's import, if it emptied, removed or wrote again a file that differs."""
        files = [one.lines for one in differences if one.effect == "files"]
        for action, finding in start_up.import_actions(self._fresh.run.evidence):
            name = action.path.replace("\\", "/").rstrip("/").rpartition("/")[2]
            for lines in files:
                is_harmful = action.action != "opened for writing" or lines.kind == "repeats"
                if is_harmful and any(name in line for line in (*lines.left, *lines.right)):
                    return finding
        return None

    def _race_hidden_by_the_probe(self) -> _Conclusion | None:
        """The probe's work keeps a fork's children apart in time, so they may race only without it."""
        race = next((fault.finding for fault in self._faults if fault.is_race), None)
        if race is None or self._conditions.is_open or self._conditions.most_samples:
            return None

        def unobserved(case: Case) -> Observation | None:
            spec = RunSpec(case.run.method, control=Control.UNOBSERVED)
            return self._inquiry.ask(spec, "whether the processes race if the probe does not slow them")

        def differences(reference: Sequence[Run], bare: Observation) -> Differences:
            found = steady_differences(reference, [bare.run])
            return [one for one in found if one.effect in _SEEN_WITH_NO_PROBE and one.lines.kind != "order"]

        fork = unobserved(self._fork)
        if fork is None or not (fork.is_hung or differences([*self._forks.runs, *self._others.runs], fork)):
            return None
        fresh = unobserved(self._fresh)
        if fresh is None or fresh.is_hung or differences([*self._forks.runs, *self._others.runs], fresh):
            return None
        shown = [] if fork.is_hung else steady_differences([fork.run], [fresh.run])
        race = replace(race, likely="fork goes wrong only without the probe, where nothing shows who used it")
        return _Conclusion(
            text=f"fork has a race, and {'hangs' if fork.is_hung else 'goes wrong'} when the probe does not slow it",
            forks_fault=[self._showing(race, shown, is_fork=True)],
        )

    def _hidden_by_noise(self, noisy: Sequence[str]) -> _Conclusion | None:
        """Returns one of the two faults that look like noise, if the probe saw its sign."""
        finding = (self._slow_start() or self._value_made_anew()) if noisy else None
        return _Conclusion(text=finding.message, fresh_fault=[finding]) if finding else None

    def _slow_start(self) -> Finding | None:
        """Timing is noise, unless a wait ran out and the program gave up or left out what it does under fork."""
        fresh = self._fresh.run
        slow = start_up.wait_that_ran_out(fresh)
        waits = _waits_in_vain(fresh)
        does_so_under_fork = waits and waits <= _waits_in_vain(self._fork.run)
        if slow is None or does_so_under_fork or not (on_time := self._forks_on_time()):
            return None
        gave_up = start_up.gave_up(fresh, slow)
        left_out = [
            one
            for one in steady_differences(on_time, [fresh])
            if _words(one.lines.left) - _words(one.lines.right)
            or (gave_up and one.lines.kind == "content" and one.lines.left)
        ]
        if not left_out:
            return None
        controls = self._controls(left_out, on_time)
        if not self._conditions.most_samples and controls.with_timing(Timing.AS_SLOW) is Result.LIKE_FRESH:
            slow = replace(slow, proved_by="fork does the same if its children are as slow to start")
        else:
            slow = replace(
                slow, likely=controls.why_missing or "fork with slow children does not do quite the same"
            )
        return self._showing(slow, left_out)

    def _value_made_anew(self) -> Finding | None:
        """What is drawn at import varies under every method, but only under fork do all processes agree on it."""
        anew = self._lost.made_anew()
        differences = values_shared_only_by_reference(self._forks.runs, self._others.runs) if anew else []
        if differences and not self._conditions.most_samples:
            for side in (self._forks, self._others):
                side.add()  # two runs of each can show it by chance
            differences = values_shared_only_by_reference(self._forks.runs, self._others.runs)
        if not differences:
            return None
        message = f"each import makes another value, so where fork has one there are several, in {_listed(differences)}"
        finding = Finding(NOT_INHERITED, Role.CAUSE, message)

        def judge(seen: Observation) -> Result:
            if seen.findings:
                return Result.NEITHER
            has_several = values_shared_only_by_reference(self._forks.runs, [seen.run])
            return Result.LIKE_FRESH if has_several else Result.LIKE_FORK

        controls = Controls(self._inquiry, None, judge)
        cause = proofs.among(finding, anew, self._lost, controls)
        return self._showing(proofs.on_either_side(cause), differences) if cause else None

    def _leak(self) -> _Conclusion | None:
        leak = start_up.leaked_semaphores(self._fresh.run)
        is_new = leak and "leaked semaphore" not in self._fork.run.answer.stderr
        return _Conclusion(text=leak.message, fresh_fault=[leak]) if leak and is_new else None

    def _no_difference(self, noisy: Sequence[str]) -> _Conclusion:
        text = (
            f"nothing differs but noise, in {listed(noisy)}"
            if noisy
            else "every effect is the same as fork's"
        )
        if noisy and (differences := self._differences_by_timing()):
            question = f"{_message(differences)}, and so does fork with children that are slow to start"
            return self._only_a_doubt(Doubt(question, _WAIT_FOR_CHILDREN), differences)
        if failed := self._forks.failed or self._others.failed:
            return self._only_a_doubt(Doubt(_failed_again(failed), _END_ALIKE), ())
        if noisy:
            unseen, remedy = f"noise in {listed(noisy)} may hide what that did", "make its results repeatable"
        elif self._conditions.is_open:
            unseen, remedy = "what leaves the open sandbox is not compared", "check with the sandbox closed"
        elif self._fresh.run.evidence.all(protocol.ValueUnread):
            unseen, remedy = (
                "children gave values that cannot be compared whole",
                "print what matters of them",
            )
        else:
            return _Conclusion(text=text)
        return _Conclusion(text=text, doubts=doubt_about_lost_state(self._fresh, unseen, remedy))

    def _differences_by_timing(self) -> Differences:
        """Returns what is steady in the fresh runs, and which fork gives only when it is held back."""

        def differences(forks: Sequence[Run]) -> Differences:
            return [one for one in steady_differences(forks, self._others.runs) if one.lines.kind != "order"]

        if self._conditions.most_samples or not differences([self._fork.run]):
            return []
        if len(self._others.runs) < 3:
            self._others.add()  # two can agree by chance
        on_time = self._forks_on_time()
        return differences(on_time or [self._fork.run])

    def _forks_on_time(self) -> list[Run]:
        """Returns two or more fork runs that were not held back, or none if they cannot be had."""
        while len(on_time := [run for run in self._forks.runs if run.spec.timing is Timing.NORMAL]) < 2:
            if not self._forks.add():
                return []
        return on_time

    def _showing(self, finding: Finding, differences: Differences, is_fork: bool = False) -> Finding:
        there = self._conditions.fork_from
        names = (f"fork on {there}" if there else "fork", self._fresh.run.method)
        method, other = names if is_fork else names[::-1]
        return replace(
            finding, differences=tuple(one.seen_from(method, other, is_fork) for one in differences)
        )


def _message(differences: Differences) -> str:
    return f"it differs from fork in {_listed(differences)}"


def _failed_again(repeat: Observation) -> str:
    how = "" if repeat.run.spec.timing is Timing.NORMAL else " with its children held back"
    return f"{repeat.run.method} failed when it ran again{how} ({repeat.findings[0].signature})"


def _listed(differences: Differences) -> str:
    return listed([one.effect for one in differences])


def _unexplained(differences: Differences) -> Finding:
    return Finding(UNEXPLAINED, Role.CAUSE, _message(differences))


def _printed_again(differences: Differences) -> Finding:
    message = f"written again by a child: {differences[0].lines.right[0][:2000]}"
    return Finding("import-side-effect", Role.CAUSE, message, process="child")


def _waits_in_vain(run: Run) -> set[int | None]:
    return {wait.place.line if wait.place else None for wait in run.evidence.all(protocol.WaitRanOut)}


def _words(lines: Sequence[str]) -> set[str]:
    return {word for line in lines for word in line.split() if not any(map(str.isdigit, word))}
