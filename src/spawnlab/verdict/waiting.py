"""A program that waits for its user, or for Wine, has not failed. It has not been tested either."""

from __future__ import annotations

import re
from dataclasses import replace

from spawnlab.diagnosis.live.ranking import is_specific
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Doubt, Finding
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry

# What input(), getpass, termios and open() raise where there is no terminal.
_NO_TERMINAL = re.compile(r"EOF when reading a line|Inappropriate ioctl for device|'/dev/tty'")
_WANTS_A_TERMINAL = Doubt(
    "it wants a terminal or more input, and a run has only what is piped in",
    "pipe its answers in, as in `echo y | spawnlab check ...`, or give it the options that skip its questions",
)
_MAKE_IT_END = (
    "check a command that ends by itself, such as its tests; --timeout sets how long a run may take"
)


def without_waits_for_the_user(cases: Cases, inquiry: Inquiry) -> Cases:
    conditions = inquiry.conditions
    if not conditions.is_a_check:
        return cases
    # Once any run has ended well, the program is known to have an end.
    may_be_endless = not conditions.has_deadline and all(
        case.is_hung or case.fails_outside_tests for case in cases.values()
    )

    def cleared(case: Case) -> Case:
        outside = [finding for finding in case.findings if finding.test is None]
        if outside and all(map(_wants_a_terminal, outside)):
            doubt = _WANTS_A_TERMINAL
        elif may_be_endless and [finding.signature for finding in outside] == ["timed-out"]:
            doubt = Doubt(f"it did not end: {outside[0].message}", _MAKE_IT_END)
        else:
            return case
        of_tests = (finding for finding in case.findings if finding.test)
        return replace(case.keeping(of_tests).doubting(doubt), is_cut_short=not case.run.is_a_suite)

    return {method: cleared(case) for method, case in cases.items()}


def without_waits_for_wine(cases: Cases, inquiry: Inquiry) -> Cases:
    """Wine starts a process far slower than Windows does, so there a wait can run out that is long enough."""

    def cleared(case: Case) -> Case:
        if not (case.run.under_wine and case.run.method in inquiry.conditions.passed_there):
            return case
        tests = {wait.test for wait in case.run.evidence.all(protocol.WaitRanOut)}
        tests -= {one.test for one in case.findings if is_specific(one) or one.process == "child"}
        tests &= {finding.test for finding in case.findings}
        if not tests or case.is_hung:
            return case
        question = (
            f"a wait ran out, which is put down to Wine, since spawn passes on {inquiry.conditions.fork_from}"
        )
        case = case.keeping(finding for finding in case.findings if finding.test not in tests)
        case = replace(case, not_run=case.not_run | set(filter(None, tests)), is_cut_short=None in tests)
        return case.doubting(Doubt(question, "run it on Windows, or wait longer"))

    return {method: cleared(case) for method, case in cases.items()}


def _wants_a_terminal(finding: Finding) -> bool:
    is_of_getpass = finding.error_type == "EOFError" and "getpass" in str(
        finding.place and finding.place.source
    )
    is_the_parents = finding.signature == ORDINARY and finding.process != "child"
    return is_the_parents and (is_of_getpass or bool(_NO_TERMINAL.search(finding.message)))
