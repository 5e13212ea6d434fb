"""The one thing that a control run changes. The code for each is imported only in a run that has it.

survey      A process whose hand-off fails is forked instead.
unobserved  The default method is set and the tests are chosen, and nothing else is hooked.
reset       A forked child is made like a fresh one, in the respects that the subjects name.
detached    A forked child has the descriptors that the subjects name closed, or opened anew.
traced      The lines of own code that run are recorded. A reset does that too.
"""

from ... import protocol
from ...originals import os
from .. import hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME, *SUBJECTS = os.environ.get(protocol.CONTROL, "").split("\n")
# The probe then compares a forked child with its parent as it does a fresh one, which shows what the reset did.
RESETS = NAME == "reset"


def install() -> None:
    if RESETS or NAME == "traced":
        from ..inspect import tracing

        tracing.install()
    if RESETS:
        from . import resetting

        resetting.install()


def before_start() -> None:
    if RESETS:
        from . import resetting

        resetting.before_start()
    elif NAME == "detached":
        from . import detaching

        hooks.contained("listing descriptors")(detaching.before_start)()


def begin_child(process: "Any", is_forked: bool) -> None:
    if RESETS and is_forked:
        from . import resetting

        resetting.begin_child(process)
    elif NAME == "detached" and is_forked:
        from . import detaching

        hooks.contained("detaching descriptors")(detaching.begin_child)(process)
