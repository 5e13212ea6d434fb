"""One check finds every problem, follows into subprocesses, says what it covered, and is never silent for long."""

import json
import signal
import sys

import pytest
from programs import program
from support import SPAWN, STARTS_A_CHILD, needs_fork, needs_linux

pytestmark = [needs_fork, pytest.mark.lengthy]
SEVERAL = """\
import multiprocessing as mp, threading
def run(target, *args):
    child = mp.Process(
        target=target, args=args
    )
    child.start()
    child.join()
def never():
    mp.Manager()
if __name__ == "__main__":
    try:
        run(lambda: 0)
    except Exception:
        print("it has a way round this one")
    mp.Pool(1, id, (threading.Lock(),)).close()
    mp.Pool(1, id, ((n for n in "a"),)).close()
"""


def check(lab, source, *options):
    lab.write("program.py", source)
    return lab("check", *options, "--", sys.executable, "program.py")


def test_one_check_goes_on_past_each_failed_hand_off(lab):
    run = check(lab, SEVERAL)
    for method in ("spawn", "forkserver"):
        cell = run.cell(method)
        assert [(one["signature"], one["location"]["line"]) for one in cell["findings"]] == [
            ("lock", 15),
            ("generator", 16),
        ]
        assert (cell["outcome"], cell["exit_code"], cell["processes"]) == ("fail", 1, {})
        assert {site["line"]: site["reached"] for site in cell["sites"]} == {
            3: True,
            9: False,
            15: True,
            16: True,
        }
    assert "3 of 4 start sites reached\n  missed   program.py:9" in run.stdout


@pytest.mark.parametrize(
    "launch",
    [
        "subprocess.run(COMMAND, env={})",
        "subprocess.run(COMMAND, env={b'PYTHONPATH': b'.'})",
        "os.environ.clear(); subprocess.run(COMMAND)",
        "os.environ['PYTHONPATH'] = '.'; os.system(shlex.join(COMMAND))",
        "os.execve(COMMAND[0], COMMAND, {})",
    ],
)
def test_the_probe_follows_into_a_replaced_environment(lab, launch):
    lab.write("inner.py", STARTS_A_CHILD)
    source = f"import os, shlex, subprocess, sys\nCOMMAND = [sys.executable, 'inner.py']\n{launch}"
    assert check(lab, source, *SPAWN).cell()["processes"] == {"spawn": 1}


@needs_linux
def test_a_python_that_ran_without_the_probe_is_named(lab):
    main = "run(work)\nsubprocess.run([sys.executable, '-I', '-c', 'pass'])\n"
    main += "subprocess.run(['env', '-i', sys.executable, '-c', 'import time; time.sleep(1)'])"
    run = check(lab, program("import subprocess", main=main), *SPAWN, "--show-values")
    assert [command.partition(" ")[2] for command in run.cell()["unobserved"]] == [
        "-I -c pass",
        "-c import time; time.sleep(1)",
    ]
    assert "ran without the probe" in " ".join(run.stdout.split())


def test_the_hooks_leave_functions_picklable_and_frozen_exceptions_alone(lab):
    top = "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Frozen(Exception): pass"
    main = "assert run(os.system, 'true').exitcode == run(os.kill, os.getpid(), 0).exitcode == 0\n"
    main += "from concurrent.futures import Future\nProcessPoolExecutor(1).shutdown()\nfailed = Future()\n"
    main += "failed.set_exception(Frozen())\ntry: failed.result()\nexcept Frozen: pass"
    assert check(lab, program(top, main=main), *SPAWN).status == 0


def test_a_python_that_begins_under_a_limit_is_still_observed(lab):
    limit = "lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    main = f"run(work)\nsubprocess.run([sys.executable, '-c', 'pass'], preexec_fn={limit}, check=True)"
    assert check(lab, program("import resource, subprocess", main=main), *SPAWN).status == 0


BEATING = """
import multiprocessing, threading, time
def beat():
    for number in range(10**6):
        print("alive", number)
        time.sleep(0.3)
if __name__ == "__main__":
    def task(): pass
    threading.Thread(target=beat, daemon=True).start()
    multiprocessing.Pool(1).apply(task)
"""


@needs_linux
def test_a_heartbeat_does_not_keep_a_lost_run_going(lab):
    run = check(lab, BEATING, *SPAWN)
    assert [one["signature"] for one in run.cell()["findings"] if one["role"] == "cause"] == [
        "main-not-importable"
    ]
    assert (run.cell()["hang"], "seen: main-not-importable" in run.stdout) == ("timeout", True)


def lines_until(process, text):
    lines = []
    while text not in (line := process.stdout.readline()):
        assert line, lines
        lines.append(line)
    return "".join([*lines, line])


def test_a_silent_wait_shows_where_it_is_and_an_interrupt_what_is_known(lab):
    source = program(top="def test_sends():\n    run(lambda: 0)\ndef test_waits():\n    time.sleep(600)")
    lab.write("test_it.py", source)
    process = lab.start("check", *SPAWN, "--", sys.executable, "-m", "pytest", "-p", "no:cacheprovider")
    shown = lines_until(process, "test_it.py:")
    shown += lines_until(process, "main in test_waits()")
    assert all(text in shown for text in ("test 2: test_it.py::test_waits", "nothing has happened for"))
    process.send_signal(signal.SIGINT)
    run = lab.finish(process)
    assert (run.status, run.cell()["cause"]) == (130, "local-object")
    assert all(
        text in run.stdout for text in ("Stopped at: spawn", "Interrupted. By then", "Process._target")
    )
    lab.assert_nothing_left()


def test_a_notebooks_finding_is_at_its_cell(lab):
    sources = [
        "import multiprocessing, threading",
        "print('before')\nmultiprocessing.Pool(1, id, (threading.Lock(),))",
    ]
    cells = [
        {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}
        for source in sources
    ]
    document = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    notebook = lab.write("work/demo.ipynb", json.dumps(document).encode("utf-16"))
    saved = notebook.read_bytes()
    run = lab("check", *SPAWN, "--", "work/demo.ipynb")
    (finding,) = run.cell()["findings"]
    place = [finding["location"][name] for name in ("file", "cell", "line")]
    assert (finding["signature"], place) == ("lock", ["work/demo.ipynb", 2, 2])
    assert (run.cell()["stdout"], notebook.read_bytes()) == ("before\n", saved)


@pytest.mark.parametrize(
    ("text", "said"), [('{"cells": [', "demo.ipynb:1: is cut off"), ("[]", "not a notebook")]
)
def test_a_damaged_notebook_gets_one_message(lab, text, said):
    run = lab("check", "--", lab.write("demo.ipynb", text).name)
    assert (run.status, said in run.stderr) == (2, True)
