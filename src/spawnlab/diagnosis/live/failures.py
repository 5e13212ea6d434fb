"""Which of a run's exceptions and exits were failures."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spawnlab.diagnosis.folding import fold
from spawnlab.diagnosis.live.errors import Recogniser
from spawnlab.diagnosis.live.evidence import Child, Evidence, Sighting, location
from spawnlab.diagnosis.live.ranking import is_specific
from spawnlab.guest import protocol
from spawnlab.model import Finding, Role

_SIGNALS = {4: "SIGILL", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 9: "SIGKILL", 11: "SIGSEGV", 15: "SIGTERM"}


class Failures:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.recogniser = Recogniser(evidence)

    def fatal(self, reported: bool) -> list[Sighting]:
        """`reported` is whether the command, or the test, said that it failed.

        A plain subprocess or an inner test run may fail on purpose; only that tells.
        """
        return [
            sighting
            for sighting in self.evidence.errors
            if sighting.fate in ("thread", "dropped", "bypassed")
            or (sighting.fate == "uncaught" and sighting.child)
            or (sighting.fate in ("uncaught", "test") and self._was_reported(sighting.test, reported))
        ]

    def findings(self, reported: bool, hung: bool = False) -> list[Finding]:
        findings = [self.recogniser.finding(sighting) for sighting in self.fatal(reported)]
        findings += [
            finding
            for finding in self._never_fetched()
            if is_specific(finding) or (hung and self._was_reported(finding.test, True))
        ]
        is_explained = any(self._is_under_way(finding.test) for finding in findings)
        return [*self._deaths(hung, hung and not is_explained), *findings]

    def with_fate(self, fate: protocol.Fate) -> list[Finding]:
        return [self.recogniser.finding(one) for one in self.evidence.errors if one.fate == fate]

    def handled(self) -> list[Finding]:
        """Recognised errors that were seen in passing. The program may have caught them."""
        return fold(filter(is_specific, self.with_fate("raised")))

    def _was_reported(self, test: str | None, by_the_command: bool) -> bool:
        has_failed = self.evidence.has_failed(test)
        return by_the_command if has_failed is None else has_failed

    def _is_under_way(self, test: str | None) -> bool:
        record = self.evidence.tests.get(test or "")
        return record is None or record.outcome == "unfinished"

    def _never_fetched(self) -> list[Finding]:
        """A failed task whose result nobody asks for is lost without a sound.

        map() raises for the first of its tasks and drops the rest, so to fetch one is to fetch all like it.
        """
        fetched = {_kind(one.type, one.message) for one in self.evidence.all(protocol.FailureFetched)}
        return [
            self.recogniser.finding(one)
            for one in self.evidence.errors
            if one.fate == "stored"
            and _kind(one.error.chain[0].type, one.error.chain[0].message) not in fetched
        ]

    def _deaths(self, hung: bool, hang_is_unexplained: bool) -> Iterator[Finding]:
        may_have_cost_a_task = hung or bool(self.evidence.all(protocol.TasksLeft))
        for child in self.evidence.children:
            if child.raised or not (child.exit_code or child.vanished):
                continue
            if child.start.purpose == "pool" and child.exit_code == 0 and not may_have_cost_a_task:
                continue
            # Killing a Pool's worker, even on purpose, loses its task.
            lost_task = hang_is_unexplained and child.exit_code == -9 and child.start.purpose == "pool"
            lost_task = lost_task and self._is_under_way(child.start.test)
            chose_status = child.finished or (child.exit_code or 0) in range(1, 256)
            if (lost_task or not child.was_ended) and not (chose_status and child.status_read):
                yield _death(child)


def ending(code: int | None) -> str:
    if code is None:
        return "vanished"
    if code < 0:
        return f"was ended by {_SIGNALS.get(-code, f'signal {-code}')}"
    return f"exited with status {code:#x}" if code > 0xFFFF else f"exited with status {code}"


def _kind(error_type: str, message: str) -> tuple[str, str]:
    return error_type, re.sub(r"0x\w+|\d+", "", message)


def _death(child: Child) -> Finding:
    start, frames = child.start, child.crashed.frames if child.crashed else ()
    at = next((place for place in reversed(frames) if place.origin != "machinery"), None)
    own = next((place for place in reversed(frames) if place.origin == "own"), start.site)
    return Finding(
        "worker-died",
        Role.SYMPTOM,
        f"{start.name} {ending(child.exit_code)}",
        location=location(at),
        test=start.test,
        process="child",
        started_at=location(start.place),
        called_from=location(own) if own != (at or start.place) else None,
    )
