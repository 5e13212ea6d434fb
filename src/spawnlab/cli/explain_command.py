"""Read a log, however damaged, and name the cause, the place and the fix."""

from __future__ import annotations

import argparse
import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from spawnlab.cli.console import say, warn
from spawnlab.codec import decode, encode
from spawnlab.config.locations import shipped
from spawnlab.diagnosis.catalogue import signatures
from spawnlab.diagnosis.log_excerpts import readable_text
from spawnlab.diagnosis.logs import LogDiagnosis, diagnose_log
from spawnlab.errors import ExitStatus, InputError, UsageError
from spawnlab.files import write_atomically
from spawnlab.reporting import markdown, terminal
from spawnlab.results.masking import masker

_CHUNK = 1024 * 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: standard input")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--markdown", action="store_true", help="print Markdown, to paste as a reply")
    parser.add_argument("--repro", type=Path, metavar="DIR", help="write a scenario that fails the same way")


def run(arguments: argparse.Namespace) -> ExitStatus:
    diagnosis = decode(LogDiagnosis, encode(diagnose_log(_read(arguments.file)), masker()))
    note = None
    if arguments.repro and diagnosis.findings:
        note = write_reproduction(diagnosis.findings[0].signature, arguments.repro)
    if arguments.json:
        print(json.dumps({"format": 1, "cause": diagnosis.cause, **encode(diagnosis)}, indent=2))
    else:
        say(markdown.reply(diagnosis) if arguments.markdown else terminal.log_report(diagnosis))
    if note and (arguments.json or arguments.markdown):
        warn(note)
    elif note:
        say(["", note])
    return ExitStatus.OK if diagnosis.findings else ExitStatus.PROBLEM


def _read(name: str) -> str:
    if name == "-":
        if sys.stdin.isatty():
            warn("paste the log, then press Ctrl-D (on Windows, Ctrl-Z and Enter)")
        return readable_text(_chunks(sys.stdin.buffer))
    try:
        with Path(name).open("rb") as file:
            return readable_text(_chunks(file))
    except OSError as error:
        raise InputError(name, None, f"cannot be read: {error.strerror}") from None


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    while chunk := file.read(_CHUNK):
        yield chunk


def write_reproduction(name: str, folder: Path) -> str:
    """Copies the signature's scenario, and returns what to tell the user."""
    signature = signatures()[name]
    if signature.scenario is None:
        return (
            f"No reproduction was written: {signature.id} is recognised from logs only. {signature.logs_only}"
        )
    source = next(shipped("scenarios").glob(f"*/{signature.scenario}"))
    texts = {
        folder / source.name / file.name: file.read_text("utf-8")
        for file in source.iterdir()
        if file.is_file()
    }
    for target, text in texts.items():
        if target.exists() and target.read_bytes() != text.encode():
            raise UsageError(f"{target} exists and differs; give --repro another folder")
    for target, text in texts.items():
        write_atomically(target, text)
    on = ["--on", signature.shows_on] if signature.shows_on else []
    command = shlex.join(["spawnlab", "run", source.name, "--scenarios", str(folder), *on])
    return f"Wrote broken.py and fixed.py to {folder / source.name}. Run them with: {command}"
