"""From an exception that the probe saw to its finding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from spawnlab.diagnosis.engine import Error, Frame, Recognition, recognise, with_marks
from spawnlab.diagnosis.live.evidence import Evidence, Sighting, location
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Culprit, Finding, Holder, Location, Role


class Recogniser:
    """Follows each exception back to where it arose, which says more than the frames that raised it again."""

    def __init__(self, evidence: Evidence) -> None:
        self._errors: dict[int, Error] = {}
        self._in_passing = [sighting for sighting in evidence.errors if sighting.fate == "raised"]
        self._findings: dict[tuple[int, int, str | None], Finding] = {}

    def finding(self, sighting: Sighting) -> Finding:
        """Repeats of one error, such as a Pool's workers have by the thousand, are recognised once."""
        start = sighting.child and sighting.child.start.place
        key = (id(sighting.error), (start and start.line) or 0, sighting.test)
        if key not in self._findings:
            self._findings[key] = self._recognise(sighting)
        return self._findings[key]

    def origin(self, sighting: Sighting) -> Sighting:
        """The error seen in passing that this one is, or that it quotes. Else itself."""
        return next(iter(self._origins(sighting)), sighting)

    def _recognise(self, sighting: Sighting) -> Finding:
        own, origins = self._error(sighting), self._origins(sighting)
        candidates = [self._error(origin) for origin in origins]
        candidates += [
            error
            for error in (own, *_earlier_errors(sighting.error))
            if not any(_is_same(error, self._error(origin)) for origin in origins)
        ]
        best = max(map(recognise, candidates), key=_decisiveness)
        sources = [*origins, sighting]
        child = next((source.child for source in sources if source.child), None)
        sent_from = next((source.error.sent_from for source in sources if source.error.sent_from), None)
        finding = best.finding()
        place = finding.location or own.location or location(sent_from)
        own_place = (
            best.error.own_location or own.own_location or location(child.start.site if child else None)
        )
        is_own = place in (best.error.own_location, own.own_location, location(sent_from))
        return replace(
            finding,
            location=place,
            called_from=None if is_own and place else own_place,
            test=sighting.test,
            culprits=next((tuple(map(_culprit, one.culprits)) for one in sources if one.culprits), ()),
            process="child" if child or finding.process else "parent",
            started_at=location(child.start.place) if child else _start_site(best.error),
        )

    def _origins(self, sighting: Sighting) -> list[Sighting]:
        """The nearest in time comes first, and only one for each way to fail."""
        chain = [self._error(sighting), *_earlier_errors(sighting.error)]
        found = [
            origin
            for origin in self._in_passing
            if any(
                _is_same(error, self._error(origin)) or _quotes(error, self._error(origin)) for error in chain
            )
        ]
        if sighting.fate == "raised":  # it is seen again at each hook on its way up
            found = [
                origin for origin in found if origin.pid == sighting.pid and origin.time <= sighting.time
            ]
        found = [origin for origin in found if origin.test == sighting.test] or found
        found.sort(key=lambda origin: (origin.time > sighting.time, abs(origin.time - sighting.time)))
        return list({id(origin.error): origin for origin in found}.values())

    def _error(self, sighting: Sighting) -> Error:
        if id(sighting.error) not in self._errors:
            marks = {*sighting.error.marks, "probed"}
            marks.update("exception" for culprit in sighting.culprits if culprit.in_exception)
            self._errors[id(sighting.error)] = _as_error(sighting.error.chain[0], marks)
        return self._errors[id(sighting.error)]


def _as_error(raised: protocol.Raised, marks: set[str]) -> Error:
    return with_marks(Error(raised.type, raised.message, _frames(raised.frames), frozenset(marks)))


def _frames(places: Sequence[protocol.Place]) -> tuple[Frame, ...]:
    return tuple(
        Frame(
            location(place),
            stdlib=place.origin == "machinery" or place.file == "<string>",
            source=place.source,
            own=place.origin == "own" and place.file != "<string>",
        )
        for place in places
    )


def _earlier_errors(error: protocol.Error) -> Iterator[Error]:
    for raised in error.chain[1:]:
        if "Traceback" in raised.type:  # another process's traceback, as text
            from spawnlab.diagnosis.logs.parser import parse_errors

            yield from (
                with_marks(one).marked(["probed"]) for one in parse_errors(raised.message) if one.type
            )
        else:
            yield _as_error(raised, {"probed"})


def _culprit(found: protocol.Culprit) -> Culprit:
    holder = Holder(found.holder_path, found.holder_type or "") if found.holder_path else None
    return Culprit(
        found.path, found.type, location(found.defined_at), holder, found.test_method, tuple(found.captures)
    )


def _is_same(one: Error, other: Error) -> bool:
    return one.type.rpartition(".")[2] == other.type and one.squeezed == other.squeezed


def _quotes(error: Error, origin: Error) -> bool:
    return len(origin.squeezed) > 12 and origin.squeezed[:150] in error.squeezed


def _decisiveness(seen: Recognition) -> tuple[int, int]:
    standing = 0 if seen.signature.id == ORDINARY else 1 if seen.signature.role is Role.SYMPTOM else 2
    return standing, seen.priority


def _start_site(error: Error) -> Location | None:
    """For an error inside Process.start(): the line that called it."""
    outer = tuple(takewhile(lambda one: not (one.stdlib and one.location.function == "start"), error.frames))
    return replace(error, frames=outer).location if outer != error.frames else None
