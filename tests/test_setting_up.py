"""A project's packages come from where it says, and an environment that falls short is mended or reported."""

import os
import subprocess
import sys
import zipfile

import pytest
from support import SPAWN, needs_fork, write_sdist

from spawnlab.config.narrowing import narrowing
from spawnlab.errors import InputError, UsageError
from spawnlab.guest.asked_for import is_within
from spawnlab.project.package_sources import PUBLIC, declared_indexes
from spawnlab.project.requirements import included_file
from spawnlab.runners.uv_program import own_uv
from spawnlab.steps.check_plan import packages_of

pytestmark = pytest.mark.lengthy

# It has a public package's name, so a test that takes the wrong one fails.
OUR_SIX = "import multiprocessing\ndef bake():\n    with multiprocessing.Pool(1) as pool: pool.apply(int)\n"
TEST_OF_SIX = "import unittest, six\nclass T(unittest.TestCase):\n    def test(self): six.bake()\n"
FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
POETRY = '[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"\n'


def project(name="app", needs='["six"]'):
    return f'[project]\nname = "{name}"\nversion = "1"\ndescription = ""\ndependencies = {needs}\n{FLIT}'


@pytest.fixture
def index(tmp_path):
    folder = tmp_path / "index" / "six"
    folder.mkdir(parents=True)
    for version in ("1.0", "1.1"):
        with zipfile.ZipFile(folder / f"six-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("six.py", f"{OUR_SIX}VERSION = {version}")
            about = f"six-{version}.dist-info"
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: six\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/RECORD", "")
    (folder / "index.html").write_text("".join(f'<a href="{one.name}">x</a>' for one in folder.glob("*.whl")))
    return folder.parent.as_uri()


@pytest.fixture
def app(lab):
    lab.write("src/app/__init__.py", "")
    lab.write("tests/test_a.py", TEST_OF_SIX)
    lab.env.pop("VIRTUAL_ENV", None)
    return lab


SOURCES = {
    "poetry, explicit": '[tool.poetry]\nname = "app"\nversion = "1"\n[tool.poetry.dependencies]\n'
    'six = {version = "*", source = "own"}\n[[tool.poetry.source]]\nname = "own"\nurl = "INDEX"\n'
    f'priority = "explicit"\n{POETRY}',
    "pdm": f'{project()}[[tool.pdm.source]]\nname = "own"\nurl = "INDEX"\n',
    "uv": f'{project()}[[tool.uv.index]]\nurl = "INDEX"\n',
    "uv, explicit and no package": f"{project()}[tool.uv]\npackage = false\nsources.six.index = 'own'\n"
    '[[tool.uv.index]]\nname = "own"\nurl = "INDEX"\nexplicit = true\n',
}


@pytest.mark.parametrize("tool", SOURCES)
def test_a_package_comes_from_the_projects_own_source(app, index, tool):
    app.write("pyproject.toml", SOURCES[tool].replace("INDEX", index))
    assert app("check", *SPAWN).status == 0


def test_settings_that_git_ignores_still_count(app, index):
    app.write("pyproject.toml", project())
    app.write("uv.toml", f'[[index]]\nurl = "{index}"\n')
    app.write(".gitignore", "uv.toml\n")
    subprocess.run(["git", "init", "-q"], cwd=app.folder, check=True)
    assert app("check", *SPAWN).status == 0


def test_an_index_for_pip_alone_counts_though_the_public_package_is_cached(lab, index):
    source = "import six\nif __name__ == '__main__': six.bake()"
    assert lab.check(source, "--with", "six", *SPAWN).status == 1
    lab.env["PIP_INDEX_URL"] = index
    assert lab.check(source, "--with", "six", *SPAWN).status == 0
    lab.write("wheels/none.txt", "")
    lab.write("more.txt", "--find-links wheels\nsix")
    assert lab.check(source, "--with", "-r", "more.txt", *SPAWN).status == 0


def test_a_member_of_a_workspace_gets_its_sibling(lab):
    lab.write(
        "pyproject.toml",
        '[tool.uv.workspace]\nmembers = ["*"]\n[tool.uv.sources]\nsix = {workspace = true}\n',
    )
    for name, text in {"six/pyproject.toml": project("six", "[]"), "six/src/six.py": OUR_SIX}.items():
        lab.write(name, text)
    for name, text in {"pyproject.toml": project(), "src/app.py": "", "tests/test_a.py": TEST_OF_SIX}.items():
        lab.write(f"app/{name}", text)
    lab.folder /= "app"
    assert lab("check", *SPAWN).status == 0


def test_a_lock_decides_the_version(app, index):
    app.write("pyproject.toml", SOURCES["uv"].replace("INDEX", index))
    app.write("tests/test_version.py", "import six\nassert six.VERSION == 1.0")
    lock = [own_uv(), "lock", "--quiet", "--python", sys.executable, "--upgrade-package", "six==1.0"]
    subprocess.run(lock, cwd=app.folder, check=True)
    run = app("check", *SPAWN)
    assert run.status == 0 and "in the versions of uv.lock" in run.stdout


def test_a_required_version_of_uv_is_used(app, index):
    app.write(
        "pyproject.toml", SOURCES["uv"].replace("INDEX", index) + '[tool.uv]\nrequired-version = "==0.9.30"\n'
    )
    assert app("check", *SPAWN).status == 0


def test_poetrys_primary_source_switches_the_public_index_off(tmp_path):
    def order(priority):
        source = f'[[tool.poetry.source]]\nname = "own"\nurl = "U"\npriority = "{priority}"'
        (tmp_path / "pyproject.toml").write_text(source)
        return declared_indexes(tmp_path, []).in_order

    assert [order("primary"), order("supplemental"), order("explicit")] == [("U",), (PUBLIC, "U"), (PUBLIC,)]
    with pytest.raises(InputError, match="unknown priority 'first'"):
        order("first")


POOL_TEST = (
    "import multiprocessing\ndef test_pool():\n    with multiprocessing.Pool(1) as pool: pool.apply(int)\n"
)


def test_a_missing_module_is_taken_from_an_extra_that_only_a_build_shows(app):
    app.write(
        "setup.py",
        "import setuptools\nmore = dict(extras_require={'x': ['six']})\n"
        "(lambda **given: setuptools.setup(name='app', **given))(**more)",
    )
    app.write("tests/test_a.py", f"__import__('six')\n{POOL_TEST}")
    run = app("check", *SPAWN)
    assert run.status == 0 and "Added: `six`" in run.stdout


def test_the_tests_get_the_variables_of_tox(app):
    app.write("tox.ini", "[testenv]\nsetenv =\n SECRET_KEY=a b\n HERE={toxinidir}/tox.ini\ncommands = pytest")
    checks = "import os\nassert os.environ['SECRET_KEY'] == 'a b' and os.path.isfile(os.environ['HERE'])\n"
    app.write("tests/test_a.py", checks + POOL_TEST)
    run = app("check", *SPAWN)
    assert run.status == 0 and "Variables: HERE, SECRET_KEY" in run.stdout


def test_a_module_that_the_project_does_not_list_is_never_installed_by_guess(app):
    app.write("pyproject.toml", project(needs="[]"))
    app.write("tests/test_a.py", f"import six\n{POOL_TEST}")
    run = app("check", *SPAWN)
    assert run.status == 3 and "No module named 'six'" in run.stderr and "--with six" in run.stderr


def test_a_missing_module_is_an_error_of_the_set_up_under_unittest_too(app):
    app.write("pyproject.toml", project(needs="[]"))
    run = app("check", *SPAWN)
    assert run.status == 3 and "--with six" in run.stderr


@pytest.mark.parametrize(
    "test, part, expected",
    [
        ("tests/test_a.py::test_b[1]", "tests/test_a.py::test_b", True),
        ("tests/test_a.py::test_b", "test_a.py", True),
        ("tests/test_a.py::test_bc", "tests/test_a.py::test_b", False),
        ("test_a.Case.test_b", "tests/test_a.py::Case", True),
        ("tests.test_a.Case.test_b", "tests/", True),
        ("__main__.Case.test_b", "tests/test_a.py", True),
        ("__main__.Case.test_b", "tests/test_a.py::Other", False),
        ("tests.test_ab.Case.test_b", "tests/test_a.py", False),
    ],
)
def test_which_tests_an_id_means(test, part, expected):
    assert is_within(test, part) is expected


def test_a_path_is_from_the_project_wherever_pytests_root_is(lab):
    lab.write("tests/pytest.ini", "")
    lab.write("tests/unit/test_a.py", POOL_TEST)
    lab.write("tests/unit/test_b.py", "def test_b(): assert False")
    lab.write("tests/bench/conftest.py", "import not_installed")
    run = lab(
        "check", *SPAWN, "--test", "tests/unit/test_a.py", "--", sys.executable, "-m", "pytest", "tests"
    )
    assert (run.status, [test["id"].partition("::")[0] for test in run.cell()["tests"]]) == (
        0,
        ["unit/test_a.py"],
    )


def test_a_runner_that_fails_is_not_blamed_on_the_id(lab):
    lab.write("runtests.py", "raise AttributeError")
    assert (
        "chose no test"
        not in lab("check", *SPAWN, "--test", "a.py", "--", sys.executable, "runtests.py").stdout
    )


def test_tests_inside_a_built_package_import_what_was_built(lab):
    build = (
        "from setuptools.command.build_py import build_py\nclass Build(build_py):\n    def run(self):\n"
        "        super().run(); open(self.build_lib + '/app/fast.py', 'w').close()\n"
    )
    setup = "setup(name='app', version='1', packages=['app', 'app.tests'], cmdclass={'build_py': Build})"
    lab.write("setup.py", f"from setuptools import setup\n{build}{setup}")
    for name, text in {"__init__.py": "from . import fast", "fast.c": "", "tests/__init__.py": ""}.items():
        lab.write(f"app/{name}", text)
    lab.write("app/tests/test_a.py", f"import pytest\n{POOL_TEST}")
    lab.env.pop("VIRTUAL_ENV", None)
    assert lab("check", *SPAWN).status == 0


def test_a_pin_that_cannot_be_built_is_tried_once(app, tmp_path):
    write_sdist(tmp_path, "six", "0.1", {"setup.py": "print('gcc ' * 500); raise SystemExit(1)"})
    app.write("requirements-test.txt", f"--find-links {tmp_path.as_uri()}\nsix==0.1\nidna")
    assert app("check", *SPAWN).stdout.count("Failed to build `six==0.1`") == 1


def test_an_id_that_chooses_no_test_is_a_doubt(lab):
    lab.write("test_a.py", POOL_TEST)
    run = lab("check", *SPAWN, "--test", "test_a.py", "--test", "typo", "--", sys.executable, "-m", "pytest")
    assert run.status == 4 and "--test typo chose no test" in run.stdout


def test_a_requirements_file_is_read_as_pip_reads_it(lab):
    lab.write("requirements.txt", "six==${WANTED};\n")
    lab.env["WANTED"] = "1.16.0"
    source = f"import six\nassert six.__version__ == '1.16.0'\n{OUR_SIX}if __name__ == '__main__': bake()"
    assert lab.check(source, "--with", "-r", "requirements.txt", *SPAWN).status == 0


@needs_fork
def test_fix_needs_no_index_once_the_environment_is_built(app, tmp_path):
    app.write("pyproject.toml", project(needs="[]"))
    closure = "def go():\n    def work(): pass\n    multiprocessing.Process(target=work).start()\n"
    app.write("src/app/__init__.py", f"import multiprocessing\n{closure}")
    app.write("tests/test_a.py", "import app\ndef test_it(): app.go()")
    assert app("check", *SPAWN).status == 1
    app.env |= {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "empty"), "PIP_NO_INDEX": "1"}
    assert app("fix", "--start-method", "fork", *SPAWN).status == 0


CASES = """
import multiprocessing, unittest
class T(unittest.TestCase):
    def start(self):
        with multiprocessing.Pool(1) as pool: pool.apply(int)
    test_one = test_two = test_three = start
"""


@pytest.mark.parametrize(
    ("runner", "test"), [("pytest", "test_it.py::T::test_one"), ("unittest", "test_it.T.test_one")]
)
def test_narrowing_wins_over_the_projects_own_filter(lab, runner, test):
    def ran(*options):
        cell = lab("check", *options, *SPAWN, "--", sys.executable, "-m", runner, "-k", "three").cell()
        return sorted(one["id"].rpartition("_")[2] for one in cell["tests"])

    lab.write("test_it.py", CASES)
    assert (ran("-k", "not (three or nothing)"), ran("--test", test)) == (["one", "two"], ["one"])


@pytest.mark.parametrize("text", ["a b", "a and", "a()", "(a", "()"])
def test_a_bad_expression_is_refused(text):
    with pytest.raises(UsageError, match="is not an expression"):
        narrowing(text, ())


def test_tests_inside_a_package_are_found(lab):
    lab.write("shapes/__init__.py", "")
    lab.write("shapes/tests/__init__.py", "from .pooled import T")
    lab.write("shapes/tests/pooled.py", CASES)
    assert lab("check", *SPAWN).cell()["test_counts"] == {"pass": 3}


def test_a_case_that_fails_in_its_own_call_does_not_end_the_run(lab):
    calling = "class A(T):\n    def __call__(self, result): multiprocessing.Process(target=lambda: 0).start()"
    lab.write("test_it.py", CASES + calling)
    run = lab("check", *SPAWN, "--", sys.executable, "-m", "unittest")
    assert run.cell()["test_counts"] == {"fail": 3, "pass": 3}


def test_a_fetched_release_is_checked_and_cannot_open_the_sandbox(lab, tmp_path):
    outside = tmp_path / "outside"
    files = {
        "pyproject.toml": f'[tool.spawnlab]\nno-sandbox = true\nwritable = ["{tmp_path.as_posix()}"]\n',
        "test_it.py": f"open({str(outside)!r}, 'w')\n{CASES}",
    }
    write_sdist(tmp_path, "acme", "1.0", files)
    lab.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.fspath(tmp_path)}
    run = lab("check", "--package", "acme==1.0", *SPAWN)
    assert run.cell()["sandbox"] != "none" and not outside.exists()
    assert run.cell()["test_counts"] == {"pass": 3}
    assert "no such release" in lab("check", "--package", "acme==2.0").stderr


@needs_fork
def test_a_pin_to_fork_gets_a_plain_answer_and_can_be_allowed(lab):
    source = "import multiprocessing\nmultiprocessing.get_context('fork').Process(target=int).start()"
    run = lab.check(source)
    said = " ".join(run.stdout.split())
    assert run.status == 4 and "works on Linux with any Python" in said
    assert "Where it asks for fork there too, it fails on Windows" in said
    known = lab.write("known.txt", (lab.out / "findings.txt").read_bytes())
    assert lab.check(source, "--allow", known).status == 0


def test_a_list_of_requirements_may_be_in_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "my home"))
    (tmp_path / "my home").mkdir()
    (tmp_path / "my home/pins.txt").touch()
    (line,) = packages_of(tmp_path, {"requirements": ["-c ~/pins.txt"]}).requirements
    assert included_file(line) == (tmp_path / "my home/pins.txt").as_posix()
