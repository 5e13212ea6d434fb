"""Records which processes use a socket that was open at a fork."""

import sys

from ... import protocol
from ...originals import os
from .. import frames, hooks, journal, testing
from ..inspect import descriptors, rendering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Set, Tuple

_USES = {"recv": "reads", "recv_into": "reads", "read": "reads", "shutdown": "shuts down"}
_USES.update(dict.fromkeys(("send", "sendall", "write"), "writes"))
_at_fork: "Dict[int, descriptors.Descriptor]" = {}
_forker = 0
_patched: "Set[type]" = set()
_said: "Set[Tuple[int, int, str]]" = set()


def before_fork(table: "List[descriptors.Descriptor]") -> None:
    global _forker
    _forker = _forker or os.getpid()
    _at_fork.update((one.number, one) for one in table if one.kind == "socket")
    for module, name in (("socket", "socket"), ("ssl", "SSLSocket")):
        kind = getattr(sys.modules.get(module), name, None)
        if _at_fork and isinstance(kind, type) and kind not in _patched:
            _patched.add(kind)
            _patch(kind)


def _patch(kind: type) -> None:
    def using(original: "Any", use: str) -> "Any":
        def method(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            descriptor = self.fileno()
            if descriptor in _at_fork and (os.getpid(), descriptor, use) not in _said:
                _record(self, descriptor, use)
            try:
                return original(self, *args, **kwargs)
            except BaseException as error:
                hooks.hide_frame(error)
                raise

        return hooks.disguise(method, original)

    for name, use in _USES.items():
        if hasattr(kind, name):
            setattr(kind, name, using(getattr(kind, name), use))


@hooks.contained("recording the use of a socket")
def _record(socket: "Any", descriptor: int, use: str) -> None:
    _said.add((os.getpid(), descriptor, use))
    if _at_fork[descriptor].is_still_open():  # else the number has been used anew
        in_child = os.getpid() != _forker
        name = (in_child and _holder(socket)) or ""
        journal.record(
            protocol.Shared(
                kind="socket",
                name=name,
                identity=str(_at_fork[descriptor].inode),
                detail=use,
                place=frames.innermost(sys._getframe(), "own"),
                test=testing.current(),
                in_child=in_child,
                owner=_dependency_type(name) if name else "",
            )
        )


def _dependency_type(variable: str) -> str:
    for frame in frames.stack(sys._getframe())[::-1]:
        if frames.origin(frame.f_code.co_filename) == "own" and variable in frame.f_globals:
            kind = type(frame.f_globals[variable])
            is_theirs = rendering.origin_of(kind) == "dependency"
            return "%s.%s" % (rendering.module_of(kind), kind.__name__) if is_theirs else ""
    return ""


def _holder(socket: "Any") -> "Optional[str]":
    """The variable of own code through which this thread came to the socket."""
    own = [
        frame for frame in frames.stack(sys._getframe()) if frames.origin(frame.f_code.co_filename) == "own"
    ][::-1]
    pending = [
        (name, frame.f_globals[name])
        for frame in own
        for name in frame.f_code.co_names
        if name in frame.f_globals
    ]
    pending += [pair for frame in own for pair in frame.f_globals.items()]
    # A connection that is in use has often left its pool; then an object further up the stack stands for it.
    users = [
        frame.f_locals.get("self")
        for frame in frames.since_bootstrap(frames.stack(sys._getframe()))
        if not frames.is_machinery(frame)
    ]
    wanted = {id(socket), *(id(user) for user in users if user is not None)}
    for name, value in descriptors.reachable(pending):
        if id(value) in wanted:
            return name
    return next((name for frame in own for name, value in frame.f_locals.items() if value is socket), None)
