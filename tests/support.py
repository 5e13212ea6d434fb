"""Runs spawnlab as a user does: a real process, in a project folder of its own."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import textwrap
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from spawnlab.model import Cell, Environment, Outcome

REPOSITORY = Path(__file__).parent.parent
CATALOGUE = REPOSITORY / "scenarios"
IMAGE = os.environ.get("SPAWNLAB_TEST_IMAGE", "spawnlab-test:bookworm")
SPAWN = ("--start-method", "spawn")
FOUNDING = ["local-closure-target", "generator-arg", "ctypes-pointer", "missing-main-guard", "broken-pipe"]
NOT_PROVABLE = {
    "polling-a-global",
    "polling-for-a-file",
    "initializer-needs-parent",
}  # they wait for a deadline

AS_A_USER = ("unshare", "-U", "--map-user=1000", "--map-group=1000")
_ALLOW_ONE = 'echo 1 > /proc/sys/user/max_user_namespaces && exec "$@"'
WITHOUT_NAMESPACES = ("unshare", "-Ur", "sh", "-c", _ALLOW_ONE, "sh", *AS_A_USER)

needs_fork = pytest.mark.skipif(os.name == "nt", reason="Windows has no fork")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="this relies on Linux")

STARTS_A_CHILD = """
import multiprocessing
if __name__ == "__main__":
    child = multiprocessing.Process(target=abs, args=(1,))
    child.start()
    child.join()
"""


def require(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("SPAWNLAB_REQUIRE_ALL") else pytest.skip)(reason)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def with_time_to_start(cells_within):
    """For cells that print, and then wait for their deadline. It is short, unless the machine is too busy for that."""
    for seconds in (2, 8, 60):
        cells = cells_within(seconds)
        if all(cell["stdout"] for cell in cells):
            break
    return cells


def write_sdist(folder, name, version, files):
    with tarfile.open(folder / f"{name}-{version}.tar.gz", "w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"{name}-{version}/{path}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))


def make_cell(
    scenario="a", method="spawn", outcome="pass", python="3.12.1", os="linux", runner="local", **fields
):
    environment = Environment(fields.pop("name", f"{os}-{runner}-{python}"), runner, os, python)
    fields.setdefault("expected", True if Outcome(outcome).is_verdict else None)
    return Cell(scenario, fields.pop("variant", "main"), method, environment, Outcome(outcome), **fields)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    cells: list

    def cell(self, method="spawn", **fields):
        (found,) = [
            cell
            for cell in self.cells
            if cell["start_method"] == method and all(cell[name] == value for name, value in fields.items())
        ]
        return found

    def verdicts(self):
        return {cell["start_method"]: (cell["outcome"], cell["cause"]) for cell in self.cells}

    def surprises(self):
        return [
            (
                cell["scenario"],
                cell["variant"],
                cell["start_method"],
                cell["outcome"],
                cell["findings"],
                cell["reason"],
            )
            for cell in self.cells
            if cell["expected"] is False or cell["outcome"] in ("error", "not-run")
        ]


class Lab:
    def __init__(self, folder, temporary):
        self.folder = folder
        self.temporary = temporary
        self.out = folder / ".spawnlab" / "latest"  # or that of the latest command
        self.prefix = ()  # of each command
        self.mark = uuid.uuid4().hex
        self.env = dict(os.environ, TMPDIR=str(temporary), LAB_MARK=self.mark, PYTHONIOENCODING="utf-8")
        folder.mkdir(parents=True)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def scenario(self, source, name="mine", expect=(), **fields):
        variant = {"source": textwrap.dedent(source), "expect": list(expect)}
        document = {"title": name, "variants": {"main": variant}, **fields}
        self.write(f"scenarios/{name}.yaml", json.dumps(document, ensure_ascii=False))

    def start(self, *arguments):
        if arguments[:1] in (("run",), ("report",), ("check",), ("fix",), ("reduce",), ("bisect",)):
            self.out = (
                self.folder / ("reports" if arguments[0] in ("run", "report") else ".spawnlab") / "latest"
            )
        (self.out / "results.json").unlink(missing_ok=True)
        return subprocess.Popen(
            [*self.prefix, sys.executable, "-m", "spawnlab", *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def finish(self, process, stdin=""):
        stdout, stderr = process.communicate(stdin, timeout=600)
        assert "Traceback (most" not in stderr, stderr
        results = self.out / "results.json"
        cells = json.loads(results.read_bytes())["cells"] if results.exists() else []
        return Run(process.returncode, stdout, stderr, cells)

    def __call__(self, *arguments, stdin=""):
        return self.finish(self.start(*arguments), stdin)

    def check(self, source, *options):
        self.write("program.py", source)
        return self("check", "--timeout", 60, *options, "--", sys.executable, "program.py")

    def processes(self):
        """All that descend from this lab's commands."""
        return [
            process
            for process in psutil.process_iter(["environ", "name"])
            if (process.info["environ"] or {}).get("LAB_MARK") == self.mark
        ]

    def sleeper(self):
        """Waits for a program to start `sleep`, which is how it can say that it runs from inside the sandbox."""
        return eventually(
            lambda: next((one for one in self.processes() if one.info["name"] == "sleep"), None)
        )

    def assert_nothing_left(self):
        assert [process.cmdline() for process in self.processes()] == []
        assert list(self.temporary.iterdir()) == []
