"""`--out` loses neither a file of the user's nor a verdict."""

import json
import shutil
import sys
from xml.etree import ElementTree

import pytest
from support import REPOSITORY, SPAWN, STARTS_A_CHILD, make_cell

import spawnlab
from spawnlab.cli import main
from spawnlab.model import Results
from spawnlab.results.store import read_results, write_results
from spawnlab.steps.own_files import is_replaceable

RELEASED = REPOSITORY / "tests/samples/format-1-output"


def part(folder, name):
    write_results(folder / "results.json", Results((make_cell(name),)))


def reported(*paths, out):
    assert main(["report", *map(str, paths), "--out", str(out)]) == 0
    return sorted(cell.scenario for cell in read_results(out / "results.json").cells)


@pytest.mark.parametrize("name", ["index.html", "results.json", "issue.md", "junit.xml", "findings.txt"])
def test_check_refuses_a_users_file_before_it_runs(lab, name):
    own = lab.write(f"site/{name}", "lock mine\n")
    with pytest.raises(spawnlab.UsageError, match=f"{name} was not written by spawnlab"):
        spawnlab.check([sys.executable, "-c", "open('ran', 'w')"], cwd=lab.folder, out="site")
    assert [file for file in lab.folder.rglob("*") if file.is_file()] == [own]
    assert own.read_text() == "lock mine\n"


@pytest.mark.parametrize("name", ["summary.md", "badge.svg", "index.html"])
def test_report_refuses_a_users_file(lab, name):
    part(lab.folder, "a")
    own = lab.write(f"site/{name}", "mine")
    assert main(["report", str(lab.folder / "results.json"), "--out", str(own.parent)]) == 2
    assert [(file, file.read_text()) for file in own.parent.iterdir()] == [(own, "mine")]


def test_every_file_of_the_first_release_is_replaceable():
    assert [is_replaceable(file) for file in RELEASED.iterdir()] == [True] * 7


def test_findings_that_were_made_an_allow_list_are_the_users(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "findings.txt").write_text("# accepted\nlock a.py::b\n")
    assert not is_replaceable(tmp_path / "findings.txt")


@pytest.mark.parametrize("command", ["check", "run"])
def test_the_verdict_is_printed_when_out_fails_afterwards(lab, command):
    page = lab.folder / "site/index.html"
    source = STARTS_A_CHILD + f"    open({str(page)!r}, 'w').write('mine')"
    lab.scenario(source)
    run = (
        lab.check(source, *SPAWN, "--out", "site", "--no-sandbox")
        if command == "check"
        else lab("run", *SPAWN, "--out", "site", "--no-sandbox")
    )
    assert (run.status, page.read_text(), "index.html" in run.stderr) == (3, "mine", True)
    assert ("Works under spawn" if command == "check" else "1 pass") in run.stdout
    assert "Report:" not in run.stdout


@pytest.mark.parametrize("out", ["all", "."])
def test_report_does_not_read_its_earlier_output(tmp_path, out):
    part(tmp_path / "a", "a")
    part(tmp_path / "b", "b")
    assert reported(tmp_path, out=tmp_path / out) == ["a", "b"]
    shutil.rmtree(tmp_path / "b")
    assert reported(tmp_path, out=tmp_path / out) == ["a"]


def test_report_keeps_a_run_whose_only_copy_is_in_out(tmp_path):
    part(tmp_path / "a", "a")
    part(tmp_path / "latest", "b")
    assert [reported(tmp_path, out=tmp_path / "latest") for _ in range(2)] == [["a", "b"]] * 2


def test_report_keeps_results_that_do_not_say_where_they_came_from(tmp_path):
    part(tmp_path / "a", "a")
    shutil.copytree(RELEASED, tmp_path / "all")
    assert "derived" not in json.loads((tmp_path / "all/results.json").read_bytes())
    assert reported(tmp_path, out=tmp_path / "all") == ["a", "check"]


def test_junits_root_has_only_what_the_schema_allows(tmp_path):
    part(tmp_path, "a")
    reported(tmp_path, out=tmp_path)
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert set(root.attrib) == {"name", "tests", "failures", "errors", "time"}
