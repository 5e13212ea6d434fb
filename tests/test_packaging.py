import os
import shutil
import subprocess
import sys

import pytest
from support import FOUNDING, REPOSITORY
from uv import find_uv_bin

from spawnlab.project.files import project_files

pytestmark = pytest.mark.lengthy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_spawnlab_carries_its_catalogue(lab, source):
    def call(*command, cwd=lab.folder):
        return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout

    copy = lab.folder.with_name("checkout")
    for name in project_files(REPOSITORY):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, copy / name)
    uv = find_uv_bin()
    if source == "wheel":  # by way of the sdist
        call(uv, "build", "--python", sys.executable, "--out-dir", lab.folder, cwd=copy)
        requirement = next(lab.folder.glob("*.whl"))
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t"],
        ):
            call("git", *step, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    call("git", "init")  # which ignores the venv, and with it the installed catalogue
    call(uv, "venv", "--python", sys.executable, "venv")
    call(uv, "pip", "install", "--python", "venv", requirement)
    shutil.move(copy, copy.with_name("gone"))
    spawnlab = lab.folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / "spawnlab"
    assert "30 cells" in call(spawnlab, "run", *FOUNDING)
    assert "windows-3.12" in call(spawnlab, "plan", "--github")
