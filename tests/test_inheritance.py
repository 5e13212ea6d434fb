"""What a fresh child loses and what a forked one shares is named, with both values."""

import json

import pytest
from programs import inherited, program, run_table, table_with_values, verdict
from support import CATALOGUE, SPAWN, needs_fork, needs_linux

pytestmark = pytest.mark.lengthy

# The module's top, the child's work, the parent's change; then the name and a part of each side's value.
LOST = {
    "global": ("DRY = False", "DRY", "DRY = True", "DRY", "True", "False"),
    "item": ("OPTS = {'a': 1}", "OPTS['a']", "OPTS['a'] = 2", "OPTS['a']", "2", "1"),
    "registry": ("KINDS = []", "KINDS", "KINDS.append('csv')", "KINDS", "['csv']", "[]"),
    "class attribute": ("class Shop: tax = 0", "Shop.tax", "Shop.tax = 7", "Shop.tax", "7", "0"),
    "instance attribute": (
        "class Shop: pass\nshop = Shop()\nshop.tax = 0",
        "shop.tax",
        "shop.tax = 7",
        "shop.tax",
        "7",
        "0",
    ),
    "behind a call": ("N = 1\ndef inner(): return N", "inner()", "N = 2", "N", "2", "1"),
    "large": ("BIG = list(range(9999))", "BIG", "BIG[5000] = 0", "BIG", "9999 in all", "9999 in all"),
    "mock": (
        "",
        "socket.gethostname()",
        "mock.patch('socket.gethostname').start()",
        "socket.gethostname",
        "a mock",
        "built-in",
    ),
    "logging": (
        "",
        "logging.getLogger().info('')",
        "logging.basicConfig(level=10)",
        "logging of the root logger",
        "level DEBUG",
        "not set",
    ),
    "seed": ("RNG = random.Random()", "RNG.random()", "RNG.seed(1)", "RNG", "in state", "in state"),
    "patch kept in a variable": (
        "",
        "socket.gethostname()",
        "patcher = mock.patch.object(socket, 'gethostname'); patcher.start()",
        "socket.gethostname",
        "a mock",
        "built-in",
    ),
    "setting assigned through a call": (
        "import decimal",
        "decimal.Decimal(1) / 3",
        "decimal.getcontext().prec = 5",
        "the decimal context",
        "precision 5",
        "the default",
    ),
    "behind a library's bound method": (
        "import calendar",
        "calendar.monthcalendar(2000, 1)",
        "calendar.setfirstweekday(6)",
        "calendar.monthcalendar.__self__._firstweekday",
        "6",
        "0",
    ),
    "drawn at import": ("ID = os.urandom(8).hex()", "ID", "pass", "ID", "'", "'"),
    "hash seed": ("", "hash('key')", "pass", "the hash seed", "hash('a') is", "hash('a') is"),
    "shared value": ("SEEN = mp.Value('i')", "SEEN.value += 1", "pass", "SEEN", "its ", "of its own"),
}
KEPT = {
    "set at import": program("N = 2", "N"),
    "never read": program("N = 1", "pass", "N = 2\nrun(work)"),
    "set by an initializer": program(
        "N = 1\ndef prepare(n):\n    global N\n    N = n",
        "return N",
        "N = 2\nwith mp.Pool(1, prepare, (N,)) as pool: pool.apply(work)",
    ),
    "its own name": program("NAME = __name__", "NAME.strip()", "NAME.strip()\nrun(work)"),
    "cached": program(
        "import functools\n@functools.lru_cache()\ndef one(): return 1", "one()", "one()\nrun(work)"
    ),
    "a shared value that no child uses": program("SEEN = mp.Value('i')", "pass"),
    "hashed for a set": program("class Key:\n    def __hash__(self): return hash('k')", "{Key()}"),
    "a sentinel that stays at home": program("UNSET = object()", "given is UNSET", "run(work, object())"),
    "passed": program("N = 1", "given", "N = 2\nrun(work, N)"),
}


@pytest.mark.parametrize("where", ["3.6", "3.11", "3.14", "wine"])
def test_with_no_fork_cell_a_loss_is_a_hazard_with_both_values(lab, request, where):
    on = request.getfixturevalue("wine") if where == "wine" else f"local:{where}"
    losing = {
        name: program(top, work, f"{change}\nrun(work)") for name, (top, work, change, *_) in LOST.items()
    }
    cells = table_with_values(lab, losing | KEPT, on=[on], start_methods=["spawn"])
    assert {name: cell["reason"] for name, cell in cells.items() if cell["outcome"] == "error"} == {}
    assert {verdict(cells[name, "spawn"]) for name in KEPT} == {"pass"}
    assert "unsure" in {verdict(cells[name, "spawn"]) for name in LOST} <= {"pass", "unsure"}
    assert [name for name in KEPT if cells[name, "spawn"]["hazards"]] == []
    for case, (_, _, change, name, parent, child) in LOST.items():
        found = inherited(cells[case, "spawn"]["hazards"])
        assert list(found) == [name], case
        assert parent in found[name]["parent"] and child in found[name]["child"], found
        assert found[name]["parent"] != found[name]["child"]
        assert change == "pass" or found[name]["set_at"]["source"] == change, found


SERVER = """\
server = socket.socket()
server.bind(("127.0.0.1", 0))
server.listen()
line = socket.create_connection(server.getsockname())
def echo(peer):
    for data in iter(lambda: peer.recv(9), b""):
        time.sleep(0.2)
        peer.sendall(data)
threading.Thread(target=echo, args=(server.accept()[0],), daemon=True).start()
"""
DIRECT = "for _ in 'ab':\n    if not os.fork():\n        work()\n        os._exit(0)\n    os.wait()"
# The program, fork's verdict and the name. Spawn passes, or starts no process.
SHARED = {
    "socket": (
        program(SERVER, "line.sendall(b'child')", "run(work)\nline.sendall(b'own')\nprint(line.recv(3))"),
        "diverged shared-after-fork",
        "line",
    ),
    "write buffer": (
        program(
            "log = open('log', 'a')",
            "log.write('row\\n')\nlog.flush()",
            "log.write('head\\n')\nrun(work)\nlog.close()",
        ),
        "diverged shared-after-fork",
        "log",
    ),
    "buffer behind a writer": (
        program(
            "import csv\nlog = open('log', 'a')\nrows = csv.writer(log)",
            "rows.writerow('b')\nlog.flush()",
            "rows.writerow('a')\nrun(work)\nlog.close()",
        ),
        "diverged shared-after-fork",
        "log",
    ),
    "cached file": (
        program(
            "import functools\n@functools.lru_cache()\ndef table(): return open(__file__, 'rb', 0)",
            "table().seek(0, 2)",
            "table()\nrun(work)\nprint(table().read(6))",
        ),
        "diverged shared-after-fork",
        "table()",
    ),
    "generator": (
        program("RNG = random.Random()", "print(RNG.random())", "run(work)\nrun(work)"),
        "diverged duplicated-random-state",
        "RNG",
    ),
    "generator in a large object": (
        program(
            "class Kit: pass\nKIT = Kit()\nvars(KIT).update(dict.fromkeys(map(str, range(99))), rng=random.Random())",
            "print(KIT.rng.random())",
            "run(work)\nrun(work)",
        ),
        "diverged duplicated-random-state",
        "KIT.rng",
    ),
    "generator after a direct fork": (
        program("RNG = random.Random()", "print(RNG.random())", DIRECT),
        "diverged duplicated-random-state",
        "RNG",
    ),
    "lock": (
        program("GUARD = threading.Lock()", "GUARD.acquire()", "with GUARD: run(work)"),
        "hang deadlock",
        "GUARD",
    ),
}


@needs_linux
@pytest.mark.parametrize("python", ["3.6", "3.11", "3.14"])
def test_fork_takes_the_blame_for_what_it_shares(lab, python):
    # Python 3.6 does not tell of a direct fork.
    cases = {name: case for name, case in SHARED.items() if python != "3.6" or "direct" not in name}
    programs = {name: case[0] for name, case in cases.items()}
    cells = run_table(lab, programs, "--on", f"local:{python}", "--start-method", "fork", *SPAWN)
    for case, (_, expected, name) in cases.items():
        fork = cells[case, "fork"]
        assert (case, verdict(fork), list(inherited(fork["findings"]))) == (case, expected, [name])
        assert "direct" in case or verdict(cells[case, "spawn"]) == "pass", case


@needs_linux
def test_a_thread_that_reads_what_children_send_is_not_lost(lab):
    top = """
class Sink:
    queue, lines = None, []
    def drain(self):
        queue = self.queue
        self.lines.extend(iter(queue.get, None))
SINK = Sink()
"""
    main = "SINK.queue = mp.SimpleQueue()\nthread = threading.Thread(target=SINK.drain)\nthread.start()\n"
    main += "time.sleep(0.1)\nrun(work)\nSINK.queue.put(None)\nthread.join()\nprint(SINK.lines)"
    run = lab.check(program(top, "SINK.queue and SINK.queue.put(1)", main))
    assert [verdict(cell) for cell in run.cells[:2]] == ["pass", "diverged state-not-inherited"]


def test_numpys_global_generator_is_named(lab):
    source = program(
        "import numpy", "print(numpy.random.rand())", "numpy.random.rand()\nrun(work)\nrun(work)"
    )
    run = lab.check(source, "--with", "numpy")
    assert [verdict(cell) for cell in run.cells][:2] == ["diverged duplicated-random-state", "pass"]
    assert list(inherited(run.cell("fork")["findings"])) == ["numpy.random"]


@needs_linux
def test_a_native_crash_has_its_python_stack(lab):
    run = lab.check(program("import ctypes", "ctypes.string_at(0)"), "--start-method", "fork")
    (finding,) = run.cell("fork")["findings"]
    assert "SIGSEGV" in finding["message"]
    assert "ctypes.string_at(0)" in json.dumps(finding)


def test_an_attribute_whose_loss_would_raise_is_not_blamed_for_another_failure(lab):
    job = "class Job:\n    {}\n    def __init__(self): self.store = 1\n"
    job += "    def __reduce__(self): return object.__new__, (Job,)"
    work = "if len(given) > 1: print(given[0].store)\nraise ValueError('late')"
    bodies = {"plain": "pass", "slot": "__slots__ = ('store',)", "default": "store = 0"}
    programs = {name: program(job.format(body), work, "run(work, Job())") for name, body in bodies.items()}
    cells = run_table(lab, programs, *SPAWN)
    assert [cells[name, "spawn"]["cause"] for name in bodies] == [
        "ordinary-error",
        "ordinary-error",
        "attribute-lost-in-pickle",
    ]


@needs_fork
def test_what_crosses_in_part_is_named(lab):
    reduces = "class Depth:\n    unit = 'm'\n    def __init__(self, unit='m'): self.unit = unit"
    programs = {
        "attribute": program(
            f"{reduces}\n    def __reduce__(self): return Depth, ()",
            "print(given[0].unit)",
            "run(work, Depth('ft'))",
        ),
        "sentinel": program(
            "UNSET = object()\ndef keep(row):\n    global ROW\n    ROW = row",
            "return ROW[0] is UNSET",
            "with mp.Pool(1, keep, ([UNSET],)) as pool: pool.apply(work)",
        ),
        "descriptor": program(
            "def size(log_fd): os.fstat(log_fd)", main="os.dup2(os.open(__file__, 0), 90)\nrun(size, 90)"
        ),
    }
    cells = run_table(lab, programs, "--start-method", "fork", *SPAWN)
    assert [
        (cells[name, "spawn"]["cause"], *inherited(cells[name, "spawn"]["findings"])) for name in programs
    ] == [
        ("attribute-lost-in-pickle", "Depth().unit"),
        ("state-not-inherited", "the identity of UNSET"),
        ("descriptor-not-inherited", "descriptor 90 (log_fd)"),
    ]


@pytest.mark.parametrize("method", [pytest.param("fork", marks=needs_fork), "spawn"])
def test_a_worker_of_loky_is_looked_at_whatever_the_default(lab, method):
    lab.write("settings.py", "RATES = {}\ndef rate(name):\n    return RATES.get(name)")
    main = "settings.RATES['a'] = 1\nassert loky.get_reusable_executor(1).submit(settings.rate, 'a').result()"
    cell = lab.check(
        program("import loky, settings", main=main), "--with", "loky", "--start-method", method
    ).cell(method)
    assert (cell["cause"], list(inherited(cell["findings"]))) == (
        "state-not-inherited",
        ["settings.RATES['a']"],
    )


@needs_fork
def test_a_secret_value_is_masked_everywhere(lab):
    lab.env["SHOP_TOKEN"] = "hunter2-hunter2"
    run = lab.check(program("KEY = None", "print(KEY)", "KEY = os.environ['SHOP_TOKEN']\nrun(work)"))
    assert list(inherited(run.cell()["findings"])) == ["KEY"]
    assert "hunter2" not in run.stdout + "".join(file.read_text() for file in lab.out.iterdir())


@needs_fork
def test_the_terminal_shows_the_source_the_two_values_and_the_difference(lab):
    lines = [
        " ".join(line.split())
        for line in lab.check(
            program("DRY = False", "print('kept' if DRY else 'deleted')", "DRY = True\nrun(work)")
        ).stdout.splitlines()
    ]
    assert {"DRY = True", "print('kept' if DRY else 'deleted')", "kept | deleted"} <= set(lines)
    assert any("True" in line and "parent" in line for line in lines)
    assert any("False" in line and "child" in line for line in lines)


def test_a_hazard_with_nothing_to_compare_is_not_called_working(lab):
    run = lab.check(program("DRY = False", "DRY", "DRY = True\nrun(work)"), *SPAWN)
    assert (run.status, run.cell()["findings"]) == (4, [])
    assert "Hazard: a child may read" in run.stdout and "Works" not in run.stdout


@needs_linux
def test_an_expectation_names_the_cause_itself_and_not_what_it_explains(lab):
    source = (CATALOGUE / "state/module-level-queue/broken.py").read_text()
    lab.scenario(source, expect=[{"outcome": "hang", "cause": "deadlock"}])
    cell = lab("run", *SPAWN).cell()
    assert (cell["cause"], cell["findings"][0]["refines"], cell["expected"]) == (
        "state-not-inherited",
        "deadlock",
        False,
    )


@needs_fork
def test_a_setting_is_a_cause_if_the_error_names_it_or_a_control_proves_it(lab):
    asking = "\nwith mp.Pool(1) as pool: assert pool.apply(work), 'it is not watched by __main__'"
    programs = {
        "traced": program("", "return bool(sys.gettrace())", "sys.settrace(lambda *_: None)" + asking),
        "logged": program(
            "",
            "return logging.info('') or logging.root.level == 10",
            "logging.basicConfig(level=10)" + asking,
        ),
    }
    cells = run_table(lab, programs, "--start-method", "fork", *SPAWN)
    found = {name: cells[name, "spawn"]["findings"][0] for name in programs}
    assert [(list(inherited([one])), bool(one["proved_by"])) for one in found.values()] == [
        (["the tracer"], False),
        (["logging of the root logger"], True),
    ]
