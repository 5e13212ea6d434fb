"""How many runs a check makes, when they overlap, and how one that would never end is ended."""

import signal
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from programs import program, verdict
from support import SPAWN, needs_fork, needs_linux

import spawnlab
from spawnlab.experiment.company import Company, UnderWay
from spawnlab.guest import protocol
from spawnlab.model import Control, RunSpec
from spawnlab.verdict.decide import RULES

pytestmark = needs_fork
TWO = ("--start-method", "fork", *SPAWN)


def runs(run):
    return sorted({name for cell in run.cells for reason in cell["reasons"] for name in reason["runs"]})


def with_no_deadline(lab, source, *options):
    lab.write("program.py", source)
    run = lab("check", *options, "--", sys.executable, "program.py")
    run.said = " ".join(run.stdout.split())
    return run


def test_a_steady_script_runs_once_under_each_method(lab):
    run = lab.check(program(work="print(os.getpid(), time.time())"))
    assert (run.status, runs(run)) == (0, ["fork #1", "forkserver #1", "spawn #1"])


def test_a_pin_makes_one_run_stand_for_all(lab):
    run = lab.check(program(main="mp.set_start_method('spawn')\nrun(work)"))
    assert (run.status, runs(run), verdict(run.cell())) == (0, ["fork #1"], "pass")
    assert "Works with what it pins, which is spawn." in run.stdout


def test_a_program_that_pins_only_under_some_default_runs_under_each(lab):
    main = "if mp.get_start_method() == 'spawn': sys.exit(1 / 0)\nmp.get_context('fork').Pool(1).apply(work)"
    assert lab.check(program(main=main), *TWO).cell()["outcome"] == "fail"


def test_a_doubt_is_in_every_report(lab):
    run = lab.check(program("MEAN = 0", "print(random.gauss(MEAN, 1))", "MEAN = 5\nrun(work)"), *TWO)
    (doubt,) = run.cell()["doubts"]
    assert (run.status, verdict(run.cell()), "MEAN" in doubt["question"]) == (4, "unsure", True)
    assert ("Unsure" in run.stdout, "no effect" in run.stdout) == (True, False)
    skipped = ElementTree.parse(lab.out / "junit.xml").find(".//skipped").text
    for text in (skipped, (lab.out / "index.html").read_text()):
        assert (doubt["settle_by"].partition(",")[0] in text, "whether what differs is noise" in text) == (
            True,
            True,
        )


def test_a_fault_while_deciding_keeps_the_runs(lab, monkeypatch):
    monkeypatch.setitem(RULES, "effects", lambda cases, inquiry: 1 / 0)
    lab.write("program.py", program(main="print('ran')\nrun(lambda: 0)"))
    results = spawnlab.check([sys.executable, "program.py"], cwd=lab.folder, start_methods=["fork", "spawn"])
    fork, spawn = results.cells
    assert (results.exit_status, fork.outcome, fork.stdout) == (3, "error", "ran\n")
    assert (spawn.findings[0].signature, "ZeroDivisionError" in spawn.reason) == ("lambda", True)


def test_a_program_that_asks_at_the_terminal_is_told_how_to_answer(lab):
    source = program(main="input('Go on?')\nrun(work)")
    run = with_no_deadline(lab, source, *TWO)
    assert (run.status, run.cell()["findings"], "pipe its answers in" in run.said) == (4, [], True)
    assert lab("check", *TWO, "--", sys.executable, "program.py", stdin="y\n").status == 0


def test_a_missing_serial_port_is_not_taken_for_the_terminal(lab):
    assert lab.check(program(main="run(work)\nopen('/dev/ttyUSB99')"), *SPAWN).cell()["outcome"] == "fail"


@needs_linux
@pytest.mark.lengthy
def test_a_server_is_ended_and_its_user_told_what_to_do(lab):
    main = "run(work)\nsocketserver.TCPServer(('127.0.0.1', 0), None).serve_forever()"
    run = with_no_deadline(lab, program("import socketserver", main=main), *TWO)
    assert (run.status, [verdict(cell) for cell in run.cells]) == (4, ["unsure", "unsure"])
    assert "it listened on port" in run.said and "check a command that ends by itself" in run.said


@needs_linux
@pytest.mark.lengthy
def test_a_hang_beside_a_busy_thread_gets_its_deadline_from_another_method(lab):
    top = "LOCK = threading.Lock()\ndef spin():\n    while True: pass"
    main = "threading.Thread(target=spin, daemon=True).start()\nwith LOCK: run(work)"
    run = with_no_deadline(lab, program(top, "with LOCK: pass", main), *TWO)
    assert (run.status, run.cell("fork")["outcome"]) == (1, "hang")


@needs_linux
@pytest.mark.lengthy
def test_a_test_runner_that_never_exits_is_ended(lab):
    test = "def test_it():\n    run(work)\n    threading.Thread(target=spin).start()"
    lab.write("test_it.py", program(f"def spin():\n    while True: time.sleep(0.01)\n{test}"))
    run = lab("check", *SPAWN, "--", sys.executable, "-m", "pytest", "-q")
    assert (run.status, run.cell()["test_counts"]) == (4, {"pass": 1})
    assert "their runner had still not exited" in run.cell()["reason"]


@needs_linux
def test_an_interrupt_in_the_first_run_reports_that_run(lab):
    lab.write("program.py", program("import subprocess", main="subprocess.run(['sleep', '100'])"))
    process = lab.start("check", "--", sys.executable, "program.py")
    lab.sleeper()
    process.send_signal(signal.SIGINT)
    run = lab.finish(process)
    assert (run.status, run.verdicts(), "Nothing ran" in run.stdout) == (
        130,
        {"fork": ("unsure", None)},
        False,
    )


def test_an_error_that_the_programs_own_hook_handles_is_no_failure(lab):
    main = "threading.excepthook = lambda failure: print('handled')\n"
    main += "threading.Thread(target=int, args=('x',)).start()\nrun(work)"
    assert lab.check(program(main=main), *SPAWN).status == 0


@pytest.mark.parametrize(("in_its_task", "outcome"), [(False, "pass"), (True, "fail")])
def test_a_worker_that_leaves_with_status_0_fails_only_if_that_costs_a_task(lab, in_its_task, outcome):
    initializer = f"lambda: {in_its_task} or os.path.exists('left') or (open('left', 'w'), sys.exit(0))"
    main = f"with mp.Pool(1, {initializer}) as pool:\n    pool.apply_async(work).wait(1)"
    run = lab.check(program(work=f"{in_its_task} and sys.exit(0)", main=main), "--start-method", "fork")
    assert run.cell("fork")["outcome"] == outcome


def progress(busy_cores=1.0, memory=0, is_a_script=True, tests=(0, 0)):
    known = {"seconds": 1, "test": None, "tests_known": 0, "output": "", "silent_for": None}
    known["tests_with_processes"], known["tests_ended"] = tests
    return protocol.Progress(
        **known, so_far=None, memory=memory, busy_cores=busy_cores, is_a_script=is_a_script
    )


@pytest.mark.parametrize(
    ("are_apart", "is_open", "heard", "spec", "may_start"),
    [
        (True, False, progress(), RunSpec("spawn"), True),
        (False, False, progress(), RunSpec("spawn"), False),
        (True, True, progress(), RunSpec("spawn"), False),
        (True, False, progress(is_a_script=False), RunSpec("spawn"), False),
        (True, False, progress(is_a_script=False, tests=(20, 21)), RunSpec("spawn"), True),
        (True, False, progress(is_a_script=False, tests=(20, 99)), RunSpec("spawn"), False),
        (True, False, progress(busy_cores=2), RunSpec("spawn"), False),
        pytest.param(True, False, progress(memory=10**15), RunSpec("spawn"), False, marks=needs_linux),
        (True, False, progress(), RunSpec("spawn", control=Control.ALONE), False),
    ],
    ids=[
        "room",
        "no overlay",
        "open",
        "a suite",
        "all start processes",
        "few do",
        "no core",
        "no memory",
        "alone",
    ],
)
def test_when_a_run_may_start_beside_the_first(monkeypatch, are_apart, is_open, heard, spec, may_start):
    monkeypatch.setattr("spawnlab.experiment.company.cores", lambda: 2)
    company, first = Company(are_apart, is_open), UnderWay(RunSpec("fork"), has_deadline=False)
    company.hear(first, heard)
    assert company.allows(spec, [first], has_any_ended=False) is may_start


@needs_linux
def test_a_failure_beside_another_run_is_confirmed_alone(lab):
    # Runs share nothing but the machine, where this program sees the other by its command line.
    others = "[p for p in psutil.process_iter(['cmdline']) if (p.info['cmdline'] or [])[1:] == sys.argv]"
    lab.write(
        "crowded.py",
        program(
            "import psutil", main=f"time.sleep(0.7)\nassert len({others}) == 1\nrun(work)\ntime.sleep(0.2)"
        ),
    )
    run = lab("check", "--", sys.executable, "crowded.py")
    if run.cell()["sandbox"] != "overlay":
        pytest.skip("runs overlap only under overlay")
    assert (run.status, "spawn #1 (alone)" in runs(run)) == (0, True)


@pytest.mark.lengthy
@settings(max_examples=8)
@given(
    is_lost=st.booleans(),
    name=st.sampled_from(["BUDGET", "fork_limit", "elapsed"]),
    words=st.sampled_from(["budget left: %d ms", "forklift carries %d items", "took %d s", "%d"]),
    unused=st.sampled_from(["pass", "time.process_time()", "time.monotonic()", "os.getpid()", "os.times()"]),
    stamp=st.sampled_from(["''", "time.strftime('%H:%M:%S')", "time.time()"]),
    stream=st.sampled_from(["sys.stdout", "sys.stderr", "open('out', 'w')"]),
)
def test_irrelevant_edits_keep_the_verdict(tmp_path_factory, is_lost, name, words, unused, stamp, stream):
    folder = tmp_path_factory.mktemp("edits")
    work = f"{unused}\nprint({stamp}, {words!r} % {name}, file={stream}, flush=True)"
    (folder / "program.py").write_text(program(f"{name} = 1", work, f"{name} = {1 + is_lost}\nrun(work)"))
    results = spawnlab.check([sys.executable, "program.py"], cwd=folder, start_methods=["fork", "spawn"])
    assert [cell.cause or cell.outcome for cell in results.cells] == [
        "pass",
        "state-not-inherited" if is_lost else "pass",
    ]
