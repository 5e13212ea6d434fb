"""`run --draft-issues`: a reduced program and a patch, for each project's bug that has no public report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spawnlab.commands.fix import fix
from spawnlab.commands.reduce import reduce
from spawnlab.errors import ExitStatus, SpawnlabError
from spawnlab.model import PATCH, REDUCED, UNEXPLAINED, Cell, Listing, Scenario, ScenarioInfo
from spawnlab.reducing.rewrites.program import ENTRY
from spawnlab.reporting.projects import breaking_cells
from spawnlab.steps.check_plan import CheckOptions
from spawnlab.steps.progress import Observer
from spawnlab.steps.projects import options_of

_LONGEST_PROGRAM = 100  # lines. A longer one is no help to its reader.


def with_drafts(
    infos: Sequence[ScenarioInfo],
    scenarios: Iterable[Scenario],
    cells: Sequence[Cell],
    here: Path,
    shared: CheckOptions,
    observer: Observer,
) -> tuple[list[ScenarioInfo], bool]:
    """Returns the scenarios' entries with those listings, and whether Ctrl-C cut the work short."""
    drafted = {info.id: info for info in infos}
    try:
        for scenario in (one for one in scenarios if one.package and not one.references):
            own = [cell for cell in cells if cell.scenario == scenario.id]
            # With no known cause there is no patch, and each step of a reduction takes every control.
            if breaking := [cell for cell in breaking_cells(own) if cell.cause != UNEXPLAINED]:
                options: CheckOptions = {
                    **options_of(scenario),
                    **shared,
                    "on": [breaking[0].environment.name],
                }
                listings = (*drafted[scenario.id].listings, *_listings(scenario, here, options, observer))
                drafted[scenario.id] = replace(drafted[scenario.id], listings=listings)
    except KeyboardInterrupt:
        return list(drafted.values()), True
    return list(drafted.values()), False


def _listings(scenario: Scenario, here: Path, options: CheckOptions, observer: Observer) -> Iterator[Listing]:
    for what, make in (("reducing", _reduced), ("looking for a patch", _patch)):
        observer.note(f"{scenario.id}: {what}")
        try:
            yield from make(scenario.variants[0].command or None, here, options)
        except SpawnlabError as error:
            observer.note(f"{scenario.id}: {error}")


def _reduced(command: Sequence[str] | None, here: Path, options: CheckOptions) -> list[Listing]:
    done = reduce(command, cwd=here, **options)
    if done.exit_status is ExitStatus.INTERRUPTED:
        raise KeyboardInterrupt
    if not (done.reproduction and done.reproduction.is_confirmed) or done.after.lines > _LONGEST_PROGRAM:
        return []
    files, names = done.reproduction.files, done.reproduction.program
    needs = "".join(f"# with {line}\n" for line in done.reproduction.packages.requirements)
    return [
        Listing(REDUCED, (needs if name == ENTRY else "") + files[name].decode("utf-8", "replace"), name)
        for name in names
    ]


def _patch(command: Sequence[str] | None, here: Path, options: CheckOptions) -> list[Listing]:
    done = fix(command, cwd=here, **options)
    return [Listing(PATCH, done.diff, "fix.patch")] if done.is_verified and not done.left else []
