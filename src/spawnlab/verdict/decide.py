"""From a ledger to each start method's outcome. docs/verdicts.md says the same in words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields

from spawnlab.model import CONFIRMED, Outcome, Reason
from spawnlab.verdict import (
    confirmation,
    differences,
    explanation,
    hazards,
    intent,
    refusals,
    retests,
    scope,
    survey,
    unobserved,
    waiting,
)
from spawnlab.verdict.case import Case, Cases, Decision
from spawnlab.verdict.ledger import Inquiry, Ledger, Question
from spawnlab.verdict.main_runs import main_runs
from spawnlab.verdict.observation import probe_faults, why_untested

# In this order, each takes every method's case and returns them. None sets an outcome.
RULES: dict[str, Callable[[Cases, Inquiry], Cases]] = {
    "sandbox": refusals.without_refused,
    "waiting": waiting.without_waits_for_the_user,
    "default": intent.without_tests_of_the_default,
    "retest": retests.without_flaky_tests,
    "wine": waiting.without_waits_for_wine,
    "cause": explanation.with_causes,
    "intended": intent.without_intended_failures,
    "unobserved": unobserved.without_our_own_failures,
    "effects": differences.with_differences,
    "status": intent.without_chosen_statuses,
    "survey": survey.with_later_causes,
    "hazards": hazards.with_hazards,
    "asked for": scope.doubting_missing_tests,
    "serial": scope.noting_serial_work,
    CONFIRMED: confirmation.only_what_is_confirmed,
}


def decide(ledger: Ledger) -> dict[str, Decision]:
    """Returns a decision for each method that has a run. What a missing run would have settled is a doubt."""
    inquiry = Inquiry(ledger)
    cases = _apply_rules(inquiry, stops_at_a_missing_run=False)
    return {
        method: _decision(cases[method], inquiry) for method in ledger.conditions.methods if method in cases
    }


def open_questions(ledger: Ledger, can_afford: Callable[[Question], bool]) -> list[Question]:
    """Returns the runs that the first rule to lack any is asking for. A rule does without those that cost too much."""
    inquiry = Inquiry(ledger, can_afford)
    _apply_rules(inquiry, stops_at_a_missing_run=True)
    return inquiry.unanswered()


def undecided(ledger: Ledger, why: str) -> dict[str, Decision]:
    """Returns an error for each method, which keeps its first run's output and failures."""
    first = {seen.run.method: seen for seen in reversed(ledger.observations())}
    return {
        method: Decision(first[method].run, first[method].findings, outcome=Outcome.ERROR, reason=why)
        for method in ledger.conditions.methods
        if method in first
    }


def _apply_rules(inquiry: Inquiry, stops_at_a_missing_run: bool) -> Cases:
    inquiry.rule = "main run"
    every = main_runs(inquiry)
    cases: Cases = {method: case for method, case in every.items() if not case.error}
    for name, rule in RULES.items():
        if stops_at_a_missing_run and inquiry.unanswered():
            break
        inquiry.rule = name
        cases = rule(cases, inquiry)
    return {**every, **cases}


def _outcome(case: Case) -> tuple[Outcome, str | None]:
    """Returns the outcome, with its reason where no finding gives one. The first line that holds wins."""
    if case.error:
        return Outcome.ERROR, case.error
    if case.is_hung:
        return Outcome.HANG, case.run.answer.proof
    if case.findings:
        return Outcome.FAIL, None
    if case.differences:
        return Outcome.DIVERGED, None
    if faults := probe_faults(case.run.evidence):  # what the probe missed may have been a failure
        return Outcome.ERROR, faults[0]
    if case.doubts:
        return Outcome.UNSURE, case.doubts[0].question
    if untested := why_untested(case.run):
        return Outcome.UNTESTED, untested
    return Outcome.PASS, None


def _decision(case: Case, inquiry: Inquiry) -> Decision:
    outcome, reason = _outcome(case)
    findings = case.findings or case.differences
    runs = [
        Reason(question.rule, (str(spec),), question.why)
        for spec, question in inquiry.questions.items()
        if spec.method == case.run.method and spec in inquiry.ledger.runs
    ]
    why = findings[0].signature if findings else reason or "no failure and no difference is left"
    last = case.because("outcome", f"{outcome}: {why}")
    known = {field.name: getattr(case, field.name) for field in fields(Case)}
    known |= {"findings": findings, "reasons": (*runs, *last.reasons)}
    return Decision(**known, outcome=outcome, reason=reason)
