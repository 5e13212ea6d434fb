"""The difference between two versions of a file, as a patch."""

from __future__ import annotations

import difflib
import io
import os


def unified_diff(name: str, old: bytes, new: bytes) -> bytes:
    """It has no `diff --git` line: with one, git takes names from the repository's top, not the current folder."""
    path = os.fsencode(name)
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()  # for git, only LF ends a line
    lines = difflib.diff_bytes(
        difflib.unified_diff, before, after, _label(b"a/" + path), _label(b"b/" + path)
    )
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _label(path: bytes) -> bytes:
    if any(byte < 32 or byte in b'"\\' for byte in path):
        return b'"%s"' % b"".join(
            b"\\%03o" % byte if byte < 32 or byte in b'"\\' else bytes([byte]) for byte in path
        )
    return path + b"\t" * (b" " in path)
