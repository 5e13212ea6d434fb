import subprocess
import sys

import pytest
from support import CATALOGUE, REPOSITORY, SPAWN, STARTS_A_CHILD, needs_fork

from spawnlab.runners import interpreters
from spawnlab.runners.tools import Tools

pytestmark = needs_fork
PASS = ("pass", None)
CLOSURE = (CATALOGUE / "pickling/local-closure-target/broken.py").read_text()
RELEASED = REPOSITORY / "tests/samples/format-1/check"
PINS = """
import multiprocessing
if __name__ == "__main__":
    child = multiprocessing.get_context({!r}).Process(target={}, args=(1,))
    child.start()
    child.join()
"""
SUITE = """
import multiprocessing, pytest
def run(target):
    child = multiprocessing.Process(target=target, args=(1,))
    child.start()
    child.join()
    return child.exitcode
SETTINGS = {}
def read_settings(_):
    SETTINGS["key"]
def test_fine():
    assert run(abs) == 0
def test_closure():
    run(lambda _: 0)
def test_state():
    SETTINGS["key"] = 1
    assert run(read_settings) == 0
def test_provoked():
    assert run(len) == 1
@pytest.mark.xfail
def test_known():
    run(lambda _: 0)
"""


def both(verdict):
    return {"fork": PASS, "spawn": verdict, "forkserver": verdict}


def test_an_incompatible_program_gets_one_screen_with_the_fix(lab):
    run = lab.check(CLOSURE)
    assert (run.status, run.verdicts()) == (1, both(("fail", "local-object")))
    assert {(cell["scenario"], cell["variant"]) for cell in run.cells} == {("check", "main")}
    assert all(
        text in run.stdout for text in ("several times", "Process._target", "program.py:10", "module level")
    )
    assert len(run.stdout.splitlines()) <= 34
    assert "Process._target" in (lab.out / "issue.md").read_text()


def test_it_leaves_nothing_outside_out(lab):
    lab.write("helper.py", "")
    run = lab.check("import helper, os" + STARTS_A_CHILD + "    print(os.getcwd())")
    assert (run.status, run.verdicts()) == (0, both(PASS))
    assert sorted(path.name for path in lab.folder.iterdir()) == [".spawnlab", "helper.py", "program.py"]


@pytest.mark.lengthy
def test_it_uses_the_commands_own_interpreter_and_leaves_its_venv_alone(lab):
    old = interpreters.find_installed("3.6") or interpreters.conda_python("3.6", Tools())
    venv = lab.folder / "venv"
    subprocess.run([old, "-m", "venv", "--without-pip", venv], check=True)
    tool = lab.write("tool", f"#!{venv}/bin/python\nimport six{STARTS_A_CHILD}")
    tool.chmod(0o755)
    before = sorted(venv.rglob("*"))
    run = lab("check", "--with", "-r", lab.write("needs.txt", "six\n").name, "--", "./tool")
    assert (run.status, run.cell()["environment"]["python"][:4], sorted(venv.rglob("*"))) == (
        0,
        "3.6.",
        before,
    )


@pytest.mark.parametrize(
    ("flags", "source", "reason"),
    [
        ([], "print(1)", "no process was started"),
        (["-I"], STARTS_A_CHILD, "the probe never loaded"),
        ([], PINS.format("fork", "lambda n: n"), "fork is pinned at program.py:4"),
    ],
    ids=["no process", "isolated", "pinned"],
)
def test_no_false_pass(lab, flags, source, reason):
    run = lab("check", "--", sys.executable, *flags, lab.write("program.py", source).name)
    assert (run.status, run.cell()["outcome"]) == (4, "untested")
    assert reason in run.stdout


def test_pinning_spawn_is_compatible_and_a_pin_can_be_overridden(lab):
    assert lab.check(PINS.format("spawn", "abs")).status == 0
    assert lab.check(PINS.format("fork", "lambda n: n"), "--override-pins").verdicts() == both(
        ("fail", "lambda")
    )


def test_a_grandchild_behind_a_shell_is_reached(lab):
    lab.write("program.py", CLOSURE)
    run = lab("check", "--", "sh", "-c", f'"{sys.executable}" program.py')
    assert run.verdicts() == both(("fail", "local-object"))


def test_failing_under_every_method_is_not_a_portability_bug(lab):
    run = lab.check((CATALOGUE / "waiting/child-raises/broken.py").read_text())
    assert (run.status, set(run.verdicts().values())) == (1, {("fail", "ordinary-error")})
    assert "not a portability bug" in run.stdout


@pytest.mark.parametrize(
    "methods", [[], ["--start-method", "spawn"]], ids=["beside fork", "on its own evidence"]
)
def test_state_that_is_not_inherited_is_named(lab, methods):
    (finding,) = lab.check(
        (CATALOGUE / "state/global-set-under-guard/broken.py").read_text(), *methods
    ).cell()["findings"]
    assert (finding["signature"], finding["globals"]) == ("state-not-inherited", ["MODEL"])


def test_a_program_that_cannot_run_twice_is_not_blamed_on_spawn(lab):
    cell = lab.check(
        STARTS_A_CHILD + f"    open({str(lab.temporary / 'once')!r}, 'x')", "--writable", lab.temporary
    ).cell()
    assert (cell["outcome"], "cannot be repeated" in cell["reason"]) == ("unsure", True)


NOISY = """
import multiprocessing, os, random, tempfile, time, uuid
OPTIONS = {"scale": 1}
def work(n):
    time.sleep(random.random() / 50)
    print(multiprocessing.current_process().name, os.getpid(), "did", n, object())
    return n * OPTIONS["scale"]
if __name__ == "__main__":
    began = time.time()
    OPTIONS["scale"] = %d
    with multiprocessing.Pool(3) as pool:
        print(list(pool.imap_unordered(work, range(6))))
    print(uuid.uuid4(), random.random(), tempfile.mkdtemp(), time.ctime(), multiprocessing.get_start_method())
    print("token", "".join(random.choices("abcdefgh", k=12)), "took %%.1fs" %% (time.time() - began))
"""


def test_noise_is_learnt_and_a_real_difference_still_shows(lab):
    assert lab.check(NOISY % 1).verdicts() == both(PASS)
    run = lab.check((NOISY % 7).replace("list(pool", "sorted(pool"))
    assert run.verdicts() == both(("diverged", "state-not-inherited"))
    assert run.cell()["findings"][0]["globals"] == ["OPTIONS"]


@pytest.mark.parametrize("workers", [[], ["-n", "2"]], ids=["plain", "xdist"])
def test_each_finding_names_its_test(lab, workers):
    lab.write("test_suite.py", SUITE)
    run = lab("check", "--", sys.executable, "-m", "pytest", "-q", *workers)
    assert run.verdicts()["fork"] == PASS
    for method in ("spawn", "forkserver"):
        causes = {
            one["test"]: one["signature"] for one in run.cell(method)["findings"] if one["role"] == "cause"
        }
        assert causes == {
            "test_suite.py::test_closure": "local-object",
            "test_suite.py::test_state": "state-not-inherited",
        }


def test_the_allow_list_survives_edits_and_excuses_only_what_it_names(lab):
    lab.check(CLOSURE)
    known = lab.write("known.txt", (lab.out / "findings.txt").read_bytes())
    assert known.read_text() == "local-object program.py::start @ Process._target #1\n"
    run = lab.check("\n\n" + CLOSURE, "--allow", known)
    assert (run.status, run.cell()["outcome"]) == (0, "fail")
    assert lab.check(PINS.format(None, "lambda n: n"), "--allow", known).status == 1
    run = lab.check(CLOSURE, "--allow", lab.write("known.txt", "# ours\nlocal-objet *\n"))
    assert (run.status, "known.txt:2: unknown signature" in run.stderr) == (2, True)


def test_culprits_are_grouped_under_the_third_party_object(lab):
    source = """
        import multiprocessing, urllib3
        if __name__ == "__main__":
            multiprocessing.Pool(1, print, ({"http": urllib3.PoolManager()},))
    """
    culprits = lab.check(source, "--start-method", "spawn").cell()["findings"][0]["culprits"]
    assert culprits[0]["path"] == "Pool.initargs[0]['http'].pools.lock"
    assert {culprit["holder"]["path"] for culprit in culprits} == {"Pool.initargs[0]['http']"}


LOCKS = """
import multiprocessing, threading
def old(queue):
    queue.put(threading.Lock())
    {}
def new(queue):
    {}
if __name__ == "__main__":
    multiprocessing.Process(target=abs, args=(1,)).start()
    queue = multiprocessing.Queue()
    old(queue), new(queue)
    queue.close()
    queue.join_thread()
"""


def test_allowing_a_lock_does_not_allow_a_new_one_elsewhere(lab):
    spawn, put = ("--start-method", "spawn"), "queue.put(threading.Lock())"
    lab.check(LOCKS.format("pass", "pass"), *spawn)
    known = lab.write("known.txt", (lab.out / "findings.txt").read_bytes())
    bodies = [("pass", "pass"), ("pass", put), (put, "pass")]
    assert [lab.check(LOCKS.format(*body), *spawn, "--allow", known).status for body in bodies] == [0, 1, 1]


def test_a_released_allow_list_allows_what_it_did_once_it_names_each_cause(lab):
    source, stored = (RELEASED / "program.py").read_text(), RELEASED / "findings.txt"
    upgraded = lab.write("known.txt", stored.read_text().replace("ordinary-error", "state-not-inherited"))
    assert [lab.check(source, "--allow", file).status for file in (stored, upgraded)] == [1, 0]


@pytest.mark.parametrize(
    ("source", "status", "said"),
    [(STARTS_A_CHILD, 0, "in 0 changes"), ("print(1)", 0, "in 3 changes"), (CLOSURE, 1, "2 regressions")],
    ids=["same", "untested", "broken"],
)
def test_a_released_baseline_compares(lab, source, status, said):
    lab.check(source, "--out", "new")
    run = lab("report", "new", "--baseline", RELEASED / "passing.json")
    assert (run.status, said in run.stdout) == (status, True)


@pytest.mark.lengthy
def test_an_installed_project_is_still_own_code(lab):
    lab.write("pyproject.toml", '[project]\nname = "tiny"\nversion = "1"')
    lab.write("src/tiny.py", "RATES = {}\ndef rate(name):\n    return RATES[name]")
    source = """
        import multiprocessing, tiny
        if __name__ == "__main__":
            tiny.RATES["a"] = 1
            multiprocessing.Pool(1).apply(tiny.rate, ("a",))
    """
    (finding,) = lab.check(source, "--with", ".", "--start-method", "spawn").cell()["findings"]
    assert (finding["signature"], finding["globals"]) == ("state-not-inherited", ["tiny.RATES"])


def test_a_task_whose_arguments_are_a_list_is_a_task(lab):
    source = "import multiprocessing as mp\nif __name__ == '__main__':\n    mp.Pool(1).apply(abs, [1])"
    assert lab.check(source, *SPAWN).cell()["outcome"] == "pass"


@needs_fork
def test_a_manager_that_is_pinned_is_said_to_be(lab):
    source = "import multiprocessing as mp\nwith mp.get_context('fork').Manager() as manager: manager.list()"
    assert lab.check(source, *SPAWN).cell()["reason"] == "fork is pinned at program.py:2"


def test_a_site_is_reached_however_many_calls_lie_behind_it(lab):
    methods = "".join(f"    def step{n}(self): self.step{n + 1}()\n" for n in range(6))
    source = (
        f"import multiprocessing as mp\nclass Job(mp.Process):\n    def __init__(self): self.step0()\n{methods}"
        "    def step6(self): super().__init__()\nif __name__ == '__main__':\n    Job().start()"
    )
    assert [site["reached"] for site in lab.check(source, *SPAWN).cell()["sites"]] == [True]
