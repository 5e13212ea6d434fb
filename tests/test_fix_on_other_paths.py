"""A patch is verified with no arguments, and the program is then run with arguments that `fix` never saw."""

import itertools
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import needs_fork

import spawnlab

pytestmark = [needs_fork, pytest.mark.lengthy]

PROGRAM = """\
import copy, multiprocessing as mp, sys, threading
from concurrent.futures import ProcessPoolExecutor
LABEL, MODE, SKIPPED = "", "delete", []
class Store:
    def __init__(self):
        self.lock = threading.Lock()
def work(*given):
    print(LABEL, MODE, SKIPPED, flush=True)
def main():
    global LABEL, MODE
    LABEL, store, note = "nightly", Store(), "first"
    if "--copy" in sys.argv:
        print(copy.copy(store).lock is store.lock, flush=True)
{}
if __name__ == "__main__":
    mp.set_start_method(sys.argv[1]) if sys.argv[1:] else None
    main()
"""
CHANGES = [
    "pass",
    "MODE = 'keep' if '--flag' in sys.argv else MODE",
    "if '--flag' in sys.argv: SKIPPED.append('a')",
    "if '--flag' in sys.argv: note = 'second'",
]
RUN = "child.start()\nchild.join()"
STARTS = [
    "with mp.Pool(1) as pool:\n    {}\n    pool.apply(work)",
    "with ProcessPoolExecutor(1) as pool:\n    {}\n    pool.submit(work).result()",
    "child = mp.Process(target=work, args=(store,))\n{}\n" + RUN,
    "child = mp.Process(target=lambda: print(note, MODE))\n{}\n" + RUN,
]


def outputs(program, methods):
    return {
        (
            flags,
            subprocess.check_output([sys.executable, program, method, *flags], cwd=program.parent, text=True),
        )
        for flags, method in itertools.product([(), ("--flag", "--copy")], methods)
    }


def fixed(folder, body):
    return held_against_the_original(folder, PROGRAM.format(textwrap.indent(body, "    ")))


def held_against_the_original(folder, source):
    program = folder / "app.py"
    program.write_text(source)
    before = outputs(program, ["fork"])
    result = spawnlab.fix([sys.executable, "app.py"], cwd=folder, start_methods=["spawn"], apply=True)
    assert outputs(program, ["fork", "spawn"] if result.is_verified else ["fork"]) == before, result.diff
    return result


@settings(
    max_examples=16,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.sampled_from(CHANGES), st.sampled_from(STARTS), st.sampled_from(CHANGES))
def test_a_patched_program_does_what_it_did(tmp_path, early, start, late):
    result = fixed(tmp_path, f"{early}\n{start.format(late)}")
    assert result.is_verified or late != "pass", result.verdict


HEAD = """\
import multiprocessing as mp, sys
from concurrent.futures import ProcessPoolExecutor
import settings
from settings import OPTIONS
FLAG, MODE, LOG = "--flag" in sys.argv, "delete", None
def show(*given):
    print(MODE, OPTIONS, LOG is None, flush=True)
def run(child):
    child.start()
    child.join()
def begin():
    run(mp.Process(target=lambda: None))  # what `fix` is there for
"""
TAIL = "\nif __name__ == '__main__':\n    mp.set_start_method(sys.argv[1]) if sys.argv[1:] else None\n    main()\n"
KEEPS = "def main():\n    global MODE\n    begin()\n    MODE = 'keep' if FLAG else MODE\n"
SHAPES = {
    "work that is a helper's parameter": "def parallel(work):\n    with mp.Pool(1) as pool: pool.apply(work)\n"
    f"{KEEPS}    parallel(show)",
    "a pool that is passed on": f"def use(pool): pool.apply(show)\n{KEEPS}    with mp.Pool(1) as pool: use(pool)",
    "a subclass of a subclass": "class Base(mp.Process):\n    def run(self): show()\nclass Job(Base): pass\n"
    f"{KEEPS}    run(Job())",
    "a site that did not run": f"{KEEPS}    if FLAG: run(mp.Process(target=show))",
    "a name from another module": "def main():\n    begin()\n    if FLAG: settings.OPTIONS['a'] = 1\n"
    "    run(mp.Process(target=show))",
    "a change through a parameter": "def amend(options): options.update(a=1)\n"
    "def main():\n    begin()\n    if FLAG: amend(OPTIONS)\n    run(mp.Process(target=show))",
    "a setter that a child may call": "def choose(mode):\n    global MODE\n    MODE = mode\n"
    "def work(): show() if MODE else choose('none')\n"
    "def main():\n    begin()\n    if FLAG: choose('keep')\n    run(mp.Process(target=work))",
    "a file that only some paths open": "def main():\n    global LOG\n    if not FLAG: LOG = open('log', 'a')\n"
    "    run(mp.Process(target=show))",
    "a loop that may give no task": "def main():\n    global MODE\n    MODE = 'list'\n"
    "    with ProcessPoolExecutor(1) as pool:\n        for _ in range(not FLAG): pool.submit(show).result()\n"
    "        MODE = 'keep' if FLAG else MODE\n        pool.submit(show).result()",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_what_only_another_path_reads_is_handed_over_or_there_is_no_patch(tmp_path, shape):
    (tmp_path / "settings.py").write_text("OPTIONS = {}")
    result = held_against_the_original(tmp_path, HEAD + SHAPES[shape] + TAIL)
    assert result.is_verified is not shape.startswith(("a file", "a loop")), result.verdict


@pytest.mark.parametrize("giving", ["apply(tell)", "map_async(tell, [1]).get()"])
def test_a_pool_is_followed_into_another_module(tmp_path, giving):
    told = "OPTIONS, LEVEL = {}, 1\ndef tell(*given): print(LEVEL, flush=True)\n"
    (tmp_path / "settings.py").write_text(f"{told}def use(pool): pool.{giving}")
    main = "def main():\n    begin()\n    if FLAG: settings.LEVEL = 2\n"
    result = held_against_the_original(
        tmp_path, f"{HEAD}{main}    with mp.Pool(1) as pool: settings.use(pool){TAIL}"
    )
    assert result.is_verified, result.verdict


def test_the_condition_that_failed_is_named_with_its_line(tmp_path):
    result = fixed(tmp_path, STARTS[3].format(CHANGES[3]))
    assert "app.py:15: note may be assigned again before the child starts" in result.verdict


def test_a_variable_that_may_be_unbound_is_not_captured(tmp_path):
    body = "if not sys.argv[2:]: extra = 1\nchild = mp.Process(target=lambda: sys.argv[2:] or print(extra))\n"
    assert "extra may have no value yet" in fixed(tmp_path, body + RUN).verdict
