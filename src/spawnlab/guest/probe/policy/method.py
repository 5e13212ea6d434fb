"""Makes the run's start method the default, and records or overrides the program's own choice."""

import sys

from ... import protocol
from ...originals import os
from .. import errors, frames, hooks, journal, testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Optional, Set, Tuple

_METHOD = os.environ.get(protocol.METHOD)
_OVERRIDE_PINS = bool(os.environ.get(protocol.OVERRIDE_PINS))
_recorded: "Set[Tuple[Any, ...]]" = set()
_replaced: "Dict[int, bool]" = {}  # whether set_start_method has replaced a default context's method


def set_default(context: "Any") -> None:
    if _METHOD in context._concrete_contexts:
        # set_start_method would make the program's own call fail. This is only the fallback.
        context._default_context._default_context = context._concrete_contexts[_METHOD]
    for owner in (context.BaseContext, context.DefaultContext):
        hooks.wrap(owner, "get_all_start_methods", _listing, optional=True)


def patch_context(context: "Any") -> None:
    contexts = context._concrete_contexts

    def pinning(original: "Any") -> "Any":
        def choose(self: "Any", method: "Optional[str]" = None, *args: "Any", **kwargs: "Any") -> "Any":
            caller, testing.touched = sys._getframe(1), True
            if method is None:
                _note_default(self)
            elif method in contexts and not frames.is_machinery(caller):
                pin = (method, caller.f_code, caller.f_lineno)
                if _OVERRIDE_PINS and _METHOD in contexts:
                    method = _METHOD
                    _note_default(None)
                elif pin not in _recorded:
                    _recorded.add(pin)
                    journal.record(protocol.Pinned(method=method, place=frames.place_of(caller)))
            try:
                result = original(self, method, *args, **kwargs)
            except Exception as error:
                hooks.hide_frame(error)
                errors.record(error, "raised")
                raise
            if original.__name__ == "set_start_method":
                _replaced[id(self)] = method is not None
            return result

        return choose

    def asking(original: "Any") -> "Any":
        def get_start_method(self: "Any", allow_none: bool = False) -> "Any":
            caller, testing.touched = sys._getframe(1), True
            is_in_a_snippet = getattr(sys, "argv", [])[:1] == ["-c"] and not testing.is_in_a_child
            is_the_programs = not frames.is_machinery(caller) or (is_in_a_snippet and bool(testing.current()))
            if is_the_programs and (caller.f_code, caller.f_lineno) not in _recorded:
                _recorded.add((caller.f_code, caller.f_lineno))
                journal.record(
                    protocol.AskedForMethod(
                        place=frames.place_of(caller), test=testing.current(), is_in_a_snippet=is_in_a_snippet
                    )
                )
            if caller.f_code.co_name != "get_preparation_data":  # which only tells a fresh child its parent's
                _note_default(self)
            return original(self, allow_none)

        return get_start_method

    # A context makes each lock, queue and value through its get_context.
    for name in ("get_context", "get_start_method", "cpu_count"):
        hooks.wrap(context.BaseContext, name, _touching)
    hooks.wrap(context.DefaultContext, "get_start_method", asking)
    hooks.wrap(context.DefaultContext, "get_context", pinning)
    hooks.wrap(context.DefaultContext, "set_start_method", pinning)


def _note_default(context: "Any") -> None:
    """Records, once in each process, that the run's own method has had a say."""
    if not _replaced.get(id(context)) and () not in _recorded:
        _recorded.add(())
        journal.record(protocol.UsedDefault())


def _listing(original: "Any") -> "Any":
    """The first in the list is documented to be the default."""

    def get_all_start_methods(self: "Any") -> "Any":
        testing.touched = True
        return sorted(original(self), key=lambda method: method != _METHOD)

    return get_all_start_methods


def _touching(original: "Any") -> "Any":
    def use(*args: "Any", **kwargs: "Any") -> "Any":
        testing.touched = True
        try:
            return original(*args, **kwargs)
        except BaseException as error:
            hooks.hide_frame(error)
            raise

    return use
