"""Records unittest's tests, under any runner: each one's outcome, its error, and whether a method can reach it."""

import sys

from ... import protocol
from .. import errors, hooks, testing
from ..policy import repeats, selection
from . import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Optional, Set

_OUTCOMES: "Dict[str, protocol.TestOutcome]" = {
    "addError": "fail",
    "addFailure": "fail",
    "addSubTest": "fail",
    "addUnexpectedSuccess": "fail",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
_watched_results: "Set[type]" = set()
_watched_calls: "Set[type]" = set()
_reached: "Set[Any]" = set()  # classes and modules whose set-up did something with processes
_last_module: "Optional[str]" = None
_running: "Any" = None
_outcome: "protocol.TestOutcome" = "pass"
_last_error: "Optional[int]" = None


def patch_case(case: "Any") -> None:
    hooks.wrap(case.TestCase, "run", _recording)


def _recording(original: "Any") -> "Any":
    def run(self: "Any", result: "Any" = None, *args: "Any", **kwargs: "Any") -> "Any":
        name = _begin(self, result)
        if name is False:
            return result
        try:
            return original(self, result, *args, **kwargs)
        except Exception:
            if not (name and selection.RUNS_EVERY_TEST):
                raise
            result.addError(self, sys.exc_info())  # or it would end the whole run
            return result
        finally:
            if name:
                _end(self, name)

    return run


def _include_own_calls(suite: "Any") -> None:
    """A class may set each test up in a __call__ of its own, as the live servers of Flask-Testing do."""
    case = sys.modules["unittest.case"].TestCase
    for kind in {type(test) for test in suite._tests if isinstance(test, case)}:
        owner = next(base for base in kind.__mro__ if "__call__" in vars(base))
        if owner is not case and owner not in _watched_calls:
            _watched_calls.add(owner)
            hooks.wrap(owner, "__call__", _recording)


def patch_suite(suite: "Any") -> None:
    def choosing(original: "Any") -> "Any":
        def run(self: "Any", result: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            _prepare(self, result)
            return original(self, result, *args, **kwargs)

        return run

    hooks.wrap(suite.TestSuite, "run", choosing)


@hooks.contained("preparing a test suite")
def _prepare(suite: "Any", result: "Any") -> None:
    if not testing.current():
        testing.announce()
        _watch(result)
        selection.choose_cases(suite, result)
        _include_own_calls(suite)


@hooks.contained("recording the start of a test")
def _begin(case: "Any", result: "Any") -> "Any":
    """Its id, False if it is left out, or None if it is part of another test."""
    global _running, _outcome, _last_module, _last_error
    if testing.current() or result is None:
        return None
    name, module = str(case.id()), type(case).__module__
    if not selection.is_case_chosen(case):
        return False
    if repeats.would_repeat([type(case)]):
        testing.end(name, "not-run")
        return False
    if testing.touched:  # since the last test, so in a set-up
        is_modules = module != _last_module and hasattr(sys.modules.get(module), "setUpModule")
        has_own = any("setUpClass" in vars(kind) for kind in type(case).__mro__[:-2])
        _reached.update([module] * is_modules + [type(case)] * has_own)
    _watch(result)
    _running, _outcome, _last_module, _last_error = case, "pass", module, None
    testing.begin(name)
    testing.touched = bool(processes.any_is_running())
    return name


def _end(case: "Any", name: str) -> None:
    global _running
    _running = None
    if _outcome == "pass":
        repeats.note(type(case), None)
    testing.end(name, _outcome, not _reached.isdisjoint((type(case), type(case).__module__)))


def _watch(result: "Any") -> None:
    """Runners have result classes of their own, which need not descend from unittest's."""
    kind = type(result)
    if kind not in _watched_results:
        _watched_results.add(kind)
        for name in _OUTCOMES:
            if hasattr(kind, name):
                setattr(kind, name, _hearing(name, getattr(kind, name)))


def _hearing(call: str, original: "Any") -> "Any":
    def add(self: "Any", test: "Any", *args: "Any", **kwargs: "Any") -> "Any":
        _hear(call, test, (*args, *kwargs.values()))
        return original(self, test, *args, **kwargs)

    return hooks.disguise(add, original)


@hooks.contained("recording the outcome of a test")
def _hear(call: str, test: "Any", details: "Any") -> None:
    global _outcome, _last_error
    raised = next((one[1] for one in details if isinstance(one, tuple) and len(one) == 3), None)
    outcome = _OUTCOMES[call]
    is_of_a_fixture = type(test).__name__ == "_ErrorHolder" and not testing.current()
    if (test is not _running and not is_of_a_fixture) or (call == "addSubTest" and raised is None):
        return
    if outcome == "fail" and isinstance(raised, BaseException) and id(raised) != _last_error:
        _last_error = id(raised)  # a subclass passes it on to its base
        errors.record(raised, "test", test=str(test.id()))
        repeats.note(type(test), raised)
    if is_of_a_fixture:
        testing.end(str(test.id()), outcome)
    elif _outcome != "fail":
        _outcome = outcome
