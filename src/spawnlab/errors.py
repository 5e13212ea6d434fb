"""Every exit status, and the errors that end a command with one."""

from __future__ import annotations

from enum import IntEnum
from os import PathLike


class ExitStatus(IntEnum):
    OK = 0
    PROBLEM = 1  # a surprise, an incompatibility, a regression, or nothing recognised
    BAD_INPUT = 2
    HARNESS = 3
    UNTESTED = 4
    INTERRUPTED = 130


class SpawnlabError(Exception):
    """A failure that the user gets as one message, with no traceback."""

    status = ExitStatus.HARNESS


class UsageError(SpawnlabError):
    status = ExitStatus.BAD_INPUT


class InputError(UsageError):
    """A mistake in a file."""

    def __init__(self, file: str | PathLike[str], line: int | None, problem: str) -> None:
        super().__init__(f"{file}:{line}: {problem}" if line else f"{file}: {problem}")


class UnavailableError(SpawnlabError):
    """This machine cannot provide an environment. Its cells are `not-run`."""


class HarnessError(SpawnlabError):
    """The set-up or the guest failed. The cells it touches are `error`."""
