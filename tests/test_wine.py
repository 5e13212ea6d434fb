import json
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml
from support import CATALOGUE, FOUNDING, NOT_PROVABLE, REPOSITORY, STARTS_A_CHILD, eventually, needs_linux
from uv import find_uv_bin

from spawnlab.model import EnvironmentSpec
from spawnlab.runners.tools import Tools
from spawnlab.runners.wine import WineRunner, windows_path

pytestmark = pytest.mark.lengthy


@pytest.mark.parametrize("python", ["3.7", "3.14"])
def test_the_founding_scenarios_on_other_pythons(lab, wine, python):
    run = lab("run", *FOUNDING, "--on", f"wine:{python}")
    assert (run.surprises(), run.status) == ([], 0)
    if python == "3.7":
        cell = run.cell(scenario="broken-pipe", variant="broken")
        assert [finding["error_type"] for finding in cell["findings"]] == ["RuntimeError", "BrokenPipeError"]


@pytest.mark.slow
def test_the_catalogue_has_no_surprise(lab, wine):
    run = lab("run", "--on", wine)
    assert (run.surprises(), run.status) == ([], 0)
    assert {cell["scenario"] for cell in run.cells if cell["hang"] == "timeout"} == NOT_PROVABLE
    lab.assert_nothing_left()


@pytest.mark.parametrize(
    ("source", "requires"),
    [
        ("import rpds", ["rpds-py"]),
        ("import socket as s; s.socket().setsockopt(s.IPPROTO_TCP, s.TCP_KEEPCNT, 3)", []),
    ],
)
def test_what_wine_cannot_do_is_an_error(lab, wine, source, requires):
    lab.scenario(source, requires=requires)
    run = lab("run", "--on", wine)
    cell = run.cell()
    # A newer Wine has the DLL that this wheel needs, and that option.
    assert cell["outcome"] == "untested" or (run.status, cell["outcome"], cell["findings"]) == (
        3,
        "error",
        [],
    )
    assert cell["outcome"] == "untested" or "Wine cannot run this" in run.stderr


def test_a_child_that_psutil_ends_has_not_died(lab, wine):
    source = (
        "import multiprocessing as mp, psutil, time\n"
        "def work(ready): ready.set(); time.sleep(30)\n"
        "if __name__ == '__main__':\n"
        "    ready = mp.Event(); child = mp.Process(target=work, args=(ready,)); child.start(); ready.wait()\n"
        "    psutil.Process(child.pid).kill()"
    )
    lab.scenario(source, requires=["psutil"])
    assert lab("run", "--on", wine).cell()["outcome"] == "pass"


def test_a_scenarios_folder_stays_as_it_was(lab, wine):
    lab.write("scenarios/a/scenario.yaml", "title: t\nvariants: {a: {program: main.py}}")
    data = lab.write("scenarios/a/data/é.txt", "one")
    lab.write(
        "scenarios/a/main.py",
        STARTS_A_CHILD + "    open('data/é.txt', 'a').write('!')",
    )
    cell = lab("run", "--on", wine).cell()
    assert (cell["outcome"], data.read_text()) == ("pass", "one")
    lab.assert_nothing_left()


def test_after_kill_9_no_windows_process_is_left(lab, wine):
    started = lab.temporary / "started"
    lab.scenario(
        STARTS_A_CHILD + f"    open({windows_path(started)!r}, 'w').close(); import time; time.sleep(600)",
        timeout=600,
    )
    process = lab.start("run", "--on", wine, "--writable", lab.temporary)
    eventually(started.exists, seconds=120)
    process.kill()
    lab.finish(process)
    eventually(lambda: not lab.processes())


@needs_linux
def test_without_wine_it_says_how_to_install_it(lab):
    lab.env["PATH"] = str(lab.folder)
    lab.scenario(STARTS_A_CHILD)
    run = lab("run", "--on", "wine:3.12", "--on", "local", "--start-method", "spawn")
    assert (run.status, [cell["outcome"] for cell in run.cells], run.stderr.count("\n")) == (
        3,
        ["not-run", "pass"],
        1,
    )
    assert "apt-get install" in run.stderr


def test_the_windows_jobs_own_command_runs_and_merges_with_a_containers(lab, wine, docker):
    """spawnlab itself, installed in Windows CPython. uv.exe does not start under Wine, so no libraries."""
    for name in FOUNDING:
        shutil.copytree(next(CATALOGUE.glob(f"*/{name}")), lab.folder / "scenarios" / name)
    site = lab.folder / "site"
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.12", "--target", site]
    subprocess.run(
        [find_uv_bin(), "pip", "install", "-q", "--python", sys.executable, *target, REPOSITORY], check=True
    )
    workflow = yaml.safe_load((REPOSITORY / ".github/workflows/matrix.yml").read_bytes())
    (step,) = [step for step in workflow["jobs"]["run"]["steps"] if step.get("id") == "cells"]
    values = {
        "$SPAWNLAB_SCENARIOS": "scenarios",
        "$SPAWNLAB_MATRIX": "matrix.yaml",
        "$SPAWNLAB_ENVIRONMENT": "windows-3.12",
        "$SPAWNLAB_SHARD": "1/1",
    }
    shutil.copy(REPOSITORY / "matrix.yaml", lab.folder)

    runner = WineRunner(EnvironmentSpec(wine, "wine", "3.12"), Tools())
    try:
        runner.start()
        command = [
            runner.wine,
            runner.python,
            "-m",
            *(values.get(word, word) for word in shlex.split(step["run"])),
        ]
        env = runner.environ | {
            "PYTHONPATH": windows_path(site),
            "SPAWNLAB_CACHE": windows_path(lab.folder / "cache"),
        }
        job = subprocess.run(command, cwd=lab.folder, env=env, input=b"", capture_output=True, timeout=300)
    finally:
        runner.close()
    assert job.returncode == 0, job.stdout + job.stderr
    windows = lab.write("windows.json", (lab.folder / "reports/latest/results.json").read_bytes())
    seen = {
        (cell["environment"]["name"], cell["environment"]["runner"])
        for cell in json.loads(windows.read_bytes())["cells"]
    }
    assert seen == {("windows-3.12", "wine")}

    lab("run", "--on", docker, "--out", "container")
    merged = lab("report", windows, "container/results.json")
    assert (merged.status, len(merged.cells), merged.surprises()) == (0, 60, [])
