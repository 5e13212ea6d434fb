"""Saves the settings that inspect/settings.py names, so that the Reset control can put them back."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, List, Sequence


def saved(names: "Sequence[str]") -> "Dict[str, Callable[[], Any]]":
    """Returns, for each of these settings, a function that puts it back as it is now."""
    return {name: save() for name, save in _SAVERS.items() if name in names}


def _saving(module: str, getter: str, setter: str) -> "Callable[[], Callable[[], Any]]":
    def save() -> "Callable[[], Any]":
        owner = __import__(module)
        value = getattr(owner, getter)()
        value = value.copy() if hasattr(value, "copy") else value
        return lambda: getattr(owner, setter)(value)

    return save


def _save_locale() -> "Callable[[], Any]":
    import locale

    name = locale.setlocale(locale.LC_ALL)
    return lambda: locale.setlocale(locale.LC_ALL, name)


def _save_handlers() -> "Callable[[], Any]":
    import signal

    before = {number: signal.getsignal(number) for number in range(1, signal.NSIG)}
    return lambda: [signal.signal(*pair) for pair in before.items() if signal.getsignal(pair[0]) != pair[1]]


def _save_filters() -> "Callable[[], Any]":
    import warnings

    before = list(warnings.filters)

    def put_back() -> None:
        warnings.resetwarnings()
        warnings.filters = before

    return put_back


def _save_stdout() -> "Callable[[], Any]":
    before = sys.stdout
    return lambda: setattr(sys, "stdout", before)


def _save_logging() -> "Callable[[], Any]":
    import logging

    def loggers() -> "List[Any]":
        made = logging.root.manager.loggerDict.values()
        return [logging.root, *(one for one in made if isinstance(one, logging.Logger))]

    def state(logger: "Any") -> "Dict[str, Any]":
        lists = {"handlers": list(logger.handlers), "filters": list(logger.filters)}
        return dict(lists, level=logger.level, disabled=logger.disabled, propagate=logger.propagate)

    before, disabled = {logger: state(logger) for logger in loggers()}, logging.root.manager.disable

    def put_back() -> None:
        for logger in loggers():
            vars(logger).update(before.get(logger) or state(logging.Logger("")))
        logging.disable(disabled)  # which also clears what the loggers have cached

    return put_back


_SAVERS: "Dict[str, Callable[[], Callable[[], Any]]]" = {
    "logging": _save_logging,
    "the decimal context": _saving("decimal", "getcontext", "setcontext"),
    "the locale": _save_locale,
    "the recursion limit": _saving("sys", "getrecursionlimit", "setrecursionlimit"),
    "the signal handlers": _save_handlers,
    "the default socket timeout": _saving("_socket", "getdefaulttimeout", "setdefaulttimeout"),
    "csv's field size limit": _saving("_csv", "field_size_limit", "field_size_limit"),
    "the warning filters": _save_filters,
    "sys.stdout": _save_stdout,
}
