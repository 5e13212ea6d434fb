"""What fresh children did not get from their parents, by how well it could explain anything."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spawnlab.diagnosis.live.evidence import Evidence, location
from spawnlab.guest import protocol
from spawnlab.model import ORDINARY, Finding, Inherited, Role

NOT_INHERITED = "state-not-inherited"
_SIGNATURES = {"descriptor": "descriptor-not-inherited", "attribute": "attribute-lost-in-pickle"}
_TRACER = "the tracer"
_MAX_NAMED = 8
_MAX_HAZARDS = 10
_BAD_DESCRIPTOR = ("Bad file descriptor", "[Errno 9]", "WinError 6]", "non-socket", "not a socket")


class LostState:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._all = evidence.all(protocol.Differed)

    def certain(self, test: str | None = None) -> list[protocol.Differed]:
        """The parent set it, or made it, and the child's code reads it as importing left it."""
        return [
            one
            for one in self._of(test)
            if one.read_at
            and (not one.rewritten or one.kind == "generator")
            and (
                one.set_later
                or (one.kind == "primitive" and one.in_own_code)
                or one.kind in _SIGNATURES
                or one.kind in ("environment", "identity")
            )
        ]

    def possible(self, test: str | None = None) -> list[protocol.Differed]:
        """Enough to explain a difference that the start method is known to make. The best that there is."""
        own = self._of(test)
        return (
            self.certain(test)
            or [
                one
                for one in own
                if one.read_at and (one.in_own_code or one.on_failing_path or one.set_later)
            ]
            or self.hash_seeds(test)
            or self._of_earlier_children(test)
            or [one for one in own if one.set_later or one.kind in ("environment", "attribute")]
            or [one for one in own if one.kind == "setting" and one.read_at]
            or [one for one in own if one.kind == "module"]
        )

    def hash_seeds(self, test: str | None = None) -> list[protocol.Differed]:
        """Those of the children whose own code calls hash()."""
        return [one for one in self._of(test) if one.name == protocol.HASH_SEED]

    def made_anew(self) -> list[protocol.Differed]:
        """Own globals that the child reads, and to which its import gave another value, such as a new id."""
        return [
            one
            for one in self._all
            if one.kind == "variable"
            and one.in_own_code
            and one.read_at
            and not (one.set_later or one.rewritten)
            and protocol.MISSING not in (one.parent_value, one.child_value)
            and one.child_value.replace("__mp_main__", "__main__") != one.parent_value
        ]

    def behind(self, finding: Finding, only_the_parents: bool) -> list[protocol.Differed]:
        """What the failing code of a child read, or what its error names.

        A dependency's caches always differ. So unless the start method is known to matter, it must be
        `only_the_parents`: what own code holds or has set.
        """
        own, message = self._of(finding.test), finding.message
        named = [
            one for one in own if one.kind == "attribute" and f"'{one.name.rpartition('.')[2]}'" in message
        ]
        named += [one for one in own if one.name == _TRACER and one.parent_value in message.lower()]
        if any(text in message for text in _BAD_DESCRIPTOR):
            named += [one for one in own if one.kind == "descriptor"]
        if named or finding.process != "child":
            return named
        return self.on_failing_paths(finding.test, only_the_parents)

    def on_failing_paths(
        self, test: str | None = None, only_the_parents: bool = False
    ) -> list[protocol.Differed]:
        failing = [one for one in self._of(test) if one.on_failing_path]
        set_by_parent = [one for one in failing if one.set_later] or [
            one for one in failing if one.in_own_code
        ]
        return set_by_parent if set_by_parent or only_the_parents else failing

    def hazards(self) -> list[Finding]:
        by_variable: dict[str, list[protocol.Differed]] = {}
        for one in (*self.certain(), *self.hash_seeds(), *self.made_anew()):
            by_variable.setdefault(one.variable, []).append(one)
        return [
            self.finding(own, "the child has another value than its parent") for own in by_variable.values()
        ][:_MAX_HAZARDS]

    def finding(self, lost: Sequence[protocol.Differed], message: str) -> Finding:
        child = self._evidence.child(lost[0].pid)
        return self.explaining(
            Finding(
                NOT_INHERITED,
                Role.CAUSE,
                message,
                location=next((location(one.read_at) for one in lost if one.read_at), None),
                process="child",
                started_at=location(child.start.site or child.start.place) if child else None,
            ),
            lost,
        )

    def explaining(self, finding: Finding, lost: Sequence[protocol.Differed]) -> Finding:
        distinct = _distinct(lost)[:_MAX_NAMED]
        signatures = {self._signature(one) for one in distinct}
        signature = signatures.pop() if len(signatures) == 1 else NOT_INHERITED
        is_a_guess = finding.signature == ORDINARY and all(
            one.kind in ("setting", "module") and not one.on_failing_path and one.name != _TRACER
            for one in distinct
        )
        return replace(
            finding,
            likely=f"the child lacks this {distinct[0].kind}, but nothing ties it to the error"
            if is_a_guess
            else None,
            signature=signature,
            role=Role.CAUSE,
            refines=finding.signature if finding.signature != NOT_INHERITED else None,
            inherited=tuple(
                Inherited(one.name, one.parent_value, one.child_value, location(one.set_at))
                for one in distinct
            ),
            globals=tuple(
                sorted(
                    {one.variable for one in distinct if one.kind in ("variable", "primitive", "generator")}
                )
            ),
        )

    def _of_earlier_children(self, test: str | None) -> list[protocol.Differed]:
        """Returns what the children lacked that were there during a test, as a session fixture's is.

        A test that does nothing with processes can only have read what earlier ones gave, as from a cache.
        """
        record = self._evidence.tests.get(test or "")
        pids = {
            child.start.child
            for child in self._evidence.children
            if record
            and (child.lived_into(record) or (not record.is_reached and child.start.time < record.began))
        }
        return [one for one in self.certain() if one.pid in pids]

    def _signature(self, lost: protocol.Differed) -> str:
        return "stale-forkserver" if lost.kind == "environment" else _SIGNATURES.get(lost.kind, NOT_INHERITED)

    def _of(self, test: str | None) -> list[protocol.Differed]:
        return [one for one in self._all if test is None or one.test in (test, None)]


def _distinct(lost: Iterable[protocol.Differed]) -> list[protocol.Differed]:
    """Every worker of a pool says the same."""
    first: dict[str, protocol.Differed] = {}
    for one in lost:
        first.setdefault(one.name, one)
    return list(first.values())
