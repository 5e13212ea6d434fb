"""Read a log, however damaged, and name the cause, the place and the fix."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

import spawnlab
from spawnlab.cli.console import say, warn
from spawnlab.codec import encode
from spawnlab.commands.explain import write_reproduction
from spawnlab.errors import ExitStatus, InputError
from spawnlab.reporting import logs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: standard input")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--markdown", action="store_true", help="print Markdown, to paste as a reply")
    parser.add_argument("--repro", type=Path, metavar="DIR", help="write a scenario that fails the same way")


def run(arguments: argparse.Namespace) -> ExitStatus:
    diagnosis = _diagnose(arguments.file)
    note = None
    if arguments.repro and diagnosis.findings:
        note = write_reproduction(diagnosis.findings[0].signature, arguments.repro)
    if arguments.json:
        print(json.dumps({"format": 1, "cause": diagnosis.cause, **encode(diagnosis)}, indent=2))
    else:
        say(logs.as_reply(diagnosis) if arguments.markdown else logs.for_terminal(diagnosis))
    if note and (arguments.json or arguments.markdown):
        warn(note)
    elif note:
        say(["", note])
    return ExitStatus.OK if diagnosis.findings else ExitStatus.PROBLEM


def _diagnose(name: str) -> spawnlab.LogDiagnosis:
    if name == "-":
        if sys.stdin.isatty():
            warn("paste the log, then press Ctrl-D (on Windows, Ctrl-Z and Enter)")
        return spawnlab.explain(sys.stdin.buffer)
    try:
        with Path(name).open("rb") as file:
            return spawnlab.explain(file)
    except OSError as error:
        raise InputError(name, None, f"cannot be read: {error.strerror}") from None
