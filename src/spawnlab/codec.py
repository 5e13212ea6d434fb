"""The model to and from JSON values. Reading is lenient: unknown keys are skipped, and null means the default."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from cattrs import Converter

T = TypeVar("T")


def encode(value: Any) -> Any:
    return _converter().unstructure(value)


def decode(kind: type[T], value: Any) -> T:
    return _converter().structure(value, kind)


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with every string changed, keys aside."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, tuple | list):
        return [map_text(item, change) for item in value]
    if isinstance(value, dict):
        return {key: map_text(item, change) for key, item in value.items()}
    return value


@cache
def _converter() -> Converter:
    from cattrs import Converter
    from cattrs.gen import make_dict_structure_fn

    converter = Converter(detailed_validation=False, unstruct_collection_overrides={tuple: list})

    def skipping_nulls(kind: Any) -> Callable[[Any, Any], Any]:
        structure = make_dict_structure_fn(kind, converter)
        return lambda fields, _: structure({k: v for k, v in fields.items() if v is not None}, kind)

    converter.register_structure_hook_factory(dataclasses.is_dataclass, skipping_nulls)
    return converter
