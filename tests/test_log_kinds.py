"""What a log proves, what it only suggests, and the look-alikes that must be left alone."""

import json
import random

import pytest
from damage import DAMAGES
from tracebacks import (
    GENERATOR,
    GET,
    LIB,
    LINUX,
    LOAD,
    LOST,
    OWN,
    SPAWN_MAIN,
    START,
    TASK,
    bootstrap,
    found,
    in_child,
    traceback,
)

from spawnlab.diagnosis.engine import Error, with_marks
from spawnlab.diagnosis.logs.diagnose import diagnose_log
from spawnlab.diagnosis.logs.excerpts import WHOLE, readable_text
from spawnlab.diagnosis.signatures import signature_data

MAC = "/opt/homebrew/lib/python3.11/"
NEW_LINUX = "/usr/lib/python3.14/"
PYTHON_2 = "C:\\Python27\\lib\\"
IMPORTING = [SPAWN_MAIN, (LIB + "multiprocessing\\spawn.py", "_fixup_main_from_path", "runpy.run_path(path,")]
NO_NAME = "NameError: name 'TABLE' is not defined"
NONE = "AttributeError: 'NoneType' object has no attribute 'lookup'"
BAD_MAC = "ssl.SSLError: [SSL: DECRYPTION_FAILED_OR_BAD_RECORD_MAC] decryption failed or bad record mac"
BAD_CRC = "zipfile.BadZipFile: Bad CRC-32 for file 'a.npy'"
BAD_DESCRIPTOR = "OSError: [Errno 9] Bad file descriptor"
CELERY_TASK = ("/v/site-packages/celery/app/trace.py", "trace_task", "R = retval = fun(*args, **kwargs)")
LOKY_TASK = ("/v/site-packages/loky/process_executor.py", "_process_worker", "r = call_item()")
SEMLOCK = (LINUX + "multiprocessing/synchronize.py", "__init__", "sl = _multiprocessing.SemLock(")
HANDLER = ("/var/task/handler.py", "handle", "pool = Pool()")
NO_CLASS = "AttributeError: Can't get attribute 'Net' on <module '__main__' from 'fit.py'>"
FORK_NOTICE = "tokenizers: The current process just got forked, after parallelism has already been used.\n"
CHAIN = "\nThe above exception was the direct cause of the following exception:\n\n"
POOL_BROKE = traceback("BrokenProcessPool: A process in the process pool was terminated abruptly", OWN)
FAILED_INITIALIZER = "Exception in initializer:\n" + traceback(
    "KeyError: 'region'",
    (LINUX + "concurrent/futures/process.py", "_process_worker", "initializer(*initargs)"),
    ("job.py", "prepare", "zone = options['region']"),
)


def cut(*frames):
    return traceback("", *frames).rstrip()


def as_lambda_returns_it(message, kind, *frames):
    stack = [traceback("", frame).split("\n", 1)[1][:-1] for frame in frames]
    return {"errorMessage": message, "errorType": kind, "requestId": "", "stackTrace": stack}


def remote(error, source):
    worker = traceback(error, TASK, ("job.py", "work", source))
    return f'multiprocessing.pool.RemoteTraceback:\n"""\n{worker}"""\n{CHAIN}{traceback(error, OWN, GET)}'


NO_SEMAPHORE = as_lambda_returns_it(
    "[Errno 2] No such file or directory", "FileNotFoundError", HANDLER, SEMLOCK
)

PROVED = {
    "a socket's path, quoted beside workers": (
        "With num_workers=2:\n\nOSError: AF_UNIX path too long",
        "socket-path-too-long",
    ),
    "an error above its traceback": (
        "[ERROR] PermissionError: [Errno 13] Permission denied\n" + cut(HANDLER, SEMLOCK),
        "shared-memory",
    ),
    "a function's record of its error": (json.dumps(NO_SEMAPHORE), "shared-memory"),
    "the same, indented": (json.dumps(NO_SEMAPHORE, indent=2), "shared-memory"),
    "a tracker that has no semaphores": (
        "UserWarning: resource_tracker: '/mp-1': [Errno 38] Function not implemented",
        "shared-memory",
    ),
    "cut where a child's import makes a Manager": (
        cut(*LOAD, OWN, (LIB + "multiprocessing\\context.py", "Manager", "m.start()")),
        "missing-main-guard",
    ),
    "a frozen program that reads its own arguments": (
        traceback("ValueError: invalid literal for int() with base 10: '--multiprocessing-fork'", OWN),
        "frozen-without-freeze-support",
    ),
    "a quoted error beside code that saves and starts workers": (
        f"torch.save(net, path)\nPool(2).map(score, nets)\n\n{NO_CLASS}",
        "main-not-importable",
    ),
    "cut in the guard's check": (
        cut((LIB + "multiprocessing\\spawn.py", "_check_not_importing_main", "raise RuntimeError('''")),
        "missing-main-guard",
    ),
    "cut where an importing child starts another": (cut(*IMPORTING, OWN, START[1]), "missing-main-guard"),
    "Python 2's guard, with no message": (
        traceback("RuntimeError:", (PYTHON_2 + "multiprocessing\\forking.py", "get_command_line", "''')")),
        "missing-main-guard",
    ),
    "cut at a line that spells the error out": (
        cut(
            (
                LINUX + "multiprocessing/context.py",
                "set",
                "raise RuntimeError('context has already been set')",
            )
        ),
        "start-method-already-set",
    ),
    "cut at an assertion": (
        cut((LINUX + "multiprocessing/process.py", "join", "assert mine, 'can only join a child process'")),
        "not-a-child",
    ),
    "cut in assert_spawning": (
        cut((LINUX + "multiprocessing/context.py", "assert_spawning", "raise RuntimeError(")),
        "inheritance-only",
    ),
    "cut in qsize": (
        cut((MAC + "multiprocessing/queues.py", "qsize", "return self._maxsize")),
        "qsize-unavailable",
    ),
    "cut at __spec__": (
        cut((LIB + "multiprocessing\\spawn.py", "f", 'name = getattr(main_module.__spec__, "name", None)')),
        "main-without-spec",
    ),
    "cut in the message": (traceback("AttributeError: Can't pickle local ob", *START), "local-object"),
    "a first line without its start": (
        'processing\\spawn.py", line 9, in spawn_main\n    source = open_it()\nOSError: [WinError 87] Falsch',
        "truncated-handoff",
    ),
    "redacted paths": (
        "File XXX, line 1, in spawn_main\n  exitcode = run(fd)\nModuleNotFoundError: No module named 'plug'",
        "child-import-error",
    ),
    "pytest's place below the error": (
        ">       sock.bind(address)\nE       OSError: AF_UNIX path too long\n\n"
        f"{LINUX}multiprocessing/util.py:60: OSError\n",
        "socket-path-too-long",
    ),
    "a listener's path among pytest's locals": (
        "E   OSError: AF_UNIX path too long\n\naddress = '/deep/pymp-x1/listener-y2'\n",
        "socket-path-too-long",
    ),
    "a frozen program's option parser": (
        "FATAL Flags parsing error: Unknown command line flag 'multiprocessing-fork'",
        "frozen-without-freeze-support",
    ),
    "a frozen program's positional argument": (
        "app.exe: error: argument count: invalid int value: 'parent_pid=812'",
        "frozen-without-freeze-support",
    ),
    "Celery without fork": (
        traceback(
            "ValueError: not enough values to unpack (expected 3, got 0)",
            (
                LIB + "site-packages\\celery\\app\\trace.py",
                "_fast_trace_task",
                "tasks, accept, hostname = _loc",
            ),
        ),
        "state-not-inherited",
    ),
    "a worker that cannot import its library": (
        POOL_BROKE + 'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n'
        "ModuleNotFoundError: No module named 'loky'\n",
        "child-import-error",
    ),
    "a loky worker's own traceback": (
        POOL_BROKE
        + "LokyProcess-2 failed with traceback:\n"
        + "-" * 20
        + "\n"
        + traceback(
            "ImportError: no such module",
            ("/v/loky/backend/popen_loky_posix.py", "<module>", "prepare(data)"),
        ),
        "child-import-error",
    ),
    "pytest's shortened summary": (
        "FAILED t.py::test_a - AttributeError: Can't pickle local o...",
        "local-object",
    ),
    "a future's repr": (
        "callback for <Future at 0x1f state=finished raised BrokenProcessPool>",
        "worker-died",
    ),
    "an editor's pop-up": (
        "Exception has occurred: TypeError\ncannot pickle 'generator' object\n",
        "generator",
    ),
    "a whole traceback beside a cut one": (cut(*START) + "\n" + GENERATOR, "generator"),
}

LIKELY = {
    "a name right under a worker's heading": (f"Process SpawnProcess-1:\n{NO_NAME}", "state-not-inherited"),
    "a name below frames that were left out": (
        f'Process SpawnProcess-1:\n...\n  File "job.py", line 3, in work\n    TABLE.lookup()\n{NO_NAME}',
        "state-not-inherited",
    ),
    "a name where only the prose gives the system": (
        "On my MacBook:\n\n" + in_child(NO_NAME, "TABLE.lookup()", "/opt/py/lib/python3.9/"),
        "state-not-inherited",
    ),
    "an empty registry": (
        in_child("KeyError: 'Tiles is not in the dataset registry'", "f()"),
        "state-not-inherited",
    ),
    "a descriptor given to open": (
        in_child(BAD_DESCRIPTOR, "out = open(end, 'w')"),
        "descriptor-not-inherited",
    ),
    "a socket's number": (
        in_child("OSError: [Errno 38] Socket operation on non-socket", "socket.socket(fileno=number)", MAC),
        "descriptor-not-inherited",
    ),
    "Python 3.12's warning, cut": (
        "DeprecationWarning: This process (pid=7) is multi-threaded, use of fo",
        "fork-unsafe-runtime",
    ),
    "cut at a semaphore": (cut(OWN, SEMLOCK), "shared-memory"),
    "cut at a queue's lock on Lambda": (
        cut(HANDLER, (LINUX + "multiprocessing/queues.py", "__init__", "self._rlock = ctx.Lock()")),
        "shared-memory",
    ),
    "Lambda's error for a semaphore": (
        traceback("OSError: [Errno 38] Function not implemented", HANDLER),
        "shared-memory",
    ),
    "cut where a worker reads its task": (
        cut(
            (LIB + "multiprocessing\\pool.py", "worker", "task = get()"),
            (LIB + "multiprocessing\\queues.py", "get", "return _ForkingPickler.loads(res)"),
        ),
        "main-not-importable",
    ),
    "Python 3.14's notes without their error": (
        "when serializing tuple item 0\nwhen serializing multiprocessing.context.Process state\n",
        "unpicklable-object",
    ),
    "None as a call's arguments": (
        in_child("TypeError: f() argument after ** must be a mapping, not NoneType", "f(**OPTIONS)"),
        "state-not-inherited",
    ),
    "None as a lock": (in_child("AttributeError: __enter__", "with GUARD:"), "state-not-inherited"),
    "a name in a Manager's server": (
        f"RemoteError:\n{'-' * 30}\n"
        + traceback(NO_NAME, (LIB + "multiprocessing\\managers.py", "create", "f()")),
        "state-not-inherited",
    ),
    "Django, quoted beside multiprocessing": (
        "With the multiprocessing backend:\n\nAppRegistryNotReady: Apps aren't loaded yet.",
        "state-not-inherited",
    ),
    "Celery, quoted beside its command": (
        "celery -A shop worker\n\nValueError: not enough values to unpack (expected 3, got 0)",
        "state-not-inherited",
    ),
    "a queue's subclass, quoted": (
        "Under the spawn start method:\n\nAttributeError: 'CountingQueue' object has no attribute 'size'",
        "attribute-lost-in-pickle",
    ),
    "qsize, quoted": ("jobs.qsize() gives\n\nNotImplementedError\n", "qsize-unavailable"),
    "TLS, quoted beside a forking server": (f"Only under gunicorn:\n\n{BAD_MAC}", "shared-after-fork"),
    "TLS in the parent": (
        "from multiprocessing import Pool\n\n" + traceback(BAD_MAC, ("/home/a/get.py", "f", "get(url)")),
        "shared-after-fork",
    ),
    "an archive, quoted beside workers": (f"With num_workers=4:\n\n{BAD_CRC}", "shared-after-fork"),
    "a library's notice of a fork": (FORK_NOTICE, "fork-unsafe-runtime"),
    "cut in dump": (LOST + cut(OWN, *START), "unpicklable-object"),
    "cut in Python 2's pickler": (
        cut(
            (PYTHON_2 + "multiprocessing\\forking.py", "dump", "ForkingPickler(file, protocol).dump(obj)"),
            (PYTHON_2 + "pickle.py", "save_dict", "self._batch_setitems(obj.iteritems())"),
        ),
        "unpicklable-object",
    ),
    "cut in the main module": (cut(*IMPORTING, OWN), "missing-main-guard"),
    "cut in an import": (cut(*IMPORTING, ("a.py", "<module>", "import heavy")), "child-import-error"),
    "cut before the module's name": (
        traceback("AttributeError: Can't get attribute 'work' on <mod", *LOAD),
        "main-not-importable",
    ),
    "a name on Windows": (in_child(NO_NAME, "TABLE.lookup()"), "state-not-inherited"),
    "a name on macOS": (in_child(NO_NAME, "TABLE.lookup()", MAC), "state-not-inherited"),
    "a name on Python 3.14": (in_child(NO_NAME, "TABLE.lookup()", NEW_LINUX), "state-not-inherited"),
    "a name in Python 2's words, from the parent": (
        traceback("NameError: global name 'TABLE' is not defined", OWN, GET),
        "state-not-inherited",
    ),
    "None in a spawned process": (
        in_child(NONE, "TABLE.lookup()", LINUX, "SpawnProcess-1"),
        "state-not-inherited",
    ),
    "None in a task": (
        remote("TypeError: 'NoneType' object is not subscriptable", "return TABLE[key]"),
        "state-not-inherited",
    ),
    "None, while a second worker's traceback begins": (
        cut(*bootstrap(LIB), ("job.py", "work", "TABLE.lookup()"))
        + "\n"
        + traceback(NONE, bootstrap(LIB)[0]),
        "state-not-inherited",
    ),
    "Django": (
        in_child("django.core.exceptions.AppRegistryNotReady: Apps aren't loaded yet.", "load()"),
        "state-not-inherited",
    ),
    "Django's settings": (
        remote("ImproperlyConfigured: Requested setting X, but settings are not configured.", "settings.X"),
        "state-not-inherited",
    ),
    "Django's settings under loky": (
        traceback("ImproperlyConfigured: Requested setting X, but settings are not configured.", LOKY_TASK),
        "state-not-inherited",
    ),
    "cut where Django checks its set-up": (
        cut(*LOAD, ("/v/site-packages/django/apps/registry.py", "get_containing_app_config", "self.check()")),
        "state-not-inherited",
    ),
    "cut where the fork server binds": (
        cut((NEW_LINUX + "multiprocessing/forkserver.py", "ensure_running", "listener.bind(address)")),
        "socket-path-too-long",
    ),
    "libpq in a Celery task's one-line report": (
        f"Task shop.bill[{'0' * 36}] raised unexpected: DatabaseError('error with no message from the libpq')",
        "shared-after-fork",
    ),
    "absl": (
        in_child(
            "UnparsedFlagAccessError: Trying to access flag --n before flags were parsed.", "FLAGS.n", MAC
        ),
        "state-not-inherited",
    ),
    "another framework": (
        in_child("RuntimeError: Default process group has not been initialized", "get_rank()"),
        "state-not-inherited",
    ),
    "a descriptor": (in_child(BAD_DESCRIPTOR, "os.write(number, data)", MAC), "descriptor-not-inherited"),
    "a queue's subclass": (
        in_child("AttributeError: 'CountingQueue' object has no attribute 'size'", "self.size.add(1)", MAC),
        "attribute-lost-in-pickle",
    ),
    "the fork server's environment": (
        in_child("KeyError: 'TOKEN_FILE'", "os.environ['TOKEN_FILE']", NEW_LINUX, "ForkServerProcess-1"),
        "stale-forkserver",
    ),
    "TLS": (in_child(BAD_MAC, "session.get(url)", LINUX), "shared-after-fork"),
    "TLS, handled in the child": (
        traceback(BAD_MAC, ("db.py", "ask", "send()"))
        + CHAIN
        + traceback("db.QueryFailed: no answer", *bootstrap(LINUX)),
        "shared-after-fork",
    ),
    "a database's protocol in Celery": (
        traceback("pymysql.err.InternalError: Packet sequence number wrong - got 4 expected 1", CELERY_TASK),
        "shared-after-fork",
    ),
    "an archive": (in_child(BAD_CRC, "archive.read(name)", LINUX), "shared-after-fork"),
    "Python 3.12's warning, wrapped": (
        f"{LINUX}multiprocessing/popen_fork.py:66:\n  DeprecationWarning: This process (pid=7) is multi-threaded,\n"
        "  use of fork() may lead\n       to deadlocks in the child.\n",
        "fork-unsafe-runtime",
    ),
    "a Celery worker's unknown error": (
        traceback(
            "KeyError: 'region'",
            ("/v/site-packages/billiard/pool.py", "after_fork", "self.initializer()"),
            OWN,
        )
        + "WorkerLostError: Worker exited prematurely: exitcode 1.",
        "ordinary-error",
    ),
    "a worker's unknown error before its pool's report": (FAILED_INITIALIZER + POOL_BROKE, "ordinary-error"),
}

LOOK_ALIKES = {
    "a quoted error beside code that loads a model": f"net = torch.load(path)\n\n{NO_CLASS}",
    "the summary of a test of pickling": "FAILED t.py::test_pickles - TypeError: cannot pickle 'generator' object",
    "a notice of a fork above another error": FORK_NOTICE + traceback("KeyError: 1", OWN),
    "TLS beside a pool of threads": f"from multiprocessing.dummy import Pool\n\n{BAD_MAC}",
    "TLS, quoted alone": BAD_MAC,
    "Django, quoted beside a server": "Under gunicorn:\n\nAppRegistryNotReady: Apps aren't loaded yet.",
    "a method that no Queue has": "multiprocessing\n\nAttributeError: 'Queue' object has no attribute 'task_done'",
    "an error that lists a child's command": traceback(
        "ValueError: ['python', '-c', 'spawn_main(pipe_handle=7)', '--multiprocessing-fork']", OWN
    ),
    "a GPU's error in a thread": traceback(
        "RuntimeError: CUDA error: initialization error",
        (LINUX + "concurrent/futures/thread.py", "run", "self.fn()"),
        (LINUX + "concurrent/futures/_base.py", "__get_result", "raise self._exception"),
    ),
    "an error above a traceback that has its own": "OSError: no log file\n"
    + traceback("KeyError: 1", OWN)
    + cut(("/home/a/job.py", "f", "shm_open(name)")),
    "a name under Linux's fork": in_child(NO_NAME, "TABLE.lookup()", LINUX),
    "a name under a fork on macOS": in_child(NO_NAME, "TABLE.lookup()", MAC, "ForkProcess-1"),
    "a name on an old macOS Python": in_child(NO_NAME, "f()", "/opt/homebrew/lib/python3.7/"),
    "a name in a pool of threads": traceback(NO_NAME, OWN, GET, TASK, ("job.py", "work", "TABLE.lookup()")),
    "a built-in of Python 2": in_child("NameError: name 'xrange' is not defined", "xrange(3)"),
    "a name under a reloading server": "Process SpawnProcess-1:\n"
    + traceback(
        NO_NAME, *bootstrap(LIB), ("site-packages/uvicorn/config.py", "load", "f()"), ("a.py", "f", "TABLE")
    ),
    "a Linux log beside Windows paths": "C:\\a C:\\b C:\\c C:\\d\n\n"
    + in_child(NONE, "TABLE.lookup()", LINUX),
    "the parent's own error after a task's": remote("KeyError: 1", "rows[1]") + traceback(NO_NAME, OWN),
    "None from a call": remote(NONE, "return find(key).lookup()"),
    "an image that was not read": remote(
        "AttributeError: 'NoneType' object has no attribute 'shape'", "im.shape"
    ),
    "None in the parent": traceback(NONE, OWN),
    "a closed socket in a child": in_child(BAD_DESCRIPTOR, "client.recv(10)", MAC),
    "a descriptor under fork": in_child(BAD_DESCRIPTOR, "os.write(number, data)", LINUX),
    "TLS with no worker": traceback(BAD_MAC, ("/home/a/get.py", "f", "session.get(url)")),
    "TLS on Windows": in_child(BAD_MAC, "session.get(url)"),
    "an idle connection in Celery": traceback(
        "OperationalError: (2006, 'MySQL server has gone away')", CELERY_TASK
    ),
    "a damaged archive under loky": traceback(BAD_CRC, LOKY_TASK),
    "a damaged archive": traceback(BAD_CRC, ("/home/a/unpack.py", "f", "archive.read(name)")),
    "somebody else's socket": traceback(
        "OSError: AF_UNIX path too long", ("serve.py", "f", "sock.bind(path)")
    ),
    "a process listing": "ann 812 python -c from multiprocessing.spawn import spawn_main --multiprocessing-fork",
    "cut in a plain pickle": cut(
        ("a.py", "f", "pickle.dump(x, file)"), (PYTHON_2 + "pickle.py", "save", "f(obj)")
    ),
    "cut in a task": cut(TASK, OWN),
    "code that calls the pickler": "I changed it to\n\n    ForkingPickler(file, protocol).dump(obj)\n",
    "a child's error with no death reported": FAILED_INITIALIZER,
}


@pytest.mark.parametrize("name", [*PROVED, *LIKELY])
def test_a_cause_is_named_as_surely_as_the_log_shows_it(name):
    log, expected = (PROVED | LIKELY)[name]
    first = diagnose_log(log).findings[0]
    assert (first.signature, bool(first.likely)) == (expected, name in LIKELY)


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_look_alike_is_left_alone(name):
    assert found(LOOK_ALIKES[name]) in ([], ["ordinary-error"])


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("In a child process:\n[xcb] Unknown request in queue while dequeuing", ["shared-after-fork"]),
        ("Two threads draw:\n[xcb] Unknown request in queue while dequeuing", []),
        ("E cuda_driver.cc:351] failed call to cuInit: CUDA_ERROR_NOT_INITIALIZED", ["gpu-after-fork"]),
        ("E cuda_driver.cc:351] failed call to cuInit: CUDA_ERROR_NO_DEVICE: no device", []),
        ("UserWarning: semaphore_tracker: There appear to be 3 leaked semaphores", ["import-side-effect"]),
        ("Killed\nUserWarning: resource_tracker: There appear to be 1 leaked semaphore objects", []),
        (
            "With multiprocessing:\nPermissionError: [WinError 32] The process cannot access the file: 'C:\\a.log'",
            ["import-side-effect"],
        ),
        ("PermissionError: [WinError 32] The process cannot access the file: 'C:\\a.log'", []),
        (
            'OperationalError: Commands out of sync\n"""\n\n'
            "The above exception was the direct cause of the following exception:\n",
            ["shared-after-fork"],
        ),
    ],
)
def test_a_message_with_no_frames_is_judged_by_what_surrounds_it(log, expected):
    assert found(log) == expected


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", ["a name on macOS", "None in a task", "a descriptor", "TLS", "an archive"])
def test_damage_keeps_a_likely_cause(name, damage):
    log, expected = LIKELY[name]
    damaged = DAMAGES[damage](log, random.Random(1))
    assert found(readable_text([damaged if isinstance(damaged, bytes) else damaged.encode()])) == [expected]


@pytest.mark.parametrize("name", ["a name on Windows", "None in a task", "Django", "TLS", "an archive"])
def test_a_likely_cause_is_found_deep_in_a_large_log(name):
    log, expected = LIKELY[name]
    filler = b"INFO batch 3456 took 0.12 s\n" * (WHOLE // 20)
    assert found(readable_text([filler, log.encode() + b"\n" + filler, filler])) == [expected]


def test_a_proved_cause_stands_before_a_likely_one():
    assert found(in_child(NO_NAME, "TABLE") + GENERATOR) == ["generator", "state-not-inherited"]


def test_a_pools_report_follows_its_workers_error():
    assert found(POOL_BROKE + FAILED_INITIALIZER) == ["ordinary-error", "worker-died"]


def test_a_killed_worker_is_not_explained_by_anothers_error():
    killed = "WorkerLostError: Worker exited prematurely: signal 9 (SIGKILL).\n"
    assert found(FAILED_INITIALIZER + killed) == ["worker-died"]


def test_a_dump_that_met_a_closed_pipe_is_no_pickling_failure():
    log = cut(OWN, *START) + "\n" + traceback("BrokenPipeError: [Errno 32] Broken pipe", OWN, *START)
    assert found(log) == ["broken-pipe"]


def test_a_semaphore_that_went_with_its_crashed_parent_is_no_cause():
    rebuild = (LINUX + "multiprocessing/synchronize.py", "__setstate__", "SemLock._rebuild(*state)")
    child = traceback("FileNotFoundError: [Errno 2] No such file or directory", *LOAD, rebuild)
    parent = traceback("KeyError: 1", OWN)
    assert (found(parent + child), found(child + parent)) == ([], ["shared-memory"])


def test_no_live_run_has_the_marks_of_a_logs_surroundings():
    error = with_marks(Error("TypeError", "torch.load(path) under gunicorn, with multiprocessing"))
    assert [mark for mark in error.marks if mark.startswith("beside-")] == []


def test_no_live_run_rests_on_a_guess():
    guesses = [match for match, _ in signature_data().matches if match.likely]
    assert guesses
    assert [match for match in guesses if "probed" not in match.unless] == []


def test_every_mark_that_a_rule_names_exists():
    data = signature_data()
    added = {"bare", "crossing", "probed", "cut", "orphaned", "fresh", "forked", "windows", "macos", "linux"}
    named = {mark for match, _ in data.matches for mark in match.needs | match.unless}
    named |= {mark for members in data.groups.values() for mark in members}
    assert named - {*data.marks, *data.groups, *added} == set()
