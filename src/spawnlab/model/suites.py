"""A test suite's tests."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

LEFT_OUT = "left-out"  # among a cell's counts: the tests that no start method can reach


class TestOutcome(StrEnum):
    __test__ = False

    PASS = "pass"
    FAIL = "fail"
    HANG = "hang"
    FLAKY = "flaky"
    SKIPPED = "skipped"
    NOT_RUN = "not-run"

    @property
    def is_broken(self) -> bool:
        return self in (TestOutcome.FAIL, TestOutcome.HANG)


@dataclass(frozen=True)
class TestResult:
    __test__ = False

    id: str
    outcome: TestOutcome
    processes: int = 0


@dataclass(frozen=True)
class Selection:
    """Which of a command's tests run."""

    kind: Literal["only", "without", "none"]  # with `none`, they are all collected
    tests: tuple[str, ...]
    files: tuple[str, ...] = ()  # of pytest's, those that need not be collected `without` these tests


@dataclass(frozen=True)
class Narrowing:
    """The part of a suite that the user asks for, in place of the project's own `-k`."""

    expression: str = ""
    tests: tuple[str, ...] = ()  # ids, or their beginnings: a file, a class, a function with all its cases
