"""Reading text as people save it, and writing files whole or not at all."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from pathlib import Path

from spawnlab.errors import HarnessError, InputError

_MIB = 1024 * 1024


def read_text(path: Path, max_bytes: int = 64 * _MIB) -> str:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe or a device
            data = b"" if size > max_bytes else file.read(-1 if size else max_bytes + 1)
    except OSError as error:
        raise InputError(path, None, f"cannot be read: {error.strerror}") from None
    if max(size, len(data)) > max_bytes:
        limit = f"{max_bytes // _MIB} MiB" if max_bytes > _MIB else f"{max_bytes // 1024} KiB"
        raise InputError(path, None, f"is larger than the limit of {limit}")
    encoding = json.detect_encoding(data)  # UTF-8, UTF-16 or UTF-32, with or without a mark
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        name = encoding.removesuffix("-sig").upper()
        raise InputError(path, line, f"is not valid {name} text; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_executable(path: Path) -> bool:
    """Whether a Linux guest should be able to run it. Windows has no such bit, so there its start decides."""
    if os.name != "nt":
        return bool(path.stat().st_mode & 0o100)
    with path.open("rb") as file:
        return file.read(4).startswith((b"#!", b"\x7fELF"))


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
