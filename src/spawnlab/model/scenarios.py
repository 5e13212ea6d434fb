"""A scenario file's contents."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from spawnlab.model.job import Packages
from spawnlab.model.results import Outcome
from spawnlab.model.suites import Narrowing


@dataclass(frozen=True)
class Condition:
    """Where a rule applies. An empty field fits everywhere."""

    start_method: tuple[str, ...] = ()
    os: tuple[str, ...] = ()
    runner: tuple[str, ...] = ()
    python: str = ""


@dataclass(frozen=True)
class Rule:
    when: Condition = Condition()
    outcomes: tuple[Outcome, ...] = (Outcome.PASS,)
    causes: tuple[str, ...] = ()
    symptoms: tuple[str, ...] = ()
    reason: str | None = None  # why such a cell is unsupported, and so is not run


@dataclass(frozen=True)
class Variant:
    name: str
    command: tuple[str, ...]  # for a release, empty means the tests that are found
    program: str | None = None  # relative to the scenario's root
    source: str | None = None  # inline code, written to `program` in each cell
    packages: Packages = field(default_factory=Packages)
    rules: tuple[Rule, ...] = ()
    timeout: float | None = None  # in place of the scenario's


@dataclass(frozen=True)
class Scenario:
    id: str
    title: str
    root: Path
    variants: tuple[Variant, ...]
    copies_root: bool = True  # otherwise a cell gets only its program
    summary: str = ""
    family: str = ""
    references: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    python: str = ""
    os: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # commands of this machine, such as a database server
    timeout: float | None = 20.0
    library: str | None = None  # the normalised name of the package that it is about
    package: str | None = None  # a release, whose own tests are its one variant
    narrowing: Narrowing = field(default_factory=Narrowing)  # of those tests
