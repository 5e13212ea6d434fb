"""The outcome and the findings of one run, before it is compared with any other."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from spawnlab.diagnosis.live.evidence import Evidence, Run, location
from spawnlab.diagnosis.live.failures import Failures, ending
from spawnlab.diagnosis.live.ranking import rank
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Finding, Outcome, Role

_ONLY_PRINTED = ("fork-unsafe-runtime", "frozen-without-freeze-support")
_WINE_STUB = 0x80000100  # the exit status after a call to an unimplemented function
_WINE_GAP = re.compile(r"DLL load failed.*|Call not implemented|Could not find module .*\.dll.*")


@dataclass(frozen=True)
class Verdict:
    run: Run
    outcome: Outcome
    findings: tuple[Finding, ...] = ()
    reason: str | None = None
    handled: tuple[Finding, ...] = ()  # recognised errors that the program caught
    hazards: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()


def judge(run: Run) -> Verdict:
    failures = Failures(run.evidence)
    findings, handled = _findings(run, failures), tuple(failures.handled())
    if not findings:
        reason = why_untested(run)
        return Verdict(run, Outcome.UNTESTED if reason else Outcome.PASS, (), reason, handled)
    if run.under_wine and (gap := _wine_gap(run, findings)):
        return Verdict(run, Outcome.ERROR, reason=f"Wine cannot run this, though Windows may: {gap}")
    outcome = Outcome.HANG if run.answer.hang else Outcome.FAIL
    return Verdict(run, outcome, findings, run.answer.proof, handled)


def faults(evidence: Evidence) -> tuple[str, ...]:
    return tuple(f"the probe failed while {one.doing}: {one.error}" for one in evidence.all(protocol.Fault))


def without_failures(verdict: Verdict, note: str) -> Verdict:
    reason = why_untested(verdict.run)
    outcome = Outcome.UNTESTED if reason else Outcome.PASS
    return replace(verdict, outcome=outcome, findings=(), reason=reason, notes=(*verdict.notes, note))


def why_untested(run: Run) -> str | None:
    evidence = run.evidence
    purposes = {child.start.purpose for child in evidence.children if child.start.method == run.method}
    workers = {child.start.method for child in evidence.children if child.did_work}
    if not workers and any("pickling" in one.error.marks for one in evidence.errors):
        # A task was given, and the program dealt with its failed hand-off.
        workers = {child.start.method for child in evidence.children if child.start.purpose != "manager"}
    is_only_a_manager = purposes == {"manager"} and set(evidence.starts) == {run.method}
    if run.method in workers or is_only_a_manager:
        return None
    if evidence.root is None:
        return "the probe never loaded: the command runs no Python 3.6+, or uses -I, -E, -S or a cleared environment"
    if not evidence.starts:
        asked = next(iter(evidence.all(protocol.AskedForMethod)), None)
        return "no process was started" + (
            f"; {location(asked.place)} calls get_start_method()" if asked else ""
        )
    if not workers:
        return "a pool was started, but it got no task"
    if pin := next((pin for pin in evidence.all(protocol.Pinned) if pin.method in workers), None):
        return f"{pin.method} is pinned at {location(pin.place)}"
    if direct := next((child for child in evidence.children if child.start.purpose == "fork"), None):
        return f"{location(direct.start.place)} calls os.fork()"
    return f"all the work was done by processes of {' and '.join(sorted(workers))}"


def _findings(run: Run, failures: Failures) -> tuple[Finding, ...]:
    findings = failures.findings(run.ended_badly, hung=bool(run.answer.hang))
    if not findings and not run.ended_badly:
        return ()
    if run.answer.hang != "timeout" and not any(finding.role is Role.CAUSE for finding in findings):
        findings += failures.handled() or _from_output(run)
    findings += [one for one in failures.with_fate("ignored") if findings and one.role is Role.SYMPTOM]
    return rank(findings or [_last_resort(run.answer)], _root_failure(run, failures))


def _from_output(run: Run) -> list[Finding]:
    """Native runtimes and frozen programs only print, and so does a program that the probe never loaded into."""
    answer, is_probed = run.answer, run.evidence.root is not None
    if not answer.stderr and is_probed:
        return []
    from spawnlab.diagnosis.logs.diagnose import diagnose_log

    if not is_probed:
        return list(diagnose_log(f"{answer.stdout}\n{answer.stderr}").findings)
    printed = diagnose_log(answer.stderr).findings
    return [
        one
        for one in printed
        if one.signature in _ONLY_PRINTED
        and not one.likely
        and (not one.error_type or one.signature != "fork-unsafe-runtime")
    ]


def _last_resort(answer: protocol.Answer) -> Finding:
    if answer.hang == "proved":
        return Finding("deadlock", Role.CAUSE, answer.proof or "")
    if answer.hang:
        return Finding(
            "timed-out", Role.CAUSE, answer.proof or f"still running after {answer.duration:.0f} s"
        )
    last_words = answer.stderr.strip().rpartition("\n")[2][:300]
    message = f"the program {ending(answer.exit_code)}" + (f": {last_words}" if last_words else "")
    return Finding(ORDINARY, Role.CAUSE, message)


def _root_failure(run: Run, failures: Failures) -> Finding | None:
    """An ordinary error that ended the main process before anything else went wrong."""
    fatal, root = failures.fatal(run.ended_badly), run.evidence.root
    if not (fatal and root and fatal[0].fate == "uncaught" and fatal[0].pid == root.pid):
        return None
    first = failures.findings(run.ended_badly)[0]
    return first if first.signature == ORDINARY else None


def _wine_gap(run: Run, findings: Sequence[Finding]) -> str | None:
    if _WINE_STUB in (run.answer.exit_code, *(child.exit_code for child in run.evidence.children)):
        return "it called a function that Wine does not implement"
    texts = [finding.message for finding in findings]
    texts += [
        raised.message for one in run.evidence.errors if one.fate != "raised" for raised in one.error.chain
    ]
    return next((found[0][:200] for text in texts if (found := _WINE_GAP.search(text))), None)
