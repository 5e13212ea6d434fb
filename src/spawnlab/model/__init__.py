"""The nouns, as frozen types: what is asked for, and what came of it."""

from spawnlab.model.environments import (
    START_METHODS,
    Environment,
    EnvironmentSpec,
    default_start_method,
    release,
)
from spawnlab.model.findings import (
    ORDINARY,
    Advice,
    Culprit,
    Difference,
    Finding,
    FindingKey,
    Holder,
    Inherited,
    Location,
    Role,
)
from spawnlab.model.job import Delays, Files, Job, Packages
from spawnlab.model.results import CHECK, Cell, Listing, Outcome, Pin, Results, ScenarioInfo, Site, Stack
from spawnlab.model.scenarios import Condition, Rule, Scenario, Variant
from spawnlab.model.suites import LEFT_OUT, Selection, TestOutcome, TestResult

__all__ = [
    "CHECK",
    "LEFT_OUT",
    "ORDINARY",
    "START_METHODS",
    "Advice",
    "Cell",
    "Condition",
    "Culprit",
    "Delays",
    "Difference",
    "Environment",
    "EnvironmentSpec",
    "Files",
    "Finding",
    "FindingKey",
    "Holder",
    "Inherited",
    "Job",
    "Listing",
    "Location",
    "Outcome",
    "Packages",
    "Pin",
    "Results",
    "Role",
    "Rule",
    "Scenario",
    "ScenarioInfo",
    "Selection",
    "Site",
    "Stack",
    "TestOutcome",
    "TestResult",
    "Variant",
    "default_start_method",
    "release",
]
