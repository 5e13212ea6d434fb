"""`fix` from end to end: what it offers, what it turns down, and whose files it touches."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import SPAWN, needs_fork

from spawnlab import Observer
from spawnlab.commands.fix import fix
from spawnlab.errors import HarnessError
from spawnlab.fixing import files as fix_files

pytestmark = needs_fork

TWO_PROBLEMS = """\
import multiprocessing as mp

RATE = 1


def price(amount):
    return amount * RATE


def main():
    global RATE
    RATE = 3
    password = "hunter2hunter2"
    worker = mp.Process(target=lambda: print(price(2), len(password)))
    worker.start()
    worker.join()
    open("done.txt", "w").close()


if __name__ == "__main__":
    main()
"""
NO_GUARD = "import multiprocessing as mp\np = mp.Process(target=print, args=(1,))\np.start()\np.join()\n"


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_a_verified_patch_mends_one_problem_after_another_and_leaves_the_folder_alone(lab):
    program = lab.write("app.py", TWO_PROBLEMS)
    run = lab("fix", *SPAWN, "--", sys.executable, program)
    assert run.status == 0, run.stdout + run.stderr
    assert "Verified: every method has the effects that fork had before." in run.stdout
    assert "password = " in run.stdout and "hunter2" not in run.stdout
    assert names_in(lab.folder) == [".spawnlab", "app.py"] and program.read_text() == TWO_PROBLEMS
    lab.assert_nothing_left()

    subprocess.run(["git", "apply", lab.out / "fix.patch"], cwd=lab.folder, check=True)
    spawning = "import multiprocessing, app; multiprocessing.set_start_method('spawn'); app.main()"
    assert subprocess.check_output([sys.executable, "-c", spawning], cwd=lab.folder, text=True) == "6 14\n"


def test_a_daemon_gets_its_queue_and_the_queue_keeps_its_attribute(lab):
    source = """\
        import multiprocessing as mp, multiprocessing.queues
        class Jobs(mp.queues.JoinableQueue):
            def __init__(self):
                super().__init__(ctx=mp.get_context())
                self.topic = "news"
        jobs = Jobs()
        def handle():
            print(jobs.get(), getattr(jobs, "topic", None), flush=True)
            jobs.task_done()
        def serve():
            while True:
                handle()
        if __name__ == "__main__":
            mp.Process(target=serve, daemon=True).start()
            jobs.put(1)
            jobs.join()
        """
    run = lab("fix", *SPAWN, "--", sys.executable, lab.write("app.py", source))
    assert run.status == 0, run.stdout
    assert "args=(jobs,)" in run.stdout and "return super().__getstate__(), self.topic" in run.stdout


def test_a_patch_that_passes_under_every_method_but_does_something_else_is_turned_down(lab):
    """The child's line is overwritten by the parent's once they no longer share a position."""
    source = """\
        import multiprocessing as mp
        def note(log):
            print("child", file=log, flush=True)
        if __name__ == "__main__":
            with open("log.txt", "w") as log:
                worker = mp.Process(target=note, args=(log,))
                worker.start()
                worker.join()
                print("parent", file=log)
        """
    before = lab.write("app.py", source).read_bytes()
    lab.write("reports/latest/fix.patch", "Verified by spawnlab fix. An earlier one.\n")
    run = lab("fix", "--apply", *SPAWN, "--", sys.executable, "app.py")
    assert run.status == 1
    assert "No fix: under fork, these differ from what fork gave before: files." in run.stdout
    assert "Cause: unpicklable-object" in run.stdout and "+++" not in run.stdout
    assert (lab.folder / "app.py").read_bytes() == before and not (lab.out / "fix.patch").exists()


def test_with_no_run_that_works_there_is_nothing_to_verify_against(lab):
    lab.write(
        "app.py",
        "import multiprocessing as mp\nif __name__ == '__main__':\n mp.Pool(1).map(lambda n: n, [1])\n",
    )
    result = fix([sys.executable, "app.py"], cwd=lab.folder, start_methods=["spawn"])
    assert (result.exit_status, result.is_verified, result.files) == (1, False, {})
    assert "fails under fork too" in result.verdict
    assert names_in(lab.folder) == ["app.py"]


def test_an_editable_project_is_tested_from_the_copy_and_the_patch_is_applied(lab, tmp_path):
    lab.write("src/shop/__init__.py", "")
    module = lab.write(
        "src/shop/jobs.py",
        """\
        import multiprocessing as mp
        def total(values):
            out = mp.SimpleQueue()
            mp.Process(target=lambda: out.put(sum(values))).start()
            return out.get()
        """,
    )
    module.chmod(0o750)
    lab.write(
        "test_jobs.py",
        """\
        import unittest
        from shop import jobs
        class Jobs(unittest.TestCase):
            def test_total(self):
                self.assertEqual(jobs.total([1, 2]), 3)
            def test_old_failure(self):
                self.assertEqual(1, 2)
        """,
    )
    venv.create(tmp_path / "env", symlinks=True)
    site = sysconfig.get_path("purelib", "venv", {"base": str(tmp_path / "env")})
    Path(site, "shop.pth").write_text(f"{lab.folder / 'src'}\n")
    command = [tmp_path / "env/bin/python", "-m", "unittest"]
    result = fix(command, cwd=lab.folder, start_methods=["spawn"], apply=True)
    assert result.is_verified and result.is_applied, result.verdict
    assert "1 that failed under every method" in result.verdict
    assert result.files == {"src/shop/jobs.py": module.read_bytes()} and b"lambda" not in module.read_bytes()
    assert module.stat().st_mode & 0o777 == 0o750
    assert names_in(module.parent) == ["__init__.py", "jobs.py"]


@pytest.mark.lengthy
@pytest.mark.parametrize("seeding, status", [("pass", 0), ("sys.argv[1:] and RNG.seed(1)", 1)])
def test_children_seed_a_generator_only_if_nothing_else_does(lab, seeding, status):
    source = f"""\
        import multiprocessing as mp, random, sys
        RNG = random.Random()
        def draw():
            print(RNG.random())
        if __name__ == "__main__":
            {seeding}
            for child in [mp.Process(target=draw) for _ in range(2)]:
                child.start()
                child.join()
        """
    run = lab("fix", *SPAWN, "--", sys.executable, lab.write("app.py", source))
    assert (run.status, (lab.out / "fix.patch").exists()) == (status, not status), run.stdout


@pytest.mark.lengthy
@pytest.mark.parametrize("other, status", [("", 0), ("from shared import SEEN", 1)])
def test_a_manager_leaves_the_import_unless_that_needs_it(lab, other, status):
    lab.write(
        "shared.py", "import multiprocessing\n\nmanager = multiprocessing.Manager()\nSEEN = manager.list()\n"
    )
    lab.write("other.py", other)
    source = """\
        import multiprocessing as mp
        import shared
        def note(n):
            shared.SEEN.append(n)
        if __name__ == "__main__":
            with mp.Pool(1) as pool:
                pool.map(note, [1, 2])
            print(list(shared.SEEN))
        """
    run = lab("fix", *SPAWN, "--", sys.executable, lab.write("app.py", source))
    assert (run.status, "shared.start_manager()" in run.stdout) == (status, not status), run.stdout


HALF_MENDABLE = """\
    import multiprocessing as mp, sqlite3, unittest
    def ask(database):
        database.execute("select 1")
    class Tests(unittest.TestCase):
        def test_closure(self):
            child = mp.Process(target=lambda: None)
            child.start()
            child.join()
        def test_memory(self):
            child = mp.Process(target=ask, args=(sqlite3.connect(":memory:"),))
            child.start()
            child.join()
    """


@pytest.mark.lengthy
def test_what_can_be_mended_is_and_a_stopgap_gets_the_rest_through(lab):
    lab.write("test_it.py", HALF_MENDABLE)
    command = ["--start-method", "forkserver", "--", sys.executable, "-m", "unittest"]
    run = lab("fix", *command)
    assert (
        run.status == 1
        and "unpicklable-object, at test_it.py:" in run.stdout
        and "add --stopgap" in run.stdout
    )
    patch = (lab.out / "fix.patch").read_text()
    assert "-        child = mp.Process(target=lambda" in patch and "get_context" not in patch

    run = lab("fix", "--stopgap", "--apply", *command)
    assert run.status == 0 and "Windows stays broken" in run.stdout
    assert (lab.folder / "test_it.py").read_text().count("_FORK_CONTEXT.Process") == 1
    by_default = (
        "import multiprocessing as m, unittest; m.set_start_method('forkserver'); unittest.main('test_it')"
    )
    subprocess.run([sys.executable, "-c", by_default], cwd=lab.folder, check=True)


@pytest.mark.lengthy
def test_where_only_fork_hangs_the_site_asks_for_spawn(lab):
    source = """\
        import multiprocessing as mp, threading, vendored
        def work():
            with vendored.lock:
                print("done")
        if __name__ == "__main__":
            vendored.keep_busy()
            child = mp.Process(target=work)
            child.start()
            child.join()
        """
    library = """\
        import threading
        lock = threading.Lock()
        def keep_busy():
            holder = threading.Thread(target=lock.acquire)
            holder.start()
            holder.join()
        """
    lab.env["PYTHONPATH"] = str(lab.write("../site-packages/vendored.py", library).parent)
    run = lab("fix", *SPAWN, "--", sys.executable, lab.write("app.py", source))
    assert run.status == 0 and 'mp.get_context("spawn")' in run.stdout, run.stdout


def test_apply_refuses_a_file_that_changed_meanwhile(lab):
    program = lab.write("app.py", NO_GUARD)

    class Editor(Observer):
        def note(self, message):
            program.write_text(NO_GUARD + "# mine\n")

    result = fix(
        [sys.executable, "app.py"], cwd=lab.folder, start_methods=["spawn"], apply=True, observer=Editor()
    )
    assert (result.exit_status, result.is_verified, result.is_applied) == (1, True, False)
    assert "app.py changed while fix ran" in result.not_applied
    assert program.read_text() == NO_GUARD + "# mine\n"


def test_a_program_that_writes_into_its_folder_by_its_full_path_changes_nothing(lab):
    lab.write("app.py", f"open({str(lab.folder / 'log')!r}, 'a').write('x')\n{NO_GUARD}")
    lab("fix", *SPAWN, "--", sys.executable, "app.py")
    assert names_in(lab.folder) == [".spawnlab", "app.py"]


def test_a_failure_halfway_through_writing_puts_every_file_back(tmp_path, monkeypatch):
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_bytes(b"old")
    replace = Path.replace

    def failing_for_b(self, target):
        if target.name == "b.py":
            raise OSError(28, "No space left on device", str(target))
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing_for_b)
    with pytest.raises(HarnessError, match=r"b\.py: No space left on device; no file was changed"):
        fix_files.write_all(tmp_path, {"a.py": b"new", "b.py": b"new"})
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.py": b"old", "b.py": b"old"}


def test_a_patch_of_the_users_own_is_not_overwritten(lab):
    lab.write("app.py", NO_GUARD)
    mine = lab.write("patches/fix.patch", "--- a/mine\n")
    run = lab("fix", "--out", "patches", "--", sys.executable, "app.py")
    assert run.status == 2 and "was not written by spawnlab" in run.stderr
    assert mine.read_text() == "--- a/mine\n"
