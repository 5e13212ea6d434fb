"""Reading text as people save it, and writing files whole or not at all."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from pathlib import Path

from spawnlab.errors import HarnessError, InputError


def read_text(path: Path, max_bytes: int | None = None) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1 if max_bytes else -1)
    except OSError as error:
        raise InputError(path, None, f"cannot be read: {error.strerror}") from None
    if max_bytes and len(data) > max_bytes:
        raise InputError(path, None, f"is larger than the limit of {max_bytes // 1024} KiB")
    encoding = json.detect_encoding(data)  # UTF-8, UTF-16 or UTF-32, with or without a mark
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        name = encoding.removesuffix("-sig").upper()
        raise InputError(path, line, f"is not valid {name} text; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(text.encode("utf-8", "replace"))
        partial.replace(path)
    except OSError as error:
        raise HarnessError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
