"""What `explain` says of a log: the quoted error, the platform and the advice."""

import json

import pytest
from tracebacks import GENERATOR, LINUX, LOCK, OWN, START, in_child, traceback

from spawnlab.diagnosis.logs.diagnose import diagnose_log
from spawnlab.reporting.logs import as_reply, for_terminal

GUARD = (
    "An attempt has been made to start a new process before the current process has finished its "
    "bootstrapping phase."
)
NO_LOCK = "cannot pickle '_thread.lock' object"
NO_SEMAPHORES = "ImportError: This platform lacks a functioning sem_open implementation"
LOST_NAME = in_child("NameError: name 'TABLE' is not defined", "TABLE")


def said(log):
    return " ".join(" ".join(for_terminal(diagnose_log(log))).split())


@pytest.mark.parametrize(
    ("printed", "quoted"),
    [
        (f"{LOCK}\n2031-01-02 03:04:05.6: W core/kernel.cc:16] step failed", NO_LOCK),
        (f"{LOCK}\nany help is welcome.", NO_LOCK),
        (f"{LOCK} which I have never seen before", NO_LOCK),
        (f"{LOCK}`", NO_LOCK),
        ("TypeError: cannot pickle\n'_thread.lock' object\nThanks", NO_LOCK),
        (
            f"{LOCK}\nwhen serializing dict item 'guard'\nThanks",
            f"{NO_LOCK} when serializing dict item 'guard'",
        ),
        ("OSError: [Errno 22] Invalid argument\nPS D:\\work> dir", "[Errno 22] Invalid argument"),
        ("OSError: [Errno 22] Invalid argument 2031-01-02 03:04:05 done", "[Errno 22] Invalid argument"),
        ("RuntimeError:\n    " + GUARD.replace("process has", "process\n    has") + "\n    Why?", GUARD),
        ("WorkerLostError('Worker exited prematurely: signal 9.')", "Worker exited prematurely: signal 9."),
    ],
)
def test_the_quoted_error_ends_where_the_error_ends(printed, quoted):
    assert diagnose_log(traceback(printed, *START)).findings[0].message == quoted


@pytest.mark.parametrize(
    ("eaten", "restored"),
    [
        ("Feed.start..fill", "Feed.start.<locals>.fill"),
        ("Feed.init..", "Feed.__init__.<locals>.<lambda>"),
        ("Feed.**init**.<locals>.fill", "Feed.__init__.<locals>.fill"),
        ("Feed.init.<locals>.fill", "Feed.init.<locals>.fill"),
        ("init..fill", "init.<locals>.fill"),
        ("load. locals .lambda", "load.<locals>.<lambda>"),
        ("load.<locals>.<lambda>", "load.<locals>.<lambda>"),
        ("..fill", None),
    ],
)
def test_a_name_that_markdown_ate_is_restored_or_left_out(eaten, restored):
    assert diagnose_log(f"AttributeError: Can't pickle local object '{eaten}'").findings[0].object == restored


def test_an_eaten_lambda_is_restored():
    finding = diagnose_log(
        "PicklingError: Can't pickle <function at 0x1f>: attribute lookup on main failed"
    ).findings[0]
    assert (
        finding.message
        == "Can't pickle <function <lambda> at 0x1f>: attribute lookup <lambda> on __main__ failed"
    )


@pytest.mark.parametrize(
    ("log", "shown"),
    [
        (GENERATOR + "ImportError: cannot import name 'ForkProcess'", ("windows", "3.8", "spawn")),
        ("C:\\a C:\\b C:\\c\nProcess ForkPoolWorker-1:\n" + LINUX, ("linux", "3.10", "fork")),
        ("C:\\a\nCannot re-initialize CUDA in forked subprocess", (None, None, "fork")),
        ("It fails on macOS.", ("macos", None, None)),
        ("It fails on macOS, but not on Ubuntu.", (None, None, None)),
        ("It works on Windows.\n" + LINUX, ("linux", "3.10", None)),
        ("My host is Windows.\n/opt/py/lib/python3.9/", (None, "3.9", None)),
        ("/mnt/c/Users/ann/job.py", ("linux", None, None)),
        ("It worked on Python 2.7, Python 2.7!\n" + LINUX, ("linux", "3.10", None)),
        ("Python 2.7\nProcess ForkServerProcess-1:", (None, None, "forkserver")),
        ("[03:04:05: ERROR/ForkPoolWorker-2] failed", (None, None, "fork")),
    ],
)
def test_the_platforms_facts_hold_together(log, shown):
    diagnosis = diagnose_log(log)
    assert (diagnosis.os, diagnosis.python, diagnosis.start_method) == shown


@pytest.mark.parametrize(
    ("log", "fitting", "unfitting"),
    [
        (
            traceback(NO_SEMAPHORES, ("/data/data/com.termux/files/a.py", "f", "g()")),
            "Android has no",
            "--shm-size",
        ),
        (traceback(NO_SEMAPHORES, ("/var/task/a.py", "f", "g()")), "Lambda has no", "--shm-size"),
        (NO_SEMAPHORES, "Use threads", "--shm-size"),
        (traceback("OSError: [WinError 1455] too small", OWN), "Enlarge the paging file", "--shm-size"),
        ("/home/a: RuntimeError: unable to write to file </torch_1_2>", "--shm-size", "nlarge the paging"),
        (traceback("ValueError: need at most 63 handles", OWN), "min(61", "ulimit"),
        (traceback("BrokenProcessPool: gone", OWN), "3221225477", "fork-unsafe-runtime"),
        (
            "Process 'ForkPoolWorker-2' pid:7 exited with 'signal 11'",
            "fork-unsafe-runtime",
            "missing-main-guard",
        ),
        (
            traceback("OSError: [Errno 38] No", ("/var/task/a.py", "f", "g()")),
            "Lambda has no",
            "spawnlab check",
        ),
        (in_child("AppRegistryNotReady: Apps aren't loaded yet.", "f()"), "django.setup()", "Pass the state"),
    ],
)
def test_advice_fits_the_platform_and_the_error(log, fitting, unfitting):
    assert (fitting in said(log), unfitting in said(log)) == (True, False)


def test_a_likely_cause_says_why_and_what_would_settle_it(lab):
    log = traceback("KeyError: 1", OWN) + LOST_NAME
    for words in (
        "Likely cause: state-not-inherited",
        "not forked",
        "WSL",
        "spawnlab check -- python main.py",
    ):
        assert words in said(log)
    assert "```sh\nspawnlab check -- python main.py\n```" in as_reply(diagnose_log(log))
    answer = json.loads(lab("explain", "--json", stdin=log).stdout)
    assert (answer["cause"], answer["check"]) == ("state-not-inherited", "spawnlab check -- python main.py")
    assert "not forked" in answer["findings"][0]["likely"]


@pytest.mark.parametrize("padding", ["", "   "])
def test_pytests_place_is_read_from_a_padded_line(padding):
    log = f">   pool.map(f, rows)\nE   BrokenProcessPool: gone\n\njob.py:12: BrokenProcessPool{padding}\n"
    place = diagnose_log(log).findings[0].location
    assert (place.file, place.line) == ("job.py", 12)


def test_the_place_is_not_in_a_package_of_the_standard_library():
    library = (LINUX + "email/parser.py", "parse", "wait()")
    assert (
        diagnose_log(traceback("BrokenProcessPool: gone", OWN, library)).findings[0].location.file == OWN[0]
    )


def test_a_proved_cause_needs_no_check():
    assert "spawnlab check" not in said(GENERATOR)


@pytest.mark.parametrize("file", ["a;b.py", "$(b).py", "-c.py", "a`b.py"])
def test_only_a_plain_name_from_a_log_goes_into_a_command(file):
    log = traceback("KeyError: 1", (file, "<module>", "f()")) + LOST_NAME
    assert diagnose_log(log).check == "spawnlab check -- COMMAND"


def test_an_unknown_error_is_only_called_unrecognised():
    text = said("store.Missing: no row 7\nWhat now?")
    assert "Its last error is not recognised: store.Missing: no row 7 To see" in text
    assert "nothing to do with" not in text


def test_an_error_that_a_worker_raised_is_called_the_programs_own():
    text = said(in_child("store.Missing: no row 7\nWhat now?", "f()", LINUX))
    assert (
        "Likely cause: ordinary-error. An error of the program's own error store.Missing: no row 7 likely"
        in text
    )


def test_an_empty_log_gets_no_advice():
    assert said("\n") == "No multiprocessing failure is recognised in this log."
