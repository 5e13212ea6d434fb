"""Which cells to run, and what each of them should do."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from spawnlab.config.schema import unknown
from spawnlab.config.versions import fits
from spawnlab.errors import UsageError
from spawnlab.model import (
    START_METHODS,
    Cell,
    Environment,
    EnvironmentSpec,
    Outcome,
    Role,
    Rule,
    Scenario,
    Variant,
)

LIBRARIES = "libraries"


@dataclass(frozen=True)
class Group:
    """One variant in one environment. Its start methods are compared, so they stay together."""

    scenario: Scenario
    variant: Variant
    spec: EnvironmentSpec
    methods: tuple[str, ...] = START_METHODS

    def rerun_command(self, cell: Cell, options: Sequence[str]) -> str:
        target = f"{self.scenario.id}/{self.variant.name}"
        return shlex.join(["spawnlab", "run", target, *options, *self.rerun_options(cell)])

    def rerun_options(self, cell: Cell) -> list[str]:
        """What picks this one cell, and the fork cell too where its verdict comes from comparing the two."""
        compared = cell.outcome is Outcome.DIVERGED or cell.cause == "state-not-inherited"
        methods = ["fork", cell.start_method] if compared and "fork" in self.methods else [cell.start_method]
        return ["--on", self.spec.name, *(word for method in methods for word in ("--start-method", method))]


def select(
    scenarios: Sequence[Scenario],
    names: Sequence[str] = (),
    tags: Sequence[str] = (),
    libraries: bool = False,
) -> list[tuple[Scenario, Variant]]:
    """A name is `ID` or `ID/VARIANT`. Names and tags add up; with neither, all but the libraries are chosen."""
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
            return LIBRARIES not in scenario.tags
        return bool(
            {scenario.id, f"{scenario.id}/{variant.name}"} & set(names) or wanted_tags & set(scenario.tags)
        )

    chosen = [pair for pair in pairs if is_chosen(*pair)]
    if not chosen:
        raise UsageError(f"every scenario has the tag {LIBRARIES!r}; ask for them with --tag {LIBRARIES}")
    return chosen


def plan(
    variants: Sequence[tuple[Scenario, Variant]],
    specs: Sequence[EnvironmentSpec],
    methods: Sequence[str] = (),
    shard: tuple[int, int] = (1, 1),
) -> list[Group]:
    chosen = tuple(method for method in START_METHODS if method in methods or not methods)
    groups = [Group(scenario, variant, spec, chosen) for spec in specs for scenario, variant in variants]
    index, count = shard
    return groups[index - 1 :: count]


def why_unsupported(scenario: Scenario, method: str, environment: Environment) -> str | None:
    if environment.os == "windows" and method != "spawn":
        return f"Windows has no {method}"
    if scenario.os and environment.os not in scenario.os:
        return f"the scenario is for {' and '.join(scenario.os)}"
    if not fits(environment.python or "0", scenario.python):
        return f"the scenario needs Python {scenario.python}"
    return None


def rule_for(variant: Variant, method: str, environment: Environment) -> Rule:
    for rule in variant.rules:
        when = rule.when
        asked = ((when.start_method, method), (when.os, environment.os), (when.runner, environment.runner))
        if all(not allowed or actual in allowed for allowed, actual in asked) and fits(
            environment.python or "0", when.python
        ):
            return rule
    return Rule()


def meets(cell: Cell, rule: Rule) -> bool:
    if cell.outcome not in rule.outcomes:
        return False
    if not cell.outcome.is_broken:
        return True  # where a rule allows a race between pass and fail, its cause is the failure's
    symptoms = {finding.signature for finding in cell.findings if finding.role is Role.SYMPTOM}
    return (not rule.causes or cell.cause in rule.causes) and symptoms.issuperset(rule.symptoms)


def describe(rule: Rule) -> str:
    text = " or ".join(rule.outcomes)
    text += f" ({' or '.join(rule.causes)})" if rule.causes else ""
    return text + (f" with {', '.join(rule.symptoms)}" if rule.symptoms else "")
