"""`spawnlab reduce`, as a user runs it."""

import signal
import sys

import yaml
from support import STARTS_A_CHILD, needs_fork

METHODS = ("--start-method", "fork", "--start-method", "spawn")
pytestmark = needs_fork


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
        if file.is_file() and "reports" not in file.parts
    }


def test_a_failing_test_becomes_a_scenario_and_the_project_stays_as_it_was(lab):
    write_project(lab)
    before, folder = files_of(lab.folder), lab.out / "reduced"
    run = lab("reduce", *METHODS, "--", sys.executable, "-m", "pytest")
    assert (run.status, files_of(lab.folder)) == (0, before), run.stdout
    assert run.stdout.index("in a copy") < run.stdout.index("fork ...")
    assert sorted(file.name for file in folder.iterdir()) == ["broken.py", "fixed.py", "scenario.yaml"]
    assert len((folder / "broken.py").read_text().splitlines()) <= 10
    assert "requires" not in yaml.safe_load((folder / "scenario.yaml").read_text())
    again = lab("run", "--scenarios", folder)
    assert (again.status, again.cell(variant="broken")["cause"]) == (0, "local-object")
    assert again.cell("fork", variant="broken")["outcome"] == again.cell(variant="fixed")["outcome"] == "pass"
    lab.assert_nothing_left()

    (folder / "broken.py").write_text("mine")
    refused = lab("reduce", "--", sys.executable, "-m", "pytest")
    assert (refused.status, (folder / "broken.py").read_text()) == (2, "mine")


def test_an_interrupt_keeps_the_best_so_far(lab):
    padding = "".join(f"    print({number})\n" for number in range(40))
    lab.write("program.py", STARTS_A_CHILD.replace("abs", "lambda n: n") + padding)
    process = lab.start("reduce", *METHODS, "--", sys.executable, "program.py")
    while "after 1 variant" not in (line := process.stdout.readline()):
        assert line
    process.send_signal(signal.SIGINT)
    run = lab.finish(process)
    assert (run.status, "The best so far" in run.stdout) == (130, True)
    lab.assert_nothing_left()
    again = lab("run", *METHODS, "--scenarios", lab.out / "reduced")
    assert (again.status, again.cell()["cause"]) == (0, "lambda")


def test_a_program_that_works_has_nothing_to_reduce(lab):
    lab.write("program.py", STARTS_A_CHILD)
    run = lab("reduce", *METHODS, "--", sys.executable, "program.py")
    assert (run.status, "Nothing was written" in run.stdout, (lab.out / "reduced").exists()) == (
        1,
        True,
        False,
    )
