"""Makes one run, to its end, its deadline or a proved hang, and leaves nothing of it behind."""

import linecache
import os
import subprocess
import threading
import time
from functools import partial

from .. import origins, protocol, scratch
from ..sandbox import changes
from . import blocked, effects, hangs, stacks, workspace
from .activity import Activity
from .capture import Capture
from .endless import EndlessWatch
from .feeding import Feeder
from .progress import Reporter
from .stalls import StallWatch
from .testimony import JournalReader
from .trees import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, List, Literal, Optional, Sequence, Set, Tuple

    from ..sandbox.base import Sandbox

    Send = Callable[[protocol.Record], None]
    Ending = Tuple[Optional[Literal["proved", "timeout"]], Optional[str]]

_FIRST_LOOK = 0.3  # most runs are over by then, and cost nothing to watch
_LOOK_EVERY = 0.055
_LONGEST_PAUSE = 0.5
_RESTS, _RESTS_IF_BRIEF = 50, 5  # between looks, in multiples of a look's own CPU time
_GRACE = 3.0 if os.name == "nt" else 1.0  # for what the program leaves running
_GRACE_AFTER_A_FAILED_START = 15.0  # on Windows its child exists already, and reports after its parent's exit


def run(
    request: protocol.Request, sandbox: "Sandbox", stop: threading.Event, send: "Send"
) -> protocol.Answer:
    activity = Activity()
    linecache.clearcache()  # a path may hold other code than in the last run
    sandbox.enter()
    workspace.write_selection(request, sandbox)
    try:
        return _Run(request, sandbox, activity).answer(stop, send)
    finally:
        for path in (made for made in activity.made_folders if "pymp-" in os.path.basename(made)):
            scratch.remove(path)


def changed_files(sandbox: "Sandbox", found: "changes.Changes", send: "Send") -> protocol.Effect:
    spool = effects.Spool(sandbox.folder, "files")
    for line in changes.describe(found, sandbox.work):
        spool.write(line)
    return spool.deliver("utf-8", send)


class _Run:
    def __init__(self, request: protocol.Request, sandbox: "Sandbox", activity: Activity) -> None:
        self._request, self._sandbox, self._activity = request, sandbox, activity
        self._reader = JournalReader(sandbox.journal, sandbox.work, activity.hear, request.command)
        self._whose = origins.Origins(request.probe.own_packages if request.probe else ())
        self._feeder: "Optional[Feeder]" = None

    def answer(self, stop: threading.Event, send: "Send") -> protocol.Answer:
        request, sandbox, ledger = self._request, self._sandbox, self._reader.ledger
        variables, began, self._clock = workspace.environment(request, sandbox), time.monotonic(), time.time()
        pipes: "Dict[str, Any]" = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        pipes["stdin"] = subprocess.PIPE if request.stdin else subprocess.DEVNULL
        command = workspace.command(request, sandbox, variables["PATH"])
        tree = sandbox.start(command, variables, partial(Tree, cwd=sandbox.work, **pipes))
        try:
            self._connect(tree.process)
            hang, proof = self._wait(tree, began, stop, send)
            duration = time.monotonic() - began
            if not hang and not stop.is_set():
                self._stderr.wait(self._grace())
            # Nothing later is read: what the processes say while they are being ended is not evidence.
            alive = tree.alive()
            ledger.read()
            waits = stacks.collect(ledger, self._activity, alive, self._whose) if hang else []
            for wait in waits:
                wait.test = self._reader.tests.running()
            stacks.add_crashes(ledger, self._whose)
            testimony, output = self._testimony(alive, waits), self._output()
        finally:
            tree.end()
            if self._feeder:
                self._feeder.stop()
        for capture in (self._stdout, self._stderr):
            capture.wait(1)
            capture.close()
        if self._feeder and self._feeder.reached_the_cut:
            raise OSError("the program read all the input that spawnlab keeps, and there was more")
        answer = self._answer(testimony, duration, output if hang else self._output())
        answer.exit_code, answer.hang, answer.proof = None if hang else tree.process.returncode, hang, proof
        workspace.ensure_room(sandbox)
        answer.effects = self._effects(send) if request.probe and not (hang or stop.is_set()) else ()
        answer.journal = ledger.whole_journal() if request.keep_journal else None
        return answer

    def _testimony(self, alive: "Set[int]", waits: "Sequence[protocol.Event]") -> protocol.Testimony:
        return self._reader.testimony(alive, [*waits, *self._sandbox.refusals()])

    def _grace(self) -> float:
        if os.name != "nt":
            return _GRACE
        self._reader.ledger.read()
        return _GRACE_AFTER_A_FAILED_START if self._activity.could_not_pickle else _GRACE

    def _answer(
        self, testimony: protocol.Testimony, duration: float, output: "Sequence[str]"
    ) -> protocol.Answer:
        return protocol.Answer(
            testimony=testimony,
            exit_code=None,
            duration=round(duration, 3),
            hang=None,
            proof=None,
            stdout=output[0],
            stderr=output[1],
            work=self._sandbox.work,
            temporary=self._sandbox.temporary,
            began=self._clock,
            utc_offset=time.localtime().tm_gmtoff,
        )

    def _so_far(self, tree: Tree, with_stacks: bool) -> protocol.Answer:
        alive = tree.alive()
        asked = {pid for pid in alive if with_stacks and not blocked.waits_for_a_signal(pid)}
        waits = stacks.collect(self._reader.ledger, self._activity, asked, self._whose) if asked else []
        return self._answer(self._testimony(alive, waits), time.time() - self._clock, self._output())

    def _connect(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout and process.stderr
        self._stdout = Capture(process.stdout, effects.Spool(self._sandbox.folder, "stdout"))
        self._stderr = Capture(process.stderr, effects.Spool(self._sandbox.folder, "stderr"))
        if self._request.stdin and process.stdin:
            self._feeder = Feeder(self._request.stdin, process.stdin)

    def _wait(self, tree: Tree, started: float, stop: threading.Event, send: "Send") -> "Ending":
        """Waits for the process, not for its pipes, which an orphan can hold open."""
        pipes = [pipe.inode for pipe in (self._stdout, self._stderr, self._feeder) if pipe]
        prover = hangs.Prover(tree, self._reader.ledger, self._activity, pipes)
        patience = self._request.patience
        stalls = (
            StallWatch(tree, self._activity, self._stdout, prover.are_blocked, patience) if patience else None
        )
        endless = EndlessWatch(tree, self._activity, [self._stdout, self._stderr])
        reporter = Reporter(
            tree,
            self._activity,
            self._reader.tests,
            [self._stderr, self._stdout],
            partial(self._so_far, tree),
        )
        waiter = threading.Thread(target=tree.wait, daemon=True)
        waiter.start()
        began, pause = time.monotonic(), _LOOK_EVERY if self._request.is_brief else _FIRST_LOOK
        rests = _RESTS_IF_BRIEF if self._request.is_brief else _RESTS
        while True:
            deadline = started + (self._request.timeout or float("inf"))  # the host may set it meanwhile
            waiter.join(max(0, min(pause, deadline - time.monotonic())))
            if not waiter.is_alive() or stop.is_set():
                return None, None
            if not self._request.probe:
                continue
            looked, cpu = time.monotonic(), time.process_time()
            proof, stall = prover.proof(self._reader.tests.running_in()), stalls.reason() if stalls else None
            stall = stall or self._reader.tests.overdue(self._request.test_timeout)
            stall = stall or (endless.reason(prover.alive) if patience else None)
            if waiter.is_alive() and (proof or stall or looked >= deadline):
                return "proved" if proof else "timeout", proof or stall
            self._reader.unobserved.look_at(prover.alive.difference(self._activity.probed))
            progress = reporter.report(self._encoding()) if self._request.reports_progress else None
            if progress:
                send(progress)
            # Looking must take little of the machine, and a program that has run for long can wait a little longer.
            pause = min(
                max(_LOOK_EVERY, rests * (time.process_time() - cpu), (looked - began) / 8), _LONGEST_PAUSE
            )

    def _encoding(self) -> str:
        """On Windows, Python writes to a pipe in the ANSI code page unless it is told otherwise."""
        hello = self._activity.hello
        return hello.encoding if hello and os.name == "nt" else "utf-8"

    def _output(self) -> "Tuple[str, str]":
        return self._stdout.text(self._encoding()), self._stderr.text(self._encoding())

    def _effects(self, send: "Send") -> "List[protocol.Effect]":
        return [
            self._stdout.spool.deliver(self._encoding(), send),
            self._stderr.spool.deliver(self._encoding(), send),
            *(
                effects.from_journal(name, self._sandbox.folder, self._sandbox.journal).deliver("utf-8", send)
                for name in ("tasks", "messages")
            ),
            changed_files(self._sandbox, self._sandbox.changes(), send),
        ]
