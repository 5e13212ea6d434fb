"""What a project's files and tools tell of its tests. Nothing is installed here but build backends."""

import shlex
import textwrap

import pytest

from spawnlab.errors import UsageError
from spawnlab.project.declarations import project_root
from spawnlab.project.discovery import discover
from spawnlab.steps.asking import project_at

NAMED = '[project]\nname = "tiny"\nversion = "1"\n'
PLAIN_TEST = {"tests/test_a.py": "import six, yaml\ndef test_a(): pass"}
LISTS = NAMED + 'optional-dependencies.fast = ["six"]\n[dependency-groups]\nunit = ["pytest"]\n'
WORKFLOW = ".github/workflows/tests.yml"
JOB = "jobs:\n  test:\n    steps:\n      - run: {}\n      - run: python -m pytest"
SETUP = "from setuptools import setup\n"
UNITTEST = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass"


@pytest.fixture
def project(tmp_path):
    def make(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(textwrap.dedent(text).encode())
        return project_at(tmp_path)

    return make


def command_of(project):
    return shlex.join(discover(project, "3.12.1").command.words)


def attempts_of(project):
    return [" ".join(one.lines) for one in discover(project, "3.12.1").requirements.attempts]


@pytest.mark.parametrize(
    "section, expected",
    [
        ("commands = pytest {posargs}", "python -m pytest"),
        ("commands = py.test -v {posargs:tests}  # all", "python -m pytest -v tests"),
        ("commands = {posargs:pytest --cov --cov-report term -n auto tests}", "python -m pytest tests"),
        (
            "commands =\n flake8\n coverage run --source tiny -m pytest \\\n  -q\n coverage report",
            "python -m pytest -q",
        ),
        ("commands = {envpython} -Wd -m coverage run -p -m unittest discover", "python -m unittest discover"),
        ("commands = - {envbindir}/nose2 -v --with-coverage", "python -m nose2 -v"),
        (
            "commands = pytest --rootdir {envtmpdir} --log-file={envlogdir}/x {env:FLAGS:-q}",
            "python -m pytest -q",
        ),
        (
            "commands =\n py27: pytest -x2\n py3{11-13}-!cov: pytest -q\n cov: pytest -v",
            "python -m pytest -q",
        ),
        ("commands = {[base]run} -q\n[base]\nrun = pytest", "python -m pytest -q"),
        ("changedir = tests\ncommands = pytest", "python -m pytest tests"),
        (
            "changedir = tests\ncommands = pytest test_a.py::test_a",
            "python -m pytest tests/test_a.py::test_a",
        ),
        (
            "changedir = {toxinidir}/tests\ncommands = python -m unittest",
            "python -m unittest discover -s tests",
        ),
        ("changedir = tests\ncommands = python test_a.py", "python tests/test_a.py"),
        ("changedir = {envtmpdir}\ncommands = pytest {toxinidir}{/}tests", "python -m pytest tests"),
        ("setenv = PYTHONPATH={toxinidir}/tests\ncommands = pytest", "python -m pytest -o pythonpath=tests"),
        ("commands = mypy .\n[testenv:tests]\ncommands = pytest -q", "python -m pytest -q"),
        ("commands = pytest\n[testenv:py{311,312}]\ncommands = pytest -q", "python -m pytest -q"),
        (
            "basepython = python2.7\ncommands = pytest -k {py_impl}{py_dot_ver}",
            "python -m pytest -k cpython3.12",
        ),
        ("commands = make test", "python -m pytest tests"),
    ],
)
def test_the_command_from_tox_is_a_direct_one(project, section, expected):
    assert command_of(project({"tox.ini": f"[testenv]\n{section}", **PLAIN_TEST})) == expected


@pytest.mark.parametrize(
    "files, expected",
    [
        (PLAIN_TEST, "python -m pytest tests"),
        ({"tests/test_a.py": UNITTEST}, "python -m unittest discover -s tests"),
        ({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""}, "python -m unittest discover -s tests -t ."),
        ({"tests/test_a.py": UNITTEST, "tests/more/test_b.py": UNITTEST}, "python -m pytest tests"),
        ({"tests.py": UNITTEST}, "python -m unittest discover"),
        ({"tests/test_a.py": UNITTEST, "unittest.cfg": ""}, "python -m nose2"),
        ({"runtests.py": "", **PLAIN_TEST}, "python runtests.py"),
        ({"manage.py": "DJANGO_SETTINGS_MODULE", "app/tests.py": ""}, "python manage.py test"),
        ({"pytest.ini": "[pytest]\ntestpaths = tests", **PLAIN_TEST}, "python -m pytest"),
        (
            {"setup.cfg": "[tool:pytest]\naddopts = -q --cov=tiny --flake8", **PLAIN_TEST},
            "python -m pytest tests -o addopts=-q",
        ),
        (
            {"pyproject.toml": '[tool.pdm.scripts]\ntest = "pytest -q {args}"', **PLAIN_TEST},
            "python -m pytest -q",
        ),
        (
            {"pyproject.toml": '[tool.hatch.envs.default.scripts]\ntest = "pytest {args:-v}"', **PLAIN_TEST},
            "python -m pytest -v",
        ),
        ({"pyproject.toml": NAMED, "tiny/__init__.py": "", "tiny/fast.c": "", **PLAIN_TEST}, "pytest tests"),
        ({"pyproject.toml": '[tool.spawnlab]\ncommand = "python go.py -n 2"'}, "python go.py -n 2"),
    ],
)
def test_the_command_without_tox(project, files, expected):
    assert command_of(project(files)) == expected


@pytest.mark.parametrize(
    "files, expected",
    [
        ({"pyproject.toml": NAMED}, ". pytest"),
        (
            {"pyproject.toml": NAMED + 'optional-dependencies = {test = ["six"], dev = ["numpy"]}'},
            ".[test] pytest",
        ),
        (
            {"pyproject.toml": NAMED + 'optional-dependencies = {dev = ["tiny[a]", "ruff"], a = ["numpy"]}'},
            ". numpy pytest",
        ),
        (
            {"pyproject.toml": NAMED + 'optional-dependencies = {fast = ["PyYAML", "numpy"]}'},
            ". PyYAML pytest",
        ),
        ({"pyproject.toml": NAMED + '[dependency-groups]\ntests = ["pytest<9"]'}, ". --group tests"),
        (
            {
                "pyproject.toml": NAMED
                + '[dependency-groups]\ndev = [{include-group = "A"}, "mypy"]\na = ["six"]'
            },
            ". six pytest",
        ),
        ({"pyproject.toml": NAMED + '[tool.uv]\ndev-dependencies = ["six"]'}, ". six pytest"),
        ({"pyproject.toml": NAMED + '[tool.pdm.dev-dependencies]\ntest = ["six"]'}, ". six pytest"),
        (
            {"pyproject.toml": NAMED + '[tool.hatch.envs.hatch-test]\nextra-dependencies = ["six"]'},
            ". six pytest",
        ),
        ({"pyproject.toml": NAMED + "[tool.pytest.ini_options]\ntimeout = 9"}, ". pytest pytest-timeout"),
        (
            {"pyproject.toml": '[tool.poetry.group.dev.dependencies]\npytest = "^8.1"'},
            ". pytest (>=8.1,<9.0)",
        ),
        (
            {
                "pyproject.toml": '[tool.poetry]\npackage-mode = false\ndependencies = {python = "^3.9", six = "*"}'
            },
            "six pytest",
        ),
        ({"setup.py": SETUP + "setup(tests_require='six mock'.split())"}, ". six mock pytest"),
        (
            {"setup.py": SETUP + "setup(extras_require={'testing': open('list').read()})", "list": "six"},
            ".[testing] pytest",
        ),
        (
            {"setup.py": SETUP + "setup()", "setup.cfg": "[options.extras_require]\ntest =\n six\n black"},
            ". six pytest",
        ),
        (
            {"requirements.txt": "six", "tests/requirements.txt": "pytest"},
            "-r requirements.txt -r tests/requirements.txt",
        ),
        (
            {
                "requirements/dev.txt": "-r a.txt\nflake8",
                "requirements/a.txt": "six==1 \\\n --hash=sha256:0  # x",
            },
            "six==1 pytest",
        ),
        ({"pyproject.toml": NAMED + '[tool.spawnlab]\nwith = ["six", "pytest"]'}, "six pytest"),
        (
            {"tox.ini": "[testenv]\ncommands_pre = python -m pip install -U pip six\ncommands = pytest"},
            "six pytest",
        ),
        (
            {
                "tox.ini": "[testenv]\nsetenv = PIP_INDEX_URL=http://127.0.0.1:1\ndeps = six\ncommands = pytest"
            },
            "--index-url=http://127.0.0.1:1 six pytest",
        ),
        (
            {"tox.ini": "[testenv]\ninstall_command = pip install -f wheels {packages}\ncommands = pytest"},
            "-f wheels pytest",
        ),
        (
            {"pyproject.toml": LISTS, WORKFLOW: JOB.format("pip install -qe '.[fast]' mock")},
            ".[fast] mock pytest",
        ),
        (
            {"tox.ini": "[tox]\nindexserver =\n default = U\n[testenv]\ncommands = pytest"},
            "--index-url=U pytest",
        ),
        ({"setup.cfg": "[options]\ninstall_requires = six"}, "six pytest"),
        (
            {"pyproject.toml": NAMED, "requirements.txt": "-i U\nsix", "requirements-test.txt": "pytest"},
            ". -i U -r requirements-test.txt",
        ),
        (
            {
                "pyproject.toml": NAMED
                + 'dependencies = ["six"]\n[tool.poetry.dependencies]\nsix = {path = "own"}'
            },
            ". ./own pytest",
        ),
        ({"pyproject.toml": NAMED, WORKFLOW: JOB.format("pip install -i $PRIVATE mock")}, ". pytest"),
        (
            {"pyproject.toml": NAMED, WORKFLOW: JOB.format("pip config set a b && pip install mock")},
            ". pytest",
        ),
    ],
)
def test_the_requirements(project, files, expected):
    assert attempts_of(project(files | PLAIN_TEST))[0] == expected


TOX_INI = """
[tox]
envlist = lint, py{39,312}-web{1,2,main}
requires = tox-uv
[testenv]
runner = uv-venv-runner
extras = fast
dependency_groups = unit
deps =
    -r{toxinidir}/more.txt
    web1: web<2
    web2: web<3
    webmain: https://example.org/web.zip
    py39: backport
commands = pytest -q
"""
TOX_TOML = """
[{0}env_run_base]
extras = ["fast"]
dependency_groups = ["unit"]
deps = ["-r {{tox_root}}/more.txt", "web<3"]
commands = [["pytest", {{replace = "posargs", default = ["-q"], extend = true}}]]
"""


@pytest.mark.parametrize(
    "files",
    [
        {"tox.ini": TOX_INI.replace("\n", "\r\n")},
        {"setup.cfg": TOX_INI.replace("[tox]", "[tox:tox]")},
        {"pyproject.toml": f"{LISTS}[tool.tox]\nlegacy_tox_ini = '''{TOX_INI}'''"},
        {"tox.toml": TOX_TOML.format("")},
        {"pyproject.toml": LISTS + TOX_TOML.format("tool.tox.")},
    ],
)
def test_every_form_of_tox(project, files):
    made = project({"pyproject.toml": LISTS, "more.txt": "mock", **PLAIN_TEST, **files})
    assert command_of(made) == "python -m pytest -q"
    assert attempts_of(made)[0] == ".[fast] --group unit -r more.txt web<3"


def test_what_was_not_understood_is_said(project):
    made = project({"tox.ini": "[testenv]\ndeps = six\ncommands = make test", "setup.py": "(", **PLAIN_TEST})
    in_script, in_tox = discover(made, "3.12.1").command.remarks
    assert "no command of tox's environment py312" in in_tox and "SyntaxError" in in_script
    assert attempts_of(made)[0] == ". six pytest"


def test_each_attempt_asks_for_less(project):
    group = '[dependency-groups]\ndev = ["six==1", "database", "pytest-mock", "pytest-cov"]'
    assert attempts_of(project({"pyproject.toml": NAMED + group, **PLAIN_TEST})) == [
        ". --group dev pytest",
        ". six==1 pytest-mock pytest",
        ". six pytest-mock pytest",
        ". pytest",
        "six==1 pytest-mock pytest",
    ]


def test_a_private_package_is_never_asked_of_the_public_index(project):
    for source, line in {'path = "own"': "./own", 'git = "https://a/six"': "six @ git+https://a/six"}.items():
        lists = f'[dependency-groups]\ndev = ["six", "ruff"]\n[tool.uv.sources]\nsix = {{{source}}}'
        assert all(
            line in one for one in attempts_of(project({"pyproject.toml": NAMED + lists, **PLAIN_TEST}))
        )
    made = project({"pyproject.toml": NAMED, "requirements-test.txt": "-f wheels\nsix==1\nruff"})
    assert all("-f wheels" in attempt for attempt in attempts_of(made))


def test_of_a_huge_list_only_what_the_tests_use_is_installed(project):
    lines = "\n".join(["six", *(f"package{number}" for number in range(40))])
    assert attempts_of(project({"requirements-dev.txt": lines, **PLAIN_TEST}))[0] == "six pytest"


def test_a_configuration_that_tox_cannot_read_is_named(project):
    made = project({"tox.toml": "[env_run_base]\ncommands = 1", **PLAIN_TEST})
    assert "tox cannot read its configuration" in discover(made, "3.12.1").command.remarks[0]


def test_an_index_in_a_file_that_tox_cannot_read_stops_the_check(project):
    made = project({"tox.ini": "[testenv]\nsetenv =\n file|gone\n PIP_INDEX_URL=U", **PLAIN_TEST})
    with pytest.raises(UsageError, match="names an index, and tox cannot read it"):
        discover(made, "3.12.1")


def test_the_tests_of_another_environment_of_tox_are_named(project):
    split = "[tox]\nenvlist = py312-{a,b}\n[testenv]\ncommands =\n a: pytest -m a\n b: pytest -m b"
    remarks = discover(project({"tox.ini": split, **PLAIN_TEST}), "3.12.1").command.remarks
    assert remarks == ("tox also runs `python -m pytest -m a`, which is left out",)


def test_setup_py_is_run_in_the_sandbox(project, tmp_path):
    made = project({"setup.py": SETUP + "import os\nos.remove('kept')\nsetup(name='ti' + 'ny')", "kept": ""})
    assert made.name == "tiny"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["kept", "setup.py"]


def test_the_extras_of_a_build_keep_their_other_markers(project):
    extras = {"test": ["six; python_version < '4' or os_name == 'nt'", "mock"]}
    made = project({"setup.py": f"{SETUP}setup(install_requires=['attrs'], extras_require={extras})"})
    assert made.metadata.dependencies == ["attrs"]
    assert made.metadata.extras == {"test": ['six; (python_version < "4" or os_name == "nt")', "mock"]}


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": NAMED + 'requires-python = ">=3.13"'},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.13"'},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = "~2.7 || ^3.13"'},
        {"setup.cfg": "[options]\npython_requires = >= 3.13", "setup.py": SETUP + "setup()"},
        {"setup.py": SETUP + "setup(python_requires='>=3.%d' % 13)"},
        {"setup.py": "import imp_that_is_gone", "PKG-INFO": "Name: tiny\nRequires-Python: >=3.13\n"},
    ],
)
def test_the_required_python(project, files):
    made = project(files)
    assert (made.allows_python("3.12.1"), made.allows_python("3.13.0")) == (False, True)


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("pyproject.toml", "[project]\nname = tiny", "pyproject.toml:2: is not valid TOML"),
        ("pyproject.toml", "project = 1", "pyproject.toml:1: project must be a table"),
        (
            "pyproject.toml",
            "[a]\nwith = 1\n[tool.spawnlab]\nwith = [\n1]\n[b]\nwith = 1",
            ":4: tool.spawnlab.with must be a list",
        ),
        ("pyproject.toml", '[tool.spawnlab]\n\ncomand = "x"', ":3: tool.spawnlab.comand is an unknown key"),
        (
            "pyproject.toml",
            "[tool]\nspawnlab = {python = 3.10}",
            ":2: tool.spawnlab.python must be a version in quotes",
        ),
        ("pyproject.toml", "[tool.spawnlab]\ncommand = []", ":2: tool.spawnlab.command is empty"),
        ("pyproject.toml", '[tool.spawnlab]\ncommand = "a \'b"', ":2: tool.spawnlab.command cannot be split"),
        ("pyproject.toml", '[tool.spawnlab]\nwith = ["-r no.txt"]', ":2: tool.spawnlab.with names no.txt"),
        (
            "pyproject.toml",
            '[dependency-groups]\ndev = [{include-group = "dev"}]',
            ":2: dependency-groups.dev includes",
        ),
        ("tox.ini", "[testenv]\ncommands = pytest\noops", "tox.ini:3: is neither"),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\nsix = "^^"',
            ":2: tool.poetry.dependencies.six is wrong",
        ),
        ("requirements-test.txt", "six\ntwo words", "requirements-test.txt:2: holds 'two words'"),
    ],
)
def test_a_mistake_is_named_by_file_and_line(project, name, text, message):
    with pytest.raises(UsageError) as raised:
        discover(project({name: text, **PLAIN_TEST}), "3.12.1")
    assert message in str(raised.value)


@pytest.mark.parametrize("files", [{}, {"tox.ini": "[testenv]\ncommands = pytest"}, {"docs/test_a.py": ""}])
def test_with_no_tests_it_says_what_to_do(project, files):
    with pytest.raises(UsageError, match=r"no tests were found .* give a command"):
        discover(project(files), "3.12.1")


def test_the_root_is_looked_for_only_inside_a_repository(project, tmp_path):
    project({"setup.py": "", **PLAIN_TEST})
    assert project_root(tmp_path / "tests") == tmp_path / "tests"
    (tmp_path / ".git").mkdir()
    assert project_root(tmp_path / "tests") == tmp_path.resolve()


def test_tests_that_only_unittest_would_name_so_are_found(project):
    assert (
        command_of(project({"test/testpool.py": UNITTEST, "test/testdata.py": ""}))
        == "python -m unittest discover -s test"
    )


def test_a_file_for_development_goes_on_top_of_the_plain_one(project):
    files = {
        "pyproject.toml": NAMED,
        "requirements-dev.txt": "six",
        "requirements.txt": "pathos",
        **PLAIN_TEST,
    }
    assert attempts_of(project(files))[0] == ". -r requirements-dev.txt -r requirements.txt pytest"
