import contextlib
import json
import shutil

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CATALOGUE, REPOSITORY

from spawnlab.config.matrix import load_matrix, resolve_environment
from spawnlab.config.scenarios import find_scenario_files, load_scenarios
from spawnlab.config.schema import validate
from spawnlab.config.versions import fits
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import InputError, UsageError
from spawnlab.model import Outcome

SAMPLES = REPOSITORY / "tests" / "samples" / "format-1"
GOOD = """\
title: Café
python: 3.10
variants:
  broken:
    source: |
      print("é")
    expect:
      - when: {start_method: fork, os: linux}
        outcome: [fail, hang]
        cause: generator
"""
BOMB = "title: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"k{n}: &{new} [{', '.join(['*' + old] * 9)}]\n"
    for n, (old, new) in enumerate(zip("abcdefgh", "bcdefghi", strict=True))
)


def load(folder, content):
    (folder / "one.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_scenarios(folder, signatures())[0]


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        GOOD.encode("utf-16-le"),
        GOOD.encode("utf-16-be"),
        GOOD.replace("\n", "\r\n"),
        GOOD.replace("fork", "Fork").replace("fail", "FAIL").replace("generator", "Generator"),
        "---\n" + GOOD + "summary:\n...\n",
    ],
    ids=["bom", "utf-16", "le", "be", "crlf", "case", "markers"],
)
def test_files_as_people_save_them(tmp_path, saved):
    scenario = load(tmp_path, saved)
    assert scenario == load(tmp_path, GOOD)
    assert (scenario.title, scenario.python) == ("Café", "3.10")
    assert scenario.variants[0].rules[0].outcomes == (Outcome.FAIL, Outcome.HANG)


MISTAKES = [
    ("", "1: the file is empty"),
    ("- a\n", "1: the file must be a mapping"),
    (GOOD.replace("  broken", "\tbroken"), "4: a tab in the indentation"),
    (GOOD.replace("title: ", "title:\xa0"), "1: a non-breaking space"),
    (GOOD + "title: again\n", "11: duplicate key 'title', first on line 1"),
    (GOOD.replace("expect:", "expcet:"), "7: unknown key 'expcet'; did you mean 'expect'?"),
    (GOOD.replace("generator", "genrator"), "10: unknown signature 'genrator'; did you mean 'generator'?"),
    (GOOD.replace("hang]", "hung]"), "9: unknown outcome 'hung'; did you mean 'hang'?"),
    (GOOD.replace("3.10", "three"), "2: 'three' is not a version condition"),
    (GOOD + "timeout: soon\n", "11: 'timeout' must be a number"),
    (GOOD + "timeout: 0\n", "11: 'timeout' must be more than 0"),
    (GOOD + "root: nowhere\n", "11: the root 'nowhere' is not a folder"),
    (GOOD + "requires: ['numpy=1']\n", "11: 'numpy=1' is not a pip requirement"),
    (GOOD + "    program: a.py\n", "11: the variant 'broken' needs exactly one of"),
    ("title: x\n", "1: the file lacks 'variants'"),
    ("title: x\nvariants:\n  a:\n    program: gone.py\n", "4: the program 'gone.py' does not exist"),
    ("title: x\nvariants:\n  a:\n    command: pytest -q\n", "4: 'variants.a.command' must be a list"),
    ("title: !!python/object/apply:os.getcwd []\n", "1: YAML tags"),
    (GOOD.encode("cp1252"), "1: is not valid UTF-8"),
    ("title: " + "[" * 50 + "]" * 50, "1: nested too deeply"),
    ("title: " + "[" * 100_000, "1: "),  # some releases of libyaml get there first
    (BOMB, "5: more than 50,000 values"),
]


@pytest.mark.parametrize(("content", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_names_its_file_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError) as caught:
        load(tmp_path, content)
    assert str(caught.value).startswith(f"{tmp_path / 'one.yaml'}:{message}")


def test_a_mistake_is_exit_2_and_one_line(lab):
    lab.write("scenarios/one.yaml", GOOD.replace("title", "titel"))
    run = lab("run")
    assert (run.status, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert "one.yaml:1: unknown key 'titel'; did you mean 'title'?" in run.stderr


def test_the_search_stops_at_a_scenario_folder_and_refuses_a_second_id(lab):
    lab.write("deep/er/one/scenario.yaml", GOOD)
    lab.write("deep/er/one/data/settings.yaml", "not: a scenario")
    assert [scenario.id for scenario in load_scenarios(lab.folder, signatures())] == ["one"]
    with pytest.raises(InputError, match="duplicate scenario id 'one'"):
        load(lab.folder, GOOD)


def test_a_variants_requirement_wins(tmp_path):
    scenario = load(tmp_path, GOOD + "    requires: [my-lib==2]\nrequires: [My_Lib==1, six]\n")
    assert scenario.variants[0].packages.requirements == ("six", "my-lib==2")


@pytest.mark.parametrize(
    ("python", "condition", "expected"),
    [
        ("3.10.4", "3.10", True),
        ("3.1.0", "3.10", False),
        ("3.13.5", "<=3.13", True),
        ("3.13.5", ">3.13", False),
        ("3.13.0", ">=3.8, <3.13.1", True),
        ("3.13.1", "<3.13.1", False),
    ],
)
def test_version_conditions(python, condition, expected):
    assert fits(python, condition) is expected


def test_format_1_files_still_open_whole():
    specs = load_matrix(SAMPLES / "matrix.yaml")
    assert [(spec.name, spec.python, spec.image) for spec in specs[:2]] == [
        ("linux-3.9", "3.9", "python:3.9-slim"),
        ("linux-3.10", "3.10", "python:3.10-slim"),
    ]
    assert (specs[0].access.network, specs[2].runs_on, specs[3].os) == (True, "windows-2022", "windows")
    (scenario,) = load_scenarios(SAMPLES / "scenarios", signatures())
    assert [variant.command for variant in scenario.variants] == [
        ("python", "job.py"),
        ("python", "main.py"),
        ("pytest", "-n", "2"),
    ]
    assert (scenario.timeout, scenario.os, scenario.variants[0].packages.no_deps) == (5, ("linux",), True)
    assert scenario.variants[0].rules[1].symptoms == ("worker-died",)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{name: a, runner: dokcer}", "did you mean 'docker'"),
        ("{name: a, runner: docker}", "needs an 'image'"),
        ("{name: a, runner: local, python: [3.9, 3.10]}", "duplicate environment name 'a'"),
        ("{name: a, runner: wine, python: latest}", "'latest' is not a Python version"),
    ],
)
def test_matrix_mistakes(lab, entry, message):
    with pytest.raises(InputError, match=f"matrix.yaml:2: .*{message}"):
        load_matrix(lab.write("matrix.yaml", f"environments:\n  - {entry}\n"))


def test_an_unknown_environment_suggests_the_nearest():
    with pytest.raises(UsageError, match=r"did you mean 'wine-3\.12'"):
        resolve_environment("wnie-3.12", load_matrix(REPOSITORY / "matrix.yaml"))


def test_editors_accept_the_shipped_files():
    """An editor validates plain YAML, with none of the loader's coercions."""
    files = list(find_scenario_files(CATALOGUE))
    assert len(files) > 30
    for file in files:
        validate("scenario", yaml.safe_load(file.read_bytes()))
    validate("matrix", yaml.safe_load((REPOSITORY / "matrix.yaml").read_bytes()))


PIECES = [
    *"\n\t:-[]{},&*!|>'\"#%?\0\x85",
    "  ",
    "<<: ",
    "&a ",
    "*a",
    "---\n",
    "~",
    "1e999",
    "\ud7ff",
    "../",
    "x" * 300,
]


@settings(max_examples=400)
@given(
    kind=st.sampled_from(["scenarios/every-key/scenario.yaml", "matrix.yaml"]),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES)), min_size=1, max_size=4
    ),
)
def test_fuzzed_files_load_or_get_a_message(tmp_path_factory, kind, edits):
    folder = tmp_path_factory.getbasetemp() / "fuzz"
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    text = (SAMPLES / kind).read_text("utf-8")
    for place, length, piece in edits:
        start = int(place * len(text))
        text = text[:start] + piece + text[start + length :]
    (folder / kind).write_bytes(text.encode())
    with contextlib.suppress(InputError):
        assert load_matrix(folder / "matrix.yaml") and load_scenarios(folder / "scenarios", signatures())


def test_json_is_yaml_too(tmp_path):
    assert load(tmp_path, json.dumps({"title": "j", "variants": {"a": {"command": ["true"]}}})).title == "j"
