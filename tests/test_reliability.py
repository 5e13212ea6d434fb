"""Whatever the program or the machine does, the verdict is right and nothing is left."""

import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

import psutil
import pytest
from support import SPAWN, STARTS_A_CHILD, eventually, needs_linux

from spawnlab.errors import HarnessError
from spawnlab.execution.session import Session
from spawnlab.files import write_atomically
from spawnlab.model import EnvironmentSpec
from spawnlab.runners.tools import Tools

pytestmark = [needs_linux, pytest.mark.lengthy]
HEALTHY = "import os, signal, subprocess, sys, time" + STARTS_A_CHILD
SLEEPER = "subprocess.Popen(['sleep', '600']"
HOSTILE = {
    "bytes": ("os.write(1, b'caf\\xe9 \\xff\\x00')", "pass"),
    "stdin": ("assert sys.stdin.read() == ''", "pass"),
    "setsid": (
        f"{SLEEPER}, start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)",
        "pass",
    ),
    "holds the pipes": (f"{SLEEPER})", "pass"),
    "ignores SIGTERM": (
        f"signal.signal(signal.SIGTERM, signal.SIG_IGN); {SLEEPER}); time.sleep(600)",
        "hang",
    ),
    "stops itself": ("os.kill(os.getpid(), signal.SIGSTOP)", "hang"),
    "respawns": ("multiprocessing.Pool(2, os.abort).apply(abs, (1,))", "hang"),
    "closes every descriptor": (
        "os.closerange(3, 100); multiprocessing.get_context('fork').Process(target=abs).start()",
        "fail",
    ),
    "locks its folder": (
        "os.mkdir('sealed'); open('sealed/file', 'w').close(); os.chmod('sealed', 0)",
        "pass",
    ),
}


def waiting_cell(lab):
    """A scenario that waits for ever with a grandchild. The function waits for it, and returns its supervisor's id."""
    lab.scenario(HEALTHY + f"    {SLEEPER}, start_new_session=True); time.sleep(600)", "m-waits", timeout=600)
    return lambda: lab.sleeper().parent().ppid()


@pytest.mark.parametrize("case", HOSTILE)
def test_a_hostile_program(lab, case):
    code, outcome = HOSTILE[case]
    lab.scenario(f"{HEALTHY}    {code}\n", timeout=3 if outcome == "hang" else 60)
    assert lab("run", *SPAWN).cell()["outcome"] == outcome
    lab.assert_nothing_left()


def test_a_hung_cell_leaves_no_semaphore_or_shared_memory(lab):
    lab.scenario("""
        import multiprocessing, signal
        from multiprocessing.shared_memory import SharedMemory
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        event, block = multiprocessing.Event(), SharedMemory(create=True, size=8)
        print("sem." + event._flag._semlock.name[1:], block.name)
        event.wait()
    """)
    names = lab("run", *SPAWN).cell()["stdout"].split()
    assert [Path("/dev/shm", name).exists() for name in names] == [False, False]


def test_a_flood_of_300_mb_is_bounded(lab):
    lab.scenario(
        HEALTHY + "    print('first'); [os.write(1, b'x' * 10**6) for _ in range(300)]; print('\\nlast')",
        timeout=120,
    )
    process, peak = lab.start("run", *SPAWN), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(member.memory_info().rss for member in lab.processes()))
    stdout = lab.finish(process).cell()["stdout"]
    assert (stdout[:5], stdout[-5:], len(stdout) < 40_000) == ("first", "last\n", True)
    assert 0 < peak < 150 * 10**6


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupt_keeps_the_finished_cells(lab, number):
    lab.scenario(STARTS_A_CHILD, "a-finishes")
    started = waiting_cell(lab)
    process = lab.start("run", "--jobs", 1)
    started()
    process.send_signal(getattr(signal, number))
    run = lab.finish(process)
    assert run.status == 130
    assert [(cell["scenario"], cell["outcome"]) for cell in run.cells] == [("a-finishes", "pass")] * 3
    lab.assert_nothing_left()


def test_a_closed_terminal_keeps_the_finished_cells(lab):
    lab.scenario(STARTS_A_CHILD, "a-finishes")
    started = waiting_cell(lab)
    terminal, inside = os.openpty()
    command = ["setsid", "--ctty", sys.executable, "-m", "spawnlab", "run", "--jobs", "1", *SPAWN]
    process = subprocess.Popen(
        command, cwd=lab.folder, env=lab.env, stdin=inside, stdout=inside, stderr=inside
    )
    os.close(inside)
    os.set_blocking(terminal, False)
    started()
    os.close(terminal)
    assert process.wait(120) == 130
    assert [
        cell["outcome"]
        for cell in json.loads((lab.folder / "reports/latest/results.json").read_bytes())["cells"]
    ] == ["pass"]


def test_an_interrupted_check_says_so_and_gives_no_verdict(lab):
    waits = f"    if multiprocessing.get_start_method() != 'fork': {SLEEPER}).wait()"
    lab.write("program.py", HEALTHY + waits)
    process = lab.start("check", "--timeout", 600, "--", sys.executable, "program.py")
    lab.sleeper()
    process.send_signal(signal.SIGINT)
    run = lab.finish(process)
    assert run.status == 130
    for text in (run.stdout, (lab.out / "issue.md").read_text(), (lab.out / "index.html").read_text()):
        assert "Interrupted" in text and "Works under" not in text


def test_without_proc_as_on_macos_the_resource_tracker_is_spared(tmp_path):
    program = """if True:
        import subprocess, sys
        from spawnlab.guest.supervisor import tree_posix
        tree_posix._HAS_PROC, tree_posix._command_line = False, None
        holder = "import multiprocessing as m; l = m.get_context('spawn').Lock(); print(l._semlock.name); input()"
        tree = tree_posix.Tree([sys.executable, "-uc", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        print("sem." + tree.process.stdout.readline().decode()[1:], len(tree_posix._trackers(tree.alive())))
        tree.end()
    """
    name, trackers = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert (trackers, Path("/dev/shm", name).exists()) == ("1", False)


def test_after_kill_9_the_guest_ends_its_cells(lab):
    started = waiting_cell(lab)
    process = lab.start("run", *SPAWN)
    started()
    process.kill()
    lab.finish(process)
    eventually(lambda: not lab.processes())
    lab.assert_nothing_left()


def test_a_guest_that_dies_costs_only_its_own_cell(lab):
    started = waiting_cell(lab)
    lab.scenario(STARTS_A_CHILD, "z-comes-later")
    process = lab.start("run", "--jobs", 1, *SPAWN)
    os.kill(started(), signal.SIGKILL)
    run = lab.finish(process)
    assert (run.status, [cell["outcome"] for cell in run.cells]) == (3, ["error", "pass"])
    lab.assert_nothing_left()


def test_a_full_disk_is_a_clear_error_and_spares_the_old_file(tmp_path):
    target = tmp_path / "results.json"
    target.write_text("old")
    (tmp_path / f".results.json.{os.getpid()}.{threading.get_ident()}.partial").symlink_to("/dev/full")
    with pytest.raises(HarnessError, match=f"cannot write {target}: {os.strerror(errno.ENOSPC)}"):
        write_atomically(target, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("results.json", "old")]


def test_two_runs_share_a_cache_and_a_half_made_entry_is_rebuilt(lab):
    cache = lab.folder / "cache"
    lab.env["SPAWNLAB_CACHE"] = str(cache)
    lab.scenario("import iniconfig" + STARTS_A_CHILD, requires=["iniconfig"])
    both = [lab.finish(process) for process in [lab.start("run", *SPAWN, "--out", name) for name in "ab"]]
    assert [run.status for run in both] == [0, 0]
    assert sum("installing" in run.stdout for run in both) == 1

    (marker,) = cache.glob("packages/*/.spawnlab-complete")
    marker.unlink()
    next(cache.glob("packages/*/lib/*/site-packages/iniconfig/__init__.py")).unlink()
    next(cache.glob("guest/*/supervise.py")).unlink()
    again = lab("run", *SPAWN)
    assert (again.status, "installing" in again.stdout) == (0, True)


def test_home_folders_and_secrets_are_masked_in_everything_written(lab):
    from spawnlab.runners import cache

    home = lab.folder / "home of ours"
    lab.env.update(
        HOME=str(home),
        SPAWNLAB_CACHE=str(cache.root()),
        DEPLOY_TOKEN="s3cr3t<value>",
        DB="pg://u:hunter22@db/x",
    )
    lab.write(
        "program.py",
        "import os\nprint(*map(os.getenv, ['HOME', 'DB']))\nraise KeyError(os.environ['DEPLOY_TOKEN'])",
    )
    run = lab("check", *SPAWN, "--", sys.executable, "program.py", "s3cr3t<value>")
    assert run.cell()["stdout"] == "~ pg://u:***@db/x\n"
    lab("report", lab.write("copy.json", json.dumps({"format": 1, "cells": run.cells})))
    for text in [run.stdout, *(file.read_text() for file in lab.out.iterdir())]:
        assert not any(private in text for private in ("s3cr3t", "hunter22", "home of ours"))


def test_an_interrupt_just_as_a_shared_result_is_set_stays_an_interrupt(monkeypatch):
    class Interrupted(Future):
        def set_result(self, result):
            super().set_result(result)
            raise KeyboardInterrupt

    monkeypatch.setattr("spawnlab.execution.session.Future", Interrupted)
    with contextlib.closing(Session(EnvironmentSpec("local", "local"), Tools())) as session:
        with pytest.raises(KeyboardInterrupt):
            session.environment()
        assert session.environment().runner == "local"
