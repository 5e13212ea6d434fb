"""What well-known packages are for, judged by their normalised names."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

_OTHER_WORK = re.compile(
    r"(pytest-)?(black|flake8|flakes|isort|mypy|pep8|pycodestyle|pydocstyle|pylint|ruff|checkdocs|enabler)"
    r"|(flake8|pylint|types|sphinx|sphinxcontrib|mkdocs|mkdocstrings|myst|tox|jupyterlab)-.*|.*-(stubs|sphinx-theme)"
    r"|autoflake|autopep8|bandit|codespell|darglint|doc8|pep8-naming|pre-commit|prek|(based)?pyright|pyflakes"
    r"|pyupgrade|ty|ufmt|usort|yapf|furo|mkdocs|mkdocstrings|nbsphinx|numpydoc|pdoc3?|sphinx|towncrier"
    r"|bump2?version|bump-my-version|check-manifest|codecov|commitizen|coveralls|python-coveralls|twine"
    r"|flit|hatch|nox|poetry|tox|ipdb|ipython|jupyter|jupyterlab|notebook|pdbpp|pudb"
)
_OPTIONAL_PLUGINS = re.compile(
    r"pytest-(cov|xdist|sugar|html|icdiff|clarity|pretty|instafail|randomly|random-order|runner|watch(er)?|github-.*)"
)
_RUNNERS = {
    "pytest": "pytest",
    "nose2": "nose2",
    "twisted.trial": "twisted",
    "zope.testrunner": "zope-testrunner",
}
# By the start of an option or a configuration key.
_PLUGINS = {
    "timeout": "pytest-timeout",
    "asyncio": "pytest-asyncio",
    "benchmark": "pytest-benchmark",
    "reruns": "pytest-rerunfailures",
    "django_settings_module": "pytest-django",
}
_IMPORTED_AS = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "dnspython": "dns",
    "gitpython": "git",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "pil",
    "protobuf": "google",
    "pycryptodome": "crypto",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
}


def is_for_other_work(name: str) -> bool:
    """Linting, docs, releases or an editor."""
    return _OTHER_WORK.fullmatch(name) is not None


def is_needed_plugin(name: str) -> bool:
    """Tests use a plugin's fixtures and marks without importing it."""
    return name.startswith("pytest-") and not (is_for_other_work(name) or _OPTIONAL_PLUGINS.fullmatch(name))


def is_imported(name: str, modules: Collection[str]) -> bool:
    """`modules` are top-level names in lower case."""
    spellings = (name, _IMPORTED_AS.get(name, name), re.sub(r"^(python-|py)|-(python|py|binary)$", "", name))
    return any(spelling.replace("-", "_") in modules for spelling in spellings)


def runner_packages(command: Sequence[str], pytest_options: Sequence[str]) -> list[str]:
    """The command's test runner, and the plugins that its options need."""
    program = command[2] if command[1:2] == ("-m",) and command[2:] else command[0]
    if program != "pytest":
        return [_RUNNERS[program]] if program in _RUNNERS else []
    options = [word.removeprefix("--") for word in command if word.startswith("--")]
    options += [word.removeprefix("--").lower() for word in pytest_options]
    return [
        "pytest",
        *(name for start, name in _PLUGINS.items() if any(one.startswith(start) for one in options)),
    ]
