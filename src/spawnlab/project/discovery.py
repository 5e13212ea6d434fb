"""A project's test suite: its command, and what must be installed."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from spawnlab.errors import UsageError
from spawnlab.project.declarations import Project
from spawnlab.project.suite_command import SuiteCommand, suite_command
from spawnlab.project.suite_requirements import RequirementSet, SuiteRequirements, suite_requirements


@dataclass(frozen=True)
class Suite:
    command: SuiteCommand
    requirements: SuiteRequirements


def discover(project: Project, python: str) -> Suite:
    """`python` is the version that tox's conditions are held against. Raises UsageError if there are no tests."""
    command = suite_command(project, python)
    if command is None:
        raise UsageError(
            f"no tests were found in {project.root.absolute()}; give a command, as in: spawnlab check -- python "
            "train.py, or set `command` under [tool.spawnlab] in pyproject.toml"
        )
    return Suite(command, suite_requirements(project, command))


def describe(command: SuiteCommand, requirements: RequirementSet | None) -> list[str]:
    """What was chosen, and why."""
    lines = [f"Command: `{shlex.join(command.words)}`, {command.origin}"]
    if command.variables:
        lines.append(f"Variables: {', '.join(name for name, _ in command.variables)}, {command.origin}")
    lines += [f"Note: {remark}" for remark in command.remarks]
    if requirements and requirements.lines:
        lines.append(f"Requirements: `{shlex.join(requirements.lines)}`, {requirements.origin}")
    return lines
