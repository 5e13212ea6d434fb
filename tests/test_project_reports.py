"""What is said in public about someone else's project."""

import pytest
from markdown_it import MarkdownIt
from matrices import FRESH, release, with_projects
from support import REPOSITORY

from spawnlab.cli import main
from spawnlab.model import CONFIRMED, START_METHODS, Location, Outcome, Pin
from spawnlab.reporting import defaults, projects
from spawnlab.reporting.grid import arrange
from spawnlab.reporting.headline import headline
from spawnlab.results.merge import merge
from spawnlab.results.store import read_results, write_results

UNTESTED = {"outcome": Outcome.UNTESTED}
PINS = {**UNTESTED, "methods_used": ("fork",), "pins": (Pin("fork", Location("oven.py", 1)),)}


def report(results, folder):
    write_results(folder / "results.json", results)
    return main(["report", str(folder / "results.json"), "--out", str(folder / "site")])


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({}, "passes under every method"),
        ({"fails": FRESH}, "breaks under spawn and forkserver"),
        ({"fails": ["fork"], "signature": "unexplained-difference"}, "breaks under fork"),
        ({"fails": ["wine"]}, "breaks under spawn on Wine 3.12"),
        ({"fails": ["wine"], "signature": "unexplained-difference"}, "tests fail on Wine, by no known fault"),
        (
            {"fails": START_METHODS, "signature": "ordinary-error"},
            "tests fail on Linux and Wine, by no known",
        ),
        ({"outcome": Outcome.UNSURE}, "unsure on Linux and Wine"),
        ({"outcome": Outcome.ERROR}, "could not be set up"),
        ({"outcome": Outcome.UNSUPPORTED}, "could not be tested"),
        ({**UNTESTED, "methods_used": ()}, "no test used a start method"),
        (PINS, "pins fork"),
        ({**PINS, "pins": (Pin("fork", Location("tests/test_a.py", 1)),)}, "its tests pin fork"),
        ({**PINS, "pins": (Pin("fork", Location("dep.py", 1, package="dep")),)}, "a dependency pins fork"),
        ({**PINS, "methods_used": ()}, "no test used a start method"),
    ],
)
def test_how_a_release_stands(fields, text):
    (project,) = projects.projects(arrange(release("oven", "1.0", **fields)).rows)
    assert project.standing.text.startswith(f"1.0 {text}")
    assert bool(project.newest.issue_file) == text.startswith("breaks")
    assert (project.standing.status == "passes") == (not fields)


def test_every_project_is_counted_by_its_latest_release():
    results = merge([with_projects(""), release("sieve", "1", outcome=Outcome.ERROR)])
    assert headline(results).startswith(
        "Of 3 projects tried by their own tests, 1 breaks, 1 could not be set up and 1 passes. Of 3 scenarios"
    )


def test_only_a_bug_with_no_reference_gets_a_report_which_goes_when_it_is_mended(tmp_path):
    def files():
        return {
            file.relative_to(tmp_path / "site/projects").as_posix()
            for file in tmp_path.glob("site/projects/**/*.*")
        }

    report(with_projects("<img src=x> [a](b) ```"), tmp_path)
    assert files() == {"mill/badge.svg", "mill/3-0/issue.md", "oven-utils/badge.svg"}
    assert "1.10 passes under every method" in (tmp_path / "site/projects/oven-utils/badge.svg").read_text()
    rendered = MarkdownIt().render((tmp_path / "site/projects/mill/3-0/issue.md").read_text("utf-8"))
    assert "oven.py:7" in rendered and "<img" not in rendered and "<a " not in rendered
    report(release("mill", "3.0"), tmp_path)
    assert files() == {"mill/badge.svg"}


def test_a_draft_that_was_edited_is_neither_replaced_nor_removed(tmp_path):
    report(with_projects(""), tmp_path)
    draft = tmp_path / "site/projects/mill/3-0/issue.md"
    assert report(with_projects(""), tmp_path) == 0
    draft.write_bytes(edited := b"My notes\n" + draft.read_bytes())
    assert (report(with_projects(""), tmp_path), report(release("mill", "3.0"), tmp_path)) == (2, 0)
    assert draft.read_bytes() == edited


@pytest.mark.parametrize(("package", "is_its_choice"), [(None, True), ("oven", True), ("scipy", False)])
def test_only_its_own_pin_is_its_choice(package, is_its_choice):
    pin = Pin("spawn", Location("pool.py", 1, package=package))
    results = release("oven", "1.0", **UNTESTED, methods_used=("spawn",), pins=(pin,))
    (project,) = projects.projects(arrange(results).rows)
    assert ("which it chooses itself" in project.standing.text) == is_its_choice


def test_tests_that_started_nothing_are_not_counted_as_a_verdict():
    rows = arrange(release("oven", "1.0", **UNTESTED, methods_used=())).rows
    assert projects.tally(projects.projects(rows), defaults.platforms(rows)[0]) == (0, 0)


def test_a_users_file_is_not_written_over(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/projects").write_text("mine")
    assert (report(with_projects(""), tmp_path), (tmp_path / "site/projects").read_text()) == (2, "mine")


def test_the_published_matrix_has_its_projects_confirmed_and_is_small():
    rows = arrange(read_results(REPOSITORY / "reports/results.json")).rows
    known = projects.projects(rows)
    old, new, wine, _ = (projects.tally(known, platform)[1] for platform in defaults.platforms(rows))
    assert old >= 50 and new >= 50 and wine >= 15
    claims = [cell for project in known for one in project.releases for cell in one.breaking]
    assert claims and all(cell.has_reason(CONFIRMED) for cell in claims)
    files = [file for file in (REPOSITORY / "reports").rglob("*") if "latest" not in file.parts]
    assert sum(file.stat().st_size for file in files if file.is_file()) < 8_000_000
