"""A diagnosis as labelled facts, for the terminal and for Markdown alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from spawnlab.diagnosis.signatures import signatures
from spawnlab.model import Cell, Finding, FindingKey, Outcome, Role
from spawnlab.reporting import wording


@dataclass
class CauseGroup:
    """One cause, however many start methods and tests it showed in."""

    cause: Finding
    is_hazard: bool = False
    cells: list[Cell] = field(default_factory=list)
    tests: dict[str, None] = field(default_factory=dict)
    symptoms: dict[str, Finding] = field(default_factory=dict)
    works_under: str | None = None  # a fresh method that passed beside those cells

    def advice(self) -> list[tuple[str, str]]:
        if self.is_hazard:
            return []
        # Fork is no advice: Windows has none, and on macOS it is unsafe.
        method = self.works_under
        seen = f'It passed here under {method}, which `get_context("{method}")` asks for.'
        return advice(self.cause) + ([("or", seen)] if method else [])

    def facts(self) -> list[tuple[str, str]]:
        first = self.cells[0]
        more = f" and {len(self.tests) - 1} more" if len(self.tests) > 1 else ""
        facts = [("under", wording.listed(dict.fromkeys(cell.start_method for cell in self.cells)))]
        facts += [
            (label, text + more if label == "test" else text) for label, text in wording.details(self.cause)
        ]
        is_worded = first.outcome is Outcome.DIVERGED and not self.cause.differences  # as in older results
        facts += [("output", first.reason)] if is_worded and first.reason else []
        hung = next((cell for cell in self.cells if cell.hang), first)
        stacks = [
            stack for stack in hung.stacks if self.cause.test in (None, stack.test) and not self.is_hazard
        ]
        facts += [("waits", place) for place in wording.waiting_places(stacks)[:4]]
        return facts + [
            ("symptom", f"{name}: {wording.error_line(one)}") for name, one in self.symptoms.items()
        ]


def grouped(cells: Sequence[Cell], beside: Sequence[Cell] = ()) -> list[CauseGroup]:
    """Causes that fork does not share come first: they are the portability bugs."""
    groups: dict[FindingKey, CauseGroup] = {}
    for cell in cells:
        for cause in (finding for finding in cell.findings if finding.role is Role.CAUSE):
            group = groups.setdefault(cause.key.in_any_test(), CauseGroup(cause))
            if cell not in group.cells:
                group.cells.append(cell)
            group.tests.update({cause.test: None} if cause.test else {})
            for symptom in cell.findings:
                if symptom.role is Role.SYMPTOM and symptom.test == cause.test:
                    group.symptoms.setdefault(symptom.signature, symptom)
    for group in groups.values():
        passed = (
            cell for cell in beside or cells if cell.outcome is Outcome.PASS and cell.start_method != "fork"
        )
        group.works_under = next(
            (cell.start_method for cell in passed if _are_one_program(cell, group.cells[0])), None
        )
    return sorted(groups.values(), key=lambda group: any(cell.start_method == "fork" for cell in group.cells))


def _are_one_program(one: Cell, other: Cell) -> bool:
    return (one.scenario, one.variant, one.environment) == (other.scenario, other.variant, other.environment)


def hazards(cells: Sequence[Cell], minor: bool = False) -> list[CauseGroup]:
    """Returns those to act on, or else the `minor` ones. None is the cause of a finding in any cell."""
    causes = {one.name for cell in cells for finding in cell.findings for one in finding.inherited}
    groups: dict[FindingKey, CauseGroup] = {}
    every = [(cell, hazard) for cell in cells for hazard in cell.hazards]
    for cell, hazard in sorted(every, key=lambda pair: pair[1].minor):
        if causes.isdisjoint(thing.name for thing in hazard.inherited):
            key = hazard.key.in_any_test()
            group = groups.setdefault(
                key.anywhere() if hazard.inherited else key, CauseGroup(hazard, is_hazard=True)
            )
            group.cells.append(cell)
            group.tests.update({hazard.test: None} if hazard.test else {})
    return [group for group in groups.values() if group.cause.minor == minor]


def notes(cells: Sequence[Cell]) -> list[str]:
    methods: dict[str, dict[str, None]] = {}
    for cell in cells:
        for note in (*map(str, cell.doubts), *cell.notes):
            methods.setdefault(note, {})[cell.start_method] = None
    return [f"Under {wording.listed(names)}: {note}." for note, names in methods.items()]


def advice(finding: Finding) -> list[tuple[str, str]]:
    signature = signatures().get(finding.signature)
    if signature is None:  # a results file may be newer than this spawnlab
        return []
    if finding.role is Role.SYMPTOM:
        return [("why", signature.why), ("likely", ", ".join(signature.likely)), ("find out", signature.fix)]
    return [("why", signature.why), ("on Linux", signature.hidden), *fixes(finding)]


def fixes(finding: Finding) -> list[tuple[str, str]]:
    """The likeliest first, and then the scenarios that show them to work."""
    known = signatures().get(finding.signature)
    texts = [one.text for one in finding.advice] or ([known.fix] if known else [])
    scenarios = dict.fromkeys(one.scenario for one in finding.advice if one.scenario)
    proof = [("shown by", f"spawnlab run {' '.join(scenarios)}")] if scenarios else []
    return [*(("also" if number else "fix", text) for number, text in enumerate(texts)), *proof]
