"""A hang is proved only where nothing could end it."""

import socket
import threading

import pytest
from support import needs_linux, with_time_to_start

pytestmark = pytest.mark.lengthy

PRELUDE = """
import asyncio, multiprocessing as mp, select, signal, socket, subprocess, sys, threading, time
def late(queue):
    time.sleep(1.2)
    queue.put(1)
def fail():
    raise KeyError("own")
def busy():
    end = time.monotonic() + 1.2
    while time.monotonic() < end:
        pass
if __name__ == "__main__":
    queue = mp.Queue()
    child = mp.Process(target=abs, args=(1,))
    child.start()
    child.join()
"""
SLOW = {
    "sleeping child": "mp.Process(target=late, args=(queue,)).start(); queue.get()",
    "busy worker": "with mp.Pool(1) as pool: pool.apply(busy)",
    "timer": "threading.Timer(1.2, queue.put, [1]).start(); queue.get()",
    "timed wait": "mp.Event().wait(1.2)",
    "manager": "with mp.Manager() as manager: manager.Event().wait(1.2)",
    "subprocess": "subprocess.run([sys.executable, '-I', '-c', 'import time; time.sleep(1.2)'])",
    "event loop": "asyncio.run(asyncio.sleep(1.2))",
}
STUCK = {
    "queue": "queue.get()",
    "manager": "with mp.Manager() as manager: manager.Queue().get()",
    "pipe": "one, other = mp.Pipe(); one.recv()",
    "pool": "with mp.Pool(2) as pool: pool.apply(sys.exit)",
}


def run_all(lab, cases, environment="local", timeout=30, options=()):
    for name, code in cases.items():
        lab.scenario(f"{PRELUDE}    {code}\n", name, timeout=timeout)
    return {
        cell["scenario"]: cell
        for cell in lab("run", "--on", environment, "--start-method", "spawn", *options).cells
    }


def test_a_slow_healthy_program_is_left_alone(lab, environment):
    cells = run_all(lab, SLOW, environment)
    assert {name: cell["outcome"] for name, cell in cells.items()} == dict.fromkeys(SLOW, "pass")


@needs_linux
def test_a_stuck_program_is_proved_and_shows_where_it_waits(lab, environment):
    cells = run_all(lab, STUCK, environment)
    assert {name: cell["hang"] for name, cell in cells.items()} == dict.fromkeys(STUCK, "proved")
    assert (cells["queue"]["cause"], cells["pool"]["cause"]) == ("deadlock", "worker-died")
    main = cells["queue"]["stacks"][0]
    assert (main["process"], main["frames"][0]["file"], main["frames"][1]["function"]) == (
        "main",
        "main.py",
        "get",
    )
    lab.assert_nothing_left()


@needs_linux
def test_housekeeping_threads_of_old_pools_do_not_hide_a_hang(lab):
    assert run_all(lab, {"pool": STUCK["pool"]}, "local:3.6")["pool"]["hang"] == "proved"


def test_what_cannot_be_proved_is_timed_out(lab):
    polls = {"polls": "print('polls')\n    while True: time.sleep(0.1)"}
    (cell,) = with_time_to_start(lambda seconds: list(run_all(lab, polls, timeout=seconds).values()))
    assert (cell["outcome"], cell["hang"], cell["cause"], cell["exit_code"]) == (
        "hang",
        "timeout",
        "timed-out",
        None,
    )


def test_a_broken_pool_is_not_a_hang_while_its_wait_has_a_timeout(lab):
    code = """pool = mp.Pool(2, fail)
    first = list(pool._pool)
    while first[0] in pool._pool:  # however long a worker takes to start, and to fail
        time.sleep(0.05)
    pool.apply_async(abs, (1,)).get(3)"""
    (cell,) = run_all(lab, {"patient": code}, timeout=120).values()
    assert (cell["outcome"], cell["findings"][0]["error_type"]) == ("fail", "KeyError")


@needs_linux
def test_an_alarm_can_end_a_wait(lab):
    handled = "signal.signal(signal.SIGALRM, lambda *_: sys.exit()); signal.alarm(1); queue.get()"
    cells = run_all(lab, {"handled": handled, "fatal": "signal.alarm(1); queue.get()"})
    assert (cells["handled"]["outcome"], cells["fatal"]["exit_code"]) == ("pass", -14)


@needs_linux
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_a_wait_on_something_outside_the_cell_is_no_deadlock(lab, family):
    with socket.socket(getattr(socket, family)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else str(lab.temporary / "server"))
        server.listen()

        def answer_late():
            with server.accept()[0]:
                threading.Event().wait(1.2)

        threading.Thread(target=answer_late, daemon=True).start()
        code = f"s = socket.socket(socket.{family}); s.connect({server.getsockname()!r}); s.recv(1)"
        assert run_all(lab, {"client": code}, options=["--network"])["client"]["outcome"] == "pass"
