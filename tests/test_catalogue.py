"""The shipped catalogue, run for real; then its own logs, damaged and read again."""

import json
import shlex

import pytest
from damage import DAMAGES
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CATALOGUE, NOT_PROVABLE, REPOSITORY, Lab, needs_linux

from spawnlab.commands.explain import write_reproduction
from spawnlab.config.scenarios import load_scenarios
from spawnlab.diagnosis.logs.diagnose import diagnose_log
from spawnlab.diagnosis.logs.excerpts import readable_text
from spawnlab.diagnosis.signatures import signatures
from spawnlab.reporting.reference import signature_reference

PYTHONS = ["3.8", "3.14"]
# These come from watching or comparing runs, and no log shows them.
LIVE_ONLY = {
    "deadlock",
    "timed-out",
    "ordinary-error",
    "import-side-effect",
    "worker-died",
    "state-not-inherited",
    "attribute-lost-in-pickle",
    "descriptor-not-inherited",
    "thread-lost-in-fork",
    "slow-start",
    "helper-process",
    "shared-after-fork",
}


@pytest.fixture(scope="module")
def catalogue_run(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("catalogue") / "project", tmp_path_factory.mktemp("t"))
    return lab("run", *(word for python in PYTHONS for word in ("--on", f"local:{python}")))


@pytest.fixture(scope="module")
def logs(catalogue_run):
    """One real log for each scenario and Python, with the cause that its live cell had."""
    return {
        (cell["scenario"], cell["environment"]["name"]): (cell["stderr"], cell["cause"])
        for cell in catalogue_run.cells
        if cell["cause"]
        and cell["cause"] not in LIVE_ONLY
        and "Error" in cell["stderr"]
        and cell["start_method"] != "forkserver"
    }


def first_finding(log):
    findings = diagnose_log(readable_text([log if isinstance(log, bytes) else log.encode()])).findings
    return findings[0].signature if findings else None


@needs_linux
def test_there_is_no_surprise(catalogue_run):
    assert (catalogue_run.surprises(), catalogue_run.status) == ([], 0)
    assert len({cell["scenario"] for cell in catalogue_run.cells}) >= 30
    assert len({cell["cause"] for cell in catalogue_run.cells} - {None}) >= 20
    assert {cell["scenario"] for cell in catalogue_run.cells if cell["hang"] == "timeout"} == NOT_PROVABLE
    assert len(catalogue_run.stdout.rpartition("\n\n\n")[2].split("\n\n", 1)[1].splitlines()) <= 24


@needs_linux
def test_a_log_gives_the_cause_that_the_live_cell_had(logs):
    differing = {
        key: (cause, first_finding(log)) for key, (log, cause) in logs.items() if first_finding(log) != cause
    }
    assert len(logs) > 50
    # The parent's traceback does not say that what failed to pickle was an exception.
    assert {scenario for scenario, _ in differing} <= {"exception-holds-lock"}, differing


@needs_linux
@pytest.mark.parametrize("damage", DAMAGES)
@settings(max_examples=60)
@given(data=st.data(), random=st.randoms(use_true_random=True))
def test_damage_does_not_change_the_diagnosis(logs, damage, data, random):
    log, _ = logs[data.draw(st.sampled_from(sorted(logs)))]
    damaged = DAMAGES[damage](log[:6000], random)
    assert first_finding(damaged) == first_finding(log[:6000]), damaged


def test_every_signature_has_a_scenario_or_says_why_not():
    scenarios = {scenario.id: scenario for scenario in load_scenarios(CATALOGUE, signatures())}
    programs = [one for one in scenarios.values() if not one.package]
    assert all([variant.name for variant in one.variants][:2] == ["broken", "fixed"] for one in programs)
    for signature in signatures().values():
        assert (signature.scenario in scenarios) != bool(signature.logs_only), signature.id
        assert set(signature.likely) <= set(signatures())


@needs_linux
@pytest.mark.parametrize(
    "name",
    [
        name
        for name, one in signatures().items()
        if one.scenario and name not in {"deadlock", "timed-out", "ordinary-error"}
    ],
)
@pytest.mark.lengthy
def test_every_reproduction_fails_with_its_signature(lab, request, name):

    if (signatures()[name].shows_on or "").startswith("wine"):
        request.getfixturevalue("wine")
    note = write_reproduction(name, lab.folder / "repro here")
    run = lab(*shlex.split(note.rpartition("with: spawnlab ")[2]))
    assert run.status == 0
    assert name in {
        one["signature"] for cell in run.cells if cell["variant"] == "broken" for one in cell["findings"]
    }
    assert not any(cell["findings"] for cell in run.cells if cell["variant"] == "fixed")


def test_the_signature_reference_is_current():
    assert (REPOSITORY / "docs/signatures.md").read_text("utf-8") == signature_reference(), "run: nox -s docs"


@pytest.mark.slow
@needs_linux
def test_the_founding_reports_on_their_real_libraries(lab):
    run = lab(
        "run",
        "keras-enqueuer",
        "keras-generator-pool",
        "batchgenerators-pointer",
        "--on",
        "local:3.6",
        "--on",
        "local:3.8",
    )
    assert (run.surprises(), run.status) == ([], 0)
    assert {cell["cause"] for cell in run.cells} == {None, "local-object", "generator", "ctypes-pointer"}
    assert "Process._args[1]._data[0].handle" in json.dumps(run.cells)


def test_a_single_frame_that_a_terminal_cut_is_joined():
    log = (
        "Traceback (most recent call last):\n"
        '  File "/usr/lib/python3.8/multiprocessing/pool.py", line 576, in _handle_result\ns\n'
        "    task = get()\n"
        '  File "/usr/lib/python3.8/multiprocessing/connection.py", line 251, in recv\n'
        "    return _ForkingPickler.loads(buf.getbuffer())\n"
        "TypeError: __init__() missing 1 required positional argument: 'problem'\n"
    )
    assert first_finding(log) == "exception-not-picklable"
