"""Records exceptions, and hooks the places where the interpreter reports uncaught ones."""

import atexit
import sys

from . import frames, hooks, journal, state, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

_MAX_CHAIN = 6
_MAX_FRAMES = 60
_MAX_MESSAGE = 4000
_MAX_REPEATS = 20  # of one error that the program may be handling in a loop
_repeats: "Dict[Tuple[Any, ...], int]" = {}
_excepthook_ran = False


def record(
    error: "Optional[BaseException]",
    fate: str,
    marks: "Sequence[str]" = (),
    test: "Optional[str]" = None,
    find_culprits: "Optional[Callable[[], Any]]" = None,
) -> None:
    if error is None or isinstance(error, (SystemExit, GeneratorExit)):
        return
    try:
        when, test = journal.now(), test or frames.current_test()
        # An exception that is still on its way up has only the frames below this one.
        outer = frames.stack(sys._getframe()) if fate in ("raised", "dropped") else []
        # A forked child still has its parent's frames beneath its own.
        starts = [index for index, frame in enumerate(outer) if frame.f_code.co_name == "_bootstrap"]
        chain = _chain(error, outer[starts[-1] :] if starts else outer)
        key = (fate, test, chain[0]["type"], str(chain[0]["frames"][-3:]))
        _repeats[key] = _repeats.get(key, 0) + 1
        if _repeats[key] > _MAX_REPEATS:
            return
        read = state.read_by(frame for frame, _ in _traceback(error))
        culprits = find_culprits() if find_culprits else []
        journal.record(
            "error",
            time=when,
            fate=fate,
            chain=chain,
            marks=marks,
            test=test,
            culprits=culprits,
            globals=read,
        )
    except Exception:
        pass  # out of stack or memory, or shutting down: the program's own error must go on its way


def observed(function: "Callable[..., Any]", fate: str) -> "Callable[..., Any]":
    """`function`, with whatever it raises recorded."""

    def wrapper(*args: "Any", **kwargs: "Any") -> "Any":
        try:
            return function(*args, **kwargs)
        except BaseException as error:
            hooks.hide_frame(error)
            record(error, fate)
            raise

    return wrapper


def patch_interpreter() -> None:
    def excepthook(original: "Any") -> "Any":
        def hook(kind: "Any", error: BaseException, traceback: "Any") -> None:
            global _excepthook_ran
            _excepthook_ran = True
            record(error, "uncaught")
            original(kind, error, traceback)

        return hook

    def unraisablehook(original: "Any") -> "Any":
        def hook(report: "Any") -> None:
            record(report.exc_value, "ignored")
            original(report)

        return hook

    hooks.wrap(sys, "excepthook", excepthook)
    hooks.wrap(sys, "unraisablehook", unraisablehook)
    atexit.register(_record_last_error)


def _record_last_error() -> None:
    """For programs that replace sys.excepthook. pytest sets last_value too, for errors that it caught."""
    if not _excepthook_ran and "_pytest.runner" not in sys.modules:
        record(getattr(sys, "last_value", None), "uncaught")


def patch_threading(threading: "Any") -> None:
    """Hooks beneath threading.excepthook, which pytest and others replace and Python 3.7 lacks."""

    def reporting(original: "Any") -> "Any":
        def report(*args: "Any") -> "Any":
            error = sys.exc_info()[1]
            record(error, "thread")
            if error and any(frame.f_code.co_name == "_handle_results" for frame, _ in _traceback(error)):
                journal.record("results-lost")
                watch.start()
            return original(*args)

        return report

    hooks.wrap(threading, "_make_invoke_excepthook", lambda make: lambda: reporting(make()))
    hooks.wrap(threading, "_format_exc", reporting)


def _traceback(error: BaseException) -> "List[Tuple[Any, int]]":
    entries, entry = [], error.__traceback__
    while entry is not None:
        if not frames.is_probe(entry.tb_frame.f_code.co_filename):
            entries.append((entry.tb_frame, entry.tb_lineno))
        entry = entry.tb_next
    return entries


def _chain(first: BaseException, outer: "List[Any]") -> "List[Dict[str, Any]]":
    chain: "List[Dict[str, Any]]" = []
    pending = [first]
    while pending and len(chain) < _MAX_CHAIN:
        error = pending.pop(0)
        inner = _traceback(error)
        entries = [(frame, None) for frame in outer if not inner or frame is not inner[0][0]] + inner
        if len(entries) > _MAX_FRAMES:
            entries[_MAX_FRAMES // 2 : -_MAX_FRAMES // 2] = []
        described = [frames.describe(frame, line) for frame, line in entries]
        chain.append({"type": type(error).__name__, "message": _message(error), "frames": described})
        outer = []
        if type(error).__name__.endswith("ExceptionGroup"):
            pending.extend(getattr(error, "exceptions", ()))
        earlier = error.__cause__ if error.__suppress_context__ else error.__context__
        if earlier is not None:
            pending.append(earlier)
    return chain


def _message(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        return "<str() failed>"
    half = _MAX_MESSAGE // 2
    return text if len(text) <= _MAX_MESSAGE else text[:half] + "\n...\n" + text[-half:]
