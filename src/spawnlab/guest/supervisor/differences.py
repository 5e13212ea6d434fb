"""Holds what each fresh child saw against what its parent saw, and keeps only the values that differ."""

import os

from .. import protocol
from .setters import SetterFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Iterator, List, Optional, Set, Tuple

    Seen = Tuple[protocol.Variable, protocol.Looked]
    Pair = Tuple[Optional[protocol.Part], Optional[protocol.Part]]

_MAX_PER_VARIABLE = 30
_MAX_DIFFERENCES = 2000
_MAX_CHILDREN = 200  # that are followed at one time
# With these, code can read an attribute without having its name.
_REFLECTION = frozenset(("getattr", "vars", "__dict__", "asdict", "astuple", "dir", "format", "attrgetter"))


class _Child:
    def __init__(self, at_start: "Dict[str, Seen]") -> None:
        self.at_start = at_start
        self.names: "Set[str]" = set()
        self.latest: "Dict[str, protocol.Variable]" = {}
        self.found: "Dict[Tuple[str, str], _Difference]" = {}


class _Difference:
    def __init__(self, event: protocol.Differed, seen: "Seen", part: protocol.Part) -> None:
        self.event, self.part = event, part
        self.variable, self.look = seen


class Differences:
    def __init__(self, work: str, journal: str) -> None:
        self._journal = journal
        self._parents: "Dict[int, Dict[str, Seen]]" = {}
        self._at_start: "Dict[Tuple[int, Optional[str]], Dict[str, Seen]]" = {}
        self._children: "Dict[int, _Child]" = {}
        self._unanswered: "Dict[Tuple[int, str], Tuple[_Child, protocol.Variable, protocol.Looked]]" = {}
        self._modules: "Dict[int, Dict[str, str]]" = {}
        self._settled: "List[_Difference]" = []
        self._setters = SetterFinder(work, journal)

    def hear(self, event: protocol.Event) -> None:
        if isinstance(event, protocol.OwnModules):
            self._modules[event.pid] = event.files
        elif isinstance(event, protocol.Looked) and event.parent is None:
            self._hear_parent(event)
        elif isinstance(event, protocol.Looked):
            self._hear_child(event)

    def events(self) -> "List[protocol.Event]":
        found = self._settled + [one for child in self._children.values() for one in child.found.values()]
        for difference in found[:_MAX_DIFFERENCES]:
            self._add_setter(difference)
        return [difference.event for difference in found[:_MAX_DIFFERENCES]]

    def _hear_parent(self, look: protocol.Looked) -> None:
        known = self._parents.setdefault(look.pid, {})
        if look.variables is None:
            known.clear()  # it may be out of date
        for variable in look.variables or ():
            known[variable.name] = (variable, look)
            waiting = self._unanswered.pop((look.pid, variable.name), None)
            if waiting:
                self._compare(waiting[0], (variable, look), waiting[1], waiting[2], None)
        if look.moment == "start":
            self._at_start[look.pid, look.process] = dict(known)
            if len(self._at_start) > _MAX_CHILDREN:
                del self._at_start[next(iter(self._at_start))]

    def _hear_child(self, look: protocol.Looked) -> None:
        parent = look.parent or 0
        if look.moment == "start":
            self._retire(look.pid)
            self._children[look.pid] = _Child(self._at_start.pop((parent, look.process), {}))
            if len(self._children) > _MAX_CHILDREN:
                self._retire(next(iter(self._children)))
        child = self._children.get(look.pid)
        if child is None:
            return
        child.names.update(look.names)
        latest = self._parents.get(parent, {})
        for variable in look.variables or ():
            before, child.latest[variable.name] = child.latest.get(variable.name), variable
            as_started = before is not None or look.moment == "start"
            seen = (child.at_start.get(variable.name) if as_started else None) or latest.get(variable.name)
            if seen:
                child.at_start[variable.name] = seen
                self._compare(child, seen, variable, look, before)
            elif look.moment == "failure":
                self._unanswered[parent, variable.name] = (child, variable, look)

    def _compare(
        self,
        child: _Child,
        seen: "Seen",
        variable: protocol.Variable,
        look: protocol.Looked,
        before: "Optional[protocol.Variable]",
    ) -> None:
        differing = dict(_differing(seen[0], variable))
        changed = {label for label, _ in _differing(before, variable)} if before else set()
        for (name, label), known in list(child.found.items()):
            if name == variable.name and any(
                label.startswith(one) or one.startswith(label) for one in changed
            ):
                known.event.rewritten = True
                # It was put right before it could matter, as by an initializer. A primitive never looks equal.
                if look.moment in ("task", "failure") and (label not in differing or known.part.identity):
                    del child.found[name, label]
        for label, (parents, own) in list(differing.items())[:_MAX_PER_VARIABLE]:
            part = own or parents
            assert part is not None
            if before is None:
                event = protocol.Differed(
                    pid=look.pid,
                    time=look.time,
                    name=variable.name + label + (" (%s)" % seen[0].known_as if seen[0].known_as else ""),
                    variable=variable.name,
                    kind=seen[0].kind if seen[0].kind != "variable" else variable.kind,
                    parent_value=parents.text if parents else protocol.MISSING,
                    child_value=own.text if own else protocol.MISSING,
                    test=seen[1].test,
                    in_own_code=variable.home is not None and variable.home.origin == "own",
                    object_id=seen[0].object_id,
                    rewritten=seen[0].is_handed_over,  # a daemon does not live to show it
                )
                if variable.kind != "attribute" or _is_lost_in_pickle(event, variable, own, parents, look):
                    child.found[variable.name, label] = _Difference(event, seen, part)
            known_now = child.found.get((variable.name, label))
            if known_now:
                self._note_use(known_now, child, variable, look)

    def _note_use(
        self, known: _Difference, child: _Child, variable: protocol.Variable, look: protocol.Looked
    ) -> None:
        by_reflection = variable.kind == "variable" and not _REFLECTION.isdisjoint(child.names)
        if variable.read_at and (child.names.issuperset(known.part.needs) or by_reflection):
            known.event.on_failing_path |= look.moment == "failure"
            if known.event.read_at is None or look.moment == "failure":
                known.event.read_at = variable.read_at

    def _retire(self, pid: int) -> None:
        child = self._children.pop(pid, None)
        if child and len(self._settled) < _MAX_DIFFERENCES:
            self._settled += child.found.values()

    def _add_setter(self, difference: _Difference) -> None:
        event = difference.event
        parents, own = self._modules.get(difference.look.pid, {}), self._modules.get(event.pid, {})
        if event.set_at is None and event.kind not in ("descriptor", "attribute", "identity"):
            event.set_at, event.set_later, event.has_run = self._setters.find(
                difference.variable,
                difference.part.label,
                difference.look.stack,
                [*parents.values(), *self._notebook_cells()],
                set(own.values()),
            )

    def _notebook_cells(self) -> "List[str]":
        names = (name for name in os.listdir(self._journal) if name.startswith(protocol.NOTEBOOK_CELL))
        return [os.path.join(self._journal, name) for name in names]


def _is_lost_in_pickle(
    event: protocol.Differed,
    variable: protocol.Variable,
    own: "Optional[protocol.Part]",
    parents: "Optional[protocol.Part]",
    look: protocol.Looked,
) -> bool:
    """Also words the event. Only at a start are both sides sure to look at the same object."""
    method = variable.parts[0].text
    event.rewritten = own is not None  # unpickling may well mean to give it a new value
    event.raises_if_read = own is None and not (parents and parents.has_default)
    event.child_value = "%s, after %s" % (own.text, method) if own else "left out by " + method
    return own is None or (parents is not None and look.moment == "start")


def _differing(one: protocol.Variable, other: protocol.Variable) -> "Iterator[Tuple[str, Pair]]":
    """The outermost parts that differ. What a part holds is compared only where both sides list it."""
    ones, others = ({part.label: part for part in variable.parts} for variable in (one, other))
    opened: "Set[Optional[str]]" = {None}
    for label in [*ones, *(label for label in others if label not in ones)]:
        left, right = ones.get(label), others.get(label)
        part = left or right
        if part is None or part.within not in opened:
            continue
        if left and right and left.shape is not None and left.shape == right.shape:
            opened.add(label)
        elif not (left and right) or (left.text, left.identity) != (right.text, right.identity):
            yield label, (left, right)
