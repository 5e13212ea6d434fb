"""State that belongs to the whole process, and to no variable that the program's code names."""

import sys

from ... import protocol
from ...originals import os
from .. import journal
from . import rendering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

_DEFAULT = "the default"
_LOGGING_CALLS = "debug info warning error exception critical log"
_LOGGING_SETTERS = (
    "basicConfig dictConfig fileConfig addHandler setLevel addFilter disable setFormatter removeHandler"
)
_CHANGED_VARIABLES = "changed-variables"
_NOT_THE_PROGRAMS = ("PYTEST_", "SPAWNLAB_", "COV_CORE_")
_changed: "Set[str]" = set()


def variables(names: "Set[str]") -> "Iterator[Tuple[protocol.Variable, bool]]":
    """Each setting, and whether code that mentions these names would feel it."""
    for name, read, felt_by, setters in _SETTINGS:
        whole = protocol.Part(label="", within=None, text=read() or _DEFAULT)
        variable = protocol.Variable(name=name, kind="setting", parts=[whole], setters=setters.split())
        yield variable, not names.isdisjoint(felt_by.split())
    loggers = _grouped("logging", "setting", _loggers(), " of %s")
    loggers.setters = _LOGGING_SETTERS.split()
    yield loggers, not names.isdisjoint(_LOGGING_CALLS.split())


def hash_seed() -> protocol.Variable:
    whole = protocol.Part(label="", within=None, text="hash('a') is %d" % hash("a"))
    return protocol.Variable(name=protocol.HASH_SEED, kind="setting", parts=[whole])


def environment(at_start: "Optional[Dict[str, str]]") -> protocol.Variable:
    """Only the variables that some parent has changed. A parent passes those that it began with."""
    if at_start is not None:
        now = dict(os.environ)
        changed = {name for name, _ in set(now.items()) ^ set(at_start.items())} - _changed
        changed = {name for name in changed if not name.startswith(_NOT_THE_PROGRAMS)}
        if changed:
            _changed.update(changed)
            journal.append(_CHANGED_VARIABLES, "".join(name + "\n" for name in changed))
    names = sorted(_changed if at_start is not None else set(journal.read(_CHANGED_VARIABLES)))
    texts = {
        name: rendering.atom(os.environ[name]) if name in os.environ else protocol.MISSING for name in names
    }
    variable = _grouped("os.environ", "environment", texts, "[%r]")
    for part, name in zip(variable.parts[1:], names):
        part.needs = [name]
    return variable


def _grouped(name: str, kind: "protocol.StateKind", texts: "Dict[str, str]", label: str) -> protocol.Variable:
    parts = [protocol.Part(label=label % key, within="", text=text) for key, text in texts.items()]
    whole = protocol.Part(label="", within=None, text=name, shape=name)
    return protocol.Variable(name=name, kind=kind, parts=[whole, *parts])


def _loggers() -> "Dict[str, str]":
    logging = sys.modules.get("logging")
    if not hasattr(logging, "root") or not hasattr(logging, "NullHandler"):
        return {}
    assert logging is not None
    loggers = {"the root logger": logging.root}
    for name, logger in list(logging.root.manager.loggerDict.items()):
        if isinstance(logger, logging.Logger):
            loggers["the logger %r" % name.replace("__mp_main__", "__main__")] = logger
    found = {name: _logger(logging, logger) for name, logger in loggers.items()}
    found["all loggers"] = (
        "disabled up to %s" % logging.root.manager.disable if logging.root.manager.disable else ""
    )
    return {name: text for name, text in found.items() if text}


def _logger(logging: "Any", logger: "Any") -> str:
    """Empty for one that is as it was made."""
    level = logger.level != (logging.WARNING if logger is logging.root else logging.NOTSET)
    facts = ["level %s" % logging.getLevelName(logger.level)] if level else []
    for handler in list(logger.handlers):
        if (
            not rendering.module_of(type(handler)).startswith("_pytest")
            and type(handler) is not logging.NullHandler
        ):
            held = rendering.attributes(handler)
            details = [
                os.path.basename(str(held.get("baseFilename", ""))),
                getattr(held.get("formatter"), "_fmt", ""),
            ]
            details += [logging.getLevelName(handler.level)] if handler.level else []
            details += ["%d filters" % len(handler.filters)] if handler.filters else []
            facts.append("%s(%s)" % (type(handler).__name__, ", ".join(map(str, filter(None, details)))))
    facts += ["filter %s" % rendering.render(one) for one in list(logger.filters)]
    facts += ["disabled"] * bool(logger.disabled) + ["not propagating"] * (not logger.propagate)
    return ", ".join(facts)


def _of(
    module: str, function: str, read: "Callable[[Any], Any]", default: "Any"
) -> "Callable[[], Optional[str]]":
    """A setting that is at its default for as long as its module has not been imported."""

    def text() -> "Optional[str]":
        getter = rendering.namespace_of(sys.modules.get(module)).get(function)
        value = read(getter) if type(getter) is type(len) else default  # anything else is a mock
        return None if value == default else str(value)

    return text


def _decimal(getcontext: "Any") -> str:
    return "precision %d, %s" % (getcontext().prec, getcontext().rounding)


def _locale(setlocale: "Any") -> "List[str]":
    names = ("LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY")
    return sorted({setlocale(getattr(sys.modules["_locale"], name)) for name in names})


def _handlers(getsignal: "Any") -> "List[str]":
    module = sys.modules["_signal"]
    names = [
        name
        for name in ("SIGTERM", "SIGHUP", "SIGALRM", "SIGUSR1", "SIGUSR2", "SIGINT")
        if hasattr(module, name)
    ]
    handlers = {name: getsignal(getattr(module, name)) for name in names}
    return [
        "%s: %s" % (name, rendering.render(one))
        for name, one in handlers.items()
        if type(one) in (rendering.Function, rendering.Method)
    ]


def _warning_filters() -> "Optional[str]":
    filters = list(getattr(sys.modules.get("warnings"), "filters", ()))
    return ", ".join("error on %s" % one[2].__name__ for one in filters if one[0] == "error")


def _tracer() -> "Optional[str]":
    """The package of whatever follows the running code, as coverage.py and debuggers do."""
    trace: "Any" = sys.gettrace()
    monitoring = getattr(sys, "monitoring", None)
    if trace is None or str(getattr(trace, "__module__", "")).startswith("_spawnlab"):
        return monitoring and (monitoring.get_tool(monitoring.COVERAGE_ID) or "").partition(".")[0]
    owner = getattr(trace, "__self__", trace) if type(trace) is rendering.Method else trace
    return str(
        owner.__module__ if type(owner) is rendering.Function else rendering.module_of(type(owner))
    ).partition(".")[0]


def _stdout() -> "Optional[str]":
    is_replaced = sys.stdout is not sys.__stdout__ and not rendering.module_of(type(sys.stdout)).startswith(
        "_pytest"
    )
    return "redirected to a %s" % type(sys.stdout).__name__ if is_replaced else None


# Its name, how to read it, the names in code that would feel it, and the functions that set it.
_SETTINGS: "List[Tuple[str, Callable[[], Optional[str]], str, str]]" = [
    (
        "the decimal context",
        _of("decimal", "getcontext", _decimal, "precision 28, ROUND_HALF_EVEN"),
        "Decimal quantize",
        "getcontext setcontext localcontext",
    ),
    ("the locale", _of("_locale", "setlocale", _locale, ["C"]), "locale strftime", "setlocale"),
    (
        "the recursion limit",
        _of("sys", "getrecursionlimit", lambda get: get(), 1000),
        "",
        "setrecursionlimit",
    ),
    ("the signal handlers", _of("_signal", "getsignal", _handlers, []), "raise_signal pause alarm", "signal"),
    (
        "the default socket timeout",
        _of("socket", "getdefaulttimeout", lambda get: get(), None),
        "socket",
        "setdefaulttimeout",
    ),
    (
        "csv's field size limit",
        _of("_csv", "field_size_limit", lambda get: get(), 131072),
        "csv",
        "field_size_limit",
    ),
    ("the warning filters", _warning_filters, "warn", "simplefilter filterwarnings"),
    ("the tracer", _tracer, "", ""),
    ("sys.stdout", _stdout, "print stdout", "redirect_stdout"),
]
