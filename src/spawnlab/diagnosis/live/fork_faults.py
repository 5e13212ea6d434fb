"""What a run's forks shared, copied or cut off."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from spawnlab.diagnosis.live.evidence import CRASHES, Evidence, Run, location
from spawnlab.diagnosis.live.stacks import waiting_at
from spawnlab.guest import protocol
from spawnlab.model import SHARED_AFTER_FORK, Finding, Inherited, Role


@dataclass(frozen=True)
class ForkFault:
    kind: protocol.ShareKind
    finding: Finding
    uses: tuple[protocol.Shared, ...]

    @property
    def variable(self) -> str:
        return re.split(r"[.\[]", self.uses[0].name)[0]

    @property
    def is_race(self) -> bool:
        """Several processes read from one place, so each run may go another way."""
        return self.kind in ("socket", "offset") and len({use.pid for use in self.uses}) > 1

    @property
    def was_seen_in_use(self) -> bool:
        return any(use.seen_in_use for use in self.uses)

    @property
    def is_only_held(self) -> bool:
        """Whether all that is known is in the kernel's table: the child may never have touched it."""
        return all(use.detail == "holds" for use in self.uses)

    def explaining(self, finding: Finding) -> Finding:
        is_deadlock = self.kind == "lock" and finding.signature in ("deadlock", "timed-out")
        return replace(
            finding,
            signature=finding.signature if is_deadlock else self.finding.signature,
            role=Role.CAUSE,
            refines=None if is_deadlock else finding.signature,
            location=finding.location or self.finding.location,
            started_at=finding.started_at or self.finding.started_at,
            inherited=self.finding.inherited,
            proved_by=self.finding.proved_by,
            likely=self.finding.likely,
            advice=self.finding.advice,
        )


def fork_faults(evidence: Evidence, test: str | None = None) -> list[ForkFault]:
    """The likeliest to do harm first."""
    groups: dict[tuple[str, str], list[protocol.Shared]] = {}
    for use in evidence.all(protocol.Shared):
        if test is None or use.test in (test, None):
            groups.setdefault((use.kind, use.identity), []).append(use)
    faults = {}
    for uses in groups.values():
        uses.sort(key=lambda use: (not use.in_child, not use.name, not use.seen_in_use))
        for signature, message, parent, child in _described(uses):
            first, process = uses[0], evidence.child(uses[0].pid)
            finding = Finding(
                signature,
                Role.CAUSE,
                message,
                location=location(first.place),
                test=first.test,
                process="child",
                started_at=location(process.start.site or process.start.place) if process else None,
                inherited=(Inherited(_name(first), parent, child, location(first.made_at)),),
            )
            faults[first.kind, first.name] = ForkFault(first.kind, finding, tuple(uses))
    order = ("socket", "offset", "buffer", "generator", "lock", "thread")
    return sorted(faults.values(), key=lambda fault: order.index(fault.kind))


def in_native_runtime(run: Run, finding: Finding) -> Finding | None:
    """A forked child that crashed, or hangs, in native code whose threads the fork left behind."""
    for use in run.evidence.all(protocol.Shared):
        child = run.evidence.child(use.pid)
        if use.kind != "native-threads" or child is None:
            continue
        frames = child.crashed.frames if child.crashed else waiting_at(run.evidence, use.pid)
        is_stuck_there = bool(run.answer.hang and frames) and frames[-1].origin != "machinery"
        packages = [
            place.package or place.file.partition("/")[0]
            for place in frames[-1:]
            if place.origin == "dependency"
        ]
        if child.exit_code in CRASHES or (is_stuck_there and (packages or use.detail)):
            owner = next(iter(packages), use.detail) or "a native library"
            own = next((place for place in reversed(frames) if place.origin == "own"), None)
            return replace(
                finding,
                signature="fork-unsafe-runtime",
                role=Role.CAUSE,
                refines=finding.signature,
                likely="the child stopped in native code, and no control can give it the threads that it lacks",
                location=finding.location or (location(frames[-1]) if frames else None),
                called_from=finding.called_from or (location(own) if own and own != frames[-1] else None),
                inherited=(Inherited(f"the threads of {owner}", use.name, "none of them"),),
            )
    return None


def was_written_twice(fault: ForkFault, run: Run) -> bool:
    """Whether what waited in a buffer at the fork is in the run's files more than once."""
    line = next((use.detail for use in fault.uses if use.detail), None)
    return (
        fault.kind == "buffer"
        and bool(line)
        and sum(one.endswith(f": {line}") for one in run.lines("files")) > 1
    )


def _name(use: protocol.Shared) -> str:
    return f"the thread {use.name}" if use.kind == "thread" else use.name or "a socket"


def _described(uses: Sequence[protocol.Shared]) -> Iterator[tuple[str, str, str, str]]:
    """Its signature, its message, and what the parent and the child had; or nothing if it is harmless."""
    first, name, processes = uses[0], _name(uses[0]), len({use.pid for use in uses})
    if not first.in_child:
        return
    match first.kind:
        case "socket" if first.detail == "holds":
            yield (
                SHARED_AFTER_FORK,
                f"{processes + 1} processes had one connection of native code, through {name}",
                "an open connection" + (f", in a {first.owner}" if first.owner else ""),
                "the same connection",
            )
        case "offset" if first.detail == "holds":
            yield (
                SHARED_AFTER_FORK,
                f"the offset of {name} moved while the processes shared it",
                f"the open file {first.file_name}",
                "the same file, with the same offset",
            )
        case "socket" if processes > 1 and any(use.detail != "writes" for use in uses):
            yield (
                SHARED_AFTER_FORK,
                f"{processes} processes used one connection, through {name}",
                "an open connection" + (f", in a {first.owner}" if first.owner else ""),
                "the same connection",
            )
        case "offset":
            yield (
                SHARED_AFTER_FORK,
                f"the child moved the offset of {name}, which all the processes share",
                f"the open file {first.file_name}",
                "the same file, with the same offset",
            )
        case "buffer" if any(use.detail for use in uses):
            yield (
                SHARED_AFTER_FORK,
                f"{name} held unwritten data at the fork",
                f"unwritten data for {first.file_name}",
                "a copy of it, to write again",
            )
        case "buffer":
            yield (
                SHARED_AFTER_FORK,
                f"the child ended with unwritten data in {name}",
                f"the open file {first.file_name}",
                "a buffer that is never written",
            )
        case "generator" if processes > 1:
            yield (
                "duplicated-random-state",
                f"{processes} processes drew the same numbers from {name}",
                f"in state {first.identity}",
                "in the same state",
            )
        case "lock":
            yield (
                "thread-lost-in-fork",
                f"{name} was locked at the fork",
                "locked, and released later",
                "locked for good",
            )
        case "thread":
            yield (
                "thread-lost-in-fork",
                f"{name}, which {first.detail}, does not run in the child",
                "running",
                "gone",
            )
