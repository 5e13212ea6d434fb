"""From event to verdict, on what the guest really answered for the programs in recorded/cases.py."""

import json

import pytest
from recorded import ledgers
from recorded.cases import CASES

from spawnlab.errors import HarnessError
from spawnlab.execution import wire
from spawnlab.guest import protocol
from spawnlab.guest.supervisor.ledger import Ledger
from spawnlab.model import Role
from spawnlab.verdict.decide import decide
from spawnlab.verdict.observation import probe_faults


def replay(name):
    return decide(ledgers.replay(name))


def spelt(verdict):
    findings = [one.signature if one.role is Role.CAUSE else f"({one.signature})" for one in verdict.findings]
    return " ".join([verdict.outcome, *findings])


@pytest.mark.parametrize("name", CASES)
def test_the_verdict(name):
    verdicts = replay(name).values()
    assert tuple(map(spelt, verdicts)) == CASES[name][1]
    assert [fault for one in verdicts for fault in probe_faults(one.run.evidence)] == []


def test_one_cause_has_one_key_under_every_method_and_two_places_have_two():
    fork, spawn = (
        [one.key for one in v.findings] for v in replay("sends a lock from two functions").values()
    )
    assert fork == spawn
    assert [key.place for key in spawn] == ["main.py::send_lock", "main.py::send_another_lock"]


def test_a_class_named_like_an_envelope_keeps_its_own_path():
    (finding,) = replay("sends an object named like an envelope")["spawn"].findings
    assert [culprit.path for culprit in finding.culprits] == ["item.guard"]


def test_every_start_is_recorded_with_its_site():
    (child,) = replay("prints noise")["spawn"].run.evidence.children
    assert (child.start.site.file, child.start.site.source, child.exit_code) == (
        "main.py",
        "child.start()",
        0,
    )


EXITED = {"$": "Exited", "pid": 1, "time": 2.0, "child": 3, "code": 0}


@pytest.mark.parametrize(
    "change",
    [{"$": "Exitted"}, {"status": 0}, {"code": "0"}, {"code": None}, {"$": "Place"}],
    ids=["event", "key", "type", "null", "not an event"],
)
def test_the_protocol_is_decoded_strictly(change):
    def testimony(event):
        return {"$": "Testimony", "events": [event], "starts": {}, "alive": []}

    assert wire.from_json(testimony(EXITED)).events[0].child == 3
    with pytest.raises(HarnessError, match="breaks the protocol"):
        wire.from_json(testimony(EXITED | change))


@pytest.mark.parametrize("line", ['{"$": "Exitted", "child": 3}', '{"$": "Exi', "3"])
def test_a_line_of_the_journal_that_is_no_event_is_a_fault(tmp_path, line):
    (tmp_path / "events").write_text(f"{line}\n{json.dumps(EXITED)}\n")
    ledger = Ledger(str(tmp_path))
    ledger.read()
    assert [type(event) for event in ledger.events()] == [protocol.Fault, protocol.Exited]
