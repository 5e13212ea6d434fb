"""Where the threads of a hung run wait, and where a child crashed."""

from __future__ import annotations

from collections.abc import Sequence

from spawnlab.diagnosis.live.evidence import Evidence
from spawnlab.guest import protocol
from spawnlab.guest.probe import cpython
from spawnlab.model import Location, Stack

_MAX_THREADS, _MAX_FRAMES = 12, 25


def stacks(evidence: Evidence) -> tuple[Stack, ...]:
    names = {child.start.child: child.start.name for child in evidence.children}
    names.update({evidence.root.pid: "main"} if evidence.root else {})
    names.update({one.pid: "main" for one in evidence.all(protocol.TestsBegan) if one.pid not in names})
    order = {pid: index for index, pid in enumerate(dict.fromkeys(event.pid for event in evidence.events))}
    return tuple(
        Stack(
            names.get(process.pid, f"process {process.pid}"),
            "main" if thread.is_main else f"thread {number}",
            _locations(own_frames(thread)),
            process.test,
        )
        for process in sorted(evidence.all(protocol.Stacks), key=lambda process: order[process.pid])
        # The resource tracker and the fork server always wait, which says nothing.
        if not cpython.is_helper(
            [_file_and_function(one) for thread in process.threads for one in thread.frames]
        )
        for number, thread in enumerate(
            sorted(process.threads, key=lambda one: not one.is_main)[:_MAX_THREADS]
        )
        if thread.frames
    ) + tuple(
        Stack(
            child.start.name,
            "crashed",
            _locations(cpython.since_bootstrap(child.crashed.frames, _file_and_function)),
        )
        for child in evidence.children[:_MAX_THREADS]
        if child.crashed and child.exit_code
    )


def waiting_at(evidence: Evidence, pid: int) -> Sequence[protocol.Place]:
    """The frames of a process's main thread, when the run was ended."""
    threads = (thread for one in evidence.all(protocol.Stacks) if one.pid == pid for thread in one.threads)
    return next((own_frames(thread) for thread in threads if thread.is_main), ())


def own_frames(thread: protocol.Thread) -> Sequence[protocol.Place]:
    return cpython.since_bootstrap(thread.frames, _file_and_function)


def _locations(places: Sequence[protocol.Place]) -> tuple[Location, ...]:
    return tuple(
        Location(one.file, one.line, one.package, one.version, one.function, cell=one.cell)
        for one in places[-_MAX_FRAMES:]
    )


def _file_and_function(place: protocol.Place) -> tuple[str, str]:
    return place.file, place.function or ""
