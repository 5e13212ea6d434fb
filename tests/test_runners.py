"""The contract of a runner. Every test here runs on local, docker and wine."""

import json
import os
import socket

import pytest
from support import FOUNDING, SPAWN, STARTS_A_CHILD, with_time_to_start

pytestmark = pytest.mark.lengthy


def is_windows(environment):
    return environment.startswith("wine") or (environment == "local" and os.name == "nt")


def test_the_founding_scenarios_have_no_surprise(lab, environment):
    run = lab("run", *FOUNDING, "--on", environment)
    assert (run.surprises(), run.status, len(run.cells)) == ([], 0, 30)
    unsupported = {cell["start_method"] for cell in run.cells if cell["outcome"] == "unsupported"}
    assert unsupported == ({"fork", "forkserver"} if is_windows(environment) else set())
    lab.assert_nothing_left()


def test_the_environment_is_what_the_guest_saw(lab, environment):
    lab.scenario(
        STARTS_A_CHILD
        + "    import platform, sys; platform.system(); print(platform.python_version(), sys.platform)"
    )
    cell = lab("run", "--on", environment, *SPAWN).cell()
    version, platform = cell["stdout"].split()
    system = {"win32": "windows", "darwin": "macos"}.get(platform, platform)
    assert cell["environment"] == {
        "name": environment,
        "runner": environment.split(":")[0],
        "os": system,
        "python": version,
    }


def test_paths_and_output_with_spaces_and_accents(lab, environment):
    folder = "mes scénarios/été 2"
    lab.write(f"{folder}/scenario.yaml", "title: t\nvariants: {a: {program: lé main.py}}")
    lab.write(f"{folder}/données/a b.txt", "crème")
    reads = "    print(open('données/a b.txt', encoding='utf-8').read())\n    raise SystemExit(7)\n"
    lab.write(f"{folder}/lé main.py", (STARTS_A_CHILD + reads).replace("\n", "\r\n").encode())
    del lab.env["PYTHONIOENCODING"]
    cell = lab("run", "--scenarios", "mes scénarios", "--on", environment, *SPAWN).cell()
    assert (cell["scenario"], cell["stdout"], cell["exit_code"], cell["processes"]) == (
        "été 2",
        "crème\n",
        7,
        {"spawn": 1},
    )


def test_requirements_and_their_scripts_are_there(lab, environment):
    variants = {
        "script": {"command": ["pygmentize", "-V"]},
        "module": {"command": ["python3", "-c", "import pygments; print(pygments.__version__)"]},
    }
    lab.write(
        "scenarios/a.yaml", json.dumps({"title": "t", "requires": ["pygments==2.17.2"], "variants": variants})
    )
    assert ["2.17.2" in cell["stdout"] for cell in lab("run", "--on", environment, *SPAWN).cells] == [
        True,
        True,
    ]


def test_a_missing_command_is_an_error_not_a_failure(lab, environment):
    lab.write("scenarios/a.yaml", "title: t\nvariants: {a: {command: [no-such-tool]}}")
    run = lab("run", "--on", environment, *SPAWN)
    assert (run.status, run.cell()["outcome"]) == (3, "error")
    assert "no-such-tool" in run.stderr


def test_a_deadline_ends_the_whole_tree_before_the_next_cell(lab, environment):
    """The next cell can take the port only if the detached grandchild has gone."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = free.getsockname()
    holder = f"import socket, time; s = socket.socket(); s.bind({address}); print('held'); time.sleep(600)"
    source = f"""
        import subprocess, sys, time
        subprocess.Popen([sys.executable, "-c", {holder!r}], start_new_session=True)
        time.sleep(600)
    """
    lab.scenario(source, "a")
    lab.scenario(source, "b")
    cells = with_time_to_start(
        lambda seconds: lab("run", "--on", environment, "--jobs", 1, "--timeout", seconds, *SPAWN).cells
    )
    assert [(cell["hang"], cell["stdout"]) for cell in cells] == [("timeout", "held\n")] * 2
    assert cells[0]["stacks"][0]["frames"][0]["line"] == 4
    lab.assert_nothing_left()


def test_check_brings_the_project_along_and_installs_it(lab, environment):
    lab.write("pyproject.toml", '[project]\nname = "tiny"\nversion = "1.2"')
    lab.write(
        "src/tiny.py",
        "import multiprocessing\ndef go():\n    multiprocessing.Process(target=lambda: 0).start()",
    )
    lab.write("job.py", "import tiny\nif __name__ == '__main__':\n    tiny.go()")
    before = sorted(lab.folder.rglob("*"))
    run = lab("check", "--on", environment, "--with", ".", *SPAWN, "--", "python", "job.py")
    location = run.cell()["findings"][0]["location"]
    assert (run.status, run.cell()["cause"]) == (1, "local-object")
    assert [location[key] for key in ("file", "line", "package", "version")] == ["tiny.py", 3, "tiny", "1.2"]
    assert sorted(path for path in lab.folder.rglob("*") if ".spawnlab" not in path.parts) == before


@pytest.mark.slow
def test_the_real_dpu_utils_fails_before_its_fix_and_passes_after(lab, environment):
    run = lab("run", "dpu-utils-prefetch", "--on", "local:3.8" if environment == "local" else environment)
    assert (run.surprises(), run.status) == ([], 0)
    assert run.cell(variant="broken")["findings"][0]["location"]["version"] == "0.2.17"
    assert run.cell(variant="fixed")["outcome"] == "pass"
