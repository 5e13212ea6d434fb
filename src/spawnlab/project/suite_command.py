"""Finds the command that runs a project's tests."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.project import layout, settings
from spawnlab.project.declarations import Project
from spawnlab.project.direct_command import direct_command, without_extras
from spawnlab.project.sources import source_bytes
from spawnlab.project.tables import Table, read_ini, read_toml
from spawnlab.project.tox import ROOT, ToxEnvironment, tox_environments

PYTEST = ("python", "-m", "pytest")
_SCRIPTS = ("runtests.py", "run_tests.py", "tests/runtests.py", "tests/run_tests.py")
_SCRIPT_TABLES = (
    ("hatch", "envs", "test", "scripts"),
    ("hatch", "envs", "default", "scripts"),
    ("pdm", "scripts"),
)
_PACKAGE_OF_TESTS = re.compile(r"(src/)?(?P<package>(\w+/)*tests?)/__(?P<file>main|init)__\.py")
_NEEDS_PYTEST = re.compile(
    rb"^\s*(import|from) pytest\b|^(async )?def test|^class Test\w*(\(object\))?:", re.M
)


@dataclass(frozen=True)
class SuiteCommand:
    words: tuple[str, ...]
    origin: str
    tox: ToxEnvironment | None = None
    remarks: tuple[str, ...] = ()
    unused_tox: ToxEnvironment | None = None  # one whose commands were not understood
    variables: tuple[tuple[str, str], ...] = ()


def suite_command(project: Project, python: str) -> SuiteCommand | None:
    remarks = (
        [f"the build backend tells nothing: {project.metadata.problem}"] if project.metadata.problem else []
    )
    try:
        in_tox = tox_environments(project, python)
    except HarnessError as error:
        in_tox, remarks = [], [*remarks, f"tox cannot read its configuration: {error}"]
    found = next(chain(_from_tox(project, in_tox), _from_scripts(project)), None)
    if project.settings.command:
        return SuiteCommand(project.settings.command, f"from {settings.ORIGIN}", found.tox if found else None)
    if not (found := found or _from_files(project)):
        return None
    if in_tox and not found.tox:
        remarks.append(f"no command of {in_tox[0].origin} is known to run tests")
        found = replace(found, unused_tox=in_tox[0])
    found = replace(found, remarks=(*found.remarks, *remarks))
    return _adjusted_for_pytest(found, project) if found.words[:3] == PYTEST else found


def pytest_configuration(project: Project) -> Table | None:
    """The first that there is, in pytest's own order."""
    root, in_pyproject = project.root, project.tools.table("pytest")
    for name in ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"):
        if (root / name).is_file():
            return (read_toml if name.endswith(".toml") else read_ini)(root / name).table("pytest")
    if in_pyproject:
        return in_pyproject.table("ini_options") if "ini_options" in in_pyproject else in_pyproject
    return read_ini(root / "tox.ini").table("pytest") or project.setup_cfg.table("tool:pytest") or None


def _from_tox(project: Project, environments: list[ToxEnvironment]) -> Iterator[SuiteCommand]:
    def commands_of(tox: ToxEnvironment) -> list[list[str]]:
        return list(filter(None, (direct_command(one, project.root, tox.folder) for one in tox.commands)))

    of_siblings = [command for tox in environments if tox.is_a_sibling for command in commands_of(tox)]
    for tox in environments:
        if commands := commands_of(tox):
            others = dict.fromkeys(shlex.join(one) for one in (*commands, *of_siblings) if one != commands[0])
            remarks = [f"tox also runs `{other}`, which is left out" for other in others]
            remarks += [f"tox sets {', '.join(tox.unset)}; export what the tests need"] if tox.unset else []
            words, variables = _with_search_path(tuple(commands[0]), tox.variables)
            yield SuiteCommand(
                words, f"from {tox.origin}", tox, tuple(remarks), variables=tuple(variables.items())
            )


def _with_search_path(
    words: tuple[str, ...], variables: dict[str, str]
) -> tuple[tuple[str, ...], dict[str, str]]:
    """Gives pytest PYTHONPATH as its own option, which means the same on every platform."""
    if words[:3] != PYTEST:
        return words, variables
    others = dict(variables)
    folders = [one.removeprefix(f"{ROOT}/") for one in others.pop("PYTHONPATH", "").split(":")]
    path = shlex.join(
        folder for folder in folders if folder not in ("", ".", ROOT)
    )  # `python -m` has the root
    return (*words, "-o", f"pythonpath={path}") if path else words, others


def _from_scripts(project: Project) -> Iterator[SuiteCommand]:
    for path in _SCRIPT_TABLES:
        scripts = project.tools.table(*path)
        script = scripts.data.get("test")
        script = script.get("cmd") if isinstance(script, dict) else script
        lines = script if isinstance(script, list) else [script]
        if path[0] == "pdm" and isinstance(script, list):  # one command's words; for hatch, several commands
            lines = [shlex.join(map(str, script))]
        for line in lines:
            if isinstance(line, str) and (found := direct_command(_script_words(line), project.root)):
                yield SuiteCommand(tuple(found), f"from [{'.'.join(scripts.path)}] in pyproject.toml")


def _script_words(line: str) -> list[str]:
    try:
        words = shlex.split(re.sub(r"\{args:?([^{}]*)\}", r"\1", line))
    except ValueError as error:
        log.debug("the script %r is skipped: %s", line, error)
        return []
    needs_its_tool = any(word in ("&&", "||", "|", ";") or "{" in word for word in words)
    return [] if needs_its_tool else words


def _from_files(project: Project) -> SuiteCommand | None:
    root, tests = project.root, [name for name in project.python_files if layout.is_test_file(name)]
    if (configuration := pytest_configuration(project)) is not None:
        paths = [] if _chooses_its_tests(configuration, ()) else _pytest_paths(tests)
        return SuiteCommand((*PYTEST, *paths), f"since {configuration.file.name} configures pytest")
    for name in _SCRIPTS:
        if name in project.python_files:
            return SuiteCommand(("python", name), "which is the project's own runner")
    tests = tests or _named_only_as_unittest_would(project)
    if not tests:
        return _from_a_package_of_tests(project)
    if conftest := next((name for name in project.python_files if name.endswith("conftest.py")), None):
        return SuiteCommand((*PYTEST, *_pytest_paths(tests)), f"since there is a {conftest}")
    if nose := next((name for name in ("nose2.cfg", "unittest.cfg") if (root / name).is_file()), None):
        return SuiteCommand(("python", "-m", "nose2"), f"since {nose} configures nose2")
    if b"DJANGO_SETTINGS_MODULE" in source_bytes(root / "manage.py"):
        return SuiteCommand(("python", "manage.py", "test"), "since it is a Django project")
    discovery = _unittest_arguments(project, tests)
    if discovery is None or any(_NEEDS_PYTEST.search(source_bytes(root / name)) for name in tests):
        return SuiteCommand((*PYTEST, *_pytest_paths(tests)), f"which runs tests such as {tests[0]}")
    return SuiteCommand(
        ("python", "-m", "unittest", "discover", *discovery), "since the tests use only unittest"
    )


def _named_only_as_unittest_would(project: Project) -> list[str]:
    """Returns such files as test/testpool.py. Beside tests with the usual names, they are mostly helpers."""
    named = (name for name in project.python_files if posixpath.basename(name).startswith("test"))
    return [
        name
        for name in named
        if layout.supports_tests(name) and b"TestCase" in source_bytes(project.root / name)
    ]


def _from_a_package_of_tests(project: Project) -> SuiteCommand | None:
    """Its files need not be named like tests, since the package itself lists them."""
    for name in sorted(project.python_files, key=lambda name: not name.endswith("__main__.py")):
        if found := _PACKAGE_OF_TESTS.fullmatch(name):
            package = found["package"].replace("/", ".")
            if found["file"] == "main":
                return SuiteCommand(("python", "-m", package), f"since there is a {name}")
            if re.search(rb"\bimport\b|TestCase", source_bytes(project.root / name)):
                return SuiteCommand(("python", "-m", "unittest", package), f"since {name} gathers the tests")
    return None


def _pytest_paths(tests: list[str]) -> list[str]:
    """Left to itself, pytest collects examples and docs too, and passes over a plain tests.py."""
    tops = sorted({name.partition("/")[0] for name in tests})
    plain = any(re.match(r"test(?!_)", posixpath.basename(name)) for name in tests)
    return [*tops, *(["-o", "python_files=test*.py *_test.py"] if plain else [])]


def _unittest_arguments(project: Project, tests: list[str]) -> list[str] | None:
    """None where one discovery would miss some: it enters only packages, and takes only test*.py."""
    files = set(project.python_files)

    def start_for(test: str) -> str:
        folder = posixpath.dirname(test)
        while folder and f"{folder}/__init__.py" in files:
            folder = posixpath.dirname(folder)
        return folder

    starts = set(map(start_for, tests))
    if len(starts) > 1 or not all(posixpath.basename(name).startswith("test") for name in tests):
        return None
    (top,), common = starts, posixpath.commonpath(list(map(posixpath.dirname, tests)))
    return [*(["-s", common] if common else []), *(["-t", top or "."] if top != common else [])]


def _chooses_its_tests(configuration: Table, arguments: Sequence[str]) -> bool:
    options = [*arguments, *configuration.words("addopts")]
    has_keys = "testpaths" in configuration or "python_files" in configuration
    return has_keys or any(word.startswith(("--doctest", "--pyargs")) for word in options)


def _adjusted_for_pytest(command: SuiteCommand, project: Project) -> SuiteCommand | None:
    """None if it has nothing to collect, as in a source package that keeps tox.ini but not the tests."""
    words, configuration = command.words, pytest_configuration(project) or Table(project.root)
    names_a_file = any(word in project.files for word in words[3:])
    has_tests = any(map(layout.is_test_file, project.files))
    if not (has_tests or names_a_file or _chooses_its_tests(configuration, words)):
        return None
    always = configuration.words("addopts")
    if without_extras(always) != always:
        words = (*words, "-o", f"addopts={shlex.join(without_extras(always))}")
    if project.is_installable and project.is_generated_in_part:
        words = words[2:]  # `python -m` would import the unbuilt checkout in place of what was installed
        if _has_tests_inside(project) and "--import-mode" not in " ".join([*words, *always]):
            # So would pytest itself, for a test that is inside the package.
            variables = (*command.variables, ("PY_IGNORE_IMPORTMISMATCH", "1"))
            return replace(command, words=(*words, "--import-mode=append"), variables=variables)
    return replace(command, words=words)


def _has_tests_inside(project: Project) -> bool:
    files = set(project.python_files)
    return any(
        f"{posixpath.dirname(name)}/__init__.py" in files
        and (top := f"{name.partition('/')[0]}/__init__.py") in files
        and not layout.supports_tests(top)
        for name in filter(layout.is_test_file, files)
    )
