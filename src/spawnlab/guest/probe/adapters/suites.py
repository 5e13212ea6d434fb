"""Records the errors that pytest and unittest catch and report as failures."""

from ... import protocol
from .. import errors, hooks, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Optional

_announced = False


def record_failure(test: str, error: "Optional[BaseException]") -> None:
    errors.record(error, "test", test=test)


def patch_pytest(runner: "Any") -> None:
    """A plugin would need a name in the user's pytest options. This function sees every final report."""

    def checking(original: "Any") -> "Any":
        def check(call: "Any", report: "Any") -> "Any":
            _announce()
            if report.failed and call.excinfo is not None:
                record_failure(report.nodeid, call.excinfo.value)
            if report.when == "teardown":
                journal.record(protocol.TestEnded())
            return original(call, report)

        return check

    hooks.wrap(runner, "check_interactive_exception", checking)


def patch_unittest(result: "Any") -> None:
    def adding(original: "Any") -> "Any":
        def add(self: "Any", test: "Any", err: "Any") -> "Any":
            errors.record(err[1] if err else None, "test")
            return original(self, test, err)

        return add

    def starting(original: "Any") -> "Any":
        def start(self: "Any", test: "Any") -> "Any":
            _announce()
            journal.record(protocol.TestEnded())  # the one before
            return original(self, test)

        return start

    hooks.wrap(result.TestResult, "addError", adding)
    hooks.wrap(result.TestResult, "addFailure", adding)
    hooks.wrap(result.TestResult, "startTest", starting)


def _announce() -> None:
    global _announced
    if not _announced:
        _announced = True
        journal.record(protocol.TestsBegan())
