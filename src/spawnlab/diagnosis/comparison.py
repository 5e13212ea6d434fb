"""What shows only when a variant's start methods are held against each other."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from spawnlab.diagnosis.engine import ORDINARY
from spawnlab.diagnosis.live import Verdict
from spawnlab.diagnosis.output import Difference, difference
from spawnlab.diagnosis.ranking import identity
from spawnlab.evidence import Evidence
from spawnlab.model import Finding, Outcome, Role

NOT_INHERITED = "state-not-inherited"
# A worker that raises only under spawn is the root, even if its exception then gets lost on the way back.
_MAY_HIDE_STATE = (ORDINARY, "exception-not-picklable")

Repeat = Callable[[str], Verdict | None]


def compare(
    verdicts: Mapping[str, Verdict], repeat: Repeat, shared_folder: bool = False
) -> dict[str, Verdict]:
    """`repeat` runs a method once more; it is asked only when that can settle something.

    With a `shared_folder`, one run can spoil the next, so fork must pass a second time to be trusted.
    """
    again = cache(repeat)
    fork = verdicts.get("fork")
    compared = dict(verdicts)
    for method, verdict in verdicts.items():
        if method == "fork" or not verdict.evidence.processes.get(method):
            continue
        if verdict.outcome.is_broken:
            compared[method] = _explain_failure(
                verdict, fork, (lambda: again("fork")) if shared_folder else None
            )
        elif verdict.outcome is Outcome.PASS and fork and fork.outcome is Outcome.PASS:
            compared[method] = _compare_output(verdict, fork, method, again)
    return compared


def _explain_failure(
    verdict: Verdict, fork: Verdict | None, confirm: Callable[[], Verdict | None] | None
) -> Verdict:
    findings = []
    for finding in verdict.findings:
        lacked = verdict.lacked.get(finding, ())
        if finding.role is not Role.CAUSE or finding.signature not in _MAY_HIDE_STATE:
            findings.append(finding)
        elif lacked and not (fork and identity(finding) in map(identity, fork.findings)):
            findings.append(replace(finding, signature=NOT_INHERITED, globals=lacked))
        elif fork and _passes(finding, fork) and (confirm is None or _passes(finding, confirm())):
            caught = _caught_only_here(verdict, fork, finding.test) if finding.signature == ORDINARY else []
            findings += caught or [
                replace(finding, signature=NOT_INHERITED, globals=_changed(verdict.evidence))
            ]
        else:
            findings.append(finding)
    findings.sort(key=lambda finding: (finding.role is Role.SYMPTOM, finding.signature == ORDINARY))
    changed = set(findings) != set(verdict.findings)
    return replace(verdict, findings=tuple(findings)) if changed else verdict


def _passes(finding: Finding, fork: Verdict | None) -> bool:
    """Whether fork got through what failed here: the whole program, or that one test."""
    if fork is None or not fork.evidence.processes.get("fork"):
        return False
    failed_tests = {other.test for other in fork.findings if other.role is Role.CAUSE}
    by_test = fork.outcome is Outcome.FAIL and finding.test and not {finding.test, None} & failed_tests
    return fork.outcome is Outcome.PASS or bool(by_test)


def _caught_only_here(verdict: Verdict, fork: Verdict, test: str | None) -> list[Finding]:
    under_fork = {(finding.signature, finding.test) for finding in fork.handled}
    return [f for f in verdict.handled if f.test == test and (f.signature, f.test) not in under_fork]


def _compare_output(verdict: Verdict, fork: Verdict, method: str, again: Repeat) -> Verdict:
    # A test suite judges itself, and its summary counts warnings that only fork gives.
    if verdict.evidence.ran_tests:
        return verdict
    runs = {"fork": [fork.evidence], method: [verdict.evidence]}
    found = difference(runs["fork"], runs[method])
    for repeated in ("fork", method):
        if found is None:
            return verdict
        second = again(repeated)
        if second is None or second.outcome is not Outcome.PASS:
            return replace(
                verdict, reason=f"its output differs from fork's, but a repeat of {repeated} did not pass"
            )
        runs[repeated].append(second.evidence)
        found = difference(runs["fork"], runs[method])
    if found is None:
        return verdict
    findings = _caught_only_here(verdict, fork, None) or [_divergence(found, verdict.evidence)]
    return replace(verdict, outcome=Outcome.DIVERGED, findings=tuple(findings), reason=found.describe(method))


def _divergence(found: Difference, evidence: Evidence) -> Finding:
    if found.only_repeats:
        return Finding(
            "import-side-effect", Role.CAUSE, f"printed again by a child: {found.extra[0]}", process="child"
        )
    return Finding(NOT_INHERITED, Role.CAUSE, "the output differs from fork's", globals=_changed(evidence))


def _changed(evidence: Evidence) -> tuple[str, ...]:
    parent, child = evidence.parent_globals, evidence.child_globals
    return tuple(sorted(name for name in parent if name in child and parent[name] != child[name]))[:8]
