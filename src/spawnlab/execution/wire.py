"""The guest's records as JSON lines. Reading is strict: any unknown record, key or type is an error."""

from __future__ import annotations

import json
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from spawnlab.errors import HarnessError
from spawnlab.guest import protocol

if TYPE_CHECKING:
    from cattrs import Converter


def to_line(record: protocol.Record) -> bytes:
    return json.dumps(record, default=protocol.to_json).encode("ascii") + b"\n"


def from_json(fields: dict[str, Any]) -> protocol.Record:
    from cattrs.errors import ForbiddenExtraKeysError

    try:
        return _converter().structure(fields, protocol.Record)
    except (ForbiddenExtraKeysError, KeyError, TypeError, ValueError) as error:
        raise HarnessError(f"the guest's answer breaks the protocol: {error!r}") from None


@cache
def _converter() -> Converter:
    from cattrs import Converter
    from cattrs.gen import make_dict_structure_fn

    converter = Converter(detailed_validation=False, forbid_extra_keys=True)
    reader: Any = cache(lambda kind: make_dict_structure_fn(kind, converter))

    def record(fields: dict[str, Any], expected: type[protocol.Record]) -> Any:
        fields = dict(fields)
        kind = protocol.RECORDS[fields.pop(protocol.TAG)]
        if not issubclass(kind, expected):
            raise TypeError(f"{kind.__name__} where {expected.__name__} belongs")
        return reader(kind)(fields, kind)

    def exactly(value: Any, kind: type) -> Any:
        if type(value) is not kind and (type(value), kind) != (int, float):
            raise TypeError(f"{value!r:.80} where {kind.__name__} belongs")
        return value

    converter.register_structure_hook_func(
        lambda kind: isinstance(kind, type) and issubclass(kind, protocol.Record), record
    )
    for kind in (str, int, float, bool):
        converter.register_structure_hook(kind, exactly)
    converter.register_structure_hook_func(lambda kind: getattr(kind, "__origin__", None) is Literal, _one_of)
    return converter


def _one_of(value: Any, kind: Any) -> Any:
    if value not in kind.__args__:
        raise ValueError(f"{value!r:.80} is none of {kind.__args__}")
    return value
