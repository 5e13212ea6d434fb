"""What the sandbox refused. It is a doubt, or a test that was not run, and never a finding."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.verdict import Verdict, without_failures
from spawnlab.diagnosis.signatures import signatures
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Doubt, Finding, Outcome, Role

Refusal = tuple[str, str]  # its kind and its target

# Any of these can follow from a refusal. The other causes are their own proof.
_MAY_FOLLOW = (ORDINARY, "deadlock", "timed-out", "exception-not-picklable", "child-import-error")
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


def without_refused(verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """Takes out the failures that may be the sandbox's doing, and adds the doubts."""
    refused = {method: _by_test(verdict.run) for method, verdict in verdicts.items()}

    def was_survived(test: str | None, refusals: set[Refusal]) -> bool:
        """Whether some run met all the same refusals and got through, so that they explain no failure."""
        return any(
            _got_through(verdicts[method], test) and refusals <= others.get(test, set())
            for method, others in refused.items()
        )

    cleared = dict(verdicts)
    for method, verdict in verdicts.items():
        if refused[method]:
            blamed = {test for test, own in refused[method].items() if not was_survived(test, own)}
            cleared[method] = _cleared(verdict, refused[method], blamed, list(verdicts.values()))
    return cleared


def were_refused_alike(one: Run, other: Run) -> bool:
    """Returns whether the sandbox treated both the same, so that a difference between them is the program's."""
    return _by_test(one) == _by_test(other)


def with_doubts(verdict: Verdict, *doubts: Doubt) -> Verdict:
    """A run that has not failed is unsure for as long as it has any."""
    verdict = replace(verdict, doubts=(*verdict.doubts, *doubts))
    if verdict.doubts and verdict.outcome in (Outcome.PASS, Outcome.UNTESTED):
        return replace(verdict, outcome=Outcome.UNSURE, reason=verdict.doubts[0].question)
    return verdict


def _cleared(
    verdict: Verdict,
    refused: Mapping[str | None, set[Refusal]],
    blamed: set[str | None],
    every: Sequence[Verdict],
) -> Verdict:
    tests = verdict.run.evidence.tests
    proved = {one.test for one in verdict.findings if _is_its_own_proof(one)}
    direct = [one for one in verdict.findings if one.test in blamed - proved]
    # A fixture is refused once, and then fails every test that shares it.
    keys = {one.key.in_any_test() for one in direct if one.role is Role.CAUSE and one.error_type}
    excused = {
        one.test for one in verdict.findings if one in direct or one.key.in_any_test() in keys
    } - proved
    not_run = frozenset(test for test in excused if test)
    passed = [one for one in tests.values() if one.outcome == "pass" and one.id not in not_run]
    behind = set[Refusal]().union(*(refused.get(test, ()) for test in excused))

    is_in_doubt = (
        not tests
        or None in excused
        or any(_got_through(other, test) for other in every for test in not_run)
        or (not_run and not any(one.processes for one in passed))
    )
    doubts = _doubts(behind if tests else set[Refusal]().union(*refused.values())) if is_in_doubt else ()
    notes = [
        f"{len(not_run):,} {'test was' if len(not_run) == 1 else 'tests were'} not run, since {doubt.question}; "
        + doubt.settle_by
        for doubt in (_doubts(behind) if not_run and not doubts else ())
    ]
    findings = tuple(one for one in verdict.findings if one.test not in excused)
    verdict = replace(
        verdict, findings=findings, not_run=not_run, doubts=doubts, notes=(*verdict.notes, *notes)
    )
    if excused and not any(one.role is Role.CAUSE for one in findings):
        verdict = without_failures(verdict)
        return with_doubts(verdict)  # it was cut short, so its effects say nothing
    return verdict


def _is_its_own_proof(finding: Finding) -> bool:
    return signatures()[finding.signature].role is Role.CAUSE and finding.signature not in _MAY_FOLLOW


def _got_through(verdict: Verdict, test: str | None) -> bool:
    if test is None:
        return not verdict.fails_outside_tests
    record = verdict.run.evidence.tests.get(test)
    return record is not None and record.outcome == "pass" and test not in verdict.failed_tests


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
