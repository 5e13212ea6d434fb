"""What a scenario says that each of its cells should do."""

from __future__ import annotations

import shutil
from dataclasses import replace

from spawnlab.config.versions import fits
from spawnlab.model import Cell, Environment, Role, Rule, Scenario, Variant


def held_to(variant: Variant, cell: Cell) -> Cell:
    if not cell.outcome.is_verdict:
        return cell
    rule = _rule_for(variant, cell.start_method, cell.environment)
    races = rule.outcomes if len(rule.outcomes) > 1 else ()
    return replace(cell, expected=_meets(cell, rule), expectation=_describe(rule), races=races)


def why_unsupported(
    scenario: Scenario, variant: Variant, environment: Environment, method: str
) -> str | None:
    if scenario.os and environment.os not in scenario.os:
        return f"the scenario is for {' and '.join(scenario.os)}"
    if missing := [
        name for name in scenario.needs if environment.runner != "local" or not shutil.which(name)
    ]:
        return f"the scenario needs {' and '.join(missing)} on this machine's PATH"
    if not fits(environment.python or "0", scenario.python):
        return f"the scenario needs Python {scenario.python}"
    return _rule_for(variant, method, environment).reason


def _rule_for(variant: Variant, method: str, environment: Environment) -> Rule:
    for rule in variant.rules:
        when = rule.when
        asked = ((when.start_method, method), (when.os, environment.os), (when.runner, environment.runner))
        if all(not allowed or actual in allowed for allowed, actual in asked) and fits(
            environment.python or "0", when.python
        ):
            return rule
    return Rule()


def _meets(cell: Cell, rule: Rule) -> bool:
    if cell.outcome not in rule.outcomes:
        return False
    if not cell.outcome.is_broken:
        return True  # where a rule allows a race between pass and fail, its cause is the failure's
    symptoms = {finding.signature for finding in cell.findings if finding.role is Role.SYMPTOM}
    return (not rule.causes or cell.cause in rule.causes) and symptoms.issuperset(rule.symptoms)


def _describe(rule: Rule) -> str:
    text = " or ".join(rule.outcomes)
    text += f" ({' or '.join(rule.causes)})" if rule.causes else ""
    return text + (f" with {', '.join(rule.symptoms)}" if rule.symptoms else "")
