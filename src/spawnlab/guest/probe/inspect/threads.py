"""The threads that a fork leaves behind, and whether the child needs one."""

import sys
from _thread import get_ident

from ... import protocol
from ...originals import os
from .. import frames, journal, testing
from . import reach, rendering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, List, Optional, Set

_OF_MULTIPROCESSING = ("multiprocess", "billiard", "concurrent.futures.process", "execnet")


class LostThread:
    """Made in the parent: in the child, the frames of a thread that is gone must not be touched."""

    def __init__(self, stack: "List[FrameType]") -> None:
        body = [frame for frame in stack if frame.f_globals.get("__name__") != "threading"] or stack
        program = [frame for frame in body if not frames.is_machinery(frame)]
        first = (program or body)[0]
        self._place = frames.place_of(first)
        self._name = (
            first.f_code.co_name
            if program
            else "%s.%s" % (first.f_globals.get("__name__"), first.f_code.co_name)
        )
        self._code = [(frame.f_code, frame.f_globals) for frame in program]
        self._locals = [value for frame in body for value in frame.f_locals.values()]
        self._awaited = stack[-1].f_locals.get("self") if stack[-1].f_code.co_name == "wait" else None
        self._said: "Set[bool]" = set()

    def listen(self) -> None:
        """In the child: to notify the condition that it waited on is to hand it work."""
        condition = self._awaited
        if rendering.inherits(condition, "threading", "Condition"):
            notify = condition.notify  # type: ignore[union-attr]

            def notifying(n: int = 1) -> "Any":
                self._record("was handed work", frames.innermost(sys._getframe(), "own"), in_use=True)
                return notify(n)

            condition.notify = notifying  # type: ignore[union-attr]

    def record_if_needed_by(self, found: reach.Reach) -> None:
        if any(map(_is_a_channel, self._locals)):
            return  # what a child sends still reaches it, in the parent
        own = reach.Reach().of_code(self._code)
        objects = [node.value for root in own.roots.values() for node in root.nodes] + self._locals
        shared = {id(value) for value in objects if _can_carry_work(value)}
        for root in found.roots.values():
            if root.name in own.stored or any(id(node.value) in shared for node in root.nodes):
                self._record("serves %s" % root.name, root.read_at(), in_use=False)
                return

    def _record(self, detail: str, place: "Optional[protocol.Place]", in_use: bool) -> None:
        if in_use not in self._said:
            self._said.add(in_use)
            journal.record(
                protocol.Shared(
                    kind="thread",
                    name=self._name,
                    identity=str(id(self)),
                    detail=detail,
                    place=place,
                    made_at=self._place,
                    test=testing.current(),
                    seen_in_use=in_use,
                )
            )


def others() -> "List[LostThread]":
    """Without those of multiprocessing itself, which knows about forks, nor the main thread's."""
    main = sys.modules["threading"].main_thread().ident if "threading" in sys.modules else None
    stacks = [
        frames.stack(top) for ident, top in sys._current_frames().items() if ident not in (get_ident(), main)
    ]
    return [
        LostThread(stack)
        for stack in stacks[:20]
        if stack
        and not any(
            str(frame.f_globals.get("__name__")).startswith(_OF_MULTIPROCESSING) for frame in stack[:4]
        )
    ]


def native_count() -> int:
    """The threads that run no Python."""
    if not os.path.isdir("/proc/self/task"):
        return 0
    return max(0, len(os.listdir("/proc/self/task")) - len(sys._current_frames()))


def _is_a_channel(value: "Any") -> bool:
    return reach.is_primitive(value) and type(value).__name__.endswith(("Queue", "Connection"))


def _can_carry_work(value: "Any") -> bool:
    kind = type(value)
    is_fixed = (
        kind in rendering.ATOMS or kind in (tuple, frozenset) or value is reach.ABSENT or callable(value)
    )
    is_safe = reach.is_primitive(value) or rendering.module_of(kind).partition(".")[0] in (
        "logging",
        "_thread",
        "re",
    )
    return not (is_fixed or is_safe or issubclass(kind, rendering.Module))
