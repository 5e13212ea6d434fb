"""Scenarios with `package`: a release's own tests, from an index that each test makes."""

import json
import os
import shlex

import pytest
from support import CATALOGUE, needs_fork, write_sdist

from spawnlab.config.scenarios import load_scenarios
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import InputError
from spawnlab.model import EnvironmentSpec
from spawnlab.project.requirements import package_in
from spawnlab.steps import planning

OVEN = """\
import multiprocessing

def heat():
    pass

def bake():
    {}
    child = multiprocessing.Process(target=heat)
    child.start()
    child.join()
"""
TESTS = """\
import unittest, oven

class T(unittest.TestCase):
    def test_bake(self):
        oven.bake()

    def test_needs_a_mill(self):
        self.fail()
"""
BREAKS = [{"when": {"start_method": ["spawn", "forkserver"]}, "cause": "local-object"}]


@pytest.fixture
def shop(lab, tmp_path):
    """oven 1.0 breaks under spawn, and 1.1 does not."""
    for version, line in (("1.0", "def heat(): pass"), ("1.1", "pass")):
        write_sdist(tmp_path, "oven", version, {"oven.py": OVEN.format(line), "test_oven.py": TESTS})
    lab.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.fspath(tmp_path)}
    return lab


def release(lab, package, **fields):
    document = {"package": package, "tags": ["projects"], "keyword": "test_bake", **fields}
    lab.write(f"scenarios/{package.replace('==', '-')}.yaml", json.dumps(document))


def stored(lab):
    return {one["id"]: one for one in json.loads((lab.out / "results.json").read_bytes())["scenarios"]}


@needs_fork
@pytest.mark.lengthy
def test_both_sides_of_a_fix_and_a_release_that_is_not_there(shop):
    release(shop, "oven==1.0", expect=BREAKS)
    release(shop, "oven==1.1")
    release(shop, "oven==9")
    run = shop("run", "--tag", "projects")
    broken = run.cell(scenario="oven-1.0")
    assert (broken["outcome"], broken["expected"], broken["packages"]) == ("fail", True, {"oven": "1.0"})
    assert broken["findings"][0]["location"]["line"] == 9
    assert {cell["outcome"] for cell in run.cells if cell["scenario"] == "oven-1.1"} == {"pass"}
    for cell in (cell for cell in run.cells if cell["scenario"] != "oven-9"):
        assert [f"{cell['start_method']} #1 (unobserved)"] in [one["runs"] for one in cell["reasons"]]
    assert run.status == 3 and "no such release" in run.cell(scenario="oven-9")["reason"]
    entry = stored(shop)["oven-1.0"]
    assert (entry["package"], entry["narrowed_to"]) == ("oven==1.0", ["-k test_bake"])
    assert shop(*shlex.split(entry["listings"][0]["text"])[1:]).cell()["cause"] == "local-object"


@needs_fork
@pytest.mark.lengthy
def test_what_only_the_probe_sees_is_not_published(shop, tmp_path):
    crashes = OVEN.format("global READY; READY = 1").replace("    pass", "    READY")
    write_sdist(tmp_path, "oven", "2.0", {"oven.py": crashes, "test_oven.py": TESTS})
    release(shop, "oven==2.0")
    assert shop("check", "--package", "oven==2.0", "-k", "test_bake").cell()["outcome"] == "fail"
    run = shop("run", "oven-2.0")
    assert (run.cell()["outcome"], run.cell()["findings"], run.cell("fork")["outcome"]) == (
        "unsure",
        [],
        "pass",
    )
    assert "no run without the probe has confirmed" in run.cell()["reason"]


@needs_fork
@pytest.mark.lengthy
def test_the_newest_release_takes_the_place_of_the_latest_pin(shop):
    release(shop, "oven==0.9", expect=BREAKS)
    release(shop, "oven==1.0", expect=BREAKS)
    cell = shop("run", "--tag", "projects", "--newest").cell()
    assert (cell["scenario"], cell["packages"], cell["expected"]) == ("oven-1.0", {"oven": "1.1"}, False)
    assert cell["rerun"].startswith("spawnlab check --package oven==1.1 --on local")


@needs_fork
@pytest.mark.lengthy
def test_a_bug_with_no_report_gets_one_with_a_program_and_a_patch(shop):
    release(shop, "oven==1.0", expect=BREAKS)
    assert shop("run", "--tag", "projects", "--draft-issues", "--out", "drafted").status == 0
    assert shop("run", "--tag", "projects", "--out", "later").status == 0
    shop("report", "drafted", "later")
    issue = (shop.out / "projects/oven/1-0/issue.md").read_text("utf-8")
    assert issue.startswith("## Works under fork. Breaks under spawn and forkserver")
    assert all(part in issue for part in ("oven.py:9", "### Reduced program", "### Patch", "-    def heat()"))


def test_where_it_is_ruled_out_nothing_is_fetched(lab):
    release(lab, "no-such-project==1", python="<3")
    run = lab("run", "--tag", "projects")
    assert (run.status, {cell["outcome"] for cell in run.cells}) == (0, {"unsupported"})
    assert "ask for them with --tag projects" in lab("run").stderr


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("tags: [a]\npackage: oven 1.0", "2: 'oven 1.0' is not a name with a version"),
        ("package: oven @ https://example.org/oven.zip", "1: .* is not a name with a version"),
        ("package: oven==1\nvariants: {a: {source: x}}", "2: 'variants' does not go with 'package'"),
        ("title: t\nvariants: {a: {source: x}}\nexpect: []", "3: 'expect' goes only with 'package'"),
        ("package: oven==1\nkeyword: a and", "2: the keyword 'a and' is not an expression"),
        ("summary: s", "1: .*lacks 'title' and 'variants'"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, problem):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=problem):
        load_scenarios(tmp_path, signatures())


def test_the_shipped_ones_are_pinned_and_run_only_when_asked_for():
    known = load_scenarios(CATALOGUE, signatures())
    releases = [one for one in known if one.package]
    assert len({package_in(one.package) for one in releases}) >= 50
    assert all("==" in one.package and one.summary and planning.PROJECTS in one.tags for one in releases)
    assert not any(scenario.package for scenario, _ in planning.select(known, libraries=True))


def test_a_shard_keeps_a_releases_environments_together():
    chosen = planning.select(load_scenarios(CATALOGUE, signatures()), tags=["projects"])[:5]
    specs = [EnvironmentSpec("a", "local"), EnvironmentSpec("b", "wine")]
    shards = [[group.scenario.id for group in planning.plan(chosen, specs, shard=(n, 2))] for n in (1, 2)]
    assert (len(shards[0]), len(shards[1]), set(shards[0]) & set(shards[1])) == (6, 4, set())
