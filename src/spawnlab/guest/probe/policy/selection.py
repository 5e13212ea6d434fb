"""Leaves out the tests that the run was not asked for, and keeps one failing test from stopping the others."""

import sys

from ... import protocol
from ...originals import os
from .. import hooks, journal, testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RUNS_EVERY_TEST = bool(os.environ.get(protocol.RUNS_EVERY_TEST))


def configure_pytest(config: "Any") -> None:
    if RUNS_EVERY_TEST:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
    if testing.IS_NARROWED:
        config.option.keyword = testing.EXPRESSION
        testing.name_tests_from(str(getattr(config, "rootpath", None) or config.rootdir))
    coverage = config.pluginmanager.getplugin("_cov")
    if coverage and testing.are_some_left_out():
        coverage.options.cov_fail_under = 0


def empty_report(collector: "Any") -> "Any":
    """For a file, or a folder's conftest.py, that need not be imported.

    pytest insists on finding a test that its arguments name.
    """
    name = collector.nodeid
    if type(collector).__name__ in ("Dir", "Package") and not name.endswith(".py"):
        if name in ("", ".") or testing.is_folder_needed(name):
            return None
    elif (
        not name.endswith(".py")
        or name.endswith("__init__.py")
        or "::" in name
        or testing.is_file_needed(name)
    ):
        return None
    if any("::" in str(argument) for argument in collector.config.args):
        return None
    return sys.modules["_pytest.runner"].CollectReport(name, "passed", None, [])


def choose_items(config: "Any", items: "Any") -> None:
    left_out = [item for item in items if not testing.is_chosen(item.nodeid)]
    if testing.only_collects():
        journal.record(protocol.TestsLeftOut(count=len(left_out)))
    if left_out:
        items[:] = [item for item in items if testing.is_chosen(item.nodeid)]
        config.hook.pytest_deselected(items=left_out)


def choose_cases(suite: "Any", result: "Any") -> None:
    """Before the suite runs, so that a class with no test left is not set up."""
    if RUNS_EVERY_TEST and getattr(result, "failfast", False):
        result.failfast = False
    if testing.are_some_left_out():
        case = sys.modules["unittest.case"].TestCase
        kept = [test for test in suite._tests if not isinstance(test, case) or is_case_chosen(test)]
        if testing.only_collects():
            journal.record(protocol.TestsLeftOut(count=len(suite._tests) - len(kept)))
        suite._tests[:] = kept


def is_case_chosen(case: "Any") -> bool:
    """unittest stands a case in for each module that it could not import, and that one is always wanted."""
    name = str(case.id())
    if type(case).__name__ == "_FailedTest":
        return testing.is_chosen(name) or testing.only_collects()
    return testing.is_chosen(name) and (not testing.EXPRESSION or _matches(name))


def _matches(name: str) -> bool:
    """As pytest reads -k: parts of the name, with `and`, `or`, `not` and brackets."""
    import re

    def truth(word: "Any") -> str:
        return str(
            word.group() if word.group() in ("and", "or", "not") else word.group().lower() in name.lower()
        )

    return bool(eval(re.sub(r"[^\s()]+", truth, testing.EXPRESSION)))


def patch_coverage(results: "Any") -> None:
    """A part of the tests cannot reach a threshold that is meant for all."""
    if testing.are_some_left_out():
        hooks.wrap(results, "should_fail_under", lambda _: lambda *_, **__: False)
