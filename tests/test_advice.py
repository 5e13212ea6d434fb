"""Advice is held to the scenario beside it, on findings that were recorded from real runs."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from support import CATALOGUE, make_cell

import spawnlab
from spawnlab.codec import decode
from spawnlab.config.advice import shipped_advice
from spawnlab.config.document import Document
from spawnlab.config.scenarios import load_scenarios
from spawnlab.diagnosis.advice import advised
from spawnlab.diagnosis.signatures import signatures
from spawnlab.model import CHECK, Culprit, Finding, Holder, Inherited, Location, Outcome, Results, Role, Stack
from spawnlab.reporting import logs, terminal

ENTRIES = {entry.scenario: entry for entry in shipped_advice()}
LINES = (Path(__file__).parent / "recorded/findings.jsonl").read_text("utf-8").splitlines()
RECORDED = {record["scenario"]: record for record in map(json.loads, LINES)}
DPU_LOG = r"""
Traceback (most recent call last):
  File "C:\env\lib\site-packages\dpu_utils\utils\iterators.py", line 70, in __init__
    self.__worker_process_inner.start()
  File "C:\env\lib\multiprocessing\popen_spawn_win32.py", line 89, in __init__
    reduction.dump(process_obj, to_child)
AttributeError: Can't pickle local object 'DoubleBufferedIterator.init..'
"""


@pytest.fixture(scope="module")
def scenarios():
    return {scenario.id: scenario for scenario in load_scenarios(CATALOGUE, signatures())}


def recorded(name):
    record = RECORDED[name]
    waits = Stack("child", "main", tuple(decode(Location, frame) for frame in record["waits"]))
    return advised(decode(Finding, record["finding"]), record["packages"], [waits])


def texts(finding, installed=None):
    return [one.text for one in advised(finding, installed or {}).advice]


def unpicklable(*culprits, **fields):
    return Finding("lock", Role.CAUSE, "cannot pickle '_thread.lock' object", culprits=culprits, **fields)


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_says_only_what_its_scenario_shows(scenarios, name):
    entry, scenario = ENTRIES[name], scenarios[name]
    Document(scenario.root / "advice.yaml", "advice")
    assert entry.package == scenario.library and set(entry.signatures) <= set(signatures())
    assert entry.fix or entry.mended_in
    if entry.mended_in:
        broken = scenario.variants[0]
        assert f"{entry.package}=={entry.broken_in}" in broken.packages.requirements
        pin = f"{entry.package}=={entry.mended_in}"
        (mended,) = [one for one in scenario.variants if pin in one.packages.requirements]
        assert mended.command == broken.command
        assert all(rule.outcomes in ((Outcome.PASS,), (Outcome.UNSUPPORTED,)) for rule in mended.rules)


@pytest.mark.parametrize("name", sorted({*RECORDED, *ENTRIES}))
def test_a_scenarios_finding_gets_its_own_advice_and_no_others(name):
    assert {one.scenario for one in recorded(name).advice} - {None} == {name} & set(ENTRIES)


def test_the_upgrade_comes_first_and_names_the_users_release():
    cell = make_cell(CHECK[0], outcome="fail", variant=CHECK[1], expected=False)
    report = "\n".join(
        terminal.check_report(Results((replace(cell, findings=(recorded("celery-prefork"),)),)))
    )
    assert (
        "fix      celery 5.6.3 has this bug; 5.7.0 does not. Upgrade it.\n  also     Start Celery's" in report
    )
    assert (
        "spawnlab run celery-prefork" in report and signatures()["state-not-inherited"].fix[:40] not in report
    )


@pytest.mark.parametrize(
    ("version", "said"),
    [
        ("0.2.9", "dpu-utils 0.2.9 has this bug; 0.2.21 does not. Upgrade it."),
        ("0.2.21", None),
        ("0.6.1", None),
        (
            "not a version",
            "dpu-utils 0.2.17 has this bug; 0.2.21 does not. If yours is older than that, upgrade it.",
        ),
    ],
)
def test_no_upgrade_is_advised_past_the_release_that_mended_it(version, said):
    finding = Finding("local-object", Role.CAUSE, RECORDED["dpu-utils-prefetch"]["finding"]["message"])
    assert texts(finding, {"dpu-utils": version}) == ([said] if said else [])


def test_a_damaged_log_gets_advice_that_claims_no_version():
    diagnosis = spawnlab.explain(DPU_LOG)
    assert "0.2.21 does not. If yours is older" in " ".join(" ".join(logs.for_terminal(diagnosis)).split())
    assert "**Fix:** dpu-utils 0.2.17 has this bug" in logs.as_reply(diagnosis)


def test_what_cannot_be_passed_has_advice_of_its_own():
    def lacking(*names):
        lost = tuple(Inherited(name, "one", "another", None) for name in names)
        return texts(Finding("state-not-inherited", Role.CAUSE, "it differs", inherited=lost))

    assert ["zlib.crc32" in text for text in lacking("the hash seed")] == [True]
    assert lacking("the identity of UNSET", "RATE")[1:] == [signatures()["state-not-inherited"].fix]
    assert lacking("RATE") == []


def test_an_unknown_dependencys_object_is_built_in_the_child():
    theirs = Culprit("args[0]._lock", "_thread.lock", holder=Holder("args[0]", "acme.Client"))
    (only,) = texts(unpicklable(theirs, replace(theirs, path="args[0]._other")))
    assert only.startswith("Build the acme.Client in the child")
    assert texts(unpicklable(theirs, Culprit("args[1]", "_thread.lock"))) == [only, signatures()["lock"].fix]


def test_a_librarys_advice_does_not_hide_the_users_own_culprit():
    own = Culprit("Process._args[0]", "_thread.lock")
    theirs = Culprit(
        "Process._args[1].lock", "_thread.lock", holder=Holder("Process._args[1]", "redis.client.Redis")
    )
    both = [signatures()["lock"].fix, ENTRIES["redis-client"].fix]
    assert (texts(unpicklable(own, theirs)), texts(unpicklable(theirs, own))) == (both, both[::-1])


def test_what_the_user_can_change_keeps_the_general_fix():
    own = Culprit("args[0].key", "function", Location("main.py", 3), Holder("args[0]", "acme.Sorter"))
    wrapped = Culprit("task.args[0]", "_thread.lock", holder=Holder("task", "acme.pool.Task"))
    assert texts(unpicklable(own)) == []
    assert texts(unpicklable(wrapped, location=Location("acme/pool.py", 9, "acme"))) == []


def test_a_dependency_that_sends_its_own_function_is_named():
    there = Location("acme/feed.py", 9, "acme", "1.0")
    (only,) = texts(unpicklable(Culprit("Process._target", "function", there), started_at=there))
    assert "acme both defines and sends this" in only and "acme/feed.py:9" in only
