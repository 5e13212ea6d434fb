"""The defaults by platform, and how each library stands. Neither may claim more than its cells show."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from matrices import FRESH, library, published_matrix, variant_cells
from support import REPOSITORY, make_cell

from spawnlab.cli import main
from spawnlab.model import Outcome, Results
from spawnlab.reporting import defaults, html
from spawnlab.reporting.grid import arrange
from spawnlab.reporting.libraries import libraries
from spawnlab.results.store import read_results, write_results

WINE = {"os": "windows", "runner": "wine"}


def answers(*cells):
    rows = arrange(Results(cells)).rows
    found = {platform.id: defaults.answer(rows[0], platform) for platform in defaults.platforms(rows)}
    return {name: one and (one.cell.outcome, one.remark) for name, one in found.items()}


def report(results, folder):
    write_results(folder / "results.json", results)
    return main(["report", str(folder / "results.json"), "--out", str(folder / "site")])


def test_a_pass_on_one_python_does_not_hide_a_failure_on_another():
    cells = [make_cell(method="fork", python=python) for python in ("3.12.1", "3.13.0")]
    cells += [make_cell(method="fork", outcome="hang", python="3.8.1"), make_cell(outcome="fail")]
    assert answers(*cells) == {
        "linux-up-to-3.13": ("hang", "on 3.8; pass on 3.12\N{EN DASH}3.13"),
        "linux-from-3.14": None,
        "windows": None,
        "macos": None,
    }


def test_wine_stands_in_until_real_windows_has_a_verdict():
    wine = make_cell(**WINE)
    assert answers(wine, make_cell(os="windows", outcome="not-run"))["wine"] == ("pass", "")
    both = answers(wine, make_cell(os="windows", outcome="fail"))
    assert (both["windows"], "wine" in both) == (("fail", ""), False)


@pytest.mark.parametrize("outcome", [Outcome.FAIL, Outcome.UNTESTED, Outcome.ERROR, Outcome.UNSUPPORTED])
def test_a_fix_is_said_to_pass_only_if_it_does_wherever_the_scenario_ran(outcome):
    broken, (*fixed, on_wine) = variant_cells("a", "broken", FRESH), variant_cells("a", "fixed")
    assert "its fix passes" in html.render(Results((*broken, *fixed, on_wine)))
    assert "its fix passes" not in html.render(Results((*broken, *fixed, replace(on_wine, outcome=outcome))))


@pytest.mark.parametrize(
    ("variants", "text"),
    [
        ({"broken": ("a", "1", ())}, "passes under every method"),
        ({"broken": ("a", "1", FRESH)}, "breaks under spawn and forkserver"),
        ({"broken": ("a", "1", ["fork"]), "fixed": ("b", "1", ())}, "needs care under fork"),
        ({"broken": ("a", "1", ["fork"]), "fixed": ("b", "2", ())}, "needs care under fork"),
        ({"broken": ("a", "1", ["fork"]), "fixed": ("b", "1", ["spawn"])}, "breaks under fork and spawn"),
        ({"broken": ("a", "1.9", FRESH), "fixed": ("a", "1.10", ())}, "1.9 breaks, 1.10 passes"),
        ({"broken": ("a", "1", ()), "upgraded": ("a", "2", ["spawn"])}, "breaks under spawn"),
    ],
)
def test_how_a_library_stands(variants, text):
    assert [one.standing.text for one in libraries(arrange(library("kiln", **variants)).rows)] == [text]


@pytest.mark.parametrize("outcome", [Outcome.UNTESTED, Outcome.ERROR, Outcome.NOT_RUN, Outcome.UNSUPPORTED])
def test_a_library_that_was_tested_only_under_fork_is_unknown(outcome):
    results = library("kiln", broken=("a", "1", ()))
    cells = [one if one.start_method == "fork" else replace(one, outcome=outcome) for one in results.cells]
    assert libraries(arrange(replace(results, cells=tuple(cells))).rows)[0].standing.status == "unknown"


def test_a_way_with_its_own_launcher_is_a_way_but_a_release_that_pins_fork_is_not_mended():
    def standing(**variants):
        results = library("kiln", broken=("a", "1", FRESH), **variants)
        pinned = {"outcome": Outcome.UNTESTED, "methods_used": ("fork",)}
        cells = [one if one.variant == "broken" else replace(one, **pinned) for one in results.cells]
        return libraries(arrange(replace(results, cells=tuple(cells))).rows)[0].standing.status

    assert (standing(fixed=("b", "1", ())), standing(upgraded=("a", "2", ()))) == ("needs-care", "breaks")


def test_a_release_that_ran_only_where_nothing_broke_has_mended_nothing():
    results = library("kiln", broken=("a", "1", FRESH), upgraded=("a", "2", ()))
    cells = [one for one in results.cells if (one.variant == "broken") == (one.environment.python < "3.14")]
    assert libraries(arrange(replace(results, cells=tuple(cells))).rows)[0].standing.status == "breaks"


def test_a_pass_that_is_a_surprise_earns_no_green_badge():
    results = library("kiln", broken=("a", "1", ()))
    cells = (replace(results.cells[0], expected=False), *results.cells[1:])
    assert libraries(arrange(replace(results, cells=cells)).rows)[0].standing.status == "unknown"


def test_report_writes_a_badge_each_and_a_file_for_tools(tmp_path):
    assert report(published_matrix("A use"), tmp_path) == 0
    kiln = json.loads((tmp_path / "site/libraries.json").read_bytes())["libraries"]["kiln"]
    assert (kiln["status"], kiln["page"]) == ("needs-care", "index.html#library=kiln")
    assert kiln["uses"][0]["versions"] == ["2.0"]
    assert kiln["uses"][0]["defaults"] == {
        "linux-up-to-3.13": {"outcome": "pass", "python": ["3.12.1"]},
        "linux-from-3.14": {"outcome": "fail", "cause": "lock", "python": ["3.14.0"]},
        "wine": {"outcome": "fail", "cause": "lock", "python": ["3.12.1"]},
        "macos": None,
    }
    badge = ElementTree.parse(tmp_path / "site" / kiln["badge"]).getroot()
    assert badge.get("aria-label") == "start methods: needs care under spawn and forkserver"


def test_a_badge_goes_with_its_library_but_a_users_file_stays(tmp_path):
    report(published_matrix(""), tmp_path)
    (tmp_path / "site/badges/coverage.svg").write_text("<svg/>")
    assert report(Results((make_cell(),)), tmp_path) == 0
    assert [file.name for file in (tmp_path / "site/badges").iterdir()] == ["coverage.svg"]
    assert json.loads((tmp_path / "site/libraries.json").read_bytes())["libraries"] == {}


@pytest.mark.parametrize("name", ["libraries.json", "badges/kiln.svg", "badges"])
def test_report_refuses_a_users_file_of_the_new_names(tmp_path, name):
    own = tmp_path / "site" / name
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    assert report(published_matrix(""), tmp_path) == 2
    assert [(file, file.read_text()) for file in (tmp_path / "site").rglob("*") if file.is_file()] == [
        (own, "mine")
    ]


def test_a_librarys_name_and_version_stay_text(tmp_path):
    odd = library('../../<b>"x', broken=("a", '1."><script>\0', FRESH), upgraded=("a", "2", ()))
    assert report(odd, tmp_path) == 0
    (badge,) = tmp_path.glob("site/badges/*")
    assert (badge.name, "><script>" in ElementTree.parse(badge).getroot().get("aria-label")) == (
        "b-x.svg",
        True,
    )
    assert (tmp_path / "site/index.html").read_text("utf-8").count("<script") == 2


def test_the_published_matrix_opens_on_its_projects():
    assert 'data-first="projects"' in html.render(read_results(REPOSITORY / "reports/results.json"))
