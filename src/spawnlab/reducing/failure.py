"""The failure that is to be kept, and what the other start methods must go on doing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from spawnlab.model import ORDINARY, Cell, Finding, FindingKey, Outcome, Role
from spawnlab.reducing.rewrites.program import module_name

_ANONYMOUS = ("<lambda>", "<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


def portable_key(finding: Finding) -> FindingKey:
    """Its key, less what changes when a test becomes a script and modules become one file."""
    key = finding.key
    subject = key.subject if finding.culprits else re.sub(r"(\w+\.)+(?=\w)", "", key.subject)
    return replace(
        key, test=None, place=key.place and key.place.rpartition("::")[2], subject=subject, occurrence=1
    )


def causes(findings: Iterable[Finding]) -> frozenset[FindingKey]:
    return frozenset(portable_key(one) for one in findings if one.role is Role.CAUSE)


def _captured(finding: Finding) -> set[str]:
    return {value for culprit in finding.culprits for value in culprit.captures}


@dataclass(frozen=True)
class Failure:
    finding: Finding
    cell: Cell
    witnesses: tuple[Cell, ...]  # the cells that do not have it

    @property
    def outcome(self) -> Outcome:
        """Its own test's, since a cell has the worst of its tests'."""
        own = [
            test.outcome
            for test in self.cell.tests
            if test.id == self.finding.test and test.outcome.is_broken
        ]
        return Outcome(own[0]) if own else self.cell.outcome

    def is_among(self, findings: Iterable[Finding]) -> bool:
        """It keeps its type of error, and what makes it hard to mend: the captured values that cannot cross.

        A lost variable that a lambda or a comprehension reads may be read in any function.
        """
        alike = (
            one
            for one in findings
            if one.error_type == self.finding.error_type and _captured(one) >= _captured(self.finding)
        )
        own = portable_key(self.finding)
        is_anonymous = bool(self.finding.globals) and own.place in _ANONYMOUS
        variables = set(own.subject.split(", "))

        def is_it(key: FindingKey) -> bool:
            # With few runs there are no controls, so harmless variables are named beside the guilty ones.
            names_them = self.finding.globals and variables <= set(key.subject.split(", "))
            key = replace(key, subject=own.subject) if names_them else key
            return own == (replace(key, place=own.place) if is_anonymous else key)

        return any(map(is_it, causes(alike)))

    @property
    def key_names(self) -> list[str]:
        """The lost variables, or their classes, and the function that it is in, each with its module."""
        place = self.finding.place
        function = [f"{module_name(place.file)}.{place.function}"] if place else []
        return [*(name for one in self.finding.globals for name in (one, one.rpartition(".")[0])), *function]

    @property
    def needed_names(self) -> list[str]:
        """Those on the way to a culprit, which matter even if no code reads them."""
        return [name for culprit in self.finding.culprits for name in re.findall(r"\.(\w+)", culprit.path)]


def choose(cells: Sequence[Cell], is_allowed: Callable[[Finding], bool]) -> Failure | None:
    """The first that sets the methods apart, or else the first that has a name of its own."""
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    failures = [
        Failure(finding, cell, _witnesses(finding, cell, ran))
        for cell in sorted(ran, key=lambda cell: cell.start_method == "forkserver")
        for finding in cell.findings
        if cell.outcome.is_broken and finding.role is Role.CAUSE and not is_allowed(finding)
    ]
    failures.sort(key=lambda one: not one.witnesses)
    return next((one for one in failures if one.witnesses or one.finding.signature != ORDINARY), None)


def _witnesses(finding: Finding, failed: Cell, cells: Sequence[Cell]) -> tuple[Cell, ...]:
    """Those of its own environment, and where that has no fork, another's."""
    own = [cell for cell in cells if cell.environment.name == failed.environment.name]
    forks = [cell for cell in (*own, *cells) if cell.start_method == "fork"]
    others = [*forks[:1], *(cell for cell in own if cell.start_method != "fork")]
    return tuple(
        cell
        for cell in others
        if portable_key(finding) not in causes(cell.findings)
        and (cell.outcome is not Outcome.UNTESTED or cell.methods_used)
        # The same fault can show at another line under the other fresh child.
        and not (
            cell.cause == finding.signature
            and (cell.start_method == "fork") == (failed.start_method == "fork")
        )
    )
