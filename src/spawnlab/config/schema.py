"""The JSON Schemas in `spawnlab/schemas`, and their verdicts in plain words."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

SCHEMAS = Path(__file__).parent.parent / "schemas"
KeyPath = tuple[str | int, ...]

_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "a mapping of keys to values",
    "string": "text",
}


class SchemaError(Exception):
    def __init__(self, path: KeyPath, problem: str) -> None:
        super().__init__(problem)
        self.path = path


@cache
def load_schema(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((SCHEMAS / f"{name}.json").read_text(encoding="utf-8"))
    return schema


def validate(name: str, document: object) -> None:
    from fastjsonschema import JsonSchemaValueException

    try:
        _validator(name)(document)
    except JsonSchemaValueException as error:
        path = tuple(error.path[1:])
        raise SchemaError(path, f"{spell(path)} {_complaint(error)}") from None


def spell(path: KeyPath) -> str:
    """A key path as a reader would look for it: `variants.broken.expect[1]`."""
    steps = "".join(f"[{step}]" if str(step).isdecimal() else f".{step}" for step in path)
    return f"'{steps.removeprefix('.')}'" if path else "the file"


def unknown(kind: str, word: str, known: Iterable[str]) -> str:
    """The message for a word that is not among the known ones, with the nearest of them."""
    known = list(known)
    message = f"unknown {kind} {word[:80]!r}"
    if nearest := get_close_matches(word[:80].lower(), known, n=1):
        return f"{message}; did you mean {nearest[0]!r}?"
    return f"{message}; use one of: {', '.join(known)}" if 0 < len(known) <= 15 else message


@cache
def _validator(name: str) -> Callable[[object], object]:
    import fastjsonschema

    # A copy, since compiling rewrites the schema's references.
    schema = json.loads(json.dumps(load_schema(name)))
    validator: Callable[[object], object] = fastjsonschema.compile(schema, use_default=False)
    return validator


def _complaint(error: Any) -> str:
    limit = error.rule_definition
    match error.rule:
        case "required":
            return "lacks " + " and ".join(repr(key) for key in limit if key not in error.value)
        case "type":
            kinds = [limit] if isinstance(limit, str) else limit
            return "must be " + " or ".join(_TYPE_NAMES[kind] for kind in kinds)
        case "minItems" | "minProperties" | "minLength":
            return "must not be empty"
        case "exclusiveMinimum":
            return f"must be more than {limit}"
        case "maximum":
            return f"must be at most {limit}"
        case "anyOf":
            return "must be one value or a list of them, and not empty"
        case _:
            return str(error.message).removeprefix(error.name).strip()
