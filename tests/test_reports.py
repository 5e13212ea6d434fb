import re
import sys
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from support import SPAWN, make_cell

from spawnlab.model import Finding, Results, Role
from spawnlab.reporting import markdown
from spawnlab.reporting.grid import arrange
from spawnlab.reporting.headline import headline
from spawnlab.results.store import write_results

HOSTILE = "<img src=x onerror=alert(1)></script>|`*[a](b)\x1b[2J\x07\x00\n::error::pwned\r##[error]x"


def test_a_programs_text_stays_text_everywhere(lab):
    lab.scenario(f"print({HOSTILE!r})\nraise OSError({HOSTILE!r})", title=HOSTILE.replace("\0", ""))
    lab.env["GITHUB_STEP_SUMMARY"] = str(lab.folder / "step.md")
    run = lab("run", "--start-method", "spawn", "--out", "first")
    odd = make_cell(
        HOSTILE,
        outcome="fail",
        expected=False,
        name=HOSTILE,
        findings=(Finding("lock", Role.CAUSE, HOSTILE),),
    )
    write_results(lab.folder / "odd.json", Results((odd,)))
    report = lab("report", "first", "odd.json", "--github")
    explain = lab("explain", stdin="RuntimeError: context has already been set " + HOSTILE)

    lines = [line for one in (run, report, lab("list"), explain) for line in one.stdout.split("\n")]
    assert not any(character in line for line in lines for character in ("\x1b", "\x07", "\0", "\r", "##["))
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert [line.partition("Surprise")[0] for line in commands] == ["::error title="] * 2

    page = (lab.out / "index.html").read_text("utf-8")
    assert ("<img" in page, page.count("</script>")) == (False, 2)
    summary = (lab.folder / "step.md").read_text("utf-8")
    rendered = MarkdownIt("commonmark").enable("table").render(summary)
    assert not any(tag in rendered for tag in ("<img", "<a ", "<code", "<em"))
    assert "&lt;/script&gt;|`*[a](b)" in rendered
    failures = [case.find("failure") for case in ElementTree.parse(lab.out / "junit.xml").iter("testcase")]
    assert ["</script>" in failure.text for failure in failures] == [True, True]
    ElementTree.parse(lab.out / "badge.svg")


def test_a_regression_is_exit_1_and_is_listed(lab):
    write_results(lab.folder / "old.json", Results((make_cell("a"), make_cell("b"))))
    write_results(lab.folder / "new.json", Results((make_cell("a", outcome="fail", cause="lock"),)))
    assert lab("report", "new.json", "--baseline", "old.json").status == 1
    for name in ("summary.md", "index.html"):
        text = (lab.out / name).read_text("utf-8")
        assert "was pass, now fail (lock)" in text and "was pass, now absent" in text
    assert lab("report", "old.json", "--baseline", "new.json").status == 0


def test_the_summary_stays_within_githubs_limit():
    cells = tuple(make_cell(f"{n}{'é' * 200}", outcome="fail", expected=False) for n in range(4000))
    text = markdown.summary(Results(cells))
    assert (len(text.encode()) < 2**20, "The rest is left out" in text) == (True, True)


def test_only_versions_that_agree_fold_and_only_neighbours_make_a_range():
    outcomes = {
        "3.8.1": "pass",
        "3.9.1": "pass",
        "3.10.1": "pass",
        "3.12.1": "pass",
        "3.13.1": "fail",
        "3.14.1": "fail",
    }
    cells = [make_cell(python=python, outcome=outcome) for python, outcome in outcomes.items()]
    cells += [make_cell(os="windows", runner=runner) for runner in ("wine", "local")]
    assert [(band.platform, band.label, band.default) for band in arrange(Results(tuple(cells))).bands] == [
        ("Linux", "3.8\N{EN DASH}3.10, 3.12", "fork"),
        ("Linux", "3.13", "fork"),
        ("Linux", "3.14", "forkserver"),
        ("Windows", "3.12", "spawn"),
        ("Wine", "3.12", "spawn"),
    ]


def test_the_headline_counts_what_was_measured():
    cells = [make_cell(name, "fork", "fail" if name == "c" else "pass") for name in "abcd"]
    cells += [make_cell(name, "spawn", "pass" if name == "d" else "hang") for name in "abcd"]
    said = headline(Results(tuple(cells)))
    assert said.startswith("Of 4 scenarios, 2 work under fork and break under spawn or forkserver")
    assert said.endswith("Another 1 breaks under fork and the other methods alike.")
    assert headline(Results((make_cell(outcome="not-run"),))) == "Nothing ran."


KNOWN = """\
import multiprocessing, threading
def known():
    multiprocessing.Process(target=lambda: None).start()
def new():
    multiprocessing.Process(target=id, args=(threading.Lock(),)).start()
"""
CALLS = "import unittest, oven\nclass T(unittest.TestCase):\n    def test_known(self): oven.known()\n"


def test_a_check_is_annotated_at_its_lines_and_only_a_new_cause_is_a_regression(lab):
    def against_the_base(further_test):
        lab.write("test_oven.py", f"{CALLS}    {further_test}")
        lab("check", *SPAWN, "--out", "head", "--", sys.executable, "-m", "unittest")
        run = lab("report", "head", "--baseline", "base/results.json", "--github")
        return run.status, sorted(re.findall(r"(?m)^::(\w+ file=.*),title", run.stdout))

    lab.write("oven.py", KNOWN)
    lab.write("test_oven.py", CALLS)
    lab.env |= {
        "GITHUB_STEP_SUMMARY": str(lab.folder / "step.md"),
        "GITHUB_WORKSPACE": str(lab.folder.parent),
    }
    lab("check", *SPAWN, "--out", "base", "--", sys.executable, "-m", "unittest")
    known = "warning file=project/oven.py,line=3"
    assert against_the_base("def test_again(self): oven.known()") == (0, [known])
    assert against_the_base("def test_new(self): oven.new()") == (
        1,
        ["error file=project/oven.py,line=5", known],
    )
    assert "with a new cause: lock" in (summary := (lab.folder / "step.md").read_text("utf-8"))
    assert "oven.py:5" in summary


def test_a_failure_is_new_where_the_base_could_not_be_checked(lab):
    failed = {"outcome": "fail", "expected": False, "findings": (Finding("lock", Role.CAUSE),)}
    write_results(lab.folder / "old.json", Results((make_cell("check", outcome="error"),)))
    write_results(lab.folder / "new.json", Results((make_cell("check", **failed),)))
    assert lab("report", "new.json", "--baseline", "old.json").status == 1


def test_a_check_that_vouches_for_nothing_is_a_warning(lab):
    lab.check("pass", *SPAWN, "--out", "head")
    assert "::warning title=Nothing is vouched for::" in lab("report", "head", "--github").stdout
