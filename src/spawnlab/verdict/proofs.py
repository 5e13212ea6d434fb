"""Uses the controls to find a cause. It is proved, or it is likely and says why, or there is none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from spawnlab.diagnosis.live.evidence import location
from spawnlab.diagnosis.live.fork_faults import ForkFault
from spawnlab.diagnosis.live.lost_state import NOT_INHERITED, Lost, LostState
from spawnlab.guest import protocol
from spawnlab.model import SHARED_AFTER_FORK, Advice, Control, Finding, Inherited, Role
from spawnlab.verdict.controls import Controls, Proof, Result

_A_HELPER = ("helper-process", "no such process under fork", "one more child process")
# What else a fresh start does: the signature, what fork and a fresh method have, and what the control did.
_OF_A_FRESH_START = {
    protocol.RESOURCE_TRACKER: (*_A_HELPER, "the resource tracker is started"),
    protocol.FORK_SERVER: (*_A_HELPER, "the fork server is started"),
    protocol.HAND_OFF: (NOT_INHERITED, "the objects themselves", "copies of them", "the hand-off is pickled"),
    protocol.MAIN_MODULE: (
        "import-side-effect",
        "run once",
        "run again",
        "each child runs the main module again",
    ),
}
_OF_THE_LAUNCH = (protocol.RESOURCE_TRACKER, protocol.FORK_SERVER, protocol.HAND_OFF)
_CLOSE_IT = (
    "Close it first thing in the child, or start the child before it is opened. Or start the child with "
    '`get_context("spawn")`, which passes on no descriptor unasked.'
)
_MAX_SUSPECTS = 32
_MAX_MEMBERS = 8
_NOT_SHOWN = "no control made fork do the same, and none has cleared this"
_CANNOT_BE_TESTED = "the probe saw this in the forked child, and no control could show that it is the cause"


def what_was_lost(finding: Finding, state: LostState, controls: Controls) -> Finding | None:
    """Returns the finding with the cause that a Reset has proved: the suspects, then any state, then the rest."""
    first = _subjects([*state.suspects(finding), *state.made_anew(finding.test)])
    others = [one for one in _subjects([*state.of(finding.test), *state.certain()]) if one not in first]
    for subjects in (first, others, _OF_THE_LAUNCH):
        if proof := controls.search(Control.RESET, subjects):
            return _proved(finding, state, _only_the_members(proof, state, controls))
    # What a child's start unpickles may need the state too.
    is_harmless = controls.changing(Control.RESET, _OF_THE_LAUNCH) is Result.LIKE_FORK
    beside = [protocol.HAND_OFF] if is_harmless else []
    if controls.has_an_effect(Control.RESET, [protocol.EVERYTHING, *beside]):
        everything = controls.run_of(Control.RESET, [protocol.EVERYTHING, *beside])
        used = sorted({one.variable for one in everything.run.evidence.all(protocol.WasReset)})
        if proof := controls.narrow(Control.RESET, used, beside):
            return _proved(finding, state, _only_the_members(proof, state, controls))
    # This comes last, since running module-level code again often resets state too.
    proof = controls.search(Control.RESET, [protocol.MAIN_MODULE])
    return _proved(finding, state, proof) if proof else None


def by_a_helper(finding: Finding, state: LostState, controls: Controls) -> Finding | None:
    """Returns the finding with the resource tracker or the fork server as its cause, if a control proves that."""
    proof = controls.search(Control.RESET, [protocol.RESOURCE_TRACKER, protocol.FORK_SERVER])
    return _proved(finding, state, proof) if proof else None


def among(finding: Finding, lost: Lost, state: LostState, controls: Controls) -> Finding | None:
    """Returns the finding with those of these suspects that a Reset has proved, or else has not cleared."""
    proof = controls.search(Control.RESET, _subjects(lost))
    return _proved(finding, state, proof) if proof else likely_lost(finding, lost, state, controls)


def as_forks_fault(proved: Finding) -> Finding:
    """Returns a cause that a Reset has proved, for where it is the forked child that goes wrong."""
    names = " and ".join(proved.globals)
    return replace(
        proved,
        signature=SHARED_AFTER_FORK,
        proved_by=f"under fork it goes away if each child has {names} as a fresh child has it",
        advice=(Advice(f"Set {names} anew in each child, as with os.register_at_fork, or do not fork."),),
    )


def on_either_side(cause: Finding) -> Finding:
    """Returns it for where a control shows what makes the difference, but nothing shows which method is right."""
    names = " and ".join(cause.globals)
    advice = (
        Advice(f"If all processes are to have the parent's {names}, pass it to each child."),
        Advice("If each is to have its own, it is fork that goes wrong: make it anew in the child."),
    )
    return replace(cause, either_side=True, advice=advice)


def likely_lost(finding: Finding, lost: Lost, state: LostState, controls: Controls) -> Finding | None:
    """Returns the finding with those of these suspects that no control has cleared."""
    # A control clears only what the probe saw it change.
    cleared = {
        one.name
        for run in controls.runs(Control.RESET, Result.LIKE_FORK)
        for one in run.run.evidence.all(protocol.Differed)
        if one.variable in run.run.spec.subjects
    }
    # Several may be guilty together, with no effect one by one.
    groups = [set(run.run.spec.subjects) for run in controls.runs(Control.RESET, Result.LIKE_FRESH)]
    cleared -= {one.name for one in lost if groups and one.variable in min(groups, key=len)}
    left = [one for one in lost if one.name not in cleared]
    return (
        replace(state.explaining(finding, left), likely=controls.why_missing or _NOT_SHOWN) if left else None
    )


def by_the_import(finding: Finding, controls: Controls) -> Finding:
    """Returns an import's side effect, as proved or as likely."""
    if controls.changing(Control.RESET, [protocol.MAIN_MODULE]) is Result.LIKE_FRESH:
        return replace(
            finding, proved_by=f"fork does the same if {_OF_A_FRESH_START[protocol.MAIN_MODULE][-1]}"
        )
    return replace(finding, likely=controls.why_missing or _NOT_SHOWN)


def what_was_shared(faults: Sequence[ForkFault], controls: Controls, tests_all: bool) -> list[ForkFault]:
    """Returns the one fault of fork's that a control has proved, or else those that none has cleared.

    With `tests_all`, the descriptors are tested even where the probe saw no fault.
    """
    for fault in [one for one in faults if one.kind in ("socket", "lock") and one.uses[0].name][:2]:
        proof = controls.search(Control.RESET, [fault.uses[0].name])
        if proof and controls.is_steady(proof):
            return [
                _with(
                    fault, proved_by=f"under fork it goes away if each child makes its own {fault.variable}"
                )
            ]
    is_testable = all(fault.kind in ("socket", "offset") for fault in faults) if faults else tests_all
    if is_testable and controls.has_an_effect(Control.DETACHED, [protocol.EVERYTHING]):
        everything = controls.run_of(Control.DETACHED, [protocol.EVERYTHING]).run.evidence
        subjects = list(dict.fromkeys(one.subject for one in everything.all(protocol.WasDetached)))
        proof = controls.narrow(Control.DETACHED, subjects)
        if proof and controls.is_steady(proof):
            return [_detached(proof, faults)]
    if is_testable and controls.changing(Control.DETACHED, [protocol.EVERYTHING]) is Result.LIKE_FORK:
        faults = [fault for fault in faults if not (fault.kind == "offset" or fault.is_only_held)]
    return [_with(fault, likely=controls.why_missing or _CANNOT_BE_TESTED) for fault in faults]


def _subjects(lost: Lost) -> list[str]:
    """No control can give a forked child another hash seed."""
    return list(dict.fromkeys(_subject(one) for one in lost if one.name != protocol.HASH_SEED))[
        :_MAX_SUSPECTS
    ]


def _subject(lost: protocol.Differed) -> str:
    return protocol.HAND_OFF if lost.kind in ("attribute", "identity") else lost.variable


def _only_the_members(proof: Proof, state: LostState, controls: Controls) -> Proof:
    """Returns a proof for those keys and attributes of the guilty variables that matter, where that can be had."""
    members = _changed_by(proof, state, None)
    names = list(dict.fromkeys(one.name for one in members))
    is_divisible = all(
        one.kind in ("variable", "environment") and one.name != one.variable for one in members
    )
    if not (is_divisible and len(proof.subjects) < len(names) <= _MAX_MEMBERS):
        return proof
    beside = [subject for subject in proof.run.run.spec.subjects if subject not in proof.subjects]
    closer = controls.narrow(Control.RESET, names, beside)
    if closer is None:
        return proof
    # A variable that was bound to another object can only be put back whole.
    changed = {one.name for one in closer.run.run.evidence.all(protocol.Differed)}
    return closer if changed.intersection(names) == set(closer.subjects) else proof


def _proved(finding: Finding, state: LostState, proof: Proof) -> Finding:
    subject, lost = proof.subjects[0], _changed_by(proof, state, finding.test)
    variables = tuple(dict.fromkeys(one.variable for one in lost)) or proof.subjects
    if subject in _OF_A_FRESH_START:
        signature, parent, child, change = _OF_A_FRESH_START[subject]
        things, variables = [Inherited(subject, parent, child)], ()
    else:
        how = "closed" if lost and lost[0].kind == "descriptor" else "as a fresh child has it"
        signature, change = NOT_INHERITED, f"its child has {' and '.join(variables)} {how}"
        things = [Inherited(name, "changed after its import", "as its import left it") for name in variables]
    finding = replace(finding, proved_by=f"fork does the same if {change}")
    if lost:
        return state.explaining(finding, lost)
    refines = None if finding.signature == NOT_INHERITED else finding.signature
    return replace(finding, signature=signature, refines=refines, inherited=tuple(things), globals=variables)


def _changed_by(proof: Proof, state: LostState, test: str | None) -> Lost:
    """Returns what the probe saw of the proof's subjects, in the fresh child or else in the control."""

    def chosen(lost: Lost) -> Lost:
        return [one for one in lost if not {_subject(one), one.name}.isdisjoint(proof.subjects)]

    traced = {one.name: one for one in chosen(proof.run.run.evidence.all(protocol.Differed))}
    lost = [
        replace(one, set_at=traced[one.name].set_at, has_run=True) if one.name in traced else one
        for one in chosen(state.of(test)) or chosen(state.of()) or traced.values()
    ]
    read = {one.variable for one in lost if one.read_at}
    return [one for one in lost if one.read_at or one.variable not in read]


def _detached(proof: Proof, faults: Sequence[ForkFault]) -> ForkFault:
    events = proof.run.run.evidence.all(protocol.WasDetached)
    first = events[0]
    proved_by = f"under fork it goes away if each child {'opens it anew' if first.is_a_file else 'closes it'}"
    for fault in (one for one in faults if one.kind == "offset" and first.is_a_file):
        if PurePosixPath(fault.uses[0].file_name.strip("'")).name in first.description:
            return _with(fault, proved_by=proved_by)
    child = proof.run.run.evidence.child(first.pid)
    same = "the same file, with the same offset" if first.is_a_file else "the same one, which it holds open"
    finding = Finding(
        SHARED_AFTER_FORK,
        Role.CAUSE,
        f"the child inherited {first.description}",
        process="child",
        started_at=location(child.start.site or child.start.place) if child else None,
        inherited=tuple(dict.fromkeys(Inherited(one.name, one.description, same) for one in events)),
        proved_by=proved_by,
        advice=() if first.is_a_file else (Advice(_CLOSE_IT),),
    )
    return ForkFault("offset" if first.is_a_file else "socket", finding, ())


def _with(fault: ForkFault, proved_by: str | None = None, likely: str | None = None) -> ForkFault:
    return replace(fault, finding=replace(fault.finding, proved_by=proved_by, likely=likely))
