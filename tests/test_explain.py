import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tracebacks import GENERATOR, GET, LIB, LOCK, LOST, OWN, SPAWN_MAIN, START, TASK, found, traceback

from spawnlab.diagnosis.logs.excerpts import WHOLE, readable_text
from spawnlab.diagnosis.signatures import signatures

LOGS = {
    "cause and symptom": (LOST + GENERATOR, ["generator", "truncated-handoff"]),
    "repeats": (GENERATOR * 40, ["generator"]),
    "two causes": (GENERATOR + traceback(LOCK, *START), ["generator", "lock"]),
    "translated": (traceback("OSError: [WinError 87] 参数错误。", SPAWN_MAIN), ["truncated-handoff"]),
    "clean-up": (
        traceback(
            "AttributeError: 'NoneType' object has no attribute 'terminate'",
            (LIB + "multiprocessing\\process.py", "terminate", "self._popen.terminate()"),
        ),
        ["cleanup-after-failed-start"],
    ),
    "loky": (
        traceback(
            LOCK, ("/v/site-packages/joblib/externals/loky/backend/queues.py", "_feed", "obj_ = dumps(obj)")
        )
        + traceback("_pickle.PicklingError: Could not pickle the task to send it to the workers.", OWN),
        ["lock"],
    ),
    "python 2": (
        traceback(
            "PicklingError: Can't pickle <type 'instancemethod'>: attribute lookup __builtin__.instancemethod failed",
            ("/usr/lib/python2.7/multiprocessing/pool.py", "_handle_tasks", "put(task)"),
        ),
        ["unpicklable-object"],
    ),
    "standard input": (
        traceback(
            "FileNotFoundError: [Errno 2] No such file or directory: '/srv/<stdin>'",
            SPAWN_MAIN,
            (
                LIB + "multiprocessing\\spawn.py",
                "_fixup_main_from_path",
                "main_content = runpy.run_path(main_path,",
            ),
            (LIB + "runpy.py", "_get_code_from_file", "with io.open_code(decoded_path) as f:"),
        ),
        ["main-not-importable"],
    ),
    "no semaphores": (
        traceback(
            "OSError: [Errno 38] Function not implemented",
            (
                "/var/lang/lib/python3.9/multiprocessing/synchronize.py",
                "__init__",
                "sl = self._semlock = _multiprocessing.SemLock(",
            ),
        ),
        ["shared-memory"],
    ),
    "a child's missing global": (
        traceback("NameError: name 'DB' is not defined", TASK, OWN),
        ["state-not-inherited"],
    ),
    "python 2's main": (
        traceback(
            "AssertionError: __main__",
            (LIB + "multiprocessing\\forking.py", "prepare", "assert main_name not in sys.modules"),
        ),
        ["main-not-importable"],
    ),
    "a frozen program's missing module": (
        traceback(
            "ImportError: No module named '_ssl'",
            ("pyi_rth_multiprocessing.py", "<module>", "import multiprocessing"),
        ),
        [],
    ),
    "a copy in a celery task": (
        traceback(
            LOCK,
            ("/v/site-packages/celery/app/trace.py", "trace_task", "fun()"),
            (LIB + "copy.py", "deepcopy", "rv = reductor(4)"),
        ),
        [],
    ),
    "a quoted error and a whole one": (LOCK + "\n\n" + GENERATOR, ["generator", "lock"]),
    "a parent's typo": (traceback("NameError: name 'DB' is not defined", OWN), []),
    "a cache file": (
        traceback("EOFError: Ran out of input", ("app.py", "load", "return pickle.load(file)")),
        [],
    ),
    "a closed terminal": (
        traceback("BrokenPipeError: [Errno 32] Broken pipe", ("app.py", "show", "print(row)")),
        [],
    ),
    "a worker's closed terminal": (
        traceback("BrokenPipeError: [Errno 32] Broken pipe", TASK, ("a.py", "f", "print(1)")),
        ["ordinary-error"],
    ),
    "a bare EOFError": ("EOFError: Ran out of input", []),
    "plain pickle": (traceback(LOCK, ("app.py", "save", "pickle.dump(model, file)")), []),
    "a copy in a worker": (
        traceback(LOCK, TASK, (LIB + "copy.py", "deepcopy", "rv = reductor(4)")) + traceback(LOCK, OWN, GET),
        ["ordinary-error"],
    ),
    "a saved model": (
        traceback(
            "AttributeError: Can't get attribute 'Net' on <module '__main__' from 'a.py'>",
            ("a.py", "f", "torch.load(p)"),
        ),
        [],
    ),
    "echoed source": (
        traceback("KeyError: 1", ("app.py", "f", 'raise RuntimeError("context has already been set")')),
        [],
    ),
    "a test's source": (
        "    def test_it():\n        with pytest.raises(TypeError, match=\"cannot pickle 'generator' object\"):\n"
        "            # TypeError: cannot pickle '_thread.lock' object\n"
        ">           go()\nE           Failed: DID NOT RAISE\n",
        [],
    ),
    "empty": ("", []),
}


@pytest.mark.parametrize("name", LOGS)
def test_logs(name):
    log, expected = LOGS[name]
    assert found(log) == expected


@pytest.mark.parametrize(
    ("name", "line"), [(one.id, line) for one in signatures().values() for line in one.examples]
)
def test_each_example_is_recognised_alone_and_deep_in_a_large_log(name, line):
    assert found(line) == [name]
    filler = b"INFO worker 12 finished batch 3456 in 0.12 s\n" * (WHOLE // 40)
    assert found(readable_text([filler, line.encode() + b"\n\n" + filler, filler])) == [name]


def test_an_endless_line_is_cut_down():
    text = readable_text([b"x" * 2**20] * 5 + [b" " + LOCK.encode() + b" " + b"y" * 2**20] * 2)
    assert (found(text), len(text) < WHOLE) == (["lock"], True)


def test_the_command_gives_cause_place_platform_and_fix(lab):
    run = lab("explain", lab.write("log.txt", (GENERATOR + LOST).encode("utf-16")))
    expected = [
        "Windows, Python 3.8, spawn",
        "Cause: generator",
        "pump.py:7 (feeder)",
        "fix",
        "Symptom: truncated-handoff",
    ]
    places = [run.stdout.index(text) for text in expected]
    assert (run.status, places) == (0, sorted(places))
    assert lab("explain", "--markdown", stdin=GENERATOR).stdout.count("```") == 2


def test_a_lone_symptom_has_no_cause(lab):
    run = lab("explain", "-", "--json", stdin=LOST)
    answer = json.loads(run.stdout)
    assert (run.status, answer["format"], answer["cause"], answer["findings"][0]["role"]) == (
        0,
        1,
        None,
        "symptom",
    )
    assert "likely" in lab("explain", stdin=LOST).stdout


def test_nothing_recognised_is_exit_1(lab):
    assert lab("explain", stdin=LOGS["plain pickle"][0]).status == 1


def test_repro_writes_a_scenario_and_overwrites_nothing(lab):
    run = lab("explain", "--repro", "again", stdin=GENERATOR)
    assert "spawnlab run generator-arg --scenarios again" in run.stdout
    lab.write("again/generator-arg/fixed.py", "mine")
    assert lab("explain", "--repro", "again", stdin=GENERATOR).status == 2
    assert (
        "logs only"
        in lab("explain", "--repro", "gpu", stdin=signatures()["gpu-after-fork"].examples[0]).stdout
    )


FRAGMENTS = [
    *GENERATOR.splitlines(True),
    'File "',
    "\\n",
    "\\ud800",
    "&#0;",
    "\x1b[",
    "E ",
    "> ",
    "\n",
    ":",
    "Error",
    "---> 1",
    "\0",
    "a.py:1",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=6), max_size=40))
def test_fuzzed_logs_never_crash_the_reader(pieces):
    assert set(found(readable_text([b"".join(pieces)]))) <= set(signatures())
