"""Reading and writing results.json."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import Any

from spawnlab.codec import decode, encode
from spawnlab.config.schema import SchemaError, validate
from spawnlab.errors import InputError
from spawnlab.files import read_text, write_atomically
from spawnlab.model import CHECK, Outcome, Results

FORMAT = 1
MAX_BYTES = 256 * 1024 * 1024
_LARGEST_NUMBER = 1e18


def write_results(path: Path, results: Results, is_derived: bool = False) -> None:
    """One cell a line, which keeps the file small and its diffs readable."""
    document = encode(results)
    del document["exit_status"]
    lists = [
        f'"{name}": [\n' + ",\n".join(map(json.dumps, document.pop(name))) + "\n]"
        for name in ("scenarios", "cells")
    ]
    head = json.dumps({"format": FORMAT, **document, "derived": is_derived})
    write_atomically(path, head.removesuffix("}") + ",\n" + ",\n".join(lists) + "}\n")


def read_results(path: Path) -> Results:
    document = read_json(path)
    version = document.get("format") if isinstance(document, dict) else None
    if version is None:
        raise InputError(path, None, 'is not a results file: it has no "format"')
    if isinstance(version, int) and version > FORMAT:
        problem = f"has format {version}, newer than this spawnlab reads ({FORMAT}); upgrade spawnlab"
        raise InputError(path, None, problem)
    try:
        validate("results", document)
    except SchemaError as error:
        raise InputError(path, None, str(error)) from None
    document.pop("exit_status", None)
    for cell in document["cells"]:
        _add_races(cell)
    return decode(Results, document)


def _add_races(cell: dict[str, Any]) -> None:
    """spawnlab 0.1.0 wrote them only into `expectation`, as in `pass or fail (lock)`."""
    if "races" not in cell and (cell["scenario"], cell["variant"]) != CHECK:
        words = (cell.get("expectation") or "").partition(" (")[0].partition(" with ")[0].split(" or ")
        cell["races"] = words if len(words) > 1 and set(words) <= set(Outcome) else []


def read_json(path: Path) -> Any:
    text = read_text(path, MAX_BYTES)
    if not text.strip():
        raise InputError(path, None, "is empty")

    def bounded(kind: type[int | float], literal: str) -> int | float:
        if abs(float(literal)) >= _LARGEST_NUMBER:
            line = text.count("\n", 0, text.find(literal)) + 1
            raise InputError(path, line, "holds a number beyond the limit of 18 digits")
        return kind(literal)

    try:
        return json.loads(
            text,
            parse_int=partial(bounded, int),
            parse_float=partial(bounded, float),
            parse_constant=lambda _: None,  # NaN and Infinity are not JSON
        )
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        problem = "is cut off: its JSON ends too early" if cut_off else f"is not valid JSON: {error.msg}"
        raise InputError(path, error.lineno, problem) from None
    except RecursionError:
        raise InputError(path, None, "is nested too deeply") from None
