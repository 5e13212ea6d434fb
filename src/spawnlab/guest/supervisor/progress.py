"""Tells the host how a run stands while it goes on."""

import time

from .. import protocol
from ..sandbox import listeners

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, List, Optional, Sequence

    from .activity import Activity
    from .capture import Capture
    from .suite import TestBook
    from .trees import Tree

_EVERY = 1.0
_LONG_SILENCE = 15.0
_IDLE_SHARE = 0.15  # of one core
_LONGEST_LINE = 500


class Reporter:
    def __init__(
        self,
        tree: "Tree",
        activity: "Activity",
        tests: "TestBook",
        outputs: "Sequence[Capture]",
        so_far: "Callable[[bool], protocol.Answer]",
    ) -> None:
        """`so_far` gives the evidence up to now, and if asked, where each process stands."""
        self._tree, self._activity, self._tests, self._outputs, self._so_far = (
            tree,
            activity,
            tests,
            outputs,
            so_far,
        )
        self._began = self._sent = self._moved = time.monotonic()
        self._sizes: "List[int]" = [0 for _ in outputs]
        self._line = b""
        self._ended = self._failures = 0
        self._silence = _LONG_SILENCE
        self._cpu = 0.0
        self._next_evidence = 0.0

    def report(self, encoding: str) -> "Optional[protocol.Progress]":
        now = time.monotonic()
        if now < self._sent + _EVERY:
            return None
        cpu = self._tree.cpu_seconds() or 0
        busy_cores = abs(cpu - self._cpu) / (now - self._sent)
        self._sent, self._cpu = now, cpu
        if self._read_output() or busy_cores > _IDLE_SHARE or self._ended != self._tests.ended:
            self._moved, self._ended, self._silence = now, self._tests.ended, _LONG_SILENCE
        is_stuck = now > self._moved + self._silence
        if is_stuck:
            self._silence *= 4
        evidence = None
        if is_stuck or (self._failures != self._activity.failures and now > self._next_evidence):
            self._failures, evidence = self._activity.failures, self._so_far(is_stuck)
            self._next_evidence = now + max(2, 100 * (time.monotonic() - now))
        line, activity = self._line.decode(encoding, "replace"), self._activity
        return protocol.Progress(
            seconds=now - self._began,
            test=self._tests.running(),
            tests_ended=self._tests.ended,
            tests_known=len(self._tests),
            # Cut between words, so that no secret is cut in half and escapes its mask.
            output=line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE].rpartition(" ")[0],
            silent_for=now - self._moved if is_stuck else None,
            so_far=evidence,
            ports=listeners.ports_of(self._tree.alive()) if now > self._began + _LONG_SILENCE else (),
            memory=self._tree.memory(),
            busy_cores=busy_cores,
            is_a_script=activity.uses_default and bool(activity.started) and not activity.runs_tests,
            tests_with_processes=self._tests.ended_with_processes if activity.uses_default else 0,
        )

    def _read_output(self) -> bool:
        changed = [number for number, one in enumerate(self._outputs) if one.size != self._sizes[number]]
        for number in changed:
            data, self._sizes[number] = self._outputs[number].since(self._sizes[number] - 4096)
            self._line = next(reversed(data.strip().splitlines()), self._line).strip()
        return bool(changed)
