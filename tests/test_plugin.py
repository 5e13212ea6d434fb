import shutil
from xml.etree import ElementTree

import pytest
from support import CATALOGUE, needs_fork

SUITE = """
import multiprocessing
def test_default():
    assert multiprocessing.get_start_method() == "spawn"
def test_closure():
    multiprocessing.Process(target=lambda: 0).start()
def test_child():
    child = multiprocessing.Process(target=int, args=("in the child",))
    child.start()
    child.join()
    assert child.exitcode == 0
def test_unrelated():
    assert 1 == 2
"""


def test_it_is_inert_until_asked(pytester):
    pytester.makepyfile("""
        import os, sys
        def test_nothing_is_loaded():
            assert {name for name in sys.modules if "spawnlab" in name} == {"spawnlab", "spawnlab.pytest_plugin"}
            assert "SPAWNLAB_JOURNAL" not in os.environ
    """)
    pytester.makefile(".yaml", scenario="not: collected")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.parametrize("workers", [[], ["-n", "2"]], ids=["plain", "xdist"])
def test_start_method_sets_the_default_and_diagnoses_failures(pytester, workers):
    pytester.makepyfile(SUITE)
    result = pytester.runpytest_subprocess("--start-method", "spawn", "--junitxml=out.xml", *workers)
    result.assert_outcomes(passed=1, failed=3)
    cases = ElementTree.parse(pytester.path / "out.xml").iter("testcase")
    texts = {case.get("name"): case.findtext("failure") for case in cases}
    result.stdout.fnmatch_lines(
        ["*Cause: local-object*", "*culprit  Process._target*", "spawnlab: 1 process by spawn"]
    )
    result.stdout.fnmatch_lines(["*Cause: ordinary-error*", "*error *in the child*"])
    assert "Cause: local-object" in texts["test_closure"]
    assert "Cause:" not in texts["test_unrelated"]


@needs_fork
@pytest.mark.lengthy
def test_scenarios_are_collected_as_one_item_per_cell(pytester):
    pytester.makeini("[pytest]\nspawnlab_scenarios = scenarios")
    shutil.copytree(CATALOGUE / "state/setting-silently-ignored", pytester.path / "scenarios/ignored")
    (pytester.path / "scenarios/ignored/test_data.py").write_text("not python")
    (pytester.path / "scenarios/wrong.yaml").write_text("title: t\nvariants: {a: {source: '1 / 0'}}")
    result = pytester.runpytest_subprocess("scenarios", "-n", "2", "-v")
    result.assert_outcomes(passed=6, failed=3)
    result.stdout.fnmatch_lines(
        ["*PASSED*ignored[[]broken-spawn[]]*", "expected pass, got fail (ordinary-error)"]
    )
    pytester.runpytest_subprocess("scenarios", "-k", "fixed and forkserver").assert_outcomes(
        passed=1, deselected=8
    )


def test_a_broken_scenario_is_a_collection_error_with_its_line(pytester):
    pytester.makeini("[pytest]\nspawnlab_scenarios = .")
    pytester.makefile(".yaml", bad="titel: t")
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*bad.yaml:1: unknown key 'titel'*"])


def test_the_plugin_gives_every_culprit(pytester):
    pytester.makepyfile(
        """
        import multiprocessing, threading
        def test_it():
            multiprocessing.Process(target=lambda *_: 0, args=(threading.Lock(), (n for n in "a"))).start()
        """
    )
    printed = pytester.runpytest_subprocess("--start-method", "spawn").stdout.str()
    assert all(f"culprit  Process.{path} (" in printed for path in ("_target", "_args[0]", "_args[1]"))
