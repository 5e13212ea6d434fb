"""What fresh children did not get from their parents. These are suspects, until a control has tested them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import Evidence, location
from spawnlab.guest import protocol
from spawnlab.guest.origins import COPIES_OF_MULTIPROCESSING
from spawnlab.model import Finding, Inherited, Role

NOT_INHERITED = "state-not-inherited"
_SIGNATURES = {
    "descriptor": "descriptor-not-inherited",
    "attribute": "attribute-lost-in-pickle",
    "environment": "stale-forkserver",
}
_TRACER = "the tracer"
_MAX_NAMED = 8
_BAD_DESCRIPTOR = ("Bad file descriptor", "[Errno 9]", "WinError 6]", "non-socket", "not a socket")

Lost = list[protocol.Differed]


class LostState:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        # Where such a package is the project itself, what it keeps about processes must differ.
        every = evidence.all(protocol.Differed)
        self._all = [one for one in every if one.variable.partition(".")[0] not in COPIES_OF_MULTIPROCESSING]

    def of(self, test: str | None = None) -> Lost:
        return [one for one in self._all if test is None or one.test in (test, None)]

    def certain(self, test: str | None = None) -> Lost:
        """Returns what the parent set or made, and the child's code reads as importing left it."""
        return [
            one
            for one in self.of(test)
            if one.read_at
            and (not one.rewritten or one.kind == "generator")
            and (
                one.set_later
                or (one.kind == "primitive" and one.in_own_code)
                or one.kind in ("attribute", "environment", "identity")
            )
        ]

    def suspects(self, finding: Finding) -> Lost:
        """Returns what speaks for itself: the error names it, or own code has it and the child reads it."""
        own = self.of(finding.test)
        failing = [one for one in own if one.on_failing_path and (one.set_later or one.in_own_code)]
        # Had the child read an attribute that is not there, the error would name it.
        silent = [
            one
            for one in (*failing, *self.certain(finding.test))
            if not (one.raises_if_read and finding.error_type)
        ]
        return _distinct([*self.named_by(finding), *silent])

    def named_by(self, finding: Finding) -> Lost:
        own, message = self.of(finding.test), finding.message
        named = [
            one for one in own if one.kind == "attribute" and f"'{one.name.rpartition('.')[2]}'" in message
        ]
        named += [one for one in own if one.name == _TRACER and one.parent_value in message.lower()]
        if any(text in message for text in _BAD_DESCRIPTOR):
            named += [one for one in own if one.kind == "descriptor"]
        return named

    def hash_seeds(self, test: str | None = None) -> Lost:
        """Returns those of the children whose own code calls hash()."""
        return [one for one in self.of(test) if one.name == protocol.HASH_SEED]

    def made_anew(self, test: str | None = None) -> Lost:
        """Returns own globals that the child reads, and to which its import gave another value, such as a new id."""
        return [
            one
            for one in self.of(test)
            if one.kind == "variable"
            and one.in_own_code
            and one.read_at
            and not (one.set_later or one.rewritten)
            and protocol.MISSING not in (one.parent_value, one.child_value)
            and one.child_value.replace("__mp_main__", "__main__") != one.parent_value
        ]

    def explaining(self, finding: Finding, lost: Sequence[protocol.Differed]) -> Finding:
        """Returns the finding with this state as its cause. One that has no place gets the line that reads it."""
        distinct = _distinct(lost)[:_MAX_NAMED]
        signatures = {_SIGNATURES.get(one.kind, NOT_INHERITED) for one in distinct}
        variables = {one.variable for one in distinct if one.kind in ("variable", "primitive", "generator")}
        if finding.signature == NOT_INHERITED:
            child = self._evidence.child(lost[0].pid)
            finding = replace(
                finding,
                location=next((location(one.read_at) for one in lost if one.read_at), None),
                process="child",
                started_at=location(child.start.site or child.start.place) if child else None,
            )
        return replace(
            finding,
            signature=signatures.pop() if len(signatures) == 1 else NOT_INHERITED,
            role=Role.CAUSE,
            refines=finding.signature if finding.signature != NOT_INHERITED else None,
            inherited=tuple(
                Inherited(
                    one.name, one.parent_value, one.child_value, location(one.set_at if one.has_run else None)
                )
                for one in distinct
            ),
            globals=tuple(sorted(variables)),
        )


def _distinct(lost: Iterable[protocol.Differed]) -> Lost:
    """Every worker of a pool says the same."""
    first: dict[str, protocol.Differed] = {}
    for one in lost:
        first.setdefault(one.name, one)
    return list(first.values())
