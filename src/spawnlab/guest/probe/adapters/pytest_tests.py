"""Records pytest's tests: each one's outcome, its error, and whether a start method can reach it."""

import sys

from ... import protocol
from .. import errors, hooks, journal, testing
from ..policy import repeats, selection
from . import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Generator, Optional, Set, TypeVar

    F = TypeVar("F")
    Wrapper = Generator[None, Any, None]


def record_failure(test: str, error: "Optional[BaseException]") -> None:
    errors.record(error, "test", test=test)


def patch_config(config: "Any") -> None:
    """Naming a plugin in pytest's options would change what the user's command and xdist see."""

    def registering(original: "Any") -> "Any":
        def init(self: "Any", *args: "Any", **kwargs: "Any") -> None:
            original(self, *args, **kwargs)
            self.register(_InnerPlugin() if testing.current() else _Plugin())

        return init

    hooks.wrap(config.PytestPluginManager, "__init__", registering)


def _hook(**options: bool) -> "Callable[[F], F]":
    """As pytest.hookimpl does, which cannot be imported yet."""

    def mark(function: "Any") -> "Any":
        function.pytest_impl = dict(options)
        return function

    return mark


def _function_of(item: "Any") -> "Any":
    """Returns what the cases of one parametrized test have in common."""
    return item.nodeid.partition("[")[0]


class _InnerPlugin:
    """Of a test run inside a test, which may fail on purpose."""

    def pytest_exception_interact(self, call: "Any") -> None:
        errors.record(call.excinfo and call.excinfo.value, "raised")


class _Plugin:
    def __init__(self) -> None:
        self._outcome: "protocol.TestOutcome" = "pass"
        self._reached_fixtures: "Set[str]" = set()
        self._asked_for: "Any" = ()

    @_hook(tryfirst=True)
    def pytest_configure(self, config: "Any") -> None:
        selection.configure_pytest(config)

    @_hook(tryfirst=True)
    def pytest_make_collect_report(self, collector: "Any") -> "Any":
        return selection.empty_report(collector)

    def pytest_collectreport(self, report: "Any") -> None:
        if not report.passed:
            testing.end(report.nodeid, "fail" if report.failed else "skipped")

    @_hook(trylast=True)
    def pytest_collection_modifyitems(self, config: "Any", items: "Any") -> None:
        selection.choose_items(config, items)

    def pytest_collection_finish(self, session: "Any") -> None:
        if not session.config.getoption("collectonly", False):
            journal.record(protocol.TestsCollected(tests=[item.nodeid for item in session.items]))

    @_hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: "Any") -> "Wrapper":
        self._outcome, had_company = "pass", processes.any_is_running()
        testing.begin(item.nodeid)
        ran = yield
        fixtures = [*getattr(item, "fixturenames", ()), *self._asked_for]
        is_reached = had_company or not self._reached_fixtures.isdisjoint(fixtures)
        testing.end(item.nodeid, "fail" if ran.excinfo else self._outcome, is_reached)

    @_hook(tryfirst=True)
    def pytest_runtest_setup(self, item: "Any") -> None:
        cases = getattr(getattr(item, "callspec", None), "indices", {})
        fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        groups = [(id(found[-1]), cases.get(name, 0)) for name, found in fixtures.items()]
        if repeats.would_repeat([_function_of(item), *groups]):
            self._outcome = "not-run"
            sys.modules["_pytest.outcomes"].skip(repeats.REASON)

    @_hook(tryfirst=True)
    def pytest_runtest_makereport(self, item: "Any", call: "Any") -> None:
        if call.when == "call":
            repeats.note(_function_of(item), call.excinfo and call.excinfo.value)

    @_hook(tryfirst=True)
    def pytest_runtest_teardown(self, item: "Any") -> None:
        """Only the request knows the fixtures that the test has asked for as it ran."""
        self._asked_for = getattr(getattr(item, "_request", None), "fixturenames", ())

    @_hook(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: "Any", request: "Any") -> "Wrapper":
        before, testing.touched = testing.touched, False
        ran = yield
        repeats.note((id(fixturedef), getattr(request, "param_index", 0)), ran.excinfo and ran.excinfo[1])
        if testing.touched and fixturedef.scope != "function":
            self._reached_fixtures.add(fixturedef.argname)
        testing.touched |= before

    def pytest_runtest_logreport(self, report: "Any") -> None:
        if report.failed:
            self._outcome = "fail"
        elif report.skipped and self._outcome == "pass" and not hasattr(report, "context"):  # no subtest
            self._outcome = "skipped"

    def pytest_exception_interact(self, call: "Any", report: "Any") -> None:
        if report.failed and call.excinfo is not None:
            error = call.excinfo.value
            is_wrapped = type(error).__name__ == "CollectError"
            record_failure(report.nodeid, (error.__context__ if is_wrapped else None) or error)
