"""What a project's files are for, judged by their paths alone."""

from __future__ import annotations

import re
from functools import cache

SOURCE_FOLDERS = ("src", "lib", "Lib", "python", "source")
_TEST_FOLDER = re.compile(r"(.*[_-]|unit)?tests|test|tests?[_-].*")
_TEST_FILE = re.compile(r"test_.*\.py|.*_tests?\.py|tests?\.py")
_TOOL_FILES = {"conftest.py", "setup.py", "noxfile.py", "toxfile.py", "runtests.py", "run_tests.py"}
# A package may have a module of one of these names, so they count only outside any package.
_ASIDE = re.compile(r"docs?|examples?|samples?|demos?|bench(marks?)?|asv_bench|build|dist|v?env|\..+")
_FOREIGN = re.compile(r"(site|dist)-packages|node_modules|__pypackages__|_?vendor(ed)?|third_?party|.*\.egg")


def is_test_file(name: str) -> bool:
    return _TEST_FILE.fullmatch(name.rpartition("/")[2]) is not None


def supports_tests(name: str) -> bool:
    """A test, a file beside the tests, or a script that builds or tests the project."""
    *folders, file = name.split("/")
    in_test_folder = any(map(_TEST_FOLDER.fullmatch, folders)) or folders[:1] == ["testing"]
    return in_test_folder or is_test_file(file) or file in _TOOL_FILES


def python_files(names: list[str]) -> list[str]:
    """The project's code and its tests, without docs, examples, benchmarks, build output and others' code."""
    packages = {name.removesuffix("/__init__.py") for name in names if name.endswith("/__init__.py")}

    @cache
    def is_aside(path: str) -> bool:
        folders = path.split("/")
        return any(
            _FOREIGN.fullmatch(folder)
            or (_ASIDE.fullmatch(folder) and "/".join(folders[:depth]) not in packages)
            for depth, folder in enumerate(folders)
        )

    return [name for name in names if name.endswith(".py") and not is_aside(name.rpartition("/")[0])]
