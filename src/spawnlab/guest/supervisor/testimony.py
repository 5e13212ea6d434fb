"""The journal's events, made ready for the host."""

from .. import protocol
from .differences import Differences
from .ledger import Ledger
from .places import Locator
from .suite import TestBook
from .timestamps import Timestamps
from .unobserved import Unobserved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterable, Optional, Sequence


class JournalReader:
    def __init__(
        self,
        journal: str,
        work: str,
        listener: "Optional[Callable[[protocol.Event], None]]" = None,
        command: "Sequence[str]" = (),
    ) -> None:
        """`work` is the folder that the program runs in. `listener` hears each event as it is read."""
        self._differences = Differences(work, journal)
        self._timestamps = Timestamps()
        self.tests, self.unobserved = TestBook(), Unobserved()
        listeners = [self._differences.hear, self._timestamps.hear, self.tests.hear, self.unobserved.hear]
        self.ledger = Ledger(journal, [*listeners, *([listener] if listener else [])])
        self._locator = Locator(work, command)

    def testimony(
        self, alive: "Optional[Iterable[int]]" = None, more: "Sequence[protocol.Event]" = ()
    ) -> protocol.Testimony:
        """Without `alive`, every child that has not been seen to exit is taken to be."""
        self.ledger.read()
        events = sorted(
            [*self.ledger.events(), *self._differences.events(), *self._timestamps.events(), *more],
            key=lambda event: event.time,
        )
        if alive is None:
            exited = {event.child for event in events if isinstance(event, protocol.Exited)}
            alive = {event.child for event in events if isinstance(event, protocol.Started)} - exited
        self._locator.complete(events)
        return protocol.Testimony(
            events=events,
            starts=dict(self.ledger.starts),
            alive=sorted(alive),
            tests=self.tests.records(),
            unobserved=self.unobserved.commands(),
        )
