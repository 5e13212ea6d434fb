"""`spawnlab reduce`, as a user runs it."""

import shutil
import signal
import sys
import time

import pytest
import yaml
from support import STARTS_A_CHILD, needs_fork

METHODS = ("--start-method", "fork", "--start-method", "spawn")
pytestmark = [needs_fork, pytest.mark.lengthy]


def write_project(lab):
    lab.write("jobs/__init__.py", "")
    lab.write(
        "jobs/pool.py",
        """
        import multiprocessing
        def run(task):
            child = multiprocessing.Process(target=task)
            child.start()
            child.join()
        """,
    )
    lab.write(
        "test_jobs.py",
        """
        from jobs import pool
        def test_broken_everywhere():
            assert 1 == 2
        def test_runs(tmp_path):
            open("left-behind", "w")
            pool.run(lambda: 0)
        """,
    )


def files_of(folder):
    return {
        file: file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file() and ".spawnlab" not in file.parts
    }


def test_a_failing_test_becomes_a_scenario_and_the_project_stays_as_it_was(lab):
    write_project(lab)
    before, folder = files_of(lab.folder), lab.out / "reduced"
    run = lab("reduce", *METHODS, "--", sys.executable, "-m", "pytest")
    assert (run.status, files_of(lab.folder)) == (0, before), run.stdout
    assert sorted(file.name for file in folder.iterdir()) == ["broken.py", "fixed.py", "scenario.yaml"]
    assert len((folder / "broken.py").read_text().splitlines()) <= 10
    assert "requires" not in yaml.safe_load((folder / "scenario.yaml").read_text())
    again = lab("run", "--scenarios", folder)
    assert (again.status, again.cell(variant="broken")["cause"]) == (0, "local-object")
    assert again.cell("fork", variant="broken")["outcome"] == again.cell(variant="fixed")["outcome"] == "pass"
    lab.assert_nothing_left()

    (folder / "broken.py").write_text("mine")
    shutil.rmtree(lab.folder / "reports")
    refused = lab("reduce", "--", sys.executable, "-m", "pytest")
    assert (refused.status, (folder / "broken.py").read_text()) == (2, "mine")


@pytest.mark.parametrize("signals", [1, 20])
def test_an_interrupt_keeps_the_best_so_far(lab, signals):
    padding = "".join(f"    print({number})\n" for number in range(40))
    lab.write("program.py", STARTS_A_CHILD.replace("abs", "lambda n: n") + padding)
    process = lab.start("reduce", *METHODS, "--", sys.executable, "program.py")
    while "after 1 variant" not in (line := process.stdout.readline()):
        assert line
    for _ in range(signals):
        process.send_signal(signal.SIGINT)
        time.sleep(0.002)
    run = lab.finish(process)
    assert ("The best so far" in run.stdout, run.stderr) == (True, "")
    assert run.status in (130, *[-signal.SIGINT] * (signals > 1))  # one may come as Python itself ends
    lab.assert_nothing_left()
    again = lab("run", *METHODS, "--scenarios", lab.out / "reduced")
    assert (again.status, again.cell()["cause"]) == (0, "lambda")


def test_a_path_into_the_folder_leads_into_the_copies(lab):
    lab.write(
        "program.py",
        "import sys\nopen(sys.argv[1].partition('=')[2], 'w')\n"
        + STARTS_A_CHILD.replace("abs", "lambda n: n"),
    )
    run = lab(
        "reduce", *METHODS, "--", sys.executable, lab.folder / "program.py", f"--log={lab.folder}/log.txt"
    )
    assert (run.status, (lab.folder / "log.txt").exists()) == (0, False), run.stdout


def test_a_hang_loses_the_messages_that_only_keep_each_other_in(lab):
    rows = "".join(f"        {number},\n" for number in range(60))
    steps = "".join(f"    rows = [row + {number} for row in rows]\n" for number in range(60))
    lab.write("rows.py", f"def load():\n    rows = [\n{rows}    ]\n{steps}    return rows\n")
    lab.write(
        "program.py",
        """
        import multiprocessing as mp, rows
        READY = mp.Event()
        def work(inbox, outbox):
            READY.wait()
            outbox.put(sum(iter(inbox.get, None)))
        if __name__ == "__main__":
            inbox, outbox = mp.Queue(), mp.Queue()
            mp.Process(target=work, args=(inbox, outbox)).start()
            READY.set()
            for row in [*rows.load(), None]:
                inbox.put(row)
            print(outbox.get())
        """,
    )
    run = lab("reduce", *METHODS, "--", sys.executable, "program.py")
    text = (lab.out / "reduced/broken.py").read_text()
    assert (run.status, "Queue" in text, len(text.splitlines()) <= 10) == (0, False, True), text
    again = lab("run", *METHODS, "--scenarios", lab.out / "reduced")
    assert (again.status, again.cell(variant="broken")["outcome"]) == (0, "hang")


def test_the_users_error_is_kept(lab):
    source = """
        import multiprocessing
        NAME = None
        def work():
            print(NAME.upper())
        if __name__ == "__main__":
            NAME = "a"
            multiprocessing.Process(target=work).start()
        """
    assert lab("reduce", *METHODS, "--", sys.executable, lab.write("app.py", source)).status == 0
    assert "NAME = None" in (lab.out / "reduced/broken.py").read_text()


def test_a_captured_value_that_cannot_cross_is_kept(lab):
    source = """
        import multiprocessing, threading
        def main():
            lock = threading.Lock()
            multiprocessing.Process(target=lambda: lock.locked()).start()
        if __name__ == "__main__":
            main()
        """
    assert lab("reduce", *METHODS, "--", sys.executable, lab.write("app.py", source)).status == 0
    assert "threading.Lock()" in (lab.out / "reduced/broken.py").read_text()


def test_a_program_that_works_has_nothing_to_reduce(lab):
    lab.write("program.py", STARTS_A_CHILD)
    run = lab("reduce", *METHODS, "--", sys.executable, "program.py")
    assert (run.status, "Nothing was written" in run.stdout, (lab.out / "reduced").exists()) == (
        1,
        True,
        False,
    )
