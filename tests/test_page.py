"""The report page, in a real browser. Any console error or request fails the test."""

import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from matrices import published_matrix, with_projects
from playwright.sync_api import expect, sync_playwright
from programs import program
from support import FOUNDING, Lab, needs_fork, require

from spawnlab.cli import main
from spawnlab.model import Environment, Outcome, Results
from spawnlab.reporting import html
from spawnlab.results.store import read_results, write_results

pytestmark = [needs_fork, pytest.mark.lengthy]
HOSTILE = "</script><img src=x onerror=console.error(1)>"
GENERATOR = '.grid [href="#cell=generator-arg/broken/spawn/local"]'


@pytest.fixture(scope="module")
def browser():
    found = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require(found, "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("page") / "project", tmp_path_factory.mktemp("t"))
    lab("run", *FOUNDING, "join-before-drain")
    results = read_results(lab.out / "results.json")
    away = Environment("away", "local", "windows", "3.12")
    unrun = [
        replace(cell, environment=away, outcome=Outcome.NOT_RUN, cause=None, findings=(), expected=None)
        for cell in results.cells
    ]
    cells = [replace(cell, stdout=HOSTILE) for cell in results.cells]
    scenarios = [
        replace(info, title=info.title + HOSTILE, references=("javascript:alert(1)",))
        for info in results.scenarios
    ]
    return lab.write("page.html", html.render(Results((*cells, *unrun), tuple(scenarios))).encode()).as_uri()


@contextmanager
def visiting(browser, address):
    opened, trouble = browser.new_page(), []
    opened.on("console", lambda message: trouble.append(message.text) if message.type == "error" else None)
    opened.on("pageerror", lambda error: trouble.append(str(error)))
    opened.on(
        "request", lambda request: None if request.url.startswith(address) else trouble.append(request.url)
    )
    opened.goto(address)
    yield opened
    opened.close()
    assert trouble == []


@pytest.fixture
def page(browser, address):
    with visiting(browser, address) as opened:
        yield opened


def site(results, folder):
    write_results(folder / "results.json", results)
    assert main(["report", str(folder / "results.json"), "--out", str(folder / "site")]) == 0
    return (folder / "site/index.html").as_uri()


@pytest.fixture
def published(browser, tmp_path):
    with visiting(browser, site(published_matrix(HOSTILE), tmp_path)) as opened:
        yield opened


@pytest.fixture
def projects(browser, tmp_path):
    with visiting(browser, site(with_projects(HOSTILE), tmp_path)) as opened:
        yield opened


def shown(page):
    return page.locator("tr[data-scenario]:visible th code").all_text_contents()


def test_a_cell_opens_to_its_cause_programs_and_command(page):
    page.click(GENERATOR)
    dialog = page.get_by_role("dialog")
    for text in (
        "A generator had to be pickled",
        "Process._args[0].batches",
        "spawnlab run generator-arg/broken",
        HOSTILE,
    ):
        expect(dialog).to_contain_text(text)
    expect(dialog.get_by_role("img")).to_have_accessible_name(
        "It breaks in the parent, at the step: pickle the work"
    )
    expect(dialog.locator("figure")).to_have_count(2)
    expect(page.locator("img, a[href^=javascript]")).to_have_count(0)


def test_a_link_opens_its_cell_and_a_hang_shows_stacks(page, address):
    page.goto("about:blank")
    page.goto(address + "#cell=join-before-drain/broken/fork/local")
    expect(page.get_by_role("dialog")).to_contain_text("broken.py:12 in <module>")
    page.get_by_role("button", name="Close").click()
    expect(page).to_have_url(address)


def test_filters_and_their_links(page):
    page.get_by_label("Only where columns differ").check()
    assert sorted(shown(page)) == sorted(f"{name}/broken" for name in FOUNDING)
    page.select_option("[name=signature]", "missing-main-guard")
    page.select_option("[name=platform]", "Linux")
    page.reload()
    assert shown(page) == ["broken-pipe/broken", "missing-main-guard/broken"]
    expect(page.locator(".methods th:visible")).to_have_count(3)
    page.select_option("[name=method]", "fork")
    expect(page.get_by_role("status")).to_have_text("No row matches")


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("AttributeError: Can't get local object 'Other.go..work'", "local-closure-target/broken"),
        ("E   TypeError: can't pickle generator objects", "generator-arg/broken"),
        ("AttributeError: 'NoneType' object has no attribute 'terminate'", "ctypes-pointer/broken"),
        ("drain fixed", "join-before-drain/fixed"),
    ],
)
def test_search(page, query, row):
    page.get_by_role("searchbox").fill(query)
    assert shown(page) == [row]


def test_the_keyboard(page):
    page.get_by_label("Only where columns differ").focus()
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("generator-arg/broken under spawn")
    page.keyboard.press("Escape")
    expect(page.locator(GENERATOR)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("td a:focus")).to_have_count(0)


def test_a_check_shows_both_values_the_source_and_the_difference(browser, lab):
    source = program(
        top="TAG = LEVEL = 'default'",
        work="print(TAG if LEVEL else '')",
        main=f"TAG = {HOSTILE!r}\nrun(work)",
    )
    assert lab.check(source).status == 1
    page = browser.new_page()
    page.goto((lab.out / "index.html").as_uri())
    card = page.locator("main .finding")
    for text in (f"parent{HOSTILE!r}", "child'default'", f"TAG = {HOSTILE!r}", "print(TAG if LEVEL else '')"):
        expect(card).to_contain_text(text)
    expect(card.locator(".sides th, .sides td")).to_have_text(["fork", "spawn", HOSTILE, "default"])
    expect(page.locator(".verdicts b")).to_have_text(["pass", "diverged", "diverged"])
    expect(page.locator(".results td")).to_have_text(["reached"])
    page.locator(".verdicts a").first.click()
    expect(page.locator(".run[open] pre").first).to_have_text(HOSTILE)
    page.goto((lab.out / "index.html").as_uri() + "#cell=check/main/forkserver/local")
    expect(page.locator(".run[open]").last).to_contain_text("--start-method forkserver")
    expect(page.locator("img, form")).to_have_count(0)
    texts = [(lab.out / name).read_text("utf-8") for name in ("index.html", "issue.md")]
    assert not any(word in text for word in ("surprise", "check/main") for text in texts)
    blocks = [token.content for token in MarkdownIt().parse(texts[1]) if token.info == "python"]
    assert f"TAG = {HOSTILE!r}" in blocks[0]


def test_a_phone_scrolls_the_matrix_and_not_the_page(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_matrix_is_readable_without_javascript(browser, address):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(address)
    expect(page.locator(GENERATOR)).to_have_text("fail generator")
    expect(page.locator("#filters")).to_be_hidden()


def test_it_opens_on_the_defaults_and_the_grid_is_one_click_away(published):
    heads = published.locator("#view-defaults thead b")
    expect(heads).to_have_text(["Linux", "Linux", "Wine", "macOS"])
    expect(published.locator("#view-defaults thead .unmeasured")).to_have_text("macOS not measured")
    row = published.locator("#view-defaults [data-scenario=closure]")
    expect(row.locator("td")).to_have_text(["pass", "fail lock", "fail lock", "not measured"])
    row.get_by_role("link", name="its fix passes").click()
    expect(published.get_by_role("dialog")).to_contain_text("closure/fixed under")
    published.keyboard.press("Escape")
    published.get_by_role("searchbox").fill("closure")
    published.get_by_role("link", name="Full grid").click()
    expect(heads.first).to_be_hidden()
    assert shown(published) == ["closure/broken", "closure/fixed"]


@pytest.mark.parametrize("view", ["defaults", "libraries"])
def test_all_four_platforms_fit_a_phone(published, view):
    published.set_viewport_size({"width": 360, "height": 700})
    published.goto(f"{published.url}#view={view}")
    for head in published.locator(f"#view-{view} thead b").all():
        expect(head).to_be_in_viewport(ratio=1)
    assert published.evaluate("document.documentElement.scrollWidth") == 360


def test_a_library_is_found_by_its_name_and_has_a_link_and_a_badge(published):
    names = published.locator(".library a:visible")
    published.get_by_role("link", name="Libraries").click()
    expect(names).to_have_text(["kiln", "oven-utils"])
    published.get_by_role("searchbox").fill("Oven_Utils")
    expect(names).to_have_text(["oven-utils"])
    names.click()
    published.reload()
    assert published.url.endswith("#library=oven-utils")
    expect(published.locator("[data-scenario]:visible th")).to_have_text(
        ["As first written 1.0", "The same, upgraded 1.1"]
    )
    expect(published.get_by_role("img")).to_have_accessible_name("start methods: 1.0 breaks, 1.1 passes")
    expect(published.locator("[data-badge]:visible")).to_have_text(
        "[![start methods](badges/oven-utils.svg)](index.html#library=oven-utils)"
    )
    published.get_by_role("link", name="All 2 libraries").click()
    published.get_by_role("searchbox").fill("flask")
    expect(published.get_by_role("status")).to_have_text("No library here matches")


def test_the_keyboard_in_the_defaults(published):
    published.get_by_role("searchbox").focus()
    for key in ("Tab", "ArrowRight", "ArrowRight", "Enter"):
        published.keyboard.press(key)
    expect(published.get_by_role("dialog")).to_contain_text("not real Windows")


def test_an_address_with_the_grids_filters_opens_the_grid(published):
    published.goto(published.url + "#platform=Wine")
    expect(published.locator(".methods th:visible")).to_have_text(["spawndefault"])


def test_a_project_opens_to_its_cause_its_command_a_report_and_a_badge(projects):
    expect(projects.locator(".release .name:visible")).to_have_text(["mill", "oven-utils", "oven-utils"])
    projects.get_by_role("link", name="mill", exact=True).click()
    projects.reload()
    notes = projects.locator(".package-notes:visible")
    for text in (
        "oven.py:7",
        f"test_a.py::test_{HOSTILE}",
        "spawnlab check --package mill==3.0",
        "1 of 1 started",
    ):
        expect(notes).to_contain_text(text)
    expect(notes.get_by_role("link", name="issue.md")).to_have_attribute("href", "projects/mill/3-0/issue.md")
    expect(notes.locator("[data-badge]")).to_have_text(
        "[![start methods](projects/mill/badge.svg)](index.html#project=mill)"
    )
    projects.set_viewport_size({"width": 360, "height": 700})
    assert projects.evaluate("document.documentElement.scrollWidth") == 360


def test_the_search_finds_a_package_in_every_view(projects):
    projects.get_by_role("searchbox").fill("Oven.Utils")
    for view, rows in (("Defaults", 4), ("Full grid", 4), ("Libraries", 2), ("Projects", 2)):
        projects.locator("#views").get_by_role("link", name=view).click()
        expect(projects.locator("[data-scenario]:visible")).to_have_count(rows)
    projects.get_by_role("searchbox").fill("kiln")
    projects.get_by_role("link", name="kiln in Libraries").click()
    expect(projects.locator(".library a:visible")).to_have_text(["kiln"])
