"""A cause is proved by changing one thing, and a suspect that a control clears is not named."""

import sys

import pytest
from programs import program, run_table
from support import SPAWN, needs_linux

pytestmark = [pytest.mark.lengthy, needs_linux]

FORK_AND_SPAWN = ("--start-method", "fork", *SPAWN)
# The child reads it too, and it differs too.
HARMLESS = "NOTE = 'quiet'\n", "len(NOTE)\n", "NOTE = 'loud'\n"

# The module's top, the child's work and the parent's change; then the names that are to blame.
LOST = {
    "global": ("RATE = 1", "print(RATE)", "RATE = 2", ["RATE"]),
    "crash": ("TABLE = None", "TABLE['a']", "TABLE = {'a': 1}", ["TABLE"]),
    "defined later": ("", "print(LATE)", "LATE = 1", ["LATE"]),
    "two": ("A = B = 1", "print(A, B)", "A = B = 2", ["A", "B"]),
    "one key": ("O = {'a': 1, 'b': 1}", "print(O['a']), O['b']", "O.update(a=2, b=2)", ["O['a']"]),
    "class": ("class S: tax = tip = 0", "print(S.tax), S.tip", "S.tax = S.tip = 7", ["S.tax"]),
    "slot": ("class S: __slots__ = ('n',)\ns = S()\ns.n = 0", "print(s.n)", "s.n = 1", ["s.n"]),
    "list": ("KINDS = ['a']", "print(KINDS)", "KINDS.append('b')", ["KINDS"]),
    "patch": (
        "",
        "print(socket.gethostname() == 'x')",
        "socket.gethostname = lambda: 'x'",
        ["socket.gethostname"],
    ),
    "setting": (
        "import decimal",
        "print(decimal.Decimal(1) / 3)",
        "decimal.getcontext().prec = 3",
        ["the decimal context"],
    ),
    "made anew": (
        "import sqlite3\nDB = sqlite3.connect(':memory:')\nDB.execute('create table t(a)')",
        "print(DB.execute('select * from t').fetchall())",
        "DB.execute('insert into t values (1)')",
        ["DB"],
    ),
    "either of two": ("A = B = None", "assert A or B", "A = B = 1", ["A", "B"]),
    "random in the parent": ("ID = None", "print(ID)", "ID = os.urandom(8).hex()", ["ID"]),
    "beside a cache that a fresh child fills": (
        "KIND, ICONS, LOADED = None, {}, []\ndef icons():\n"
        "    if not LOADED: ICONS.update(a=1), LOADED.append(1)\n    return ICONS",
        "icons()[KIND]",
        "KIND = 'a'\nicons()",
        ["KIND"],
    ),
    "out of sight": (
        "import mimetypes\nmimetypes.init()",
        "print(getattr(sys.modules['mime' + 'types'], 'guess_' + 'type')('a.zzz'))",
        "mimetypes.add_type('text/zzz', '.zzz')",
        None,
    ),
}


def with_a_harmless_variable(top, work, change):
    return program(HARMLESS[0] + top, HARMLESS[1] + work, f"{HARMLESS[2]}{change}\nrun(work)")


def names(finding):
    return [one["name"] for one in finding["inherited"]]


def test_the_guilty_state_is_proved_and_the_harmless_is_left_out(lab):
    programs = {name: with_a_harmless_variable(*case[:3]) for name, case in LOST.items()}
    cells = run_table(lab, programs, *FORK_AND_SPAWN)
    for name, (*_, guilty) in LOST.items():
        (cause,) = [one for one in cells[name, "spawn"]["findings"] if one["role"] == "cause"]
        assert cause["signature"] == "state-not-inherited", name
        assert cause["proved_by"] and not cause["likely"], name
        if guilty:
            # A key is the program's data, which no file gets.
            assert [one.partition("[")[0] for one in names(cause)] == [
                one.partition("[")[0] for one in guilty
            ]
        else:
            assert all(one.startswith("mimetypes.") for one in names(cause))


def test_a_suspect_that_is_cleared_is_not_blamed(lab):
    source = with_a_harmless_variable("", "assert __name__ == '__main__'", "")
    (cause, *_) = lab.check(source, *FORK_AND_SPAWN).cell()["findings"]
    assert (cause["signature"], names(cause)) == ("unexplained-difference", [])


def test_timing_is_tried_before_state(lab):
    wait = "done = mp.Event()\nmp.Process(target=work, args=(done,)).start()\nassert done.wait(0.5)"
    source = program("time.sleep(1)\n" + HARMLESS[0], HARMLESS[1] + "given[0].set()", HARMLESS[2] + wait)
    cause = lab.check(source, *FORK_AND_SPAWN).cell()["findings"][0]
    assert cause["signature"] == "slow-start" and "as slow" in cause["proved_by"]


@pytest.mark.parametrize(
    ("options", "why"), [(SPAWN, "no run gets past"), ((*FORK_AND_SPAWN, "--network"), "open")]
)
def test_a_cause_that_no_control_can_test_is_only_likely(lab, options, why):
    run = lab.check(with_a_harmless_variable(*LOST["crash"][:3]), *options)
    cause = run.cell()["findings"][0]
    assert why in cause["likely"] and not cause["proved_by"] and "Likely cause" in run.stdout
    assert not any("reset" in name for cell in run.cells for step in cell["reasons"] for name in step["runs"])


def test_what_unpickling_needs_is_found(lab):
    lab.write(
        "units.py",
        """
        KNOWN = {}
        def find(name):
            return KNOWN[name]
        class Unit:
            def __reduce__(self):
                return find, ("crate",)
    """,
    )
    source = program(
        "import units", "pass", "units.KNOWN['crate'] = units.Unit()\nrun(work, units.KNOWN['crate'])"
    )
    cause = lab.check(source, *FORK_AND_SPAWN).cell()["findings"][0]
    assert (cause["signature"], cause["globals"]) == ("state-not-inherited", ["units.KNOWN"]) and cause[
        "proved_by"
    ]


NATIVE = "import ctypes\nlibc = ctypes.CDLL(None)\n"
SHARED = {
    "file of native code": program(
        NATIVE + "def first():\n    text = ctypes.create_string_buffer(6)\n"
        "    libc.read(handle.value, text, 6)\n    return text.value\n"
        "handle = ctypes.c_int(libc.open(__file__.encode(), 0))",
        "print(first())",
        "run(work)\nrun(work)",
    ),
    "pipe to a subprocess": program(
        "import subprocess",
        "given[0].wait()",
        "cat = subprocess.Popen(['cat'], stdin=subprocess.PIPE)\ndone = mp.Event()\n"
        "mp.Process(target=work, args=(done,), daemon=True).start()\ncat.stdin.close()\ncat.wait(1)",
    ),
    "lock on a file": program(
        "import fcntl",
        "given[0].wait()",
        "held, done = open('lock', 'w'), mp.Event()\nfcntl.flock(held, fcntl.LOCK_EX)\n"
        "mp.Process(target=work, args=(done,), daemon=True).start()\ntime.sleep(0.5)\nheld.close()\n"
        "fcntl.flock(open('lock', 'w'), fcntl.LOCK_EX | fcntl.LOCK_NB)",
    ),
    "inherited flag": program("BUSY = False", "assert not BUSY", "BUSY = True\nrun(work)"),
    "wake-up socket": program(
        "import asyncio, signal\n"
        "async def main():\n"
        "    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, print, 'the parent is told to stop')\n"
        "    ready = mp.Event()\n"
        "    child = mp.Process(target=work, args=(ready,))\n"
        "    child.start(), ready.wait(), child.terminate(), child.join()\n"
        "    await asyncio.sleep(0.1)",
        "given[0].set(), time.sleep(0.5)",
        "asyncio.run(main())",
    ),
}


def test_what_a_fork_shares_is_proved_and_put_on_fork(lab):
    cells = run_table(lab, SHARED, *FORK_AND_SPAWN)
    for name, word in zip(SHARED, (".py", "cat", "held", "BUSY", "wake-up socket"), strict=True):
        cause = cells[name.replace("-", " "), "fork"]["findings"][0]
        assert cause["signature"] == "shared-after-fork" and cause["proved_by"], name
        assert word in names(cause)[0] and cells[name.replace("-", " "), "spawn"]["outcome"] == "pass"


def test_a_number_is_no_descriptor_unless_it_is_used_as_one(lab):
    source = program(
        "import fcntl\nTRIES = 3", "fcntl.flock, os.read, print(TRIES)", "held = open(__file__)\nrun(work)"
    )
    run = lab.check(source, *FORK_AND_SPAWN)
    assert (run.status, run.cell()["hazards"]) == (0, [])


def test_a_value_that_each_import_makes_is_blamed_on_neither_side(lab):
    source = program(
        "PID = os.getpid()", "open(f'part-{PID}', 'w')", "run(work), run(work)\nprint(len(os.listdir()))"
    )
    run = lab.check(source, *FORK_AND_SPAWN)
    assert run.cell()["findings"][0]["globals"] == ["PID"] and "nothing shows which is right" in run.stdout


SEES_THE_PROBE = "assert not hasattr(mp.Process.start, '__wrapped__')"


def test_a_script_that_only_the_probe_fails_is_judged_without_it(lab):
    run = lab.check(program(main=f"run(work)\n{SEES_THE_PROBE}"), *FORK_AND_SPAWN)
    assert run.status == 0 and "spawnlab is at fault" in run.stdout


def test_a_childs_crash_is_not_excused_with_a_failure_that_the_probe_caused(lab):
    run = lab.check(program("N = 0", "1 / N", f"N = 1\nrun(work)\n{SEES_THE_PROBE}"), *FORK_AND_SPAWN)
    assert run.verdicts() == {"fork": ("pass", None), "spawn": ("fail", "state-not-inherited")}


def test_a_test_that_only_the_probe_fails_keeps_its_real_failure(lab):
    lab.write(
        "test_it.py",
        f"""
        import multiprocessing as mp
        def test_healthy():
            {SEES_THE_PROBE}
        def test_closure():
            {SEES_THE_PROBE}
            mp.Process(target=lambda: None).start()
        def test_wrong():
            assert 1 + 1 == 3
    """,
    )
    run = lab("check", *FORK_AND_SPAWN, "--", sys.executable, "-m", "pytest")
    outcomes = {cell["start_method"]: [test["outcome"] for test in cell["tests"]] for cell in run.cells}
    assert outcomes == {"fork": ["pass", "fail"], "spawn": ["fail", "fail"]}
    assert "spawnlab is at fault" in run.stdout and "assert (1 + 1) == 3" in run.stdout


def test_the_probe_calls_nothing_that_a_test_has_replaced(lab):
    guard = """
import builtins, types
def forbid(owner, name):
    original = getattr(owner, name)
    def guard(*args, **kwargs):
        frame = sys._getframe(1)
        while frame.f_globals['__name__'] in ('os', 'posixpath', 'genericpath', __name__) and frame.f_back:
            frame = frame.f_back
        if frame.f_globals['__name__'].startswith('_spawnlab') and frame.f_code.co_name not in ('kill', 'wait'):
            raise SystemError(name)
        return original(*args, **kwargs)
    setattr(owner, name, guard)
for owner in (os, os.path):
    for name, value in list(vars(owner).items()):
        if isinstance(value, (types.FunctionType, types.BuiltinFunctionType)) and not name.startswith('_'):
            forbid(owner, name)
forbid(builtins, 'open')
"""
    run = lab.check(
        program(guard, main="held = socket.socketpair(), open(__file__)\nrun(work)\nmp.Pool(1).map(abs, [1])")
    )
    assert run.status == 0 and "at fault" not in run.stdout


def test_an_orphan_is_reaped_at_once(lab):
    main = """
import subprocess
orphan = int(subprocess.check_output('sleep 0.1 > /dev/null & echo $!', shell=True))
while os.path.exists(f'/proc/{orphan}'): time.sleep(0.02)
run(work)"""
    assert lab.check(program(main=main), *SPAWN).status == 0


def test_the_probe_loads_in_a_subinterpreter(lab):
    source = "from concurrent.futures import InterpreterPoolExecutor as Pool\nprint(Pool().submit(abs, -1).result())"
    lab.write("program.py", program(main=f"run(work)\n{source}"))
    run = lab("check", "--on", "local:3.14", *SPAWN, "--", "python", "program.py")
    assert run.status == 0 and "at fault" not in run.stdout


def test_a_test_of_the_default_is_no_failure_but_code_that_needs_fork_is(lab):
    lab.write(
        "library.py", "import multiprocessing\ndef go(): assert multiprocessing.get_start_method() == 'fork'"
    )
    lab.write(
        "test_it.py",
        """
        import multiprocessing, library
        def test_default():
            assert multiprocessing.get_start_method() == "fork"
        def test_library():
            library.go()
        def test_passes_the_answer_on():
            assert str.startswith(multiprocessing.get_start_method(), "f")
    """,
    )
    run = lab("check", *FORK_AND_SPAWN, "--", sys.executable, "-m", "pytest")
    assert [test["outcome"] for test in run.cell()["tests"]] == ["not-run", "fail", "fail"]
    assert run.cell()["cause"] == "start-method-unavailable"


COUNTS_ITS_PROCESSES = """
import multiprocessing as mp, psutil, time
def branch():
    mp.Process(target=time.sleep, args=(20,)).start()
if __name__ == "__main__":
    # Slow forks give too few. Under spawn, the resource tracker makes it one too many.
    forks = mp.get_start_method() == "fork"
    mp.Process(target=branch).start()
    time.sleep(0.7 if forks else 5)
    found = psutil.Process().children(recursive=True)
    for one in found:
        one.terminate()
    assert len(found) == 2, f"{len(found)} != 2"
time.sleep(1 if __name__ == "__mp_main__" else 0)
"""


@pytest.mark.lengthy
def test_a_slow_control_proves_nothing_if_it_fails_with_another_count(lab):
    assert lab.check(COUNTS_ITS_PROCESSES, *FORK_AND_SPAWN).cell()["cause"] == "helper-process"


def test_what_only_forkserver_breaks_is_put_down_to_its_server(lab):
    source = program(
        "import os", "assert os.getppid() == given[0]", "mp.Process(target=work, args=(os.getpid(),)).start()"
    )
    assert "real parent" in lab.check(source).cell("forkserver")["findings"][0]["advice"][0]["text"]
