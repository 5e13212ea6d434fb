"""The probe sees what happens, and changes nothing."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest
from support import CATALOGUE, FOUNDING, SPAWN, STARTS_A_CHILD, needs_fork, needs_linux

from spawnlab.model import START_METHODS

pytestmark = pytest.mark.lengthy


def bare_ending(lab, program, method, patience):
    """With only the start method forced, from a sitecustomize of two lines."""
    lab.write(
        f"{method}/sitecustomize.py",
        f"import multiprocessing.context as c\nc._default_context._default_context = c._concrete_contexts[{method!r}]",
    )
    with (lab.folder / "out").open("w+") as stdout, (lab.folder / "err").open("w+") as stderr:
        env = lab.env | {"PYTHONPATH": str(lab.folder / method)}
        process = subprocess.Popen(
            [sys.executable, program], env=env, stdout=stdout, stderr=stderr, start_new_session=True
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(patience)
        code = process.returncode
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    return code, (lab.folder / "out").read_text(), error_lines((lab.folder / "err").read_text())


def error_lines(stderr):
    return {
        line.partition(" at 0x")[0]
        for line in stderr.splitlines()
        if line.partition(":")[0].endswith("Error")
    }


@needs_fork
@pytest.mark.parametrize("name", FOUNDING)
def test_a_founding_program_ends_the_same_way_without_the_probe(lab, name):
    run = lab("run", name)
    lab.assert_nothing_left()
    for variant in ("broken", "fixed"):
        for method in START_METHODS:
            cell = run.cell(method, variant=variant)
            program = next(CATALOGUE.glob(f"*/{name}/{variant}.py"))
            bare = bare_ending(lab, program, method, patience=4 if cell["hang"] else 60)
            assert (cell["exit_code"], cell["stdout"], error_lines(cell["stderr"])) == bare


@needs_fork
@pytest.mark.parametrize("python", ["3.6", "3.8", "3.14", "3.15"])
def test_the_method_is_the_default_and_the_program_may_still_choose(lab, python):
    lab.scenario("""
        import sys
        assert __name__ != "__main__" or not {"multiprocessing", "json", "typing"} & set(sys.modules)
        import multiprocessing
        if __name__ == "__main__":
            assert multiprocessing.get_start_method(allow_none=True) is None
            assert len(sys._current_frames()) == 1
            for choose in (lambda: None, lambda: multiprocessing.set_start_method("spawn", force=True)):
                choose()
                child = multiprocessing.Process(target=abs, args=(1,))
                child.start()
                child.join()
    """)
    run = lab("run", "--on", f"local:{python}")
    assert [cell["methods_used"] for cell in run.cells] == [
        ["fork", "spawn"],
        ["spawn"],
        ["forkserver", "spawn"],
    ]


def test_an_existing_sitecustomize_still_runs(lab):
    lab.write("own/sitecustomize.py", "GREETING = 'mine'")
    lab.env["PYTHONPATH"] = str(lab.folder / "own")
    run = lab.check(STARTS_A_CHILD + "    import sitecustomize; print(sitecustomize.GREETING)", *SPAWN)
    assert (run.cell()["outcome"], run.cell()["stdout"]) == ("pass", "mine\n")


def test_what_crosses_is_pickled_once(lab):
    source = """
        import multiprocessing
        class Counted:
            def __reduce__(self):
                print("pickled")
                return int, ()
        if __name__ == "__main__":
            with multiprocessing.Pool(1, abs, (Counted(),)) as pool:
                pool.apply(abs, (Counted(),))
    """
    assert lab.check(source, *SPAWN).cell()["stdout"] == "pickled\n" * 2


PRELUDE = """
import multiprocessing as mp, os
def run(target, *args):
    child = mp.Process(target=target, args=args)
    child.start()
    child.join()
    return child
class Nested(mp.Process):
    def run(self):
        run(self.report)
    def report(self):
        pass
if __name__ == "__main__":
"""
CASES = {
    "sends a running process to its child": ("Nested().start()", None),
    "crashes natively": ("print(run(os.abort).exitcode)", "worker-died"),
    "meets the end of its own file": (
        "mp.Pool(1).apply(__import__('pickle').loads, (b'',))",
        "ordinary-error",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_verdict_rests_on_what_the_probe_recorded(lab, case):
    code, cause = CASES[case]
    cell = lab.check(f"{PRELUDE}    {code}\n", *SPAWN).cell()
    assert (cell["outcome"], cell["cause"]) == ("fail" if cause else "pass", cause)


@needs_linux
@pytest.mark.parametrize("library", ["multiprocess", "billiard"])
def test_the_copies_of_multiprocessing_are_reached(lab, library):
    run = lab.check(f"""
        import {library}
        if __name__ == "__main__":
            child = {library}.Process(target=list, args=((n for n in [1]),))
            child.start()
            child.join()
    """)
    assert run.cell("fork")["processes"] == {"fork": 1}
    assert run.cell()["cause"] == "generator"


@needs_linux
def test_a_task_that_fails_in_billiards_pool_is_traced_to_its_worker(lab):
    program = """
        import billiard
        TABLE = []
        def first():
            return TABLE[0]
        if __name__ == "__main__":
            TABLE.append(1)
            with billiard.Pool(1) as pool:
                try:
                    pool.apply(first)
                except Exception as error:
                    failure = getattr(error, "exc", error)
            raise type(failure)(*failure.args)  # as from a result backend, with no trace of the worker
    """
    cause = lab.check(program, *SPAWN).cell()["findings"][0]
    assert (cause["signature"], cause["process"], cause["globals"]) == (
        "state-not-inherited",
        "child",
        ["TABLE"],
    )


@needs_linux
@pytest.mark.parametrize(("task", "outcome"), [("pass", "pass"), ("os.kill(os.getpid(), 9)", "fail")])
def test_billiards_fork_server_loses_each_status_yet_only_a_death_is_one(lab, task, outcome):
    program = f"""
        import billiard, os, time
        def work():
            {task}
        if __name__ == "__main__":
            pool = billiard.Pool(1, maxtasksperchild=1, lost_worker_timeout=0.1)
            (worker,) = pool._pool
            pool.apply_async(work)
            while worker in pool._pool:
                time.sleep(0.05)
            pool.terminate()
    """
    assert lab.check(program, "--start-method", "forkserver").cell("forkserver")["outcome"] == outcome


CULPRITS = """
import collections, functools, multiprocessing as mp, socket, threading
from concurrent.futures import ProcessPoolExecutor
lock = threading.Lock
class Slotted:
    __slots__ = ("inner",)
    def __init__(self):
        self.inner = lock()
class Careful:
    def __init__(self):
        self.dropped, self.kept = lock(), lock()
    def __getstate__(self):
        return {"kept": self.kept}
class Node:
    pass
Pair = collections.namedtuple("Pair", "left right")
def start(*args, **kwargs):
    mp.Process(target=print, args=args, kwargs=kwargs).start()
if __name__ == "__main__":
    cycle = Node()
    cycle.me, cycle.guard, cycle.socket = [cycle], lock(), socket.socket()
"""


@pytest.mark.parametrize("python", ["3.6", "3.14"])
def test_every_culprit_is_named_in_the_users_terms(lab, python):
    cases = {
        "start(Slotted(), Careful(), Pair(1, lock()), cycle, mp.Lock(), end={'k': lock()})": {
            "Process._args[0].inner",
            "Process._args[1].kept",
            "Process._args[2].right",
            "Process._args[3].guard",
            "Process._kwargs['end']['k']",
        },
        "start([[n] for n in range(10**6)] + [lock()], [[[lock()]]])": {
            "Process._args[0][1000000]",
            "Process._args[1][0][0][0]",
        },
        "mp.Pool(1, print, ({'client': cycle},))": {"Pool.initargs[0]['client'].guard"},
        "mp.Pool(1).map(functools.partial(print, cycle), [Slotted()])": {
            "func.args[0].guard",
            "iterable[...].inner",
        },
        "mp.Pool(1).apply(print, (1, lock()))": {"args[1]"},
        "q = mp.Queue(); q.put({'rows': lock()}); q.close(); q.join_thread()": {"item['rows']"},
    }
    for number, code in enumerate(cases):
        lab.scenario(f"{CULPRITS}    {code}\n", f"case{number}")
    run = lab("run", "--on", f"local:{python}", *SPAWN)
    found = [{culprit["path"] for culprit in cell["findings"][0]["culprits"]} for cell in run.cells]
    assert found == list(cases.values())
