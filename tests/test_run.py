import json
import os
import shlex
import subprocess
import sys

import pytest
from support import CATALOGUE, FOUNDING, SPAWN, STARTS_A_CHILD, needs_fork, needs_git

from spawnlab.project.files import project_files

CRASHES = """
import multiprocessing
if __name__ == "__main__":
    child = multiprocessing.Process(target=int, args=("x",))
    child.start()
    child.join()
"""


@pytest.mark.parametrize("python", ["3.6", "3.11", "3.14"])
def test_the_founding_scenarios_have_no_surprise(lab, python):
    run = lab("run", *FOUNDING, "--on", f"local:{python}")
    assert (run.surprises(), run.status, len(run.cells)) == ([], 0, 30)
    assert all(cell["environment"]["python"].startswith(f"{python}.") for cell in run.cells)
    assert run.stdout.splitlines()[-1].endswith("index.html")
    cause = run.cell(scenario="generator-arg", variant="broken")["findings"][0]
    assert [(culprit["path"], culprit["type"]) for culprit in cause["culprits"]] == [
        ("Process._args[0].batches", "generator")
    ]
    assert (cause["location"]["file"], cause["location"]["line"], cause["location"]["package"]) == (
        "broken.py",
        23,
        None,
    )


def test_a_child_that_crashes_fails_the_cell_though_its_parent_exits_0(lab):
    lab.scenario(CRASHES)
    run = lab("run", *SPAWN)
    cell = run.cell()
    assert (run.status, cell["outcome"], cell["cause"], cell["exit_code"]) == (1, "fail", "ordinary-error", 0)


@pytest.mark.parametrize(
    ("source", "rule", "status"),
    [
        (CRASHES, {"outcome": "fail", "cause": "ordinary-error"}, 0),
        (CRASHES, {"outcome": ["hang", "fail"]}, 0),
        (CRASHES, {"outcome": "hang"}, 1),
        (CRASHES, {"outcome": "fail", "cause": "lock"}, 1),
        (CRASHES, {"outcome": "fail", "symptoms": ["broken-pipe"]}, 1),
        (CRASHES, {"when": {"python": "<3"}, "outcome": "fail"}, 1),
        (STARTS_A_CHILD, {"outcome": "fail"}, 1),
        ("print()", {"outcome": "pass"}, 1),
        ("print()", {"outcome": "untested"}, 0),
    ],
    ids=[
        "right",
        "race",
        "outcome",
        "cause",
        "symptom",
        "when",
        "unexpected-pass",
        "untested",
        "expected-untested",
    ],
)
def test_the_verdict_comes_from_the_run(lab, source, rule, status):
    lab.scenario(source, expect=[rule])
    run = lab("run", *SPAWN)
    assert (run.status, run.cell()["expected"]) == (status, not status)


def test_another_python_is_unsupported_and_no_surprise(lab):
    lab.scenario(CRASHES, python="<3")
    run = lab("run")
    assert run.status == 0
    assert {(cell["outcome"], cell["expected"]) for cell in run.cells} == {("unsupported", None)}


@needs_git
def test_each_cell_gets_its_root_as_it_is_and_leaves_it_so(lab):
    subprocess.run(["git", "init", "-q"], cwd=lab.folder, check=True)
    lab.write(".gitignore", "*.log\n")
    lab.write("scenarios/copy/scenario.yaml", "title: t\nvariants: {a: {program: main.py}}")
    lab.write("scenarios/copy/noise.log", "")
    lab.write(
        "scenarios/copy/main.py",
        STARTS_A_CHILD + "    import os; print(sorted(os.listdir())); open('made', 'x')",
    )
    lab.write("scenarios/alone.yaml", "title: t\nvariants: {a: {program: copy/main.py}}")
    run = lab("run")
    assert run.status == 0
    assert run.cell(scenario="copy")["stdout"] == "['main.py', 'noise.log', 'scenario.yaml']\n"
    assert run.cell(scenario="alone")["stdout"] == "['copy']\n"
    status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=lab.folder, text=True)
    assert "made" not in status and "reports" not in status


@needs_git
def test_a_gitignore_counts_without_a_repository(lab):
    for name in ("kept.py", "data/big.bin", "env/pyvenv.cfg"):
        lab.write(name, "")
    lab.write(".gitignore", "data/\n")
    assert project_files(lab.folder) == [".gitignore", "kept.py"]


@needs_git
def test_a_source_package_keeps_the_ignored_files_that_it_came_with(lab):
    for age, name in enumerate(("version.py", "PKG-INFO", ".env")):
        os.utime(lab.write(name, ""), (1000 + age, 1000 + age))
    lab.write(".gitignore", "version.py\n.env\n")
    assert project_files(lab.folder) == [".gitignore", "PKG-INFO", "version.py"]


def test_cells_run_in_parallel(lab):
    for own, other in ("ab", "ba"):
        waits = f"""
            import pathlib, time
            pathlib.Path({str(lab.folder / own)!r}).touch()
            while not pathlib.Path({str(lab.folder / other)!r}).exists():
                time.sleep(0.01)
        """
        lab.scenario(waits, own, expect=[{"outcome": "untested"}])
    assert lab("run", "--jobs", 2, "--writable", lab.folder, *SPAWN).status == 0


def test_libraries_run_only_when_asked_for(lab):
    lab.scenario(STARTS_A_CHILD, "plain")
    lab.scenario(STARTS_A_CHILD, "heavy", tags=["libraries"])
    for options, expected in [
        ((), {"plain"}),
        (("heavy",), {"heavy"}),
        (("--tag", "libraries"), {"heavy"}),
        (("--include-libraries",), {"plain", "heavy"}),
    ]:
        assert {cell["scenario"] for cell in lab("run", *options, *SPAWN).cells} == expected


@needs_fork
def test_the_rerun_command_gives_the_same_cell(lab):
    cell = lab("run", "setting-silently-ignored", "--scenarios", CATALOGUE).cell(variant="broken")
    again = lab(*(os.path.expanduser(word) for word in shlex.split(cell["rerun"])[1:]))  # noqa: PTH111
    assert (again.cell()["outcome"], len(again.cells)) == ("diverged", 2)


def test_a_failed_install_is_an_error_and_wins_over_a_surprise(lab):
    lab.scenario(STARTS_A_CHILD, "broken-set-up", requires=["./no-such.whl"])
    lab.scenario(CRASHES)
    run = lab("run", *SPAWN)
    cell = run.cell(scenario="broken-set-up")
    assert (run.status, cell["outcome"], cell["expected"]) == (3, "error", None)
    assert "could not be installed" in run.stderr


def test_all_marks_what_this_machine_lacks_and_on_insists(lab):
    other = "macos" if sys.platform != "darwin" else "linux"
    lab.write(
        "matrix.yaml",
        f"environments: [{{name: here, runner: local}}, {{name: away, runner: local, os: {other}}}]",
    )
    lab.scenario(STARTS_A_CHILD)
    run = lab("run", "--all", *SPAWN)
    assert run.status == 0
    assert {cell["environment"]["name"]: cell["outcome"] for cell in run.cells} == {
        "here": "pass",
        "away": "not-run",
    }
    assert lab("run", "--on", "away").status == 3


@pytest.mark.parametrize(
    "arguments",
    [
        ("run", "generator-argg"),
        ("run", "--tag", "nope"),
        ("run", "--on", "nope"),
        ("run", "--on", "wine:"),
        ("run", "--shard", "0/2"),
        ("run", "--jobs", "0"),
        ("run", "--timeout", "nan"),
        ("run", "--scenarios", "nope"),
        ("check",),
        ("check", "--", "no-such-command"),
        ("explain", "nope.txt"),
        ("report",),
        ("frobnicate",),
    ],
    ids=" ".join,
)
def test_bad_usage_is_exit_2(lab, arguments):
    run = lab(*arguments)
    assert (run.status, run.stdout, bool(run.stderr)) == (2, "", True)


def test_shards_cover_the_plan_once_and_a_silent_job_is_not_run(lab):
    lab.write("matrix.yaml", "environments: [{name: 'a/b', runner: local}]")
    for name in "xyz":
        lab.scenario(STARTS_A_CHILD, name)
    plan = lab("plan", "--github", "--shards", 2).stdout
    first, second = json.loads(plan)["include"]
    assert (first["runs-on"], first["artifact"]) == ("ubuntu-latest", "results-1-a-b")
    lab("run", "--on", first["environment"], "--shard", first["shard"], "--out", "parts/one")
    merged = lab("report", "parts", "parts/one/results.json", "--plan", lab.write("plan.json", plan))
    assert len(merged.cells) == 9
    assert {f"{cell['scenario']}/main" for cell in merged.cells if cell["outcome"] == "not-run"} == set(
        second["variants"]
    )


def test_the_shipped_matrix_plans_a_job_on_each_system(lab):
    jobs = {
        job["environment"]: job["runs-on"] for job in json.loads(lab("plan", "--github").stdout)["include"]
    }
    assert [jobs[name] for name in ("linux-3.10", "windows-3.15", "macos-3.14", "wine-3.12")] == [
        "ubuntu-latest",
        "windows-latest",
        "macos-latest",
        "ubuntu-latest",
    ]


def test_list_and_doctor(lab):
    assert set(FOUNDING) < {line.split()[0] for line in lab("list").stdout.splitlines()}
    lab.env["DOCKER_HOST"] = f"unix://{lab.temporary}/none.sock"
    doctor = lab("doctor")
    assert doctor.status == 0
    assert "apt-get install docker.io" in doctor.stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "spawnlab", "--help"]
    imported = {
        line.split()[-1]
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "spawnlab.cli" in imported
    assert not imported & {
        "yaml",
        "rich",
        "jinja2",
        "docker",
        "rattler",
        "fastjsonschema",
        "packaging",
        "filelock",
    }
