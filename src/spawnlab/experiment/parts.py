"""Runs the tests that a hang or a crash has kept from running, and makes one run of the parts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import Evidence, Run
from spawnlab.diagnosis.live.ranking import causes_first
from spawnlab.model import Selection
from spawnlab.verdict.ledger import NoRun
from spawnlab.verdict.observation import Observation


def to_the_end(
    first: Observation, run: Callable[[Selection], Observation | NoRun], most_parts: int
) -> Observation:
    """The tests that no part has got to stay `not-run`."""
    whole = last = first
    for _ in range(most_parts - 1):
        rest = _rest(whole, last)
        part = run(rest) if rest else None
        if not isinstance(part, Observation) or part.error or not part.run.evidence.tests:
            break
        whole, last = _joined(whole, part), part
    return whole


def _rest(whole: Observation, last: Observation) -> Selection | None:
    tests, chosen = last.run.evidence.tests.values(), whole.run.selection
    stoppers = (
        last.run.hung_tests if last.run.answer.hang else {t.id for t in tests if t.outcome == "unfinished"}
    )
    done = {test.id for test in whole.run.evidence.tests.values() if test.outcome != "not-run"}
    done -= {test.id for test in tests if test.outcome == "unfinished"} - stoppers
    # pytest lists its tests beforehand. Of unittest's, only a run can tell whether any is left.
    is_all = any("::" in test for test in done) and done == whole.run.evidence.tests.keys()
    if not stoppers or is_all:
        return None
    if chosen and chosen.kind == "only":
        left = tuple(test for test in chosen.tests if test not in done)
        return Selection("only", left) if left else None
    return Selection(
        "without", (*(chosen.tests if chosen else ()), *sorted(done)), chosen.files if chosen else ()
    )


def _joined(earlier: Observation, later: Observation) -> Observation:
    # What fails outside a test may be due to those that were left out.
    findings = [*earlier.findings, *(finding for finding in later.findings if finding.test)]
    return Observation(
        _joined_runs(earlier.run, later.run), causes_first(findings), earlier.handled + later.handled
    )


def _joined_runs(earlier: Run, later: Run) -> Run:
    one, other = earlier.evidence, later.evidence
    evidence = Evidence(
        [*one.events, *other.events],
        dict(Counter(one.starts) + Counter(other.starts)),
        one.children + other.children,
        one.errors + other.errors,
        one.tests | {name: test for name, test in other.tests.items() if test.outcome != "not-run"},
        tuple(dict.fromkeys((*one.unobserved, *other.unobserved))),
    )
    first, second = earlier.answer, later.answer
    hang = first.hang or (second.hang if later.hung_tests else None)
    answer = replace(
        first,
        duration=round(first.duration + second.duration, 3),
        hang=hang,
        proof=first.proof or second.proof,
        exit_code=None if hang else first.exit_code,
        stdout=f"{first.stdout}\n[... the remaining tests ...]\n{second.stdout}",
        stderr=first.stderr + second.stderr,
    )
    return replace(
        earlier,
        answer=answer,
        evidence=evidence,
        parts=earlier.parts + 1,
        hung_tests=earlier.hung_tests | later.hung_tests,
    )
