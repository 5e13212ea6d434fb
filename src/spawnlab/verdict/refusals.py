"""What the sandbox refused. It is a doubt, or a test that was not run, and never a finding."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.signatures import signatures
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Doubt, Finding, Role
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry

Refusal = tuple[str, str]  # its kind and its target
Refused = Mapping[str | None, set[Refusal]]  # by the test that met them

# Any of these can follow from a refusal. The other causes are their own proof.
_MAY_FOLLOW = (
    ORDINARY,
    "deadlock",
    "timed-out",
    "exception-not-picklable",
    "child-import-error",
    "shared-memory",
)
_FAILED_LOOKUP = re.compile(r"name resolution|Name or service not known|gaierror|getaddrinfo failed")
_MAX_NAMED = 3
_NETWORK = "--network lets it through"
# What was refused, and what would allow it.
_WORDS = {
    "write": ("a write to {}", "--writable PATH lets it change the real files there"),
    "read": ("a read of {}, which the copy of the folder lacks", "the overlay sandbox needs no copy"),
    "network": ("a connection to {}", _NETWORK),
    "lookup": ("a question to the name server {}", _NETWORK),
    "signal": ("a signal to {}", "--no-sandbox lets it through"),
}


def without_refused(cases: Cases, inquiry: Inquiry) -> Cases:
    """Takes out the failures that may be the sandbox's doing, and adds the doubts."""
    refused = {method: _by_test(case.run) for method, case in cases.items()}
    runs = [(cases[method], own) for method, own in refused.items()]
    cleared = {
        method: _cleared(case, refused[method], runs) if refused[method] else case
        for method, case in cases.items()
    }
    # The others have nothing sound to be held against if fork was hindered.
    of_fork = cleared["fork"].doubts if "fork" in cleared else ()
    return {method: case if case.doubts else case.doubting(*of_fork) for method, case in cleared.items()}


def were_refused_alike(one: Run, other: Run) -> bool:
    """Returns whether the sandbox treated both the same, so that a difference between them is the program's."""
    return _by_test(one) == _by_test(other)


def _cleared(case: Case, refused: Refused, runs: Sequence[tuple[Case, Refused]]) -> Case:
    """Returns one run's verdict without what its refusals may explain, and with its doubts or a note."""
    excused = _excused(case, refused, runs)
    not_run = frozenset(filter(None, excused))
    tests, every = case.run.evidence.tests, _union(refused.values())
    if tests:
        passed = [one for one in tests.values() if one.outcome == "pass" and one.id not in not_run]
        is_nothing_left = None in excused or (not_run and not any(one.processes for one in passed))
        doubtful = {*(excused if is_nothing_left else ()), *_refused_only_here(refused, runs)}
        doubts = _doubts(_union(refused.get(test, set()) for test in doubtful))
    else:
        doubts = _doubts(every)
    lead = f"{len(not_run):,} {'test was' if len(not_run) == 1 else 'tests were'} not run, since " * bool(
        not_run
    )
    notes = [f"{lead}{one}" for one in _doubts(every) if one not in doubts]
    case = (
        case.keeping(one for one in case.findings if one.test not in excused).doubting(*doubts).noting(*notes)
    )
    return replace(case, not_run=not_run, is_cut_short=bool(excused and doubts and not case.findings))


def _excused(case: Case, refused: Refused, runs: Sequence[tuple[Case, Refused]]) -> set[str | None]:
    """Returns the tests whose failure may be the sandbox's doing. None stands for all that is outside a test."""

    def were_survived(test: str | None) -> bool:
        return any(_got_through(one, test) and refused[test] <= own.get(test, set()) for one, own in runs)

    proved = {one.test for one in case.findings if _is_its_own_proof(one)}
    met = [
        one for one in case.findings if one.test in refused.keys() - proved and not were_survived(one.test)
    ]
    # A fixture is refused once, and then fails every test that shares it.
    keys = {one.key.in_any_test() for one in met if one.role is Role.CAUSE and one.error_type}
    return {one.test for one in case.findings if one in met or one.key.in_any_test() in keys} - proved


def _refused_only_here(refused: Refused, runs: Sequence[tuple[Case, Refused]]) -> set[str | None]:
    """Returns the tests that another method passed with no such refusal, as where a child has lost a mock."""
    return {
        test
        for test, own in refused.items()
        for case, others in runs
        if test and _got_through(case, test) and _kinds(own) - _kinds(others.get(test, set()))
    }


def _kinds(refusals: set[Refusal]) -> set[str]:
    return {kind for kind, _ in refusals}


def _union(sets: Iterable[set[Refusal]]) -> set[Refusal]:
    return {refusal for own in sets for refusal in own}


def _is_its_own_proof(finding: Finding) -> bool:
    return signatures()[finding.signature].role is Role.CAUSE and finding.signature not in _MAY_FOLLOW


def _got_through(case: Case, test: str | None) -> bool:
    return not case.fails_outside_tests if test is None else case.has_passed(test)


def _doubts(refusals: Iterable[Refusal]) -> tuple[Doubt, ...]:
    targets: dict[str, list[str]] = {}
    for kind, target in sorted(refusals):
        targets.setdefault(kind, []).append(target)
    if "network" in targets:
        targets.pop("lookup", None)  # it was for that connection
    doubts = []
    for kind, own in targets.items():
        more = f" and {len(own) - _MAX_NAMED:,} more" if own[_MAX_NAMED:] else ""
        what, remedy = _WORDS[kind]
        doubts.append(Doubt(f"the sandbox refused {what.format(', '.join(own[:_MAX_NAMED]) + more)}", remedy))
    return tuple(doubts)


def _by_test(run: Run) -> dict[str | None, set[Refusal]]:
    """Returns the refusals that may have mattered, by the test that met them."""
    refusals = run.evidence.all(protocol.Refused)
    withdrawn = {one.target for one in refusals if one.is_withdrawn}
    unique = {
        (one.kind, one.target, _test_of(one, run)): one for one in refusals if one.target not in withdrawn
    }
    found: dict[str | None, set[Refusal]] = {}
    for (kind, target, test), refusal in unique.items():
        if _may_matter(refusal, run):
            found.setdefault(test, set()).add(("write" if kind == "cache" else kind, target))
    return found


def _may_matter(refusal: protocol.Refused, run: Run) -> bool:
    """Programs do without a cache, and Python asks for its own host's name. Those count once an error shows them."""
    pythons = {0, *(event.pid for event in run.evidence.events if not isinstance(event, protocol.Refused))}
    if refusal.kind != "cache" and not (refusal.kind == "lookup" and refusal.pid in pythons):
        return True
    errors = (raised for one in run.evidence.errors for raised in one.error.chain)
    said = "\n".join([*(f"{one.type}: {one.message}" for one in errors), run.answer.stderr * run.ended_badly])
    return refusal.target in said if refusal.kind == "cache" else bool(_FAILED_LOOKUP.search(said))


def _test_of(refusal: protocol.Refused, run: Run) -> str | None:
    """Returns the test that was running, or else the import or set-up whose failure the runner reported next."""
    records = [one for one in run.evidence.tests.values() if one.pid]
    if refusal.test or not records:
        return refusal.test
    own = [one for one in records if one.pid in (refusal.pid, *refusal.ancestors)] or records
    running = (one for one in own if one.began <= refusal.time <= one.began + one.seconds)
    following = min((one for one in own if one.began > refusal.time), key=lambda one: one.began, default=None)
    is_a_failed_set_up = following and following.outcome == "fail" and not following.seconds
    record = next(running, following if is_a_failed_set_up else None)
    return record.id if record else None
