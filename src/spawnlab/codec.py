"""Frozen dataclasses to and from JSON values, led by their annotations."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")


def encode(value: Any, text: Callable[[str], str] = str) -> Any:
    """Plain dicts and lists, with every string passed through `text`."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str):
        return text(value)
    if isinstance(value, tuple | list):
        return [encode(item, text) for item in value]
    if isinstance(value, dict):
        return {key: encode(item, text) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return encode(vars(value), text)
    return value


def decode(kind: type[T], value: Any) -> T:
    """Build `kind` from JSON of the right shape. Unknown keys are skipped; null means the default."""
    return cast(T, _decoder(cast(Any, kind))(value))


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    if get_origin(kind) is UnionType:
        return _decoder(next(option for option in get_args(kind) if option is not NoneType))
    if get_origin(kind) is tuple:
        item = _decoder(get_args(kind)[0])
        return lambda values: tuple(map(item, values))
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = {name: _decoder(hint) for name, hint in get_type_hints(kind).items()}
        return lambda values: kind(
            **{key: fields[key](item) for key, item in values.items() if key in fields and item is not None}
        )
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind
    return lambda value: value
