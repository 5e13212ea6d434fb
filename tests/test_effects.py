"""Every kind of effect is compared between start methods, and noise is not."""

import sys

import pytest
from programs import program, run_table, verdict
from support import SPAWN, needs_fork, needs_linux

pytestmark = needs_fork
FORK = ("--start-method", "fork")


def losing(work, main="run(work)"):
    return program("N = 1", work, f"N = 2\n{main}")


# Each with the effect that shows the difference, and what spawn has there.
DIFFERING = {
    "unread result": (losing("return N", "with mp.Pool(1) as pool: pool.apply(work)"), "tasks", "returned 1"),
    "future": (losing("return [N]", "ProcessPoolExecutor(1).submit(work).result()"), "tasks", "returned [1]"),
    "file written": (losing("open('out', 'w').write(str(N))"), "files", "out: 1"),
    "binary file": (losing("open('out', 'wb').write(bytes([0, N]))"), "files", "<2 bytes"),
    "file removed": (losing("N == 1 and os.remove('main.py')"), "files", "main.py was removed"),
    "queue": (losing("given[0].put(N)", "items = mp.Queue()\nrun(work, items)"), "messages", "sent 1"),
    "pipe": (losing("given[0].send([N])", "ends = mp.Pipe()\nrun(work, ends[0])"), "messages", "sent [1]"),
    "one item more": (
        losing("N == 1 and given[0].put(7)", "items = mp.Queue()\nrun(work, items)"),
        "messages",
        "7",
    ),
    "like a duration": (losing("print('left: %d ms' % N)"), "stdout", "1 ms"),
    "like an address": (losing("print('0x%08x' % N)"), "stdout", "0x00000001"),
    "like a method": (
        program("TOOL = 'spawn'", "print(TOOL)", "TOOL = 'fork'\nrun(work)"),
        "stdout",
        "spawn",
    ),
    "amid many rows": (
        losing("return [(n, n == 50 and N) for n in range(100)]", "mp.Pool(1).apply(work)"),
        "tasks",
        "100 items",
    ),
    "about a fork": (losing("logging.error('forklift %d', N)"), "stderr", "forklift 1"),
    "logged": (losing("logging.error('limit %d', N)"), "stderr", "limit 1"),
    "punctuation": (losing("print('a' + ' ,;'[N] + 'b')"), "stdout", "a,b"),
    "time of day": (losing("print('1999-01-01 0%d:17:41' % N)"), "stdout", "01:17:41"),
    "deep in the output": (
        losing("print('\\n'.join(str(n) if n != 40000 else 'x' * N for n in range(80000)))"),
        "stdout",
        "x",
    ),
    "random only in a fresh child": (losing("print(random.Random(N == 2 or None).random())"), "stdout", "0."),
    "hash of text": (
        program(work="print(hash('key') - given[0], 'apart')", main="run(work, hash('key'))"),
        "stdout",
        " apart",
    ),
    "id drawn at import": (
        program("ID = os.urandom(8).hex()", "open('out', 'w').write(ID)", "print(ID)\nrun(work)"),
        "files",
        "out: ",
    ),
    "beside noise": (losing("print(os.getpid(), random.random(), 'scale', N)"), "stdout", "scale 1"),
}
NOISY = {
    "ids": program(work="print(os.getpid(), object(), mp.current_process().name, time.time(), os.getcwd())"),
    "random file": program("import uuid", "open(uuid.uuid4().hex, 'w').write(str(random.random()))"),
    "racing workers": program(
        work="time.sleep(random.random() / 50)\nprint(os.getpid(), given)\nreturn os.getpid()",
        main="with mp.Pool(3) as pool: print(len(list(pool.imap_unordered(work, range(9)))))",
    ),
    "hash order": program(work="print({'ant', 'bee', 'cat', 'dog', 'elk'})"),
    "an id that only the child shows": program("ID = os.urandom(8).hex()", "print(ID, ID)"),
    "ids of their own": program(
        "BEGAN = time.time()",
        "print(os.urandom(8).hex(), '%.4f' % (time.time() - BEGAN))",
        "print(os.urandom(8).hex())\nrun(work)\nrun(work)",
    ),
    "own memory": program("import resource", "print(resource.getrusage(0).ru_maxrss // 1024)"),
    "own time": program(work="print('%.1f' % time.process_time())"),
    "own method": program(work="print(mp.get_start_method())"),
    "hash of a number": program(work="print(hash(7))"),
    "cache": program("CACHE = {}", "print(CACHE.setdefault('k', 1))", "CACHE['k'] = 1\nrun(work)"),
    "pool left open": program(main="pool = mp.Pool(1)\npool.apply(work)\npool.close()"),
    "falls back": program(main="try: mp.Pool(1).apply(lambda: 1)\nexcept Exception: print('here')"),
    "polls": program(
        "time.sleep(0.2)",
        "given[0].set()",
        "done, ticks = mp.Event(), 0\nmp.Process(target=work, args=(done,)).start()\n"
        "while not done.wait(0.15): ticks += 1\nprint('ticks', ticks)",
    ),
    "handled failure": program(work="sys.exit(3)", main="print(run(work).exitcode)"),
}


@pytest.mark.lengthy
def test_each_effect_shows_its_difference(lab):
    cells = run_table(lab, {name: case[0] for name, case in DIFFERING.items()}, *FORK, *SPAWN)
    for name, (_, effect, shown) in DIFFERING.items():
        verdicts = [verdict(cells[name, method]) for method in ("fork", "spawn")]
        assert (name, verdicts) == (name, ["pass", "diverged state-not-inherited"])
        difference = cells[name, "spawn"]["findings"][0]["differences"][0]
        assert (name, difference["effect"]) == (name, effect)
        assert any(shown in line for line in difference["lines"]), difference


@pytest.mark.lengthy
def test_noise_is_no_difference(lab):
    cells = run_table(lab, NOISY)
    assert {key: cell["findings"] for key, cell in cells.items() if cell["outcome"] != "pass"} == {}


def test_what_varies_under_one_method_alone_differs(lab):
    in_order = "print(sum(abs(int(word) - int(own)) for word, own in zip(given[0], WORDS)))"
    programs = {
        "set order": program("WORDS = set(map(str, range(200)))", in_order, "run(work, list(WORDS))"),
        "fraction": program(work="print(random.random() if 'mp_main' in __name__ else 0.0)"),
        "under fork": program(work="print(0.0 if 'mp_main' in __name__ else random.random())"),
    }
    cells = run_table(lab, programs, *FORK, *SPAWN)
    assert {verdict(cells[name, "spawn"]) for name in programs} == {"diverged unexplained-difference"}


def test_what_cannot_be_settled_is_a_doubt(lab):
    starts = (
        "items = mp.Queue()\nchild = mp.Process(target=work, args=(items,))\nchild.start()\ntime.sleep(0.3)\n"
    )
    programs = {
        "opaque": losing("return logging.LogRecord('', N, '', 0, '', (), None)", "mp.Pool(1).apply(work)"),
        "markup": losing("return N and '<b>'", "mp.Pool(1).apply(work)"),
        "timing": program(
            "time.sleep(0.5)", "given[0].put(1)", starts + "print(items.empty())\nchild.join()"
        ),
    }
    cells = run_table(lab, programs, *FORK, *SPAWN)
    assert "cannot be compared whole" in cells["opaque", "spawn"]["reason"]
    assert "children that are slow to start" in cells["timing", "spawn"]["reason"]
    assert cells["timing", "spawn"]["hazards"][0]["differences"][0]["lines"] == ["True"]
    assert verdict(cells["markup", "spawn"]) == "pass"


def test_standard_error_alone_is_a_doubt_if_nothing_explains_it(lab):
    run = lab.check(program(work="'mp_main' in __name__ or print('forked', file=sys.stderr)"), *FORK, *SPAWN)
    assert (run.status, run.cell()["hazards"][0]["differences"][0]["other_lines"]) == (4, ["forked"])


@pytest.mark.lengthy
def test_a_timestamp_taken_at_import_is_not_shared_by_luck(lab):
    # The folder is named at the start of a second, so a quick child would name the same one.
    top = "__name__ == '__main__' and time.sleep(1 - time.time() % 1)\nOUT = Path(time.strftime('%d_%H%M%S'))"
    top, main = f"from pathlib import Path\n{top}", "OUT.mkdir()\nrun(work)"
    programs = {
        "fails": program(top, "(OUT / 'part').touch()", main),
        "differs": program(top, "print(OUT.exists())", main),
        "no effect": program(top, "OUT.exists()", main),
    }
    cells = run_table(lab, programs, *FORK, *SPAWN)
    for name, kind in zip(programs, ("findings", "findings", "hazards"), strict=True):
        (found,) = cells[name, "spawn"][kind]
        assert (name, found["signature"], found["globals"]) == (name, "state-not-inherited", ["OUT"])
        assert found["inherited"][0]["set_at"]["source"].startswith("OUT = ")
    assert cells["no effect", "spawn"]["outcome"] == "pass"


def test_a_lone_childs_order_is_a_result_but_its_race_with_the_parent_is_not(lab):
    by_kind = "for word in sorted('abc', reverse='mp_main' in __name__): print(word)"
    racing = "child = mp.Process(target=work)\nchild.start()\ntime.sleep(0.03)\nprint('parent')\nchild.join()"
    programs = {"order": program(work=by_kind), "race": program(work="print('child')", main=racing)}
    cells = run_table(lab, programs, *FORK, *SPAWN)
    assert [verdict(cells[name, "spawn"]) for name in programs] == ["diverged unexplained-difference", "pass"]


@pytest.mark.lengthy
def test_a_default_that_is_taken_after_a_wait_is_a_slow_start(lab):
    main = "ours, theirs = mp.Pipe()\nmp.Process(target=work, args=(theirs,)).start()\n"
    main += "print('grams', ours.recv() if ours.poll(0.6) else 500)"
    run = lab.check(program("time.sleep(1)", "given[0].send(518)", main), *FORK, *SPAWN)
    assert verdict(run.cell()) == "diverged slow-start"


def test_a_linters_status_is_its_answer_unless_it_differs(lab):
    linter = "with mp.Pool(1) as pool: sys.exit(pool.apply(work))"
    same = lab.check(program(work="return 1", main=linter))
    assert (same.status, "Behaves the same" in same.stdout) == (0, True)
    differing = lab.check(losing("return N", linter))
    assert (differing.status, differing.cell()["cause"], differing.cell("fork")["outcome"]) == (
        1,
        "state-not-inherited",
        "pass",
    )


@pytest.mark.parametrize(("divisors", "status"), [((1, 0), 0), ((0,), 1)], ids=["one task", "all the work"])
def test_a_printed_traceback_is_a_failure_unless_other_tasks_went_on(lab, divisors, status):
    main = f"""\
for future in [ProcessPoolExecutor(1).submit(work, n) for n in {divisors}]:
    try: future.result()
    except Exception: traceback.print_exc()
sys.exit(2)"""
    assert lab.check(program("import traceback", "1 / given[0]", main)).status == status


def test_work_that_never_met_the_method_is_untested(lab):
    pinned = "with mp.Manager(), mp.get_context('fork').Pool(1) as pool: pool.apply(work)"
    programs = {"idle": program(main="mp.Pool(1).close()"), "pinned": program(main=pinned)}
    assert [verdict(cell) for cell in run_table(lab, programs, *SPAWN).values()] == ["untested"] * 2


@needs_linux
def test_wine_is_compared_with_the_fork_of_the_same_run(lab, wine):
    options = ["check", "--on", wine, "--on", "local", "--", "python", "program.py"]
    lab.env["PATH"] = f"{sys.prefix}/bin:{lab.env['PATH']}"
    for source, expected in [
        (losing("print(N)"), "diverged state-not-inherited"),
        (program(work="print(os.name, os.path.join('a', 'b'))"), "pass"),
    ]:
        lab.write("program.py", source)
        cells = [cell for cell in lab(*options).cells if cell["environment"]["runner"] == "wine"]
        assert [verdict(cell) for cell in cells if cell["start_method"] == "spawn"] == [expected]


@needs_linux
@pytest.mark.lengthy
def test_a_run_that_stands_still_after_a_failure_is_not_waited_for(lab):
    polls = "run(work)\nwhile not os.path.exists('done'): time.sleep(0.2)"
    lab.write("program.py", losing("open([0, None, 'done'][N], 'w')", polls))
    cell = lab("check", *FORK, *SPAWN, "--", sys.executable, "program.py").cell()
    assert (verdict(cell), cell["hang"]) == ("hang state-not-inherited", "timeout")
    assert "printed nothing new and hardly ran" in cell["reason"]
