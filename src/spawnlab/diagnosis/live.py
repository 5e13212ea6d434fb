"""From the evidence of one run to its outcome and findings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from spawnlab.diagnosis.engine import ORDINARY, Error, Recognition, fold, recognise, situate
from spawnlab.diagnosis.ranking import identity, is_specific, rank
from spawnlab.evidence import Child, ErrorRecord, Evidence, Fate
from spawnlab.model import Finding, Location, Outcome, Role

_SIGNALS = {
    -4: "SIGILL",
    -6: "SIGABRT",
    -7: "SIGBUS",
    -8: "SIGFPE",
    -9: "SIGKILL",
    -11: "SIGSEGV",
    -15: "SIGTERM",
}
_WINE_STUB = 0x80000100  # the exit status after a call to an unimplemented function
_WINE_GAP = re.compile(r"DLL load failed.*|Call not implemented|Could not find module .*\.dll.*")


@dataclass(frozen=True)
class Verdict:
    evidence: Evidence
    outcome: Outcome
    findings: tuple[Finding, ...] = ()
    reason: str | None = None
    handled: tuple[Finding, ...] = ()  # recognised errors that the program caught
    # The globals that a failing child lacked.
    lacked: dict[Finding, tuple[str, ...]] = field(default_factory=dict)


def judge(evidence: Evidence, method: str, under_wine: bool = False) -> Verdict:
    reading = _Reading(evidence)
    findings = reading.failures()
    if not findings:
        reason = _why_untested(evidence, method)
        return Verdict(evidence, Outcome.UNTESTED if reason else Outcome.PASS, (), reason, reading.handled)
    if under_wine and (gap := _wine_gap(evidence, findings)):
        return Verdict(evidence, Outcome.ERROR, reason=f"Wine cannot run this, though Windows may: {gap}")
    outcome = Outcome.HANG if evidence.hang else Outcome.FAIL
    return Verdict(evidence, outcome, findings, evidence.proof, reading.handled, reading.lacked)


class _Reading:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._children = {child.pid: child for child in evidence.children}
        self._ended_badly = bool(evidence.hang or evidence.exit_code)
        self._raised = [(record, _error(record)) for record in evidence.errors if record.fate is Fate.RAISED]
        self._read: dict[Finding, dict[str, str]] = {}
        self.handled = tuple(fold(filter(is_specific, self._findings(Fate.RAISED))))
        self.lacked: dict[Finding, tuple[str, ...]] = {}

    def failures(self) -> tuple[Finding, ...]:
        evidence = self._evidence
        fatal = [record for record in evidence.errors if self._is_fatal(record)]
        findings = [self._finding(record) for record in fatal]
        # A failed task whose result nobody fetched is lost without a sound.
        unfetched = [] if evidence.failures_collected else self._findings(Fate.STORED)
        findings += [finding for finding in unfetched if is_specific(finding) or evidence.hang]
        findings = [*self._deaths(fatal, bool(findings)), *findings]
        if not findings and not self._ended_badly:
            return ()
        if evidence.hang != "timeout" and not any(finding.role is Role.CAUSE for finding in findings):
            findings += self.handled or self._from_output()
        findings += [
            finding for finding in self._findings(Fate.IGNORED) if findings and finding.role is Role.SYMPTOM
        ]
        ranked = rank(findings or [self._last_resort()], self._root_failure(fatal, findings))
        self.lacked = {new: names for new in ranked if (names := self._lacked(new))}
        return ranked

    def _is_fatal(self, record: ErrorRecord) -> bool:
        if record.fate in (Fate.THREAD, Fate.DROPPED):
            return True
        if record.fate is Fate.UNCAUGHT and record.pid in self._children:
            return True
        # A plain subprocess or an inner test run may fail on purpose; the exit status says.
        return self._ended_badly and record.fate in (Fate.UNCAUGHT, Fate.TEST)

    def _findings(self, fate: Fate) -> list[Finding]:
        return [self._finding(record) for record in self._evidence.errors if record.fate is fate]

    def _finding(self, record: ErrorRecord) -> Finding:
        own = _error(record)
        chain = [own, *_earlier_errors(record)]
        origins = [(record, own)] if record.fate is Fate.RAISED else self._origins(record, chain)
        # The probe saw where an error arose, which says more than the frames that raised it again.
        candidates = [error for _, error in origins] + [
            error for error in chain if not any(_is_same(error, origin) for _, origin in origins)
        ]
        seen = [recognise(error) for error in candidates]
        best = max(seen, key=_decisiveness)
        sources = [source for source, _ in reversed(origins)] + [record]
        child = next((self._children[source.pid] for source in sources if source.pid in self._children), None)
        finding = best.finding()
        finding = replace(
            finding,
            location=finding.location or own.location,
            test=record.test,
            culprits=next((source.culprits for source in sources if source.culprits), ()),
            process="child" if child or finding.process else "parent",
            started_at=child.started_at if child else _start_site(best.error),
            count=record.count,
        )
        if finding.process == "child":
            self._read[identity(finding)] = sources[0].globals
        return finding

    def _origins(self, record: ErrorRecord, chain: Sequence[Error]) -> list[tuple[ErrorRecord, Error]]:
        """The errors seen in passing that this one is, or that it quotes."""
        found = [
            (source, origin)
            for source, origin in self._raised
            if any(_is_same(error, origin) or _quotes(error, origin) for error in chain)
        ]
        return [pair for pair in found if pair[0].test == record.test] or found

    def _deaths(self, fatal: Sequence[ErrorRecord], explained: bool) -> Iterator[Finding]:
        spoke = {record.pid for record in fatal if record.fate is Fate.UNCAUGHT}
        for child in self._children.values():
            if child.pid in spoke or not (child.exit_code or child.vanished):
                continue
            # Killing a Pool's worker, even on purpose, loses its task.
            lost_task = self._evidence.hang and child.exit_code == -9 and "PoolWorker" in child.name
            if child.signalled and not (lost_task and not explained):
                continue
            if not (child.chose_exit and child.status_read):
                yield _death(child)

    def _from_output(self) -> list[Finding]:
        """Native runtimes only print, and so does a program that the probe never loaded into."""
        evidence = self._evidence
        if not evidence.stderr and evidence.python:
            return []
        from spawnlab.diagnosis.logs import diagnose_log

        if not evidence.python:
            return list(diagnose_log(f"{evidence.stdout}\n{evidence.stderr}").findings)
        printed = diagnose_log(evidence.stderr).findings
        return [f for f in printed if f.signature == "fork-unsafe-runtime" and not f.error_type]

    def _last_resort(self) -> Finding:
        evidence = self._evidence
        if evidence.hang == "proved":
            return Finding("deadlock", Role.CAUSE, evidence.proof or "")
        if evidence.hang:
            return Finding("timed-out", Role.CAUSE, f"still running after {evidence.duration:.0f} s")
        last_words = evidence.stderr.strip().rpartition("\n")[2][:300]
        message = f"the program {_ending(evidence.exit_code)}" + (f": {last_words}" if last_words else "")
        return Finding(ORDINARY, Role.CAUSE, message)

    def _root_failure(self, fatal: Sequence[ErrorRecord], findings: Sequence[Finding]) -> Finding | None:
        """An ordinary error that ended the main process before anything else went wrong."""
        first = fatal[0] if fatal else None
        if first and first.fate is Fate.UNCAUGHT and first.pid == self._evidence.root_pid:
            return findings[0] if findings[0].signature == ORDINARY else None
        return None

    def _lacked(self, finding: Finding) -> tuple[str, ...]:
        parent = self._evidence.parent_globals
        read = self._read.get(identity(finding), {})
        return tuple(sorted(name for name, own in read.items() if _is_less(own, parent.get(name))))


def _is_less(own: str, parents: str | None) -> bool:
    """Compares two of the probe's summaries of a global: `missing`, `empty`, or `SIZE:HASH`."""
    if parents is None or parents in ("empty", "missing"):
        return own == "missing" and parents == "empty"
    return own in ("missing", "empty") or int(own.partition(":")[0]) < int(parents.partition(":")[0])


def _error(record: ErrorRecord) -> Error:
    first = record.chain[0]
    return situate(Error(first.type, first.message, first.frames, frozenset((*record.marks, "probed"))))


def _earlier_errors(record: ErrorRecord) -> Iterator[Error]:
    for raised in record.chain[1:]:
        if "Traceback" in raised.type:  # another process's traceback, as text
            from spawnlab.diagnosis.log_parser import parse_errors

            yield from (
                situate(error).marked(["probed"]) for error in parse_errors(raised.message) if error.type
            )
        else:
            yield situate(Error(raised.type, raised.message, raised.frames, frozenset(["probed"])))


def _is_same(one: Error, other: Error) -> bool:
    return one.type.rpartition(".")[2] == other.type and one.squeezed == other.squeezed


def _quotes(error: Error, origin: Error) -> bool:
    return len(origin.squeezed) > 12 and origin.squeezed[:150] in error.squeezed


def _decisiveness(seen: Recognition) -> tuple[int, int]:
    standing = 0 if seen.signature.id == ORDINARY else 1 if seen.signature.role is Role.SYMPTOM else 2
    return standing, seen.priority


def _start_site(error: Error) -> Location | None:
    """For an error inside Process.start(): the line that called it."""
    starts = any(frame.stdlib and frame.location.function == "start" for frame in error.frames)
    outer = list(
        takewhile(lambda frame: not (frame.stdlib and frame.location.function == "start"), error.frames)
    )
    return replace(error, frames=tuple(outer)).location if starts else None


def _death(child: Child) -> Finding:
    message = f"{child.name} {_ending(child.exit_code)}"
    return Finding(
        "worker-died", Role.SYMPTOM, message, test=child.test, process="child", started_at=child.started_at
    )


def _ending(code: int | None) -> str:
    if code is None:
        return "vanished"
    if code < 0:
        return f"was ended by {_SIGNALS.get(code, f'signal {-code}')}"
    return f"exited with status {code:#x}" if code > 0xFFFF else f"exited with status {code}"


def _why_untested(evidence: Evidence, method: str) -> str | None:
    if evidence.processes.get(method):
        return None
    if evidence.python is None:
        return "the probe never loaded: the command runs no Python 3.6+, or uses -I, -E, -S or a cleared environment"
    if not evidence.processes:
        return "no process was started through multiprocessing"
    used = " and ".join(sorted(evidence.processes))
    pin = next((pin for pin in evidence.pins if pin.method in evidence.processes), None)
    return f"{pin.method} is pinned at {pin.location}" if pin else f"every process was started by {used}"


def _wine_gap(evidence: Evidence, findings: Sequence[Finding]) -> str | None:
    if _WINE_STUB in (evidence.exit_code, *(child.exit_code for child in evidence.children)):
        return "it called a function that Wine does not implement"
    texts = [finding.message for finding in findings]
    texts += [
        raised.message
        for record in evidence.errors
        if record.fate is not Fate.RAISED
        for raised in record.chain
    ]
    return next((found[0][:200] for text in texts if (found := _WINE_GAP.search(text))), None)
