"""Runs one cell to its end, its deadline or a proved hang, and leaves nothing of it behind."""

import os
import subprocess
import threading
import time

from .. import origins, protocol
from . import hangs, stacks, workspace
from .activity import Activity
from .capture import Capture
from .testimony import JournalReader
from .trees import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, Optional, Tuple

_FIRST_LOOK = 0.3  # most cells are over by then, and cost nothing to watch
_LOOK_EVERY = 0.055
_LONGEST_PAUSE = 0.5
# For what the program leaves running. On Windows a child of a failed start reports after its parent's exit.
_GRACE = 3.0 if os.name == "nt" else 1.0


def run(request: protocol.Request, folder: str, stop: threading.Event) -> protocol.Answer:
    try:
        return _run(request, workspace.Workspace(request, folder), folder, stop)
    finally:
        workspace.remove(folder)


def _run(
    request: protocol.Request, space: workspace.Workspace, folder: str, stop: threading.Event
) -> protocol.Answer:
    activity = Activity()
    reader = JournalReader(space.journal, space.work, activity.hear)
    variables, ledger, began = space.environment(), reader.ledger, time.monotonic()
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    tree = Tree(space.command(variables), cwd=space.work, env=variables, **pipes)
    try:
        assert tree.process.stdout and tree.process.stderr
        stdout, stderr = Capture(tree.process.stdout), Capture(tree.process.stderr)
        prover = hangs.Prover(tree, ledger, activity, (stdout.inode, stderr.inode), space.temporary)
        hang, proof = _wait(tree, prover, began + (request.timeout or float("inf")), stop)
        duration = time.monotonic() - began
        if not hang and not stop.is_set():
            stderr.wait(_GRACE)
        # Nothing later is read: what the processes say while they are being ended is not evidence.
        alive = tree.alive()
        ledger.read()
        if hang:
            stacks.collect(ledger, activity, alive, origins.Origins(request.probe.own_packages))
        recorded = reader.testimony(alive)
        # On Windows, Python writes to a pipe in the ANSI code page unless it is told otherwise.
        encoding = activity.hello.encoding if activity.hello and os.name == "nt" else "utf-8"
        output = (stdout.text(encoding), stderr.text(encoding))
    finally:
        tree.end()
    stdout.wait(1)
    stderr.wait(1)
    if not hang:
        output = (stdout.text(encoding), stderr.text(encoding))
    return protocol.Answer(
        testimony=recorded,
        exit_code=None if hang else tree.process.returncode,
        duration=round(duration, 3),
        hang=hang,
        proof=proof,
        stdout=output[0],
        stderr=output[1],
        folder=folder,
        journal=ledger.whole_journal() if request.keep_journal else None,
    )


def _wait(
    tree: Tree, prover: hangs.Prover, deadline: float, stop: threading.Event
) -> "Tuple[Optional[Literal['proved', 'timeout']], Optional[str]]":
    """Waits for the process, not for its pipes, which an orphan can hold open."""
    waiter = threading.Thread(target=tree.process.wait, daemon=True)
    waiter.start()
    began, pause = time.monotonic(), _FIRST_LOOK
    while True:
        waiter.join(max(0, min(pause, deadline - time.monotonic())))
        if not waiter.is_alive() or stop.is_set():
            return None, None
        looked, cpu = time.monotonic(), time.process_time()
        proof = prover.proof()
        if waiter.is_alive() and (proof or looked >= deadline):
            return "proved" if proof else "timeout", proof
        # Looking must take little of the machine, and a program that has run for long can wait a little longer.
        pause = min(max(_LOOK_EVERY, 50 * (time.process_time() - cpu), (looked - began) / 8), _LONGEST_PAUSE)
