"""`check` with no command: the choice of an environment, and real runs."""

import platform
import shlex
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path

import pytest
from support import SPAWN, STARTS_A_CHILD

from spawnlab.errors import InputError
from spawnlab.model import Access, Narrowing, Packages
from spawnlab.runners import interpreters, packages
from spawnlab.runners.staging import Stage
from spawnlab.steps.progress import Observer
from spawnlab.steps.suite_setup import set_up_suite

pytestmark = pytest.mark.lengthy

OWN = ".".join(platform.python_version_tuple()[:2])
UNPACKAGED = '[project]\nname = "tiny"\nversion = "1"\n{}\n[tool.uv]\npackage = false\n'
SUITE = """
import multiprocessing
def test_start():
    multiprocessing.Process(target=lambda: None).start()
"""


class Notes(Observer, list):
    def note(self, message):
        self.append(message)


@pytest.fixture
def choose(lab, monkeypatch):
    """For a project whose one set of requirements needs no trial."""
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    lab.write("tests/test_a.py", SUITE)

    def chosen(*added, on=()):
        notes = Notes()
        (setup,) = set_up_suite(lab.folder, on, None, Access(), Packages(added), notes, Narrowing())
        return setup, "\n".join(notes)

    return chosen


def make_environment(folder, *installed):
    venv.create(folder, symlinks=sys.platform != "win32")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for name in installed:
        (site / f"{name}-1.dist-info").mkdir()
        (site / f"{name}-1.dist-info" / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    return site


def test_the_projects_environment_is_used_only_if_it_can_run_the_tests(lab, choose):
    make_environment(lab.folder / ".venv")
    setup, notes = choose()
    assert (setup.spelling, setup.packages.requirements) == (f"local:{OWN}", ("pytest",))
    assert "Not using the project's .venv: it lacks pytest" in notes
    make_environment(lab.folder / "venv", "pytest")
    setup, _ = choose()
    assert (Path(setup.spelling.removeprefix("local:")).parts[0], setup.packages.requirements) == ("venv", ())
    setup, _ = choose("six")
    assert (setup.uses_commands_python, Path(setup.command[0]).parts[0]) == (True, "venv")


def test_an_active_environment_is_used_unless_it_is_merely_spawnlabs(choose, tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert choose()[0].packages.requirements == ("pytest",)
    make_environment(tmp_path / "active", "pytest")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert "in the active VIRTUAL_ENV" in choose()[1]


def test_an_environment_with_a_copy_of_the_project_is_not_used(lab, choose, monkeypatch):
    monkeypatch.setattr(packages, "virtual_environment", lambda *_: Path(sys.executable))
    lab.write("setup.py", "import setuptools\nsetuptools.setup(name='tiny')")
    lab.write("src/tiny.py", "")
    site = make_environment(lab.folder / ".venv", "pytest", "tiny")
    assert "it holds a copy of the project" in choose()[1]
    (site / "tiny.pth").write_text(str(lab.folder / "src"))
    assert choose()[0].packages.requirements == ()


@pytest.mark.parametrize(
    "declared, pinned, expected",
    [
        ("", "3.9.1", "3.9"),
        ('requires-python = ">=3.10"', "3.9", OWN),
        ('requires-python = "<3.10"', "my-env", "3.9"),
        ('[tool.spawnlab]\npython = "3.8"', "3.9", "3.8"),
    ],
)
def test_the_python(lab, choose, monkeypatch, declared, pinned, expected):
    monkeypatch.setattr(interpreters, "find_installed", lambda version: None)
    lab.write("pyproject.toml", UNPACKAGED.format(declared))
    lab.write(".python-version", pinned)
    assert choose()[0].spec.python == expected


def test_options_win_over_the_table(lab, choose):
    lab.write("pyproject.toml", '[tool.spawnlab]\non = ["wine:3.12"]\nwith = ["six==1", "pytest"]')
    assert choose()[0].spec.name == "wine:3.12"
    setup, _ = choose("Six==2", on=["local:3.9"])
    assert (setup.spec.name, setup.packages.requirements) == ("local:3.9", ("pytest", "Six==2"))
    lab.write("pyproject.toml", '[tool.spawnlab]\non = ["wine:"]')
    with pytest.raises(InputError, match=r"pyproject\.toml:2: tool\.spawnlab\.on"):
        choose()


def test_a_fresh_clone_whose_dev_group_does_not_install(lab):
    lab.env.pop("VIRTUAL_ENV", None)
    group = '[dependency-groups]\ndev = ["pytest", "six<1,>2"]'
    lab.write("pyproject.toml", f'[project]\nname = "tiny"\nversion = "1"\n{group}')
    lab.write("src/tiny.py", "")
    lab.write("tests/test_a.py", "import tiny" + SUITE)
    subprocess.run(["git", "init", "-q"], cwd=lab.folder, check=True)
    run = lab("check", *SPAWN)
    assert (run.status, run.verdicts()) == (1, {"spawn": ("fail", "local-object")})
    assert "which is what the tests use of the dependency group dev" in run.stdout
    assert [*lab.folder.glob("build"), *lab.folder.rglob("*.egg-info")] == []
    assert lab(*shlex.split(run.cell()["rerun"])[1:]).verdicts() == run.verdicts()


def test_a_build_sees_the_history_of_a_worktree_and_leaves_its_index(tmp_path):
    def git(folder, *words):
        identity = ("-c", "user.name=t", "-c", "user.email=t@example.org")
        return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True).strip()

    (tmp_path / "setup.py").write_text("")
    for words in ("init -q", "add .", "commit -qm t", "tag v1", "worktree add -q tree"):
        git(tmp_path, *words.split())
    tree, index = tmp_path.resolve() / "tree", tmp_path / ".git/worktrees/tree/index"
    before = index.read_bytes()
    with closing(Stage(Packages((".",), base=tree))) as stage:
        assert git(stage.base, "describe", "--tags", "--dirty") == "v1"
    assert index.read_bytes() == before


def test_an_explicit_command_ignores_the_table(lab):
    lab.write("pyproject.toml", "[tool.spawnlab]\nnonsense = 1")
    assert lab.check(STARTS_A_CHILD, *SPAWN).status == 0


def test_a_missing_command_suggests_with(lab):
    assert "--with no-such-tool" in lab("check", "--", "no-such-tool").stderr
    assert "--with no-such-tool" in lab("check", "--on", f"local:{OWN}", *SPAWN, "--", "no-such-tool").stderr
    run = lab("check", *SPAWN, "--", sys.executable, "-m", "no_such_tool")
    assert "--with no_such_tool" in run.cell()["notes"][-1]


@pytest.mark.parametrize("words", [["pytest"], ["--"]])
def test_half_a_command_is_not_taken_for_none(lab, words):
    assert "give the command after --" in lab("check", *words).stderr


def test_init_says_what_the_workflow_will_run_and_writes_nothing_else(lab):
    lab.write("tox.ini", "[testenv]\ndeps = nose2\ncommands = coverage run -m nose2 -v")
    assert "Command: `python -m nose2 -v`, from tox's environment" in lab("init").stdout
    files = {file.relative_to(lab.folder).as_posix() for file in lab.folder.rglob("*") if file.is_file()}
    assert files == {"tox.ini", ".github/workflows/spawnlab.yml"}
    mine = lab.write(".github/workflows/spawnlab.yml", "mine")
    assert "Kept" in lab("init").stdout and mine.read_text() == "mine"
