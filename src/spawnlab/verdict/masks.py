"""Hides what is known exactly to differ between healthy runs: their own ids, addresses, folders, clock and method.

Anything else is noise only if it varies between repeats.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from spawnlab.diagnosis.live.evidence import Run
from spawnlab.guest import protocol

MASK = "\N{OBJECT REPLACEMENT CHARACTER}"
_DAY = 24 * 3600
_SMALLEST_PID = 1000  # in a container ids are small and could be anything; there a repeat shows them up
_PATTERN = re.compile(
    r"""
      (?P<time>(?<![\d:.])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?(?![\d:]))
    | (?<=\bat\ )0x[0-9a-fA-F]{6,}
    | (?P<digest>(?<![\da-z])(?=\d*[a-f])[\da-f]{8,}(?![\da-z]))
    | (?<![\d.])(?P<number>\d{4,})(?:\.\d+)?
    | \b(?:Fork|Spawn|ForkServer|Loky)?(?:Process|PoolWorker|SyncManager)(?:-\d+(?::\d+)*|(?<=[knry]Process))
    | (?P<method>\b(?i:forkserver|fork|spawn)(?:Context)?\b) | __(?:mp_)?main__
    """,
    re.VERBOSE,
)
_PADDED = re.compile(rf" *{MASK} *")
_WARNING = re.compile(r"\S.*:\d+: \w*Warning: ")
_FRAME = re.compile(r'[ |+]*File ".*", line \d+')


class Masks:
    """One for all the runs that are compared, so that the same text is masked the same way in each."""

    def __init__(self, runs: Sequence[Run]) -> None:
        answers = [run.answer for run in runs]
        pids = {event.pid for run in runs for event in run.evidence.events}
        self._pids = {str(pid) for pid in pids if pid >= _SMALLEST_PID}
        self._first = min(answer.began for answer in answers) - 1
        self._last = max(answer.began + answer.duration for answer in answers) + 2
        self._offsets = {0, *(answer.utc_offset for answer in answers)}
        lost = (one for run in runs for one in run.evidence.all(protocol.Differed))
        # A program may print its start method. The same word in a value that a child lost is not that.
        self._lost_values = " ".join(
            f"{one.parent_value} {one.child_value}" for one in lost if one.set_later
        ).lower()
        self._across_systems = len({run.under_wine or "\\" in run.answer.work for run in runs}) > 1

    def masked(self, run: Run, lines: Iterable[str]) -> Iterator[str]:
        folders = (run.answer.temporary, run.answer.work)
        for line in lines:
            for folder in folders:
                line = line.replace(folder, MASK)
            line = _PATTERN.sub(self._mask, line.replace("\\", "/") if self._across_systems else line)
            yield _PADDED.sub(f" {MASK} ", line) if MASK in line else line

    def _mask(self, found: re.Match[str]) -> str:
        if found["digest"]:  # a few of its digits may be a pid by chance
            is_noise = False
        elif found["time"]:
            is_noise = self._is_now(int(found["hour"]), int(found["minute"]), found["second"])
        elif number := found["number"]:
            is_clock = len(number) in (10, 13, 16, 19) and self._first <= int(number[:10]) <= self._last
            is_noise = is_clock or number in self._pids
        else:
            is_noise = not (found["method"] and found[0].lower() in self._lost_values)
        return MASK if is_noise else found[0]

    def _is_now(self, hour: int, minute: int, second: str | None) -> bool:
        shown, slack = hour * 3600 + minute * 60 + int(second or 0), 0 if second else 60
        since_first = ((shown - offset - self._first + slack) % _DAY for offset in self._offsets)
        return any(seconds <= self._last - self._first + slack for seconds in since_first)


def without_warnings_and_frames(stderr: Iterable[str]) -> Iterator[str]:
    """Leaves out warnings, which come once in every process, and frames, of which a fresh child has more."""
    skips_source = False
    for line in stderr:
        if _WARNING.match(line) or _FRAME.match(line):
            skips_source = True
        elif not (skips_source and line.startswith("  ")):
            skips_source = False
            yield line.rpartition("\r")[2]  # all that is left of a progress bar
