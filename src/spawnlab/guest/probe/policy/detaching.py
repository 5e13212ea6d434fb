"""The Detached control: a forked child gets files of its own, and none of its parent's sockets and pipes."""

import _signal  # type: ignore[import-not-found]

from ... import protocol
from ...originals import os
from .. import journal
from ..inspect import descriptors
from ..inspect.reach import Reach
from . import controls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List

_inherited: "List[descriptors.Descriptor]" = []


def before_start() -> None:
    """What the start itself opens is not among them."""
    _inherited[:] = descriptors.table()


def begin_child(process: "Any") -> None:
    # A fresh child would have these too.
    kept = descriptors.of_multiprocessing().union(
        map(descriptors.number_of, Reach().of_hand_off(process).handed)
    )
    chosen = [
        one
        for one in _inherited
        if one.number not in kept
        and not {protocol.EVERYTHING, protocol.DESCRIPTOR % one.number}.isdisjoint(controls.SUBJECTS)
        and one.is_still_open()
    ]
    holders = descriptors.holders([one.number for one in chosen])
    wake_up = _signal.set_wakeup_fd(-1)
    for one in chosen:
        description = (
            "the wake-up socket of its signals" if one.number == wake_up else descriptors.describe(one)
        )
        journal.record(
            protocol.WasDetached(
                subject=protocol.DESCRIPTOR % one.number,
                name=holders[one.number][0]
                if one.number in holders and one.number != wake_up
                else description,
                description=description,
                is_a_file=one.kind in ("file", "output"),
            )
        )
        _detach(one)
    if any(one.number == wake_up for one in chosen):
        _forget_handlers()
    else:
        _signal.set_wakeup_fd(wake_up)


def _detach(descriptor: descriptors.Descriptor) -> None:
    """Its number stays taken, so that nothing else is opened under it."""
    import fcntl

    number = descriptor.number
    if descriptor.kind == "file" and descriptor.path():
        own = os.open(
            "/proc/self/fd/%d" % number, fcntl.fcntl(number, fcntl.F_GETFL) & (os.O_RDWR | os.O_APPEND)
        )
        os.lseek(own, os.lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
    elif descriptor.kind == "output" and descriptor.path():
        own = os.open("/proc/self/fd/%d" % number, os.O_WRONLY | os.O_APPEND)  # which has none of its locks
    else:
        own = os.open(os.devnull, os.O_RDWR)
    os.dup2(own, number)
    os.close(own)


def _forget_handlers() -> None:
    """An event loop's handlers do nothing themselves, and leave the work to whoever reads the wake-up socket."""
    for number in range(1, _signal.NSIG):
        if getattr(_signal.getsignal(number), "__name__", "") == "_sighandler_noop":
            _signal.signal(number, _signal.SIG_DFL)
