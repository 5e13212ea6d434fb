"""Which cells of the catalogue to run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from spawnlab.config.schema import unknown
from spawnlab.errors import UsageError
from spawnlab.model import (
    START_METHODS,
    EnvironmentSpec,
    Scenario,
    Variant,
)

LIBRARIES, PROJECTS = "libraries", "projects"  # the tags of those that run only when asked for


@dataclass(frozen=True)
class Group:
    """One variant in one environment. Its start methods are compared, so they stay together."""

    scenario: Scenario
    variant: Variant
    spec: EnvironmentSpec
    methods: tuple[str, ...] = START_METHODS


def select(
    scenarios: Sequence[Scenario],
    names: Sequence[str] = (),
    tags: Sequence[str] = (),
    libraries: bool = False,
) -> list[tuple[Scenario, Variant]]:
    """A name is `ID` or `ID/VARIANT`. Names and tags add up; with neither, all that install nothing are chosen."""
    pairs = [(scenario, variant) for scenario in scenarios for variant in scenario.variants]
    ids, full_names = [scenario.id for scenario in scenarios], [f"{s.id}/{v.name}" for s, v in pairs]
    for name in names:
        if name not in ids and name not in full_names:
            raise UsageError(unknown("scenario", name, full_names if "/" in name else ids))
    known_tags = sorted({tag for scenario in scenarios for tag in scenario.tags})
    wanted_tags = {tag.lower() for tag in tags}
    for tag in sorted(wanted_tags.difference(known_tags)):
        raise UsageError(unknown("tag", tag, known_tags))

    def is_chosen(scenario: Scenario, variant: Variant) -> bool:
        if LIBRARIES in scenario.tags and libraries:
            return True
        if not names and not tags:
            return not {LIBRARIES, PROJECTS} & set(scenario.tags)
        return bool(
            {scenario.id, f"{scenario.id}/{variant.name}"} & set(names) or wanted_tags & set(scenario.tags)
        )

    chosen = [pair for pair in pairs if is_chosen(*pair)]
    if not chosen:
        needed = [tag for tag in (LIBRARIES, PROJECTS) if tag in known_tags]
        named, options = " or ".join(map(repr, needed)), " ".join(f"--tag {tag}" for tag in needed)
        raise UsageError(f"every scenario has the tag {named}; ask for them with {options}")
    return chosen


def plan(
    variants: Sequence[tuple[Scenario, Variant]],
    specs: Sequence[EnvironmentSpec],
    methods: Sequence[str] = (),
    shard: tuple[int, int] = (1, 1),
) -> list[Group]:
    chosen = tuple(method for method in START_METHODS if method in methods or not methods)
    index, count = shard
    if not 1 <= index <= count:
        raise UsageError(f"there is no shard {index} of {count}; they count from 1")
    # A release's environments stay together too, so that Windows can be held against a fork.
    return [
        Group(scenario, variant, spec, chosen)
        for number, (spec, (position, (scenario, variant))) in enumerate(product(specs, enumerate(variants)))
        if (position if scenario.package else number) % count == index - 1
    ]
