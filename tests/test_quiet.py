"""What a check says is what the maintainer would act on, and names what they can change."""

import sys

import pytest
from programs import program
from support import SPAWN, needs_fork

pytestmark = [pytest.mark.lengthy, needs_fork]


def test_a_pass_is_short_however_many_hazards_it_has(lab):
    variables = [f"a_rather_long_setting_{number}" for number in range(9)]
    assign = " = ".join(variables)
    run = lab.check(program(f"{assign} = 0", ", ".join(variables), f"{assign} = 1\nrun(work)"))
    assert run.status == 0 and len(run.cell()["hazards"]) == 9
    assert len((run.stdout + run.stderr).splitlines()) <= 25 and run.stdout.count("Hazard:") == 2


def test_only_what_own_code_changed_and_read_is_on_the_screen(lab):
    top = "TOKEN = os.urandom(4)\nOPTIONS = ALIAS = {}\ndef never():\n    global TOKEN\n    TOKEN = None"
    run = lab.check(program(top, "TOKEN, OPTIONS, ALIAS", "OPTIONS['a'] = 1\nrun(work)"))
    assert [(one["globals"], one["minor"]) for one in run.cell()["hazards"]] == [
        (["OPTIONS"], False),
        (["TOKEN"], True),
    ]
    assert "TOKEN" not in run.stdout


def test_set_at_is_a_line_that_ran(lab):
    top = "RATE = 0\ndef choose(a):\n    global RATE\n    if not a:\n        RATE = 1\n    else:\n        RATE = 2"
    for work, kind in (("RATE", "hazards"), ("print(RATE)", "findings")):
        (found,) = lab.check(program(top, work, "choose(False)\nrun(work)"), "--show-values").cell()[kind]
        assert found["inherited"][0]["set_at"]["source"] == "RATE = 1"


def test_the_runners_own_settings_are_no_hazard(lab):
    lab.write(
        "test_it.py",
        """
        import logging, multiprocessing, warnings
        def work():
            logging.debug(warnings.warn)
        def unused():
            warnings.simplefilter("error")
        def test_it():
            child = multiprocessing.Process(target=work)
            child.start(), child.join()
    """,
    )
    run = lab("check", "--", sys.executable, "-m", "pytest", "-W", "error", "--log-level=DEBUG")
    assert (run.status, run.cell()["hazards"]) == (0, [])


def test_a_method_that_drags_its_test_case_along_is_named(lab):
    lab.write(
        "test_it.py",
        """
        import multiprocessing, unittest
        class Server(unittest.TestCase):
            def serve(self): pass
            def test_it(self):
                multiprocessing.Process(target=self.serve).start()
    """,
    )
    said = " ".join(lab("check", *SPAWN, "--", sys.executable, "-m", "pytest").stdout.split())
    assert "(method Server.serve), which drags its TestCase along" in said and "_pytest" not in said


def test_what_a_closure_captures_is_named_if_it_cannot_cross(lab):
    top = "def main():\n    lock, size, queue = threading.Lock(), 1, mp.Queue()\n    run(lambda: (lock, size, queue))"
    (culprit,) = lab.check(program(top, main="main()"), *SPAWN).cell()["findings"][0]["culprits"]
    assert culprit["captures"] == ["lock (_thread.lock)"]


@pytest.mark.parametrize(("start", "is_said"), [("run(work)", False), ("mp.Pool(1).apply(work)", True)])
def test_a_pools_initializer_is_advised_only_where_there_is_a_pool(lab, start, is_said):
    run = lab.check(program("TABLE = None", "TABLE[0]", f"TABLE = [1]\n{start}"), *SPAWN)
    assert (
        run.cell()["cause"] == "state-not-inherited"
        and ("Pool initializer" in " ".join(run.stdout.split())) == is_said
    )


def test_a_guard_is_not_advised_for_a_manager_in_an_imported_module(lab):
    lab.write("store.py", "import multiprocessing\nshared = multiprocessing.Manager().dict()")
    said = " ".join(lab.check(program("import store"), *SPAWN).stdout.split())
    assert "a guard in the main module is no help" in said and "store.py:2" in said


def test_a_method_that_was_seen_to_work_is_offered(lab):
    run = lab.check(program("file = open(__file__, 'rb', 0)", "print(file.read(6))", "run(work)\nrun(work)"))
    assert "It passed here under spawn" in run.stdout
