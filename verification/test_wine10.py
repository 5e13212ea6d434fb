"""Runs spawnlab itself as a Windows program, under Wine 10. It needs Linux and root: `nox -s wine10`."""

import json
import os
import re
import shlex
import shutil
import ssl
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from checkouts import REPOSITORY, check_out

from spawnlab.runners.interpreters import conda_python
from spawnlab.runners.tools import Tools
from spawnlab.runners.wine import windows_path

WORKFLOW = yaml.safe_load((REPOSITORY / ".github/workflows/matrix.yml").read_bytes())
STEPS = WORKFLOW["jobs"]["run"]["steps"]
(OWN_PYTHON,) = [
    step["with"]["python-version"] for step in STEPS if step.get("name") == "The Python for spawnlab"
]
UNDER_TEST = os.environ.get("SPAWNLAB_WINDOWS_PYTHON", "3.12")
VALUES = {
    "$SPAWNLAB_SOURCE": ".",
    "$SPAWNLAB_SCENARIOS": "scenarios",
    "$SPAWNLAB_MATRIX": "matrix.yaml",
    "$SPAWNLAB_ENVIRONMENT": f"windows-{UNDER_TEST}",
    "$SPAWNLAB_SHARD": "1/1",
}
CHILD_FAILS = """
import {} as library
def work():
    assert ready
ready = False
if __name__ == "__main__":
    ready = True
    child = library.Process(target=work)
    child.start()
    child.join()
"""


class Windows:
    def __init__(self, top):
        self.top = top
        self.pythons = {v: conda_python(v, Tools(), windows=True) for v in (OWN_PYTHON, UNDER_TEST, "3.11")}
        homes = [self.pythons[version].parent for version in (OWN_PYTHON, UNDER_TEST)]
        path = [top / "venv/Scripts", *homes, *(home / "Library/bin" for home in homes)]
        authorities = windows_path(shutil.copy(ssl.get_default_verify_paths().cafile, top / "ca.pem"))
        self.env = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": str(top),
            "XDG_RUNTIME_DIR": str(top),
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(top / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": ";".join(map(windows_path, path)),
            "SSL_CERT_FILE": authorities,
            "PIP_CERT": authorities,
            "PIP_USE_DEPRECATED": "legacy-certs",  # Wine cannot build a chain from further authorities
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def linux(self, *command, cwd=None, output=subprocess.DEVNULL):
        shared = [self.top, *(python.parent for python in self.pythons.values())]
        enter = [
            "bash",
            Path(__file__).with_name("in-root.sh"),
            os.environ["SPAWNLAB_WINE10_ROOT"],
            *shared,
            "--",
        ]
        options = {"input": b"", "stdout": output, "stderr": subprocess.STDOUT, "timeout": 3000}
        return subprocess.run([*enter, *command], cwd=cwd or self.top, env=self.env, **options)

    def __call__(self, *command, cwd=None, status=0):
        done = self.linux("wine", *command, cwd=cwd, output=subprocess.PIPE)
        said = done.stdout.decode("utf-8", "replace")
        assert done.returncode == status, said
        return said


def words_of(start):
    (line,) = [step["run"] for step in STEPS if step.get("run", "").startswith(start)]
    return [VALUES.get(word, word) for word in shlex.split(line)]


def cells_in(folder, out="reports"):
    cells = json.loads((folder / out / "latest/results.json").read_bytes())["cells"]
    return [cell for cell in cells if cell["outcome"] != "unsupported"]


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    """With spawnlab installed by the job's own line."""
    made = Windows(tmp_path_factory.mktemp("w"))
    try:
        for step in (
            "wine wineboot -i",
            "wine winecfg -v win10",
            "wineserver -w",
            "wineserver -p",
            "wine cmd /c exit",
        ):
            made.linux(*step.split()).check_returncode()
        assert re.match(r"wine-1\d", made("--version").splitlines()[-1])
        made(made.pythons[OWN_PYTHON], "-m", "venv", "venv")
        made(*words_of("python -m pip install"), cwd=check_out(made.top / "checkout"))
        yield made
    finally:
        made.linux("wineserver", "-k")


@pytest.fixture
def project(windows, request):
    folder = windows.top / re.sub(r"\W", "", request.node.name)[:30]
    folder.mkdir()
    return folder


def test_a_venvs_python_is_found_and_billiards_child_is_known(windows, project):
    windows("python", "-m", "venv", "--without-pip", "venv", cwd=project)
    windows("uv", "pip", "install", "--python", r"venv\Scripts\python.exe", "billiard", cwd=project)
    seen = {}
    for library in ("multiprocessing", "billiard"):
        (project / "program.py").write_text(CHILD_FAILS.format(library))
        windows("spawnlab", "check", "--", r"venv\Scripts\python", "program.py", cwd=project, status=1)
        (cell,) = cells_in(project, ".spawnlab")
        seen[library] = [(one["signature"], one["error_type"], one["process"]) for one in cell["findings"]]
    assert seen["billiard"] == seen["multiprocessing"] == [("state-not-inherited", "AssertionError", "child")]


def test_python_3_11_finds_a_program_without_its_extension(windows, project):
    (project / "tool.exe").touch()
    site = windows_path(windows.top / "venv/Lib/site-packages")
    code = "from spawnlab.runners.interpreters import find_program; print(find_program(r'.\\tool'))"
    said = windows(
        windows.pythons["3.11"], "-Bc", f"import sys; sys.path.append({site!r}); {code}", cwd=project
    )
    assert said.strip() == r".\tool.exe"


def test_packages_for_a_linux_container_get_scripts(windows):
    code = """if True:
        from spawnlab.files import is_executable
        from spawnlab.guest.protocol import Greeting
        from spawnlab.model import Packages
        from spawnlab.runners import packages, tools
        facts = Greeting(os="linux", python="3.12.1", executable="/bin/py", machine="x86_64", wine=False, glibc="2.36")
        site = packages.overlay(Packages(("pygments",)), facts, tools.Tools(), foreign=True)
        print([(file.name, file.read_bytes()[:10], is_executable(file)) for file in site.glob("bin/*")])
    """
    assert windows("python", "-c", code).strip() == repr([("pygmentize", b"#!/bin/py\n", True)])


def test_the_quick_tests(windows):
    checkout = windows.top / "checkout"
    groups = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["dependency-groups"]
    windows("python", "-m", "pip", "install", *groups["test"], cwd=checkout)
    marks = "not lengthy and not slow"
    # conda's client takes its authorities from Windows, and Wine has none that a proxy may need.
    chosen = ["-m", marks, "-k", "not founding_scenarios and not a_python_that_mended"]
    said = windows("python", "-m", "pytest", "-q", "--tb=short", *chosen, "-n", "2", cwd=checkout)
    print(said.splitlines()[-1])


def test_the_windows_job(windows):
    checkout = windows.top / "checkout"
    for library in checkout.glob("scenarios/libraries/*"):
        if (
            library.name != "dpu-utils-prefetch"
        ):  # one shows that packages install; `nox -s windows` runs them all
            shutil.rmtree(library)
    print(windows(*words_of("spawnlab run"), cwd=checkout).splitlines()[-2])
    cells = cells_in(checkout)
    assert {(cell["environment"]["runner"], cell["expected"]) for cell in cells} == {("wine", True)}
    assert "dpu-utils-prefetch" in {cell["scenario"] for cell in cells}
