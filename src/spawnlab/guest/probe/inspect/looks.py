"""Looks at the state that a hand-off can reach: in a parent, and again in its fresh child.

The supervisor compares the two. Looking stops while it has taken more than its share of the process's time.
"""

import sys

from ... import protocol
from ...originals import os
from .. import frames, hooks, journal, testing
from ..policy import controls
from . import bytecode, rendering, sentinels, state
from .reach import Reach

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Dict, List, Optional, Sequence, Set

_FREE_SECONDS, _SHARE_OF_TIME = 1.0, 0.1
_WANTED = "wanted-variables"  # by a child that has failed, for its parent to look at
_MAX_FAILING_FRAMES = 12
_began = journal.now()
_spent = 0.0
_modules_seen = (0, 0)  # how many there were, and in which process
_answered: "Set[str]" = set()


def in_parent(
    moment: "protocol.Moment", hand_off: "Sequence[Any]", process: "Optional[str]", environ: "Dict[str, str]"
) -> None:
    began = journal.now()
    if controls.NAME in ("reset", "traced"):
        from . import tracing

        tracing.flush()
    elif _spent > _FREE_SECONDS + _SHARE_OF_TIME * (began - _began):
        _record(moment, None, process, None, None, began)
        return
    found = _reach(hand_off)
    variables = state.variables(found, in_parent=True)
    if moment == "start":
        variables += [*state.process_wide(found, in_parent=True), state.environment(found, environ)]
        variables += sentinels.in_parent(found)
    _record(moment, None, process, variables, None, began)


def own_globals(hand_off: "Sequence[Any]") -> "List[str]":
    """Returns the name and value of each global of own code that a hand-off reaches."""
    return [
        "%s.%s=%s" % (root.module, root.variable, rendering.render(root.nodes[0].value))
        for root in Reach().of_hand_off(*hand_off).roots.values()
        if root.file and frames.origin(root.file) == "own"
    ]


def in_child(
    moment: "protocol.Moment", hand_off: "Sequence[Any]", parent: int, process: str, from_server: bool
) -> None:
    began, found = journal.now(), _reach(hand_off)
    variables = [*state.variables(found, in_parent=False), *state.process_wide(found, in_parent=False)]
    variables += sentinels.in_child(moment, found)
    variables += [state.environment(found, None)] if from_server else []
    _record(moment, parent, process, variables, found, began)


def after_failure(failed: "Sequence[FrameType]", parent: int, process: str) -> None:
    """In the child: the globals that the failing frames use, in a dependency too. The parent is asked for its own."""
    began, found = journal.now(), Reach()
    chosen = [frame for frame in failed if not frames.is_machinery(frame)][-_MAX_FAILING_FRAMES:][::-1]
    found.of_code([(frame.f_code, frame.f_globals) for frame in chosen], follow=False)
    for frame in chosen:
        _add_global_instance(found, frame)
    wanted = ["%s %s\n" % (root.module, root.variable) for root in found.roots.values()]
    _record("failure", parent, process, state.variables(found, in_parent=False), found, began)
    journal.append(_WANTED, "".join(wanted))


@hooks.contained("looking at what a failed child used")
def answer_failed_children() -> None:
    began, found = journal.now(), Reach()
    for line in set(journal.read(_WANTED)) - _answered:
        _answered.add(line)
        module, _, name = line.partition(" ")
        namespace = rendering.namespace_of(sys.modules.get(module.replace("__mp_main__", "__main__")))
        if namespace:
            found.add_root(namespace, name, None)
    if found.roots:
        _record("failure", None, None, state.variables(found, in_parent=True), None, began)


def _reach(hand_off: "Sequence[Any]") -> Reach:
    found = Reach().of_hand_off(*hand_off)
    if controls.RESETS:
        from ..policy import resetting

        for namespace, name in resetting.variables():
            found.add_root(namespace, name, None)
    return found


def _add_global_instance(found: Reach, frame: "FrameType") -> None:
    """A method's `self` is often a global of its module, as Django's `apps` is."""
    code = frame.f_code
    instance = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
    if type(instance) not in rendering.ATOMS:
        for name, value in list(frame.f_globals.items()):
            if value is instance:
                found.add_root(frame.f_globals, name, bytecode.Use(code, frame.f_lasti, name, "load"))


def _record(
    moment: "protocol.Moment",
    parent: "Optional[int]",
    process: "Optional[str]",
    variables: "Optional[List[protocol.Variable]]",
    found: "Optional[Reach]",
    began: float,
) -> None:
    global _spent, _modules_seen
    if _modules_seen != (len(sys.modules), os.getpid()):
        _modules_seen = (len(sys.modules), os.getpid())
        journal.record(protocol.OwnModules(files=state.own_modules()))
    own_frames = [] if parent else frames.stack(sys._getframe())
    journal.record(
        protocol.Looked(
            moment=moment,
            parent=parent,
            process=process,
            variables=variables,
            names=sorted(found.names) if found else (),
            stack=[place for place in map(frames.place_of, own_frames) if place.origin == "own"],
            test=testing.current(),
        )
    )
    _spent += journal.now() - began
