"""Where the threads of a hung run wait."""

from __future__ import annotations

from collections.abc import Sequence

from spawnlab.diagnosis.live.evidence import Evidence, location
from spawnlab.guest import protocol
from spawnlab.guest.probe import cpython
from spawnlab.model import Stack

_MAX_THREADS, _MAX_FRAMES = 12, 25


def stacks(evidence: Evidence) -> tuple[Stack, ...]:
    names = {child.start.child: child.start.name for child in evidence.children}
    names.update({evidence.root.pid: "main"} if evidence.root else {})
    order = {pid: index for index, pid in enumerate(dict.fromkeys(event.pid for event in evidence.events))}
    return tuple(
        Stack(
            names.get(process.pid, f"process {process.pid}"),
            "main" if thread.is_main else f"thread {number}",
            tuple(filter(None, map(location, own_frames(thread)[-_MAX_FRAMES:]))),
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
    )


def own_frames(thread: protocol.Thread) -> Sequence[protocol.Place]:
    return cpython.since_bootstrap(thread.frames, _file_and_function)


def _file_and_function(place: protocol.Place) -> tuple[str, str]:
    return place.file, place.function or ""
