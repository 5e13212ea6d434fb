"""Tells the files that any release of spawnlab wrote from a user's own of the same name, by what is in them."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path

from spawnlab.config.allow_list import PIN
from spawnlab.diagnosis.signatures import signatures

_HEAD = 1024 * 1024
_DRAFTS = "projects/*/*/issue.md"
_MARKS = {
    "results.json": r'\A\{\s*"format": \d+,\s*"spawnlab": ',
    "libraries.json": r'\A\{"format": \d+, "measured": [^{]*"platforms": \{"linux-',
    "index.html": r"\A\s*<!doctype html>.{0,400}"
    r'(<meta name="generator" content="spawnlab">|<title>Start method compatibility · spawnlab</title>)',
    "summary.md": r"\A## Start method compatibility\r?\n",
    "junit.xml": r'\A<\?xml[^>]*>\s*<testsuites [^>]*\bname="spawnlab"',
    "badge.svg": r'\A<svg [^>]*aria-label="start methods: ',
    "fix.patch": r"\AVerified by spawnlab fix\.",
    "issue.md": r"\n\| Environment \| Start method \| Result \| Started \|\r?\n",
}


def is_replaceable(file: Path) -> bool:
    """Whether writing it loses nothing of the user's."""
    if file.is_symlink() or not file.is_file():
        return not (file.is_symlink() or file.exists())
    text = _head(file)
    if not text:
        return True
    if file.match(_DRAFTS) and not file.with_name("results.json").exists():  # that would be a check's folder
        text = text.replace("\r\n", "\n")
        return text == sealed(text.rpartition("\n<!--")[0])
    if file.name == "findings.txt":
        return _is_a_list_of_findings(text) and any(
            is_ours(file.with_name(name)) for name in ("issue.md", "results.json")
        )
    return bool(re.search(_MARKS["badge.svg" if file.suffix == ".svg" else file.name], text, re.DOTALL))


def claims_in(folder: Path) -> list[Path]:
    """The badges and bug reports on packages that an earlier report left."""
    patterns = ("badges/*.svg", "projects/*/badge.svg", _DRAFTS)
    found = sorted(file for pattern in patterns for file in folder.glob(pattern))
    return [
        file
        for file in found
        if not (unplain_folder(file, folder) or file.with_name("results.json").exists()) and is_ours(file)
    ]


def sealed(draft: str) -> str:
    """Returns a bug report with a last line that shows whether anyone has edited it."""
    draft = draft.replace("\r\n", "\n")
    digest = hashlib.sha256(draft.encode("utf-8", "replace")).hexdigest()[:16]
    return f"{draft}\n<!-- Drafted by spawnlab: {digest} -->\n"


def unplain_folder(file: Path, top: Path) -> Path | None:
    """Returns a link or a file that stands where a folder between the two should."""
    between = (top / folder for folder in file.relative_to(top).parents[:-1])
    return next((folder for folder in between if folder.is_symlink() or folder.is_file()), None)


def is_derived(results: Path) -> bool:
    """Whether `report` made this results.json wholly from other files."""
    return is_ours(results) and '"derived": true' in _head(results).partition('"scenarios"')[0]


def is_ours(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0 and is_replaceable(file)


def _is_a_list_of_findings(text: str) -> bool:
    """A comment or a wildcard shows that someone has made an allow list of it."""
    lines = [line.partition(" ") for line in text.split("\n")[:-1]]
    return bool(lines) and all(
        name in (*signatures(), PIN) and rest and rest[-1] != "*" for name, _, rest in lines
    )


def _head(file: Path) -> str:
    with file.open("rb") as opened:
        return opened.read(_HEAD).decode("utf-8", "replace")
