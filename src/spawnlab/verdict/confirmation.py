"""Keeps of a verdict that will be published only what runs without the probe show too."""

from __future__ import annotations

from dataclasses import replace

from spawnlab.model import CONFIRMED, Control, Doubt, RunSpec
from spawnlab.verdict.case import Case, Cases
from spawnlab.verdict.ledger import Inquiry
from spawnlab.verdict.observation import Observation

_SAMPLES = (1, 2)  # one run may disagree by chance
_THE_COMMAND = None  # stands beside the tests' ids, for what happens outside any test
_SETTLE_BY = "run it with `spawnlab check`, which shows all that the probe saw"


def only_what_is_confirmed(cases: Cases, inquiry: Inquiry) -> Cases:
    if not inquiry.conditions.needs_confirming:
        return cases
    failed_anywhere = {test for case in cases.values() for test in case.failed_tests}
    return {
        method: _confirmed(case, failed_anywhere, inquiry) if method in inquiry.conditions.methods else case
        for method, case in cases.items()
    }


def _confirmed(case: Case, failed_anywhere: set[str], inquiry: Inquiry) -> Case:
    failures: set[str | None] = {*case.failed_tests, *([_THE_COMMAND] if case.fails_outside_tests else [])}
    passes: set[str | None] = {
        test.id
        for test in case.run.evidence.tests.values()
        if case.has_passed(test.id) and (test.processes or test.id in failed_anywhere)
    }
    if not (case.run.evidence.tests or failures):
        passes = {_THE_COMMAND}
    made = []
    for sample in _SAMPLES:
        spec = RunSpec(case.run.method, case.run.selection, control=Control.UNOBSERVED, sample=sample)
        is_wanted = failures or passes
        bare = (
            inquiry.ask(spec, "whether it ends alike without the probe", is_first=True) if is_wanted else None
        )
        if bare is None or bare.error:
            break
        made.append(spec)
        failures = {one for one in failures if not _has_failed(bare, one)}
        passes = {one for one in passes if not _has_passed(bare, one)}
    if failures or passes or case.differences:
        return _without(case, failures, passes)
    return case.because(CONFIRMED, "it ends alike without the probe", made) if made else case


def _has_failed(bare: Observation, test: str | None) -> bool:
    return test in bare.failed_tests if test else bare.fails_outside_tests


def _has_passed(bare: Observation, test: str | None) -> bool:
    return bare.has_passed(test) if test else not bare.findings


def _without(case: Case, failures: set[str | None], passes: set[str | None]) -> Case:
    """Returns the case with a doubt in place of each claim that was not confirmed."""
    tests = frozenset(filter(None, failures | passes))
    first, *others = sorted(tests) or ["the command"]
    named = first + (f" and {len(others):,} more" if others else "")
    doubt = Doubt(f"no run without the probe has confirmed the result of {named}", _SETTLE_BY)
    kept = case.keeping(finding for finding in case.findings if finding.test not in failures)
    # Effects are recorded by the probe, so no run without it can show that they differ.
    return replace(kept, differences=(), excused=case.excused | tests, flaky=case.flaky | tests).doubting(
        doubt
    )
