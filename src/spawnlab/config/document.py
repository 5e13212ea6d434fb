"""One YAML file as plain values that remember their lines.

Scalars are read as text and typed by the schema, so `3.10` stays 3.10 and `on` stays a word.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from spawnlab.config.schema import KeyPath, SchemaError, load_schema, spell, unknown, validate
from spawnlab.errors import InputError
from spawnlab.files import read_text

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000  # counted with aliases expanded

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass
class _Node:
    value: str | list[_Node] | dict[str, _Node] | None
    line: int
    size: int = 1
    key_lines: dict[str, int] = field(default_factory=dict)


class Document:
    """A file that has passed its schema. `data` holds its values."""

    def __init__(self, file: Path, schema_name: str) -> None:
        self.file = file
        self._schema = load_schema(schema_name)
        self._lines: dict[tuple[str, ...], int] = {}
        root = _Composer(file).compose(read_text(file, MAX_BYTES))
        self.data: dict[str, Any] = self._typed(root, self._schema, (), root.line)
        try:
            validate(schema_name, self.data)
        except SchemaError as error:
            raise self.error(error.path, str(error)) from None

    def error(self, path: KeyPath, problem: str) -> InputError:
        steps = tuple(map(str, path))
        while steps not in self._lines:
            steps = steps[:-1]
        return InputError(self.file, self._lines[steps], problem)

    def _typed(self, node: _Node, schema: dict[str, Any], path: KeyPath, line: int) -> Any:
        self._lines[tuple(map(str, path))] = line
        if "$ref" in schema:
            schema = self._schema["definitions"][schema["$ref"].rpartition("/")[2]]
        if "anyOf" in schema:  # always "one, or a list of them"; the model gets the list
            schema = schema["anyOf"][1]
            if not isinstance(node.value, list):
                node = _Node([node], node.line)
        if node.value is None:
            raise self.error(path, f"{spell(path)} has no value")
        if isinstance(node.value, str):
            return self._scalar(node.value, schema, path)
        if isinstance(node.value, list):
            if "items" not in schema:
                return []  # of the wrong type, which validation reports
            return [
                self._typed(item, schema["items"], (*path, index), item.line)
                for index, item in enumerate(node.value)
            ]
        return self._mapping(node, schema, path) if schema.get("type") == "object" else {}

    def _mapping(self, node: _Node, schema: dict[str, Any], path: KeyPath) -> dict[str, Any]:
        assert isinstance(node.value, dict)
        known, values = schema.get("properties", {}), {}
        for key, child in node.value.items():
            child_schema = known.get(key) or schema["additionalProperties"]
            if not child_schema:
                raise InputError(self.file, node.key_lines[key], unknown("key", key, known))
            # A known key that is left blank counts as left out.
            if child.value is not None or key not in known:
                values[key] = self._typed(child, child_schema, (*path, key), node.key_lines[key])
        return values

    def _scalar(self, text: str, schema: dict[str, Any], path: KeyPath) -> Any:
        word = text.strip().lower()
        if "enum" in schema:
            if word not in schema["enum"]:
                raise self.error(path, unknown(schema["title"], text, schema["enum"]))
            return word
        if schema.get("type") == "boolean":
            return _BOOLEANS.get(word, text)
        if schema.get("type") == "number":
            try:
                return float(word) if math.isfinite(float(word)) else text
            except ValueError:
                return text
        if "\0" in text:
            raise self.error(path, f"{spell(path)} holds a NUL character")
        return text


class _Composer:
    """Builds nodes from parser events. PyYAML's own composer has no limit on depth or aliases."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._anchors: dict[str, _Node] = {}

    def compose(self, text: str) -> _Node:
        try:
            events = yaml.parse(text, Loader=_LOADER)
            roots = [
                self._node(next(events), events, 0)
                for event in events
                if isinstance(event, yaml.DocumentStartEvent)
            ]
        except yaml.YAMLError as error:
            raise self._syntax_error(error, text) from None
        roots = [root for root in roots if root.value is not None]
        if not roots:
            raise InputError(self._file, 1, "the file is empty")
        if len(roots) > 1:
            raise InputError(self._file, roots[1].line, "a second YAML document; keep one in a file")
        return roots[0]

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> _Node:
        line = event.start_mark.line + 1
        if depth > MAX_DEPTH:
            raise InputError(self._file, line, f"nested too deeply (the limit is {MAX_DEPTH} levels)")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(self._file, line, f"the alias *{event.anchor} has no anchor before it")
            return self._anchors[event.anchor]
        if event.tag and event.tag not in ("!", "tag:yaml.org,2002:str"):
            raise InputError(self._file, line, f"YAML tags such as {event.tag!r} are not supported")
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(None if not event.style and event.value in _NULLS else event.value, line)
        else:
            children, size = [], 1
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                children.append(self._node(inner, events, depth + 1))
                size += children[-1].size
                if size > MAX_VALUES:
                    problem = f"more than {MAX_VALUES:,} values once aliases are expanded"
                    raise InputError(self._file, line, problem)
            node = _Node(children, line, size)
            if isinstance(event, yaml.MappingStartEvent):
                self._pair_up(node, children)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _pair_up(self, node: _Node, children: list[_Node]) -> None:
        values: dict[str, _Node] = {}
        bases: list[_Node] = []
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise InputError(self._file, key.line, "a key must be text")
            if key.value == "<<":
                bases += value.value if isinstance(value.value, list) else [value]
            elif key.value in values:
                problem = f"duplicate key {key.value!r}, first on line {node.key_lines[key.value]}"
                raise InputError(self._file, key.line, problem)
            else:
                values[key.value], node.key_lines[key.value] = value, key.line
        for base in bases:
            if not isinstance(base.value, dict):
                raise InputError(self._file, base.line, "'<<' can only merge a mapping")
            values = base.value | values
            node.key_lines = base.key_lines | node.key_lines
        node.value = values

    def _syntax_error(self, error: yaml.YAMLError, text: str) -> InputError:
        mark = getattr(error, "problem_mark", None)
        if mark is None:
            found = yaml.reader.Reader.NON_PRINTABLE.search(text)
            line = text.count("\n", 0, found.start()) + 1 if found else 1
            return InputError(self._file, line, "a control character, which YAML does not allow")
        lines = text.split("\n")
        source = lines[min(mark.line, len(lines) - 1)]
        if "\t" in source[: len(source) - len(source.lstrip())]:
            return InputError(self._file, mark.line + 1, "a tab in the indentation; YAML needs spaces")
        for number in range(max(0, mark.line - 1), min(mark.line + 1, len(lines))):
            if re.search(r"^\s*\xa0|:\xa0", lines[number]):
                return InputError(
                    self._file, number + 1, "a non-breaking space, where YAML needs a plain one"
                )
        problem = f"not valid YAML: {getattr(error, 'problem', error)}"
        opened = getattr(error, "context_mark", None)
        if opened and opened.line != mark.line:
            problem += f" ({getattr(error, 'context', '')} that starts on line {opened.line + 1})"
        return InputError(self._file, mark.line + 1, problem)
