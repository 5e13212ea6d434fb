"""Which runs are asked for and what is decided, on the ledgers of the labelled programs in benchmarks/."""

import re
import time
from dataclasses import replace
from functools import cache
from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded.ledgers import LABELS, recorded, replay

from spawnlab.experiment.budget import MOST_RUNS, next_runs
from spawnlab.guest import protocol
from spawnlab.model import Outcome, RunSpec, Timing
from spawnlab.verdict.decide import decide
from spawnlab.verdict.ledger import Ledger, NoRun

HEALTHY = [name for name, labels in LABELS.items() if set(labels["expect"].values()) == {"pass"}]
LOST_GLOBAL = "first/prune_backups"


def verdicts(ledger):
    return {
        method: (decision.outcome, [finding.signature for finding in decision.findings])
        for method, decision in decide(ledger).items()
    }


@cache
def verdicts_as_recorded(name):
    return verdicts(replay(name))


@pytest.mark.parametrize("name", LABELS)
def test_the_verdict_is_the_labelled_one(name):
    labels = LABELS[name]
    for method, (outcome, signatures) in verdicts_as_recorded(name).items():
        assert {outcome, *signatures[:1]} & {labels["expect"][method], *labels.get("also", ())}


@pytest.mark.parametrize("name", LABELS)
def test_every_run_was_asked_for_with_a_reason_and_within_the_budget(name):
    ledger = replay(name)
    assert ledger.runs.keys() == recorded(name).runs.keys()
    assert len(ledger.runs) <= (12 if name in HEALTHY else MOST_RUNS)
    explained = {
        run for decision in decide(ledger).values() for reason in decision.reasons for run in reason.runs
    }
    assert explained == set(map(str, ledger.runs))


def test_a_steady_healthy_script_runs_once_under_each_method():
    assert list(map(str, replay("first/parser_sandbox").runs)) == ["fork #1", "spawn #1", "forkserver #1"]


def first_runs(name):
    whole = recorded(name)
    return Ledger(
        whole.conditions, {spec: run for spec, run in whole.runs.items() if spec == RunSpec(spec.method)}
    )


@pytest.mark.parametrize("name", [name for name in LABELS if name not in HEALTHY])
def test_no_faulty_program_passes_for_want_of_further_runs(name):
    assert {outcome for outcome, _ in verdicts(first_runs(name)).values()} != {Outcome.PASS}


def test_repeats_that_cannot_be_made_leave_a_doubt():
    ledger = first_runs(LOST_GLOBAL)
    while questions := next_runs(ledger):
        ledger = ledger.adding(questions[0].spec, NoRun(Outcome.ERROR, "the guest ended unexpectedly"))
    spawn = decide(ledger)["spawn"]
    assert (spawn.outcome, spawn.findings) == (Outcome.UNSURE, ())
    assert "cannot tell that from noise" in spawn.doubts[0].question


def test_repeats_that_fail_leave_a_doubt():
    ledger, crash = first_runs(LOST_GLOBAL), recorded("sends a lock from two functions").runs[RunSpec("fork")]
    while questions := next_runs(ledger):
        spec = questions[0].spec
        ledger = ledger.adding(spec, replace(crash, run=replace(crash.run, spec=spec)))
    spawn = decide(ledger)["spawn"]
    assert (spawn.outcome, "fork failed when it ran again (lock)" in spawn.reason) == (Outcome.UNSURE, True)


def test_the_budget_ends_a_search_that_gets_nowhere(monkeypatch):
    monkeypatch.setattr("spawnlab.experiment.budget.MOST_RUNS", 5)
    ledger = replay(LOST_GLOBAL)
    assert (len(ledger.runs), decide(ledger)["forkserver"].outcome) == (5, Outcome.UNSURE)


def test_a_difference_is_only_reported_once_fork_has_been_held_back():
    assert RunSpec("fork", timing=Timing.LAST_FIRST, sample=2) in replay(LOST_GLOBAL).runs


def with_output(change):
    """Returns an edit that puts each line of standard output through `change`, which also gets the run's clock."""

    def changed(effect, clock):
        lines = [change(line, clock) for line in effect.text.splitlines()]
        digest, unordered = (str(crc32("\n".join(order).encode())) for order in (lines, sorted(lines)))
        return replace(
            effect, text="".join(f"{line}\n" for line in lines), digest=digest, unordered_digest=unordered
        )

    def edit(answer):
        clock = time.gmtime(answer.began + answer.utc_offset)
        return replace(
            answer, effects=[changed(one, clock) if one.name == "stdout" else one for one in answer.effects]
        )

    return edit


PROGRAMS = st.sampled_from(sorted(LABELS))
WORDS = st.sampled_from(
    ["ms", "s", "seconds", "items", "MiB", "forklift", "spawned", "took", "elapsed", "pid"]
)


@settings(max_examples=60)
@given(PROGRAMS, WORDS, WORDS)
def test_other_words_and_units_keep_the_verdict(name, word, unit):
    edit = with_output(lambda line, _: f"{word} " + re.sub(r"(?<=\d)(?= |$)", f" {unit}", line))
    assert verdicts(replay(name, edit)) == verdicts_as_recorded(name)


@settings(max_examples=60)
@given(PROGRAMS, st.sampled_from(["%H:%M:%S ", "[%Y-%m-%d %H:%M:%S] ", "%Y-%m-%dT%H:%M:%S,123 "]))
def test_an_added_timestamp_keeps_the_verdict(name, layout):
    edit = with_output(lambda line, clock: time.strftime(layout, clock) + line)
    assert verdicts(replay(name, edit)) == verdicts_as_recorded(name)


@settings(max_examples=40)
@given(PROGRAMS, st.sampled_from(["fork_", "elapsed_", "cache_", "x"]))
def test_renamed_variables_keep_the_verdict(name, prefix):
    def renamed(event):
        if isinstance(event, protocol.Differed) and event.kind == "variable":
            return replace(event, name=prefix + event.name, variable=prefix + event.variable)
        return event

    def edit(answer):
        events = list(map(renamed, answer.testimony.events))
        return replace(answer, testimony=replace(answer.testimony, events=events))

    ledger = recorded(name, edit)
    variables = {
        name: prefix + name
        for seen in recorded(name).observations()
        for one in seen.run.evidence.all(protocol.Differed)
        for name in (one.name, one.variable)
        if one.kind == "variable"
    }
    runs = {}
    for spec, seen in ledger.runs.items():
        spec = replace(spec, subjects=tuple(variables.get(subject, subject) for subject in spec.subjects))
        runs[spec] = replace(seen, run=replace(seen.run, spec=spec))
    assert verdicts(replace(ledger, runs=runs)) == verdicts_as_recorded(name)
