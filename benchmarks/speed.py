"""Measures each speed ratio in one run, and prints it beside its target. It exits 1 on a miss.

Times are medians of alternating repeats. Nothing else should be running.
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import psutil

from spawnlab.config.locations import shipped
from spawnlab.config.scenarios import load_scenarios
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import UnavailableError
from spawnlab.model import START_METHODS, Access, Environment, EnvironmentSpec, Files, Job, Outcome
from spawnlab.reporting import html
from spawnlab.results.store import read_results
from spawnlab.steps.planning import select

PLAIN = Path(__file__).with_name("plain.py").absolute()
IMAGE = os.environ.get("SPAWNLAB_TEST_IMAGE", "spawnlab-test:bookworm")
JOBS = 2
NOT_PROVABLE = {"polling-a-global", "polling-for-a-file", "initializer-needs-parent"}
SHORT = """\
import multiprocessing
if __name__ == "__main__":
    child = multiprocessing.Process(target=print, args=("done",))
    child.start()
    child.join()
"""
MANY_TASKS = """\
import multiprocessing
if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        print(sum(pool.imap(abs, range(100_000))))
"""
HEALTHY = """\
import multiprocessing, sys
PRICES = {n: n % 97 for n in range(300_000)}
def price(n):
    return PRICES[n % 300_000] * 2
if __name__ == "__main__":
    tasks, lines = map(int, sys.argv[1:] or (60_000, 0))
    with multiprocessing.Pool(2) as pool:
        print(sum(sum(pool.imap(price, range(n, n + 10_000))) for n in range(0, tasks, 10_000)))
    for n in range(0, lines, 1000):
        print("\\n".join(f"row {row} of the report is in order" for row in range(n, n + 1000)))
"""
SUITE_HEAD = """\
import multiprocessing, time
def start():
    child = multiprocessing.Process(target=abs, args=(1,))
    child.start()
    child.join()
    assert child.exitcode == 0
"""
SUITE_TEST = "def test_{}():\n    {}\n"
# As `python -m pytest` does it, so that a fresh child imports as much.
BARE_PYTEST = """\
import multiprocessing, runpy, sys
multiprocessing.set_start_method(sys.argv.pop(1))
runpy.run_module("pytest", run_name="__main__", alter_sys=True)
"""
SCAN = """\
import re, sys
with open(sys.argv[1], "rb") as log:
    while chunk := log.read(2**20):
        re.findall(rb"Traceback|Error|Exception|[Pp]ickl", chunk)
"""


@dataclass
class Figure:
    name: str
    value: float
    limit: float
    detail: str
    at_least: bool = False

    @property
    def is_met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit


def timed(*command: object) -> tuple[float, float]:
    """Seconds, and the peak memory of the largest process in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 1:
        raise SystemExit(f"{command} ended with status {process.returncode}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def spawnlab(*arguments: object) -> tuple[float, float]:
    return timed(sys.executable, "-m", "spawnlab", *arguments)


def run(folder: Path, *options: object) -> float:
    return spawnlab("run", "--scenarios", folder, "--jobs", JOBS, "--out", "out", *options)[0]


def medians(repeats: int, *measures: Callable[[], float]) -> list[float]:
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def against_bare(name: str, limit: float, repeats: int, *sides: Callable[[], float]) -> Figure:
    """Returns the ratio of spawnlab's time to the bare one, with the processor time of the machine beside it."""

    def busy() -> float:
        times = psutil.cpu_times()
        return times.user + times.system

    def measured(side: Callable[[], float]) -> tuple[float, float]:
        before = busy()
        return side(), busy() - before

    rounds = [[seconds for side in sides for seconds in measured(side)] for _ in range(repeats)]
    ours, our_work, bare, bare_work = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{ours:.2f} s, {bare:.2f} s; processor {our_work / bare_work:.2f}: {our_work:.2f} s, {bare_work:.2f} s"
    return Figure(name, ours / bare, limit, detail)


def copies(source: str, count: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=".")).absolute()
    for number in range(count):
        (folder / f"s{number}").mkdir()
        (folder / f"s{number}/main.py").write_text(source)
        (folder / f"s{number}/scenario.yaml").write_text(
            "title: t\ntimeout: 120\nvariants: {a: {program: main.py}}"
        )
    return folder


def cell_list(cells: list[tuple[object, str, str]]) -> Path:
    Path("cells.json").write_text(json.dumps([list(map(str, cell)) for cell in cells]))
    return Path("cells.json").absolute()


def plain(cells: list[tuple[object, str, str]], timeout: float = 120) -> float:
    return float(subprocess.check_output([sys.executable, PLAIN, str(JOBS), str(timeout), cell_list(cells)]))


def overhead() -> Iterator[Figure]:
    folder = copies(SHORT, 40)
    cells = [(path, "main.py", method) for path in folder.iterdir() for method in START_METHODS]
    yield against_bare("120 short cells, against bare", 1.2, 5, lambda: run(folder), lambda: plain(cells))


def sandbox() -> Iterator[Figure]:
    from spawnlab.execution.session import Session
    from spawnlab.runners.tools import Tools

    folder = copies(SHORT, 1) / "s0"
    job = Job(("python", "main.py"), Files(folder), method="fork")
    specs = [EnvironmentSpec("local", "local", access=Access(no_sandbox=off)) for off in (False, True)]
    with contextlib.ExitStack() as stack:
        sessions = [stack.enter_context(contextlib.closing(Session(spec, Tools()))) for spec in specs]
        if (level := sessions[0].sandbox()[0]) != "overlay":
            raise UnavailableError(f"the sandbox here is {level}")

        def each(session: Session) -> float:
            began = time.perf_counter()
            for _ in range(20):
                session.run(job)
            return (time.perf_counter() - began) / 20 * 1000

        held, free = medians(7, *(partial(each, session) for session in sessions))
    yield Figure("what overlay adds to a run, in ms", held - free, 20, f"{held:.0f} ms, {free:.0f} ms")

    def check(root: Path) -> float:
        with contextlib.chdir(root):
            return spawnlab("check", "--", sys.executable, "main.py")[0]

    for suffix in ("txt", "py"):
        crowded = copies(SHORT, 1) / "s0"
        for number in range(50_000):
            file = crowded / f"d{number // 200}" / f"m{number % 200}.{suffix}"
            file.parent.mkdir(exist_ok=True)
            file.write_text(f"X = {number}\n" * (1 + number % 200))
        os.sync()
        among, alone = medians(7, partial(check, crowded), partial(check, folder))
        name = f"a short check among 50,000 .{suffix} files, against alone"
        yield Figure(name, among / alone, 2, f"{among:.2f} s, {alone:.2f} s")


def warm(name: str, on: str, methods: tuple[str, ...], count: int, bare: Callable[[Path], float]) -> Figure:
    """The cost of `count` more scenarios in a run, which leaves out starting the environment."""
    few, many = copies(SHORT, 2), copies(SHORT, 2 + count)
    run(few, "--on", on)
    cells = cell_list([(many / "s0", "main.py", method) for method in methods * count])
    short, long, alone = medians(
        3, lambda: run(few, "--on", on), lambda: run(many, "--on", on), lambda: bare(cells)
    )
    each = [f"{seconds / count / len(methods) * 1000:.0f} ms" for seconds in (long - short, alone)]
    return Figure(f"a cell in {name}, against bare there", (long - short) / alone, 1.30, ", ".join(each))


def container() -> Iterator[Figure]:
    from spawnlab.runners.container import connect

    connect()

    def bare(cells: Path) -> float:
        shutil.copy(PLAIN, ".")
        here = Path.cwd()
        options = ["--rm", "--init", "--network=none", f"--volume={here}:{here}:ro", IMAGE]
        return float(
            subprocess.check_output(
                ["docker", "run", *options, "python3", here / PLAIN.name, str(JOBS), "60", cells]
            )
        )

    yield warm("a warm container", f"docker:{IMAGE}", START_METHODS, 30, bare)


def wine() -> Iterator[Figure]:
    from spawnlab.runners.tools import Tools
    from spawnlab.runners.wine import WineRunner

    def bare(cells: Path) -> float:
        runner = WineRunner(EnvironmentSpec("wine", "wine", "3.12"), Tools())
        try:
            runner.start()
            command = [runner.wine, runner.python, PLAIN, str(JOBS), "60", cells]
            return float(
                subprocess.run(command, env=runner.environ, input=b"", capture_output=True, check=True).stdout
            )
        finally:
            runner.close()

    yield warm("a warm Wine", "wine:3.12", ("spawn",), 16, bare)


def catalogue() -> Iterator[Figure]:
    folder = shipped("scenarios")
    ours = run(folder, "--timeout", 20)
    ran = [cell for cell in read_results(Path("out/results.json")).cells if cell.outcome.is_verdict]
    programs = {(s.id, v.name): (s.root, v.program) for s, v in select(load_scenarios(folder, signatures()))}
    theirs = plain([(*programs[cell.scenario, cell.variant], cell.start_method) for cell in ran], timeout=20)
    yield Figure(
        "the catalogue, times faster than plain", theirs / ours, 5, f"{ours:.0f} s, {theirs:.0f} s", True
    )


def hangs(programs: Path | None) -> Iterator[Figure]:
    """Of a folder of labelled programs, or else of the catalogue's hangs that can be proved."""
    if programs:
        labels = json.loads((programs / "expect.json").read_bytes())
        for name in (name for name, entry in labels.items() if entry.get("hangs")):
            Path(f"hangs/{name}").mkdir(parents=True)
            shutil.copy(programs / f"{name}.py", f"hangs/{name}/main.py")
            Path(f"hangs/{name}/scenario.yaml").write_text("title: t\nvariants: {a: {program: main.py}}")
        run(Path("hangs"), "--timeout", 30)
    else:
        tagged = select(load_scenarios(shipped("scenarios"), signatures()))
        names = {one.id for one, _ in tagged if "hang" in one.tags} - NOT_PROVABLE
        run(shipped("scenarios"), "--timeout", 30, *names)
    hung = [cell for cell in read_results(Path("out/results.json")).cells if cell.outcome is Outcome.HANG]
    total = sum(cell.duration for cell in hung)
    yield Figure(
        "hangs, times sooner than 30 s", 30 * len(hung) / total, 15, f"{len(hung)} in {total:.1f} s", True
    )


def probe() -> Iterator[Figure]:
    folder = copies(MANY_TASKS, 1)

    def probed() -> float:
        run(folder, "--start-method", "spawn")
        return read_results(Path("out/results.json")).cells[0].duration

    ours, bare = medians(7, probed, lambda: plain([(folder / "s0", "main.py", "spawn")]))
    yield Figure(
        "100,000 tasks under the probe, against bare", ours / bare, 1.05, f"{ours:.2f} s, {bare:.2f} s"
    )


def healthy() -> Iterator[Figure]:
    """`check` of a program that works: what comparing effects and looking at state cost."""
    folder = copies(HEALTHY, 1) / "s0"
    cells = cell_list([(folder, "main.py", method) for method in START_METHODS])

    def check(*sizes: int) -> tuple[float, float]:
        with contextlib.chdir(folder):
            measured = spawnlab("check", "--out", "../out", "--", sys.executable, "main.py", *sizes)
            if read_results(Path("../out/results.json")).cells[1].outcome is not Outcome.PASS:
                raise SystemExit("the healthy program did not pass")
            return measured

    yield against_bare(
        "check of 60,000 tasks, against three bare runs",
        1.05,
        7,
        lambda: check()[0],
        lambda: float(subprocess.check_output([sys.executable, PLAIN, "1", "120", cells])),
    )
    low = check(60_000, 100_000)[1]
    for name, sizes in (("tasks", (600_000, 100_000)), ("output", (60_000, 1_000_000))):
        high = check(*sizes)[1]
        yield Figure(
            f"  its memory, for ten times the {name}", high / low, 1.1, f"{high:.0f} MB, {low:.0f} MB"
        )


def suite_of(files: int, seconds: float) -> Path:
    """100 tests a file, and of every 500, five in one file start a process."""
    folder = Path(tempfile.mkdtemp(dir=".")).absolute()
    for number in range(files):
        starting = 5 * (number % 5 == 0)
        tests = [
            SUITE_TEST.format(n, "start()" if n < starting else f"time.sleep({seconds})") for n in range(100)
        ]
        (folder / f"test_{number}.py").write_text(SUITE_HEAD + "".join(tests))
    return folder


def suite() -> Iterator[Figure]:
    command = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")

    def checked(folder: Path) -> float:
        with contextlib.chdir(folder):
            seconds = spawnlab("check", "--out", "../out", "--", *command)[0]
        if read_results(Path("out/results.json")).cells[1].outcome is not Outcome.PASS:
            raise SystemExit("the healthy suite did not pass")
        return seconds

    def bare(folder: Path, methods: tuple[str, ...] = ("fork",)) -> float:
        with contextlib.chdir(folder):
            return sum(
                timed(sys.executable, "-B", "-c", BARE_PYTEST, one, *command[3:])[0] for one in methods
            )

    folder = suite_of(10, 0.005)
    name = "check of 1,000 tests of 5 ms, against one bare run"
    yield against_bare(name, 1.2, 3, partial(checked, folder), partial(bare, folder))
    # Where the tests do nothing else, spawn's run is most of the three, and running them side by side gains little.
    for work, body in (("nothing else", "start()"), ("some work", "start(); sum(range(3_000_000))")):
        folder = Path(tempfile.mkdtemp(dir=".")).absolute()
        (folder / "test_all.py").write_text(
            SUITE_HEAD + "".join(SUITE_TEST.format(n, body) for n in range(100))
        )
        name = f"100 tests with a process and {work}, against three runs"
        yield against_bare(name, 0.85, 3, partial(checked, folder), partial(bare, folder, START_METHODS))
    few, many = (checked(suite_of(files, 0)) / files * 10 for files in (5, 50))
    yield Figure("a test among 5,000, against one among 500", many / few, 1, f"{many:.1f} ms, {few:.1f} ms")


def explain() -> Iterator[Figure]:
    error = "Traceback (most recent call last):\n  File \"job.py\", line {0}, in run\n    step()\nKeyError: 'k{0:x}'\n"
    kinds = {
        "ordinary": "2026-01-02 03:04:05 INFO worker {0} finished batch {0:x} in 0.12 s\n",
        "all tracebacks": error,
        "one line": "batch {0} done, loss 0.{0:x}; ",
    }
    cause = "RuntimeError: context has already been set\n"
    times = {}
    for kind, line in [*kinds.items(), ("tenth", kinds["ordinary"])]:
        with Path("big.log").open("w") as log:
            number = 0
            while log.tell() < (10**7 if kind == "tenth" else 10**8):
                log.write("".join(line.format(number + n) for n in range(10_000)))
                number += 10_000
                log.write(cause if number == 100_000 else "")
        memory = spawnlab("explain", "big.log")[1]
        times[kind], scan = medians(
            3,
            lambda: spawnlab("explain", "big.log")[0],
            lambda: timed(sys.executable, "-c", SCAN, "big.log")[0],
        )
        if kind != "tenth":
            yield Figure(
                f"explain, 100 MB ({kind}), against a regex scan",
                times[kind] / scan,
                1,
                f"{times[kind]:.1f} s, {scan:.1f} s",
            )
            yield Figure("  its memory in MB", memory, 60, "")
    yield Figure("explain, ten times the log", times["ordinary"] / times["tenth"], 10, "")


def scale() -> Iterator[Figure]:
    (small, low), (large, high) = (
        spawnlab("run", "--scenarios", copies(SHORT, count), "--jobs", JOBS, "--out", "out")
        for count in (40, 400)
    )
    yield Figure("ten times the cells, in time", large / small, 10, f"{large:.1f} s, {small:.1f} s")
    yield Figure("  its memory in MB", high, 150, f"{low:.0f} MB for a tenth")


def page() -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    run(shipped("scenarios"), "--tag", "founding")
    real = read_results(Path("out/results.json"))
    # Shifted by one for each environment, so that no columns fold; and every output is distinct.
    cells = [
        replace(
            source := real.cells[(row * 3 + column + place) % len(real.cells)],
            scenario=f"s{row}",
            variant="broken",
            start_method=method,
            environment=Environment(f"e{place}", "local", "linux", f"3.{place}.0"),
            stderr=f"{source.stderr}{row}.{place}",
        )
        for row in range(167)
        for place in range(20)
        for column, method in enumerate(START_METHODS)
    ]
    Path("page.html").write_text(html.render(replace(real, cells=tuple(cells))), encoding="utf-8")
    painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def seconds(action: Callable[[], object]) -> float:
            began = time.perf_counter()
            action()
            tab.evaluate(painted)
            return time.perf_counter() - began

        def choose(name: str, value: str) -> float:
            change = f"form.elements.{name}.value = {value!r}; form.dispatchEvent(new Event('input'))"
            return seconds(lambda: tab.evaluate(change))

        tab.goto("about:blank")
        address = Path("page.html").absolute().as_uri()
        opened = seconds(lambda: tab.goto(address))
        tab.goto("about:blank")
        grid_opened = seconds(lambda: tab.goto(f"{address}#view=grid"))
        steps = [("q", "s1"), ("q", ""), ("method", "spawn"), ("signature", "generator"), ("method", "")]
        slowest = max(choose(*step) for step in steps)
    yield Figure(f"a page of {len(cells):,} cells opens, in s", opened, 2, "")
    yield Figure("  on its full grid, in s", grid_opened, 2, "")
    yield Figure("  its slowest filter, in s", slowest, 1, "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="the benchmarks to run (default: all)")
    parser.add_argument(
        "--programs", type=lambda text: Path(text).absolute(), help="labelled programs, for `hangs`"
    )
    arguments = parser.parse_args()
    benchmarks = {
        one.__name__: one
        for one in (
            overhead,
            sandbox,
            container,
            wine,
            catalogue,
            probe,
            healthy,
            suite,
            explain,
            scale,
            page,
        )
    }
    benchmarks["hangs"] = lambda: hangs(arguments.programs)
    # As on most machines: these would make both sides compile or write more than they need to.
    for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
        os.environ.pop(name, None)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in arguments.only or benchmarks:
            try:
                for figure in benchmarks[name]():
                    target = f"{'>=' if figure.at_least else '<='} {figure.limit:g}"
                    verdict = "ok" if figure.is_met else "MISSED"
                    print(
                        f"{figure.name:<56}{figure.value:>7.2f}  {target:<8}{verdict:<8}{figure.detail}",
                        flush=True,
                    )
                    missed |= not figure.is_met
            except UnavailableError as error:
                print(f"{name}: not measured: {error}")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
