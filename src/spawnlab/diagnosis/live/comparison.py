"""What shows only when a variant's start methods are held against each other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.diagnosis.live.output import Difference, difference
from spawnlab.diagnosis.live.verdict import Verdict, why_untested
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Finding, Outcome, Role

NOT_INHERITED = "state-not-inherited"
# A worker that raises only under spawn is the root, even if its exception then gets lost on the way back.
_MAY_HIDE_STATE = (ORDINARY, "exception-not-picklable")

_QUICK, _QUICK_ROUNDS = 4.0, 3  # seconds, and repeats of each method
_MAX_GLOBALS = 8

Repeat = Callable[[str], Verdict | None]
NumberedRepeat = Callable[[str, int], Verdict | None]  # the same, with each numbered repeat made only once


def compare(
    verdicts: Mapping[str, Verdict], repeat: Repeat, shared_folder: bool = False
) -> dict[str, Verdict]:
    """`repeat` runs a method once more; it is asked only when that can settle something.

    With a `shared_folder`, one run can spoil the next, so fork must pass a second time to be trusted.
    """
    again: NumberedRepeat = cache(lambda method, number: repeat(method))
    verdicts = _without_provoked_crashes(verdicts)
    fork = verdicts.get("fork")
    compared = dict(verdicts)
    for method, verdict in verdicts.items():
        if method == "fork" or not verdict.run.evidence.starts.get(method):
            continue
        if verdict.outcome.is_broken:
            compared[method] = _explain_failure(
                verdict, fork, (lambda: again("fork", 0)) if shared_folder else None
            )
        elif verdict.outcome is Outcome.PASS and fork and fork.outcome is Outcome.PASS:
            compared[method] = _compare_output(verdict, fork, method, again)
    return compared


def _without_provoked_crashes(verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """A test that passes, and whose child fails under every method, is testing just that."""

    if len(verdicts) < 2 or "fork" not in verdicts or verdicts["fork"].run.answer.exit_code != 0:
        return dict(verdicts)
    excused = set.intersection(*map(_tests_with_plain_crashes, verdicts.values()))
    cleared = {}
    for method, verdict in verdicts.items():
        findings = tuple(finding for finding in verdict.findings if finding.test not in excused)
        cleared[method] = replace(verdict, findings=findings)
        if excused and not findings and verdict.run.answer.exit_code == 0:
            untested = why_untested(verdict.run)
            note = f"a child fails under every method in {len(excused)} passing test(s), which counts as intended"
            cleared[method] = Verdict(
                verdict.run, Outcome.UNTESTED if untested else Outcome.PASS, reason=untested or note
            )
    return cleared


def _tests_with_plain_crashes(verdict: Verdict) -> set[str]:
    causes = [finding for finding in verdict.findings if finding.role is Role.CAUSE]
    failed = {error.test for error in verdict.run.evidence.errors if error.fate == "test"}
    specific = {cause.test for cause in causes if cause.signature not in (ORDINARY, "worker-died")}
    return {cause.test for cause in causes if cause.test and cause.test not in failed | specific}


def _explain_failure(
    verdict: Verdict, fork: Verdict | None, confirm: Callable[[], Verdict | None] | None
) -> Verdict:
    findings = []
    for finding in verdict.findings:
        missing = verdict.missing_globals.get(finding.key, ())
        if finding.role is not Role.CAUSE or finding.signature not in _MAY_HIDE_STATE:
            findings.append(finding)
        elif missing and not (fork and finding.key in [other.key for other in fork.findings]):
            findings.append(replace(finding, signature=NOT_INHERITED, globals=missing))
        elif fork and _passes(finding, fork) and (confirm is None or _passes(finding, confirm())):
            caught = _caught_only_here(verdict, fork, finding.test) if finding.signature == ORDINARY else []
            findings += caught or [_blame_the_fresh_start(finding, verdict.run)]
        else:
            findings.append(finding)
    findings.sort(key=lambda finding: (finding.role is Role.SYMPTOM, finding.signature == ORDINARY))
    changed = set(findings) != set(verdict.findings)
    return replace(verdict, findings=tuple(findings)) if changed else verdict


def _blame_the_fresh_start(finding: Finding, run: Run) -> Finding:
    if finding.process == "child" and finding.error_type in ("ImportError", "ModuleNotFoundError"):
        return replace(finding, signature="child-import-error")
    return replace(finding, signature=NOT_INHERITED, globals=_changed([run]))


def _passes(finding: Finding, fork: Verdict | None) -> bool:
    """Whether fork got through what failed here: the whole program, or that one test."""
    if fork is None or not fork.run.evidence.starts.get("fork"):
        return False
    failed_tests = {other.test for other in fork.findings if other.role is Role.CAUSE}
    by_test = fork.outcome is Outcome.FAIL and finding.test and not {finding.test, None} & failed_tests
    return fork.outcome is Outcome.PASS or bool(by_test)


def _caught_only_here(verdict: Verdict, fork: Verdict, test: str | None) -> list[Finding]:
    under_fork = {(finding.signature, finding.test) for finding in fork.handled}
    return [f for f in verdict.handled if f.test == test and (f.signature, f.test) not in under_fork]


def _compare_output(verdict: Verdict, fork: Verdict, method: str, again: NumberedRepeat) -> Verdict:
    # A test suite judges itself, and its summary counts warnings that only fork gives.
    if verdict.run.evidence.all(protocol.TestsBegan):
        return verdict
    runs = {"fork": [fork.run], method: [verdict.run]}
    # Two runs can agree by chance, so a quick program is asked more often.
    rounds = _QUICK_ROUNDS if verdict.run.answer.duration + fork.run.answer.duration < _QUICK else 1
    repeats = ((name, number) for number in range(rounds) for name in runs)
    while found := difference(runs["fork"], runs[method], state_differs=bool(_changed(runs[method]))):
        if (repeat := next(repeats, None)) is None:
            findings = _caught_only_here(verdict, fork, None) or [_divergence(found, runs[method])]
            return replace(
                verdict, outcome=Outcome.DIVERGED, findings=tuple(findings), reason=found.describe(method)
            )
        another = again(*repeat)
        if another is None or another.outcome is not Outcome.PASS:
            return replace(
                verdict, reason=f"its output differs from fork's, but a repeat of {repeat[0]} did not pass"
            )
        runs[repeat[0]].append(another.run)
    return verdict


def _divergence(found: Difference, runs: Sequence[Run]) -> Finding:
    if found.only_repeats:
        message = f"printed again by a child: {found.extra[0]}"
        return Finding("import-side-effect", Role.CAUSE, message, process="child")
    return Finding(NOT_INHERITED, Role.CAUSE, "the output differs from fork's", globals=_changed(runs))


def _changed(runs: Sequence[Run]) -> tuple[str, ...]:
    """The globals that differ between parent and child, and in the same way in every run."""
    differences = []
    for run in runs:
        parent = {k: v for start in run.evidence.all(protocol.Started) for k, v in start.globals.items()}
        child = next((one.globals for one in run.evidence.all(protocol.Running) if one.globals), {})
        differences.append(
            {(name, own, child[name]) for name, own in parent.items() if child.get(name, own) != own}
        )
    return tuple(sorted(name for name, _, _ in set.intersection(*differences)))[:_MAX_GLOBALS]
