"""When a process looks at what it hands on, or at what it was handed.

A parent and its fresh child each look at the state that a hand-off reaches. A forked child takes stock of what
it shares, and sees afterwards what was used. The inspecting code is imported only once a process starts.
"""

import atexit
import sys

from .. import protocol
from ..originals import os
from . import errors, frames, hooks, journal, testing
from .policy import controls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, List, Optional, Sequence, Set, Tuple

    from .inspect.forked import Holdings, NativeDescriptors
    from .inspect.threads import LostThread

_FREE_MESSAGES = 8  # of those whose kind says nothing of their code, so many are looked at
_MAX_TASK_KINDS = 50
_MAX_FAILURES = 5
_CONTEXT_ATTRIBUTES = ("_ctx", "_mp_context", "_context")  # of a Pool, an executor, and loky's executor
_environ = dict(os.environ)
_method = os.environ.get(protocol.METHOD)

# The hooks that run for every message ask these first.
watches_sent = False
watches_received = False

_messages_left = 0
_at_fork: "Tuple[List[LostThread], int, Optional[NativeDescriptors]]" = ([], 0, None)
_child: "Optional[_Child]" = None
_own_holdings: "Optional[Holdings]" = None
_has_fresh_children = False


class _Child:
    def __init__(self, parent: int, name: str, holdings: "Optional[Holdings]") -> None:
        self.pid, self.parent, self.name, self.holdings = os.getpid(), parent, name, holdings
        self.from_server = controls.RESETS or any(
            frame.f_code.co_name == "_serve_one" for frame in frames.stack(sys._getframe())
        )
        self.hand_offs: "List[Any]" = []  # until it has been seen what running them changed
        self.tasks: "Set[Any]" = set()
        self.last_function: "Any" = self  # which no message holds
        self.messages_left = _FREE_MESSAGES
        self.failures = self.replies = 0

    def look(self, moment: "protocol.Moment", hand_off: "Sequence[Any]") -> None:
        from .inspect import looks
        from .inspect.reach import Reach

        if self.holdings is None:
            looks.in_child(moment, hand_off, self.parent, self.name, self.from_server)
        elif moment != "after":
            self.holdings.take_stock(Reach().of_hand_off(*hand_off))


@hooks.contained("looking at what a child will inherit")
def before_start(process: "Any") -> None:
    global _messages_left, watches_sent, _has_fresh_children
    _note_for_the_test([process])
    if _will_fork(process):
        before_fork([process])
    else:
        from .inspect import looks

        looks.in_parent("start", [process], _name_of(process), _environ)
        _messages_left, watches_sent, _has_fresh_children = _FREE_MESSAGES, True, True


def before_fork(hand_off: "Optional[Sequence[Any]]") -> None:
    """Without a hand-off, for a direct os.fork()."""
    global _at_fork, _own_holdings
    from .adapters import sockets
    from .inspect import descriptors, forked, threads

    table = descriptors.table()
    _at_fork = (threads.others(), threads.native_count(), forked.NativeDescriptors(table))
    sockets.before_fork(table)
    # The parent may draw the numbers that its child does.
    if _own_holdings is None:
        atexit.register(_review_own_holdings)
    _review_own_holdings()
    _own_holdings = forked.Holdings([], 0, None, in_child=False)
    _own_holdings.take_stock(_reach(hand_off))


def after_start() -> None:
    global _at_fork
    _at_fork = ([], 0, None)  # it holds the locals of other threads


@hooks.contained("looking at what a child inherited")
def begin_child(process: "Optional[Any]", is_forked: bool) -> None:
    """Without a process, after a direct os.fork()."""
    global _child, _own_holdings, watches_received, watches_sent, _messages_left, _has_fresh_children
    holdings, _own_holdings, _messages_left, _has_fresh_children = None, None, 0, False
    if is_forked and not (controls.RESETS and process is not None):
        from .inspect.forked import Holdings

        holdings = Holdings(*_at_fork)
        for thread in _at_fork[0]:
            thread.listen()
    parent, name = (process._parent_pid, _name_of(process)) if process is not None else (os.getppid(), "")
    _child, watches_received, watches_sent = _Child(parent, name, holdings), True, True
    if holdings and process is None:
        holdings.take_stock(_reach(None))
    else:
        _child.hand_offs = [process]
        _child.look("start", [process])


@hooks.contained("looking at what a task will inherit")
def giving_task(pool: "Any", function: "Any", arguments: "Any") -> None:
    """The caller has seen to it that this is the pool's first task with this function."""
    from .inspect import looks

    _note_for_the_test([function, arguments])
    context = next(filter(None, (getattr(pool, name, None) for name in _CONTEXT_ATTRIBUTES)), None)
    if not _is_fork(getattr(context, "_name", None)):
        looks.in_parent("task", [function, arguments], None, _environ)


def sending(message: "Any") -> None:
    """In a child, it is the sign that a task has run. In a parent, it may be a task of a pool that has no adapter."""
    global watches_sent, _messages_left
    child = _child
    if child:
        child.replies += 1
        if len(child.hand_offs) > 1 or child.replies & (child.replies - 1) == 0:  # ever more rarely
            review(is_last=False)
    if _messages_left:
        _messages_left -= 1
        _look_at_message(message)
    elif child is None:
        watches_sent = False


def received(message: "Any") -> None:
    """It runs for every message that a child reads."""
    child = _child
    if child is None or message is None:
        return
    if type(message) is tuple and len(message) == 5:  # a Pool's tasks mostly have one function
        if message[2] is child.last_function:
            return
        is_plain = type(message[2]) is _Function and not message[2].__name__.endswith("mapstar")
        child.last_function = message[2] if is_plain else child
    function = task_function(message)
    if function is None and child.messages_left:
        child.messages_left -= 1
    elif function is None or function in child.tasks or len(child.tasks) > _MAX_TASK_KINDS:
        return
    _look_at_task(child, function, message)


def task_function(message: "Any") -> "Optional[Any]":
    """What identifies the code of a task of a Pool or an executor."""
    if type(message) is tuple and len(message) == 5 and callable(message[2]):
        function = message[2]
        if type(function) is _Function and function.__name__ in ("mapstar", "starmapstar"):
            function = message[3][0][0]
    elif type(message).__name__ == "_CallItem":
        function = getattr(message, "fn", None)
    else:
        return None
    return code_of(function)


def code_of(function: "Any") -> "Any":
    """The same for every copy of a function, a method, a partial or a callable object."""
    kind = type(function)
    if kind is _Function:
        return function.__code__
    if kind is _Method:
        return code_of(function.__func__)
    if kind.__name__ == "partial" and kind.__module__ == "functools":
        is_chunk = getattr(function.func, "__name__", "") == "_process_chunk"
        return code_of(function.args[0] if is_chunk else function.func)
    return function.__name__ if kind in (type(len), type) else kind.__name__


_Function, _Method = type(code_of), type(frames.origin)


@hooks.contained("seeing what a child changed")
def review(is_last: bool) -> None:
    child = _current_child()
    if child is None or journal.is_limited():
        return
    if child.holdings:
        child.holdings.review(is_last)
    elif child.hand_offs[1:] or (is_last and not child.tasks):
        child.look("after", child.hand_offs)
    del child.hand_offs[1:]


def child_may_have_failed() -> None:
    if _has_fresh_children and not journal.is_limited() and not sys.is_finalizing():
        from .inspect import looks

        looks.answer_failed_children()


def _hear_error(fate: "protocol.Fate", failed: "List[FrameType]") -> None:
    child_may_have_failed()
    child = _current_child()
    if child is None or child.failures >= _MAX_FAILURES or journal.is_limited():
        return
    child.failures += 1
    if child.holdings:
        child.holdings.review(is_last=False)
    else:
        from .inspect import looks

        looks.after_failure(failed, child.parent, child.name)


errors.listeners.append(_hear_error)
atexit.register(child_may_have_failed)


@hooks.contained("looking at what a message will inherit")
def _look_at_message(message: "Any") -> None:
    # Nothing can be imported once Python is shutting down, when a Pool that was left open says goodbye.
    if message is not None and task_function(message) is None and not sys.is_finalizing():
        from .inspect import looks

        looks.in_parent("task", [message], None, _environ)


@hooks.contained("looking at what a task inherited")
def _look_at_task(child: _Child, function: "Any", message: "Any") -> None:
    if child.pid != os.getpid() or journal.is_limited():
        return
    if function is not None:
        if not child.tasks:
            journal.record(protocol.GotTask())
        child.tasks.add(function)
        message = (
            message[2:]
            if type(message) is tuple
            else [getattr(message, name, None) for name in ("fn", "args", "kwargs")]
        )
    child.hand_offs.append(message)
    child.look("task", [message])


@hooks.contained("seeing what a parent drew")
def _review_own_holdings() -> None:
    if _own_holdings:
        _own_holdings.review(is_last=False)


def _note_for_the_test(hand_off: "Sequence[Any]") -> None:
    """Under every method, so that a run of some tests can show whether the others had set any of this."""
    if testing.current() and _current_child() is None:
        from .inspect import looks

        testing.handed_on.update(looks.own_globals(hand_off))


def _current_child() -> "Optional[_Child]":
    return _child if _child and _child.pid == os.getpid() else None


def _reach(hand_off: "Optional[Sequence[Any]]") -> "Any":
    """After a direct fork the child may run anything: the code on the stack, and what own modules hold."""
    from .inspect import state
    from .inspect.reach import Reach

    if hand_off is not None:
        return Reach().of_hand_off(*hand_off)
    own = [
        frame for frame in frames.stack(sys._getframe()) if frames.origin(frame.f_code.co_filename) == "own"
    ]
    found = Reach()
    for frame in own[::-1]:
        for name in list(frame.f_locals) if frame.f_locals is not frame.f_globals else ():
            found.add_root(dict(frame.f_locals), name, None)
    found.of_code([(frame.f_code, frame.f_globals) for frame in own])
    for module in list(state.own_modules())[:20]:
        for name in list(vars(sys.modules[module])):
            found.add_root(vars(sys.modules[module]), name, None)
    return found


def _name_of(process: "Any") -> str:
    return ":".join(map(str, process._identity))


def _will_fork(process: "Any") -> bool:
    method = getattr(type(process), "_start_method", None)
    if method is None:  # the default context's Process
        library = next(kind for kind in type(process).__mro__ if kind.__name__ == "BaseProcess").__module__
        context = getattr(sys.modules.get(library.rpartition(".")[0] + ".context"), "_default_context", None)
        method = getattr(getattr(context, "_actual_context", None), "_name", None)
    return _is_fork(method)


def _is_fork(method: "Optional[str]") -> bool:
    return (method or _method) == "fork" and not controls.RESETS
