"""Damage to the cache is mended, and never becomes a verdict about the program."""

import os
import subprocess
import sys

import pytest
from support import SPAWN, STARTS_A_CHILD, needs_linux

from spawnlab.runners import cache

pytestmark = pytest.mark.lengthy


def halve(file):
    os.truncate(file, file.stat().st_size // 2)


@needs_linux
def test_a_damaged_cache_with_a_colon_in_its_path(lab):
    folder = lab.folder.with_name("my:cache")
    lab.env["SPAWNLAB_CACHE"] = str(folder)
    lab.scenario("import iniconfig" + STARTS_A_CHILD, requires=["iniconfig"])
    site = "packages/*/lib/*/site-packages/iniconfig"
    damages = [
        {},
        {"guest/*/probe/hooks.py": halve, f"{site}/exceptions.py": os.unlink},
        {f"{site}/_parse.py": halve, "guest/*/*/__pycache__/*.pyc": halve},
        {f"{site}/__pycache__/*.pyc": halve, "templates-*/*.cache": lambda file: os.truncate(file, 20)},
    ]
    installs = []
    for damage in damages:
        for pattern, spoil in damage.items():
            assert [spoil(file) for file in folder.glob(pattern)]
        run = lab("run", *SPAWN)
        assert (run.status, run.cell()["outcome"]) == (0, "pass"), damage
        installs.append("installing" in run.stdout)
    assert installs == [True, True, True, False]


SLOW_SYSCONFIG = """
import runpy, sysconfig, time
fill = sysconfig._init_posix
sysconfig._init_posix = lambda table: (time.sleep(1), fill(table))
runpy.run_module("spawnlab", run_name="__main__")
"""


@needs_linux
def test_two_first_installations_at_once(lab):
    """Each thread asks sysconfig where uv is, and the second does so while the first is filling its table."""
    lab.env["SPAWNLAB_CACHE"] = str(lab.folder.with_name("cache"))
    for name in ("iniconfig", "six"):
        lab.scenario(f"import {name}" + STARTS_A_CHILD, f"uses-{name}", requires=[name])
    command = [sys.executable, "-c", SLOW_SYSCONFIG, "run", "--jobs", "2", *SPAWN]
    run = subprocess.run(command, cwd=lab.folder, env=lab.env, input=b"", capture_output=True, timeout=300)
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("change", "builds"),
    [
        (lambda entry: (entry / "new").touch(), 1),
        (lambda entry: (entry / ".spawnlab-inventory").unlink(), 2),
        (lambda entry: halve(entry / ".spawnlab-inventory"), 2),
        (lambda entry: halve(entry / "file"), 2),
    ],
    ids=["a new file", "no inventory", "a cut inventory", "a cut file"],
)
def test_when_an_installation_is_built_again(tmp_path, monkeypatch, change, builds):
    monkeypatch.setenv("SPAWNLAB_CACHE", str(tmp_path))
    built = []

    def build(folder):
        built.append((folder / "file").write_text("whole"))

    change(cache.installation("one", build))
    assert ((cache.installation("one", build) / "file").read_text(), len(built)) == ("whole", builds)
