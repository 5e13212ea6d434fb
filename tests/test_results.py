import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REPOSITORY, make_cell, needs_linux

from spawnlab import model
from spawnlab.errors import InputError
from spawnlab.model import CHECK, Culprit, Finding, Outcome, Results, Role
from spawnlab.results.compare import changes
from spawnlab.results.merge import merge
from spawnlab.results.store import read_results, write_results

SAMPLE = REPOSITORY / "tests/samples/format-1/results.json"


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    return (
        len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part
    )


def test_format_1_opens_whole(tmp_path):
    write_results(tmp_path / "again.json", read_results(SAMPLE))
    assert holds(json.loads((tmp_path / "again.json").read_bytes()), json.loads(SAMPLE.read_bytes()))


def test_a_race_that_format_1_only_worded_is_read(lab):
    cell = json.loads(SAMPLE.read_bytes())["cells"][0] | {
        "expectation": "pass or fail (lock) with broken-pipe"
    }
    (read,) = read_results(lab.write("in.json", json.dumps({"format": 1, "cells": [cell]}))).cells
    assert read.races == ("pass", "fail")


def test_a_file_with_only_the_required_keys_and_some_unknown_ones_is_reported(lab):
    finding = {"signature": "from-the-future", "role": "cause"}
    cell = {
        "scenario": "s",
        "variant": "v",
        "start_method": "spawn",
        "outcome": "fail",
        "findings": [finding],
        "new": 1,
    }
    file = lab.write(
        "in.json",
        json.dumps({"format": 1, "cells": [cell | {"environment": {"name": "e", "runner": "local"}}]}),
    )
    assert lab("report", file).status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (SAMPLE.read_text()[:500], "is cut off"),
        ('{"format": 2, "cells": []}', "has format 2, newer"),
        ("[]", "is not a results file"),
        ('{"format": 1, "cells": [{}]}', r"'cells\[0\]' lacks 'scenario'"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=["empty", "cut", "newer", "other", "shape", "deep"],
)
def test_a_bad_file_gets_a_message(lab, text, message):
    with pytest.raises(InputError, match=rf"in\.json.*{message}"):
        read_results(lab.write("in.json", text))


cells = st.builds(
    make_cell, st.sampled_from("ab"), st.sampled_from(["fork", "spawn"]), st.sampled_from(Outcome)
)


@given(st.lists(st.lists(cells, max_size=5), min_size=1, max_size=4))
def test_merging_never_drops_or_doubles_and_a_real_result_wins(parts):
    merged = merge([Results(tuple(part)) for part in parts]).cells
    everything = [cell for part in parts for cell in part]
    assert sorted(cell.key for cell in merged) == sorted({cell.key for cell in everything})
    ran = {cell.key for cell in everything if cell.outcome is not Outcome.NOT_RUN}
    assert ran == {cell.key for cell in merged if cell.outcome is not Outcome.NOT_RUN}


def test_the_newer_of_two_real_results_wins():
    old, new = (
        make_cell(measured="2026-01-01T00:00:00Z"),
        make_cell(outcome="fail", measured="2026-01-02T00:00:00Z"),
    )
    assert merge([Results((new,)), Results((old,))]).cells == (new,)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ({}, {"outcome": "hang"}, "regression"),
        ({"outcome": "fail"}, {}, "fix"),
        ({"outcome": "fail", "cause": "lock"}, {"outcome": "fail", "cause": "lambda"}, "changed cause"),
        ({}, {"outcome": "not-run"}, "missing"),
        ({}, {"scenario": "other"}, "missing"),
        ({"outcome": "fail"}, {"outcome": "untested"}, "missing"),
        ({}, {"outcome": "fail", "races": ("pass", "fail")}, None),
        ({"outcome": "not-run"}, {"outcome": "fail"}, None),
    ],
)
def test_changes_against_a_baseline(old, new, kind):
    found = changes(Results((make_cell(**old),)), Results((make_cell(**new),)))
    assert [change.kind for change in found] == ([kind] if kind else [])


def failing_check(test, culprit, passes=(), **fields):
    cause = Finding("local-object", Role.CAUSE, test=test, culprits=(Culprit("Process._target", culprit),))
    tests = tuple(model.TestResult(name, model.TestOutcome.PASS, 1) for name in passes)
    fields |= {"variant": CHECK[1], "expected": False, "findings": (cause,), "tests": tests}
    return Results((make_cell(CHECK[0], outcome="fail", **fields),))


@pytest.mark.parametrize(
    ("now", "is_new"),
    [
        (failing_check("test_added", "function old"), False),
        (failing_check("test_passed", "function old"), True),
        (failing_check("test_added", "function new"), True),
        (failing_check("test_old", "function old", name="another environment"), True),
    ],
)
def test_what_is_new_in_a_check_that_failed_before(now, is_new):
    found = changes(failing_check("test_old", "function old", passes=["test_passed"]), now)
    assert any(change.kind == "regression" for change in found) == is_new


@pytest.mark.parametrize("number", ["9" * 400, "9" * 5000, "1e999", "-" + "9" * 400 + ".5"], ids=len)
def test_a_huge_number_is_refused_with_its_line(lab, number):
    cell = json.loads(SAMPLE.read_bytes())["cells"][0] | {"duration": "NUMBER"}
    text = '{"format": 1,\n"cells": [' + json.dumps(cell).replace('"NUMBER"', number) + "]}"
    with pytest.raises(InputError, match=r"in\.json:2: holds a number beyond the limit"):
        read_results(lab.write("in.json", text))


@needs_linux  # where such a file takes no room
def test_a_huge_file_is_refused_unread(lab):
    os.truncate(lab.write("in.json", "{"), 3 * 1024**3)
    run = lab("report", "in.json")
    assert (run.status, run.stderr) == (2, "spawnlab: in.json: is larger than the limit of 256 MiB\n")
