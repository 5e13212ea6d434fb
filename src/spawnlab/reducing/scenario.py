"""The folder that `reduce` writes: a scenario whose expectations are what was measured."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spawnlab.diagnosis.signatures import signatures
from spawnlab.errors import HarnessError, UsageError
from spawnlab.model import Cell, Finding, Outcome, Packages
from spawnlab.reducing.rewrites.program import ENTRY
from spawnlab.runners import cache

NAME, FILE, FIXED = "reduced", "scenario.yaml", "fixed.py"
_SEAL = "# Written by `spawnlab reduce`, which replaces this folder only while it is unchanged: "
_DEFAULT_TIMEOUT = 20


def document(finding: Finding, cells: Sequence[Cell], packages: Packages, has_a_fix: bool = False) -> str:
    """With no cells yet, it expects nothing in particular."""
    import yaml

    ran = [cell for cell in cells if cell.outcome.is_verdict]
    systems = sorted({cell.environment.os or "linux" for cell in ran})
    places = dict.fromkeys(
        f"Python {one.python} on {'Wine' if one.runner == 'wine' else one.os}"
        for one in (c.environment for c in ran)
    )
    longest = max((cell.duration for cell in ran if cell.hang != "timeout"), default=0)
    waited = max((cell.duration for cell in ran if cell.hang == "timeout"), default=0)
    broken = {"program": ENTRY, "timeout": math.ceil(waited), "expect": _rules(ran, len(systems) > 1)}
    scenario = {
        "title": signatures()[finding.signature].title,
        "summary": places and f"Measured with {', '.join(places)}.",
        "os": "windows" if systems == ["windows"] else None,
        "requires": list(packages.requirements),
        "no_deps": packages.no_deps and bool(packages.requirements),
        "timeout": math.ceil(4 * longest) if 4 * longest > _DEFAULT_TIMEOUT else None,
        "variants": _given({"broken": _given(broken), "fixed": has_a_fix and {"program": FIXED}}),
    }
    return yaml.safe_dump(_given(scenario), sort_keys=False, allow_unicode=True, width=110)


def refuse_a_users_folder(folder: Path) -> None:
    if not folder.exists() and not folder.is_symlink():
        return
    if folder.is_dir() and not folder.is_symlink():
        files = _files_in(folder)
        seal, _, files[FILE] = files.get(FILE, b"").partition(b"\n")
        if not any(folder.iterdir()) or seal == _seal(files):
            return
    raise UsageError(f"{folder} is not as spawnlab wrote it; move it, or give --out another folder")


def publish(files: Mapping[str, bytes], folder: Path) -> None:
    """The folder is replaced whole, or not at all."""
    refuse_a_users_folder(folder)
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".spawnlab-") as beside:
            fresh = Path(beside, NAME)
            for name, data in {**files, FILE: _seal(files) + b"\n" + files[FILE]}.items():
                (fresh / name).parent.mkdir(parents=True, exist_ok=True)
                (fresh / name).write_bytes(data)
            if folder.exists():
                folder.rename(Path(beside, "earlier"))
            fresh.rename(folder)
    except OSError as error:
        raise HarnessError(f"cannot write {folder}: {error}") from None


def _files_in(folder: Path) -> dict[str, bytes]:
    files = (file for file in folder.rglob("*") if file.is_file() and file.parent.name != "__pycache__")
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _seal(files: Mapping[str, bytes]) -> bytes:
    return (_SEAL + cache.digest(part for name in sorted(files) for part in (name, files[name]))).encode()


def _rules(cells: Sequence[Cell], by_system: bool) -> list[dict[str, Any]]:
    """A system's own rules come first. The first system's also stand for those that were not measured."""
    rules: dict[tuple[str | None, str], dict[str, Any]] = {}
    for cell in cells:
        system = cell.environment.os if by_system and cell.environment.os != cells[0].environment.os else None
        rule = rules.setdefault((system, cell.start_method), {"outcome": [], "cause": []})
        for key, value in (("outcome", cell.outcome.value), ("cause", cell.cause)):
            rule[key] += [value] if value and value not in rule[key] else []
    return [
        {
            "when": _given({"os": system, "start_method": method}),
            **{key: values if values[1:] else values[0] for key, values in rule.items() if values},
        }
        for (system, method), rule in sorted(rules.items(), key=lambda entry: entry[0][0] is None)
        if (system is None or rule != rules.get((None, method))) and Outcome(rule["outcome"][0]).is_verdict
    ]


def _given(mapping: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value}
