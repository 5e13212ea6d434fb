"""`explain`: the cause in a pasted log."""

from __future__ import annotations

import io
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from spawnlab.codec import decode, encode, map_text
from spawnlab.config.locations import shipped
from spawnlab.diagnosis.advice import advised
from spawnlab.diagnosis.logs.diagnose import LogDiagnosis, diagnose_log
from spawnlab.diagnosis.logs.excerpts import readable_text
from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import UsageError
from spawnlab.files import write_atomically
from spawnlab.results.masking import masker

_CHUNK = 1024 * 1024


def explain(log: str | bytes | BinaryIO) -> LogDiagnosis:
    """Names the cause in a log, as `spawnlab explain` does. A large log is best given as an open binary file."""
    if isinstance(log, str):
        log = log.encode("utf-8", "replace")
    file = io.BytesIO(log) if isinstance(log, bytes) else log
    diagnosis = diagnose_log(readable_text(iter(partial(file.read, _CHUNK), b"")))
    diagnosis = replace(diagnosis, findings=tuple(advised(finding, {}) for finding in diagnosis.findings))
    return decode(LogDiagnosis, map_text(encode(diagnosis), masker()))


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
