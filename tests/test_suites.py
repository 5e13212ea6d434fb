"""A verdict for each test, and runs of only the tests that a start method can reach."""

import sys
import textwrap
from xml.etree import ElementTree

import pytest
from support import SPAWN, needs_fork

pytestmark = needs_fork
TWO = ("--start-method", "fork", *SPAWN)
HEAD = """
import multiprocessing as mp, os, pathlib, subprocess, sys, threading, unittest
READY = False
def run(target, *args):
    child = mp.Process(target=target, args=args)
    child.start()
    child.join()
    return child.exitcode
def times_run(name):
    with open(os.path.join(os.environ["COUNTS"], name), "a") as file:
        file.write("x")
        return file.tell()
def put_if_ready(queue):
    if READY:
        queue.put(1)
def hang_unless_forked():
    global READY
    READY, queue = True, mp.Queue()
    run(put_if_ready, queue)
    queue.get()
"""
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
UNITTEST = ("-m", "unittest", "test_it")


@pytest.fixture
def check(lab):
    counts = lab.folder.parent / "counts"
    counts.mkdir()
    lab.env["COUNTS"] = str(counts)

    def run(source, *options, runner=PYTEST):
        lab.write("test_it.py", HEAD + textwrap.dedent(source))
        opened = ("--writable", counts) if "times_run" in source else ()
        done = lab("check", *opened, *(options or TWO), "--", sys.executable, *runner)
        done.times = {file.name: len(file.read_text()) for file in counts.iterdir()}
        done.said = " ".join(done.stdout.split())
        return done

    return run


def outcomes(cell):
    return {test["id"].replace("::", ".").rpartition(".")[2]: test["outcome"] for test in cell["tests"]}


MIXED = """
class Tests(unittest.TestCase):
    def test_a_always_fails(self): self.assertEqual(1, 2)
    def test_b_hangs(self): hang_unless_forked()
    def test_c_sends_a_lock(self): run(id, threading.Lock())
    def test_d_fails_on_purpose(self): self.assertEqual(run(int, "x"), 1)
    def test_e_plain(self): times_run("plain")
    @unittest.skip("not today")
    def test_f_skipped(self): pass
"""


@pytest.mark.parametrize(
    "runner", [(*PYTEST, "-x"), (*PYTEST, "-n", "2"), (*UNITTEST, "-f")], ids=["pytest", "xdist", "unittest"]
)
@pytest.mark.lengthy
def test_no_failure_or_hang_hides_another(check, lab, runner):
    run = check(MIXED, runner=runner)
    assert outcomes(run.cell()) == {
        "test_a_always_fails": "fail",
        "test_b_hangs": "hang",
        "test_c_sends_a_lock": "fail",
        "test_d_fails_on_purpose": "pass",
        "test_f_skipped": "skipped",
    }
    assert [name for name, outcome in outcomes(run.cell("fork")).items() if outcome == "fail"] == [
        "test_a_always_fails"
    ]
    causes = [one["signature"] for one in run.cell()["findings"] if one["role"] == "cause"]
    assert sorted(causes) == ["lock", "ordinary-error", "state-not-inherited"]
    assert (run.status, run.times) == (1, {"plain": 2})  # lost state widens the subset
    assert (
        "Breaks under spawn, the default on Windows and macOS. Besides, 1 test fails under every" in run.said
    )
    failed = ElementTree.parse(lab.out / "junit.xml").findall(".//testcase[failure]")
    assert sum("test_b_hangs[spawn-local]" in case.get("name") for case in failed) == 1


def test_only_the_tests_that_a_method_can_reach_run_again(check, lab):
    lab.write("test_apart.py", HEAD + "times_run('apart')\ndef test_apart(): pass")
    source = """
        import pytest
        @pytest.fixture(scope="module")
        def shared(): return run(abs, 1)
        def test_sets_it_up(shared): pass
        def test_shares(shared): times_run("shares")
        def test_asks_for_it(request): request.getfixturevalue("shared"), times_run("asks for it")
        def test_method(): mp.get_start_method(), times_run("method")
        def test_lock(): mp.Lock(), times_run("lock")
        def test_subprocess(): subprocess.run(["true"]), times_run("subprocess")
        def test_skipped(): times_run("skipped"), pytest.skip()
        def test_plain(): times_run("plain")
    """
    run = check(source)
    assert {name for name, times in run.times.items() if times != 2} == {"plain", "apart"}
    assert (run.status, run.cell()["test_counts"]) == (0, {"pass": 6, "skipped": 1, "left-out": 2})
    assert check(source, *TWO, "--all-tests").times["plain"] == 1 + 2


@pytest.mark.parametrize(
    "source",
    [
        "METHOD = mp.get_start_method()\ndef test_it(): assert METHOD == 'fork'",
        "READY = True\nif mp.current_process().name == 'MainProcess':\n"
        '    with mp.Pool(1) as pool: GOT = pool.apply(eval, (\'"test_it" in __import__("sys").modules\',))\n'
        "def test_it(): assert GOT",
        "class Tests(unittest.TestCase):\n    @classmethod\n"
        "    def setUpClass(cls): cls.method = mp.get_context().get_start_method()\n"
        "    def test_first(self): pass\n    def test_it(self): assert self.method == 'fork'",
    ],
    ids=["asked at import", "started at import", "set-up"],
)
def test_what_was_done_outside_a_test_keeps_it_in(check, source):
    run = check(source + "\ndef test_starts(): run(abs, 1)\ndef test_plain(): pass")
    assert outcomes(run.cell())["test_it"] == "fail"


def test_a_test_that_reads_a_cached_result_is_run_and_explained(check):
    source = """
        import functools
        def read(): return READY
        @functools.cache
        def result():
            global READY
            READY = True
            with mp.Pool(1) as pool: return pool.apply(read)
        def test_fills_the_cache(): result()
        def test_reads_it(): assert result()
    """
    (finding,) = check(source).cell()["findings"]
    assert (finding["test"], finding["globals"]) == ("test_it.py::test_reads_it", ["test_it.READY"])


def test_a_test_that_passes_alone_on_an_empty_result_is_not_flaky(check):
    source = """
        RESULTS = []
        def read(): return READY
        def test_fills():
            global READY
            READY = True
            with mp.Pool(1) as pool: RESULTS.append(pool.apply(read))
        def test_reads(): assert all(RESULTS)
    """
    assert outcomes(check(source).cell())["test_reads"] == "fail"


def test_a_test_that_sets_what_a_later_child_reads_is_not_left_out(check):
    source = """
        MODE = {"name": "slow"}
        def read(): return MODE["name"]
        def test_configures(): MODE["name"] = "fast"
        def test_uses_it():
            with mp.Pool(1) as pool: assert pool.apply(read) == MODE["name"]
    """
    assert check(source).cell()["cause"] == "state-not-inherited"


def test_with_the_sandbox_open_each_start_of_the_runner_counts_as_a_run(check):
    source = "times_run('started')\n" + "".join(f"def test_{n}(): os._exit(3)\n" for n in range(9))
    assert check(source, "--all-tests").times["started"] <= 20


def test_a_start_around_a_test_keeps_it_in_and_blames_the_method_that_the_runner_dies_under(check):
    source = """
        class A(unittest.TestCase):
            def test_starts(self): run(abs, 1)
            def test_fails(self): self.fail()
        class B(unittest.TestCase):
            def __call__(self, result=None):
                run(lambda: 0)
                super().__call__(result)
            def test_passes(self): pass
            def test_never_passes(self): self.fail()
    """
    run = check(source, runner=UNITTEST)
    assert (run.cell()["cause"], "Breaks under spawn" in run.said) == ("local-object", True)
    assert "Breaks under fork" not in run.said


def test_a_test_whose_id_holds_a_path_is_not_flaky(check):
    source = """
        import pytest
        @pytest.mark.parametrize("path", [__file__])
        def test_it(path): hang_unless_forked()
    """
    assert [test["outcome"] for test in check(source).cell()["tests"]] == ["hang"]


def test_one_cause_is_not_run_again_in_every_test(check):
    source = """
        import pytest
        def ready(): assert READY
        @pytest.mark.parametrize("n", range(30))
        def test_hand_off(n): times_run("hand-off"), run(lambda: 0)
        @pytest.mark.parametrize("n", range(8))
        def test_lost(n, monkeypatch):
            monkeypatch.setitem(globals(), "READY", True)
            assert times_run("lost") and run(ready) == 0
    """
    run = check(source)
    # Under fork, under spawn, and then three tests for each further run.
    assert run.times == {"hand-off": 30 + 10 + 3, "lost": 8 + 8 + 3 + 3 + 3}
    assert run.cell()["test_counts"] == {"fail": 18, "not-run": 20}


def test_what_a_fixtures_child_lacks_explains_a_later_test(check):
    source = """
        import pytest
        LIMITS = {"rows": 1}
        def serve(pipe):
            for name in iter(pipe.recv, None):
                pipe.send(LIMITS[name])
        @pytest.fixture(scope="session")
        def server():
            LIMITS["rows"] = 5
            near, far = mp.Pipe()
            child = mp.Process(target=serve, args=(far,))
            child.start()
            yield near
            near.send(None)
            child.join()
        def test_starts_it(server): server.send("rows"), server.recv()
        def test_later(server):
            server.send("rows")
            assert server.recv() == 5
    """
    (finding,) = check(source).cell()["findings"]
    assert (finding["test"], finding["globals"]) == ("test_it.py::test_later", ["test_it.LIMITS"])


def test_what_a_child_lacked_does_not_explain_a_test_after_its_end(check):
    source = """
        LIMITS = {"rows": 1}
        def read(): return LIMITS["rows"]
        def test_starts_it():
            LIMITS["rows"] = 5
            run(read)
        def test_later(): assert "Fork" in type(mp.get_context()).__name__
    """
    assert [finding["globals"] for finding in check(source).cell()["findings"]] == [[]]


@pytest.mark.parametrize("failing_run", [1, 2], ids=["under fork", "under spawn"])
def test_a_test_that_fails_once_is_flaky(check, failing_run):
    source = f"def test_starts(): run(abs, 1)\ndef test_once(): assert times_run('once') != {failing_run}"
    run = check(source, *TWO, "--all-tests")
    assert (run.status, outcomes(run.cells[failing_run - 1])["test_once"]) == (0, "flaky")
    assert "with 1 flaky test" in run.said


def test_a_test_that_fails_once_under_fork_and_under_a_fresh_method_is_flaky(check):
    source = "def test_starts(): run(abs, 1)\ndef test_twice(): assert times_run('twice') > 2"
    run = check(source, *TWO, "--start-method", "forkserver", "--all-tests")
    assert (run.status, [outcomes(cell)["test_twice"] for cell in run.cells]) == (
        0,
        ["flaky", "flaky", "pass"],
    )


def test_a_test_that_fails_on_every_other_run_is_flaky(check):
    source = "class T(unittest.TestCase):\n    def test_\u00e9(self): run(abs, 1); assert times_run('it') % 2"
    run = check(source, "--all-tests", runner=UNITTEST)
    assert (run.status, outcomes(run.cell())) == (0, {"test_\u00e9": "flaky"})


def test_a_flaky_test_that_starts_processes_is_not_called_working(check):
    run = check("def test_once(): run(abs, 1)\ndef test_it(): run(abs, 1); assert times_run('once') != 2")
    assert (run.status, "Works" in run.stdout, "is flaky" in run.said) == (0, False, True)


def test_a_test_that_needs_one_that_was_left_out_is_not_blamed(check):
    source = """
        class Tests(unittest.TestCase):
            done = []
            def test_a(self): self.done.append(1)
            def test_b(self): run(abs, 1); assert self.done
    """
    run = check(source, runner=UNITTEST)
    assert (run.status, outcomes(run.cell())) == (0, {"test_b": "pass"})


def test_a_test_that_fails_only_after_another_is_blamed(check):
    source = """
        def read(): os.environ["LATER"]
        class Tests(unittest.TestCase):
            def test_a(self): run(abs, 1)
            def test_b(self):
                os.environ["LATER"] = "1"
                assert run(read) == 0
    """
    cell = check(source, "--start-method", "fork", "--start-method", "forkserver", runner=UNITTEST).cell(
        "forkserver"
    )
    assert (cell["cause"], outcomes(cell)) == ("stale-forkserver", {"test_a": "pass", "test_b": "fail"})


def test_the_rest_run_after_a_test_ends_the_runner(check):
    cell = check("def test_a(): os._exit(3)\ndef test_b(): run(lambda: 0)", *SPAWN).cell()
    assert outcomes(cell) == {"test_a": "fail", "test_b": "fail"}
    assert cell["cause"] == "local-object"


def test_a_test_run_inside_a_test_is_part_of_it(check, lab):
    lab.write("inner.py", "import unittest\nclass T(unittest.TestCase):\n    def test_bad(self): assert 0")
    source = """
        class Tests(unittest.TestCase):
            def test_outer(self):
                run(abs, 1)
                for runner in ("unittest", "pytest"):
                    assert subprocess.run([sys.executable, "-m", runner, "inner.py"], env={}).returncode == 1
    """
    run = check(source, *SPAWN, runner=UNITTEST)
    assert (run.status, outcomes(run.cell())) == (0, {"test_outer": "pass"})


def test_subtests_and_set_ups_of_unittest_have_outcomes(check):
    source = """
        class A(unittest.TestCase):
            def test_parts(self):
                for target in (abs, lambda n: n):
                    with self.subTest(): run(target, 1)
        class B(unittest.TestCase):
            @classmethod
            def setUpClass(cls): run(id, threading.Lock())
            def test_never(self): pass
    """
    cell = check(source, runner=UNITTEST).cell()
    assert {one["test"]: one["signature"] for one in cell["findings"]} == {
        "test_it.A.test_parts": "local-object",
        "setUpClass (test_it.B)": "lock",
    }


@pytest.mark.lengthy
def test_a_coverage_threshold_fails_no_subset_and_never_sees_the_probe(check, lab):
    lab.write("lib.py", "def covered():\n    return 1")
    lab.write(".coveragerc", "[report]\nomit = test_it.py, */pytest_plugin/*\n")
    source = "import lib\ndef test_starts(): run(abs, 1)\ndef test_plain(): lib.covered()"
    run = check(source, *TWO, "--with", "pytest-cov", runner=(*PYTEST, "--cov", "--cov-fail-under=100"))
    assert (run.status, run.cell()["test_counts"]) == (0, {"pass": 1, "left-out": 1})


def test_work_that_silently_goes_serial_is_noted(check):
    source = """
        def test_starts(): run(abs, 1)
        def test_serial(): run(abs, 1) if mp.get_start_method() == "fork" else abs(1)
    """
    assert "so that work was not tested in a child" in check(source).said


def test_with_no_test_and_no_process_nothing_is_said_of_portability(check):
    said = check("", runner=(*PYTEST, "missing.py")).said
    assert ("no test ran and no process was started" in said, "not a portability bug" in said) == (
        True,
        False,
    )


def test_a_test_that_never_passes_under_one_method_is_not_excused_by_a_race_under_fork(check):
    run = check("def test_it(): run(abs, 1); assert times_run('it') == 1", *TWO, "--all-tests")
    assert (run.status, "never passed under" in run.said) == (4, True)


@pytest.mark.parametrize(("work", "status"), [("raise ValueError(READY)", 4), ("1 / READY", 1)])
def test_with_one_method_a_raise_that_a_test_may_expect_is_unsure(check, work, status):
    test = "def test_it():\n    global READY\n    READY = True\n    assert run(work) is not None"
    assert check(f"def work():\n    {work}\n{test}", *SPAWN).status == status


def test_a_test_that_reads_what_a_terminated_child_printed_fails_as_it_does_without_the_probe(check, lab):
    lab.env.pop("PYTHONUNBUFFERED", None)
    source = """
        def talk(done): print("hello"); done.set(); threading.Event().wait(20)
        def test_it(capfd):
            done = mp.Event()
            child = mp.Process(target=talk, args=(done,))
            child.start(); done.wait(); child.terminate(); child.join()
            assert "hello" in capfd.readouterr().out
    """
    run = check(source, *TWO)
    assert [run.cell(method)["outcome"] for method in ("fork", "spawn")] == ["pass", "fail"]
