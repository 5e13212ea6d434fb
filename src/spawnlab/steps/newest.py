"""`run --newest`: the scenarios without the pin on their library or package."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from spawnlab.errors import UsageError
from spawnlab.model import Outcome, Rule, Scenario, Variant
from spawnlab.project.requirements import normalised, package_in

_TIED_TO_ONE_RELEASE = Rule(
    outcomes=(Outcome.UNSUPPORTED,), reason="with no_deps, its requirements suit only the pinned release"
)


def unpinned(chosen: Sequence[tuple[Scenario, Variant]]) -> list[tuple[Scenario, Variant]]:
    """Of variants that differ only by that pin, the one with the latest release stays, as do its expectations."""
    if not any(scenario.library or scenario.package for scenario, _ in chosen):
        raise UsageError(
            "--newest needs a scenario that names a 'library' or a 'package'; try --tag libraries"
        )
    programs = [pair for pair in chosen if not pair[0].package]
    return [
        *_with_the_newest_library(programs),
        *_newest_releases([pair for pair in chosen if pair[0].package]),
    ]


def _newest_releases(chosen: Sequence[tuple[Scenario, Variant]]) -> list[tuple[Scenario, Variant]]:
    """Of a project's scenarios, that of the latest release stays."""
    kept: dict[str, tuple[Scenario, Variant]] = {}
    for scenario, variant in sorted(chosen, key=lambda pair: _pins(Requirement(pair[0].package or ""))):
        name = Requirement(scenario.package or "").name
        kept[normalised(name)] = (replace(scenario, package=name, title=f"{name}, the newest"), variant)
    return list(kept.values())


def _pins(requirement: Requirement) -> list[Version]:
    return [Version(one.version.removesuffix(".*")) for one in requirement.specifier if one.operator == "=="]


def _with_the_newest_library(chosen: Sequence[tuple[Scenario, Variant]]) -> list[tuple[Scenario, Variant]]:
    kept: dict[object, tuple[Version, Scenario, Variant]] = {}
    for scenario, variant in chosen:
        pin, lifted = _lift(variant, scenario.library) if scenario.library else (None, variant)
        same = (
            (lifted.command, lifted.source, frozenset(lifted.packages.requirements)) if pin else variant.name
        )
        key, pin = (scenario.id, same), pin or Version("0")
        if key in kept and pin == kept[key][0]:  # they differ by something else, such as a timeout
            key = (scenario.id, variant.name)
        if key not in kept or pin > kept[key][0]:
            kept[key] = (pin, scenario, lifted)
    return [(scenario, variant) for _, scenario, variant in kept.values()]


def _lift(variant: Variant, library: str) -> tuple[Version | None, Variant]:
    if variant.packages.no_deps:
        return None, replace(variant, rules=(_TIED_TO_ONE_RELEASE,))
    pins, lines = [], []
    for line in variant.packages.requirements:
        if package_in(line) == library and "://" not in line:
            requirement = Requirement(line)
            pins += _pins(requirement)
            requirement.specifier = SpecifierSet()
            line = str(requirement)
        lines.append(line)
    today = datetime.now(UTC).date().isoformat()
    packages = replace(variant.packages, requirements=tuple(lines), newest_on=today)
    return max(pins, default=None), replace(variant, packages=packages)
