"""Leaves out the tests that the run was not asked for, and keeps one failing test from stopping the others."""

import sys

from ... import protocol
from ...originals import os
from .. import hooks, testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RUNS_EVERY_TEST = bool(os.environ.get(protocol.RUNS_EVERY_TEST))


def configure_pytest(config: "Any") -> None:
    if _RUNS_EVERY_TEST:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
    coverage = config.pluginmanager.getplugin("_cov")
    if coverage and testing.are_some_left_out():
        coverage.options.cov_fail_under = 0


def empty_report(collector: "Any") -> "Any":
    """For a file that need not be imported. pytest insists on finding a test that its arguments name."""
    name = collector.nodeid
    if (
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
    if left_out:
        items[:] = [item for item in items if testing.is_chosen(item.nodeid)]
        config.hook.pytest_deselected(items=left_out)


def choose_cases(suite: "Any", result: "Any") -> None:
    """Before the suite runs, so that a class with no test left is not set up."""
    if _RUNS_EVERY_TEST and getattr(result, "failfast", False):
        result.failfast = False
    if testing.are_some_left_out():
        case = sys.modules["unittest.case"].TestCase
        suite._tests[:] = [
            test for test in suite._tests if not isinstance(test, case) or testing.is_chosen(str(test.id()))
        ]


def patch_coverage(results: "Any") -> None:
    """A part of the tests cannot reach a threshold that is meant for all."""
    if testing.are_some_left_out():
        hooks.wrap(results, "should_fail_under", lambda _: lambda *_, **__: False)
