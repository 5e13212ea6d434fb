"""From the smallest variant to a scenario that has been run as one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from spawnlab.errors import HarnessError, SpawnlabError
from spawnlab.fixing.mending import Fix
from spawnlab.guest.scratch import Scratch
from spawnlab.model import Cell, Outcome, Packages, Results
from spawnlab.project import requirements
from spawnlab.reducing import privacy, scenario
from spawnlab.reducing.failure import Failure
from spawnlab.reducing.rewrites.program import ENTRY, Program, foreign_imports
from spawnlab.reducing.variants import Variants, bytes_of
from spawnlab.steps.check_plan import Plan
from spawnlab.steps.progress import Observer

_RUNS = 3  # a variant may have been accepted by luck


@dataclass(frozen=True)
class Reproduction:
    program: Program
    files: Mapping[str, bytes]  # of the whole scenario
    cells: tuple[Cell, ...]
    packages: Packages
    on: tuple[str, ...]  # the environments that it was measured in
    notes: tuple[str, ...] = ()
    is_confirmed: bool = True  # it failed alike when it was run as a scenario


@dataclass(frozen=True)
class Commands:
    """`run` and `fix`, with the user's matrix file, and the sandbox as the user has opened it."""

    run: Callable[..., Results]
    fix: Callable[..., Fix]


@dataclass(frozen=True)
class Finisher:
    plan: Plan
    failure: Failure
    first_cells: Sequence[Cell]
    variants: Variants
    installed: Mapping[str, Sequence[str]]  # the requirements behind each importable name
    commands: Commands

    def finished(self, observer: Observer) -> Reproduction:
        """Returns the smallest that fails alike as a scenario, or else the smallest with the reason why none does."""
        accepted, why = self.variants.accepted, "it did not fail alike each time"
        steps_back = [2**power - 1 for power in range(len(accepted).bit_length())]
        for program in [accepted[-1 - back] for back in dict.fromkeys([*steps_back, len(accepted) - 1])]:
            for packages in self._package_choices(program):
                observer.note(f"Running it as a scenario, {_RUNS} times ...")
                try:
                    if found := self._measured(self._reproduction(program, (), packages), observer):
                        return self._with_fix(found, observer)
                except SpawnlabError as error:
                    why = str(error)
        return self.best_so_far(accepted[-1], f"It could not be confirmed as a scenario: {why}")

    def best_so_far(self, program: Program, note: str = "It has not been run as a scenario.") -> Reproduction:
        latest = {cell.key: cell for cell in (self.variants.failed, *self.variants.witnesses)}
        # A method that had the same failure has not been run since.
        cells = [
            latest.get(cell.key)
            or replace(cell, cause=self.variants.failed.cause, duration=self.variants.failed.duration)
            for cell in self.first_cells
            if cell.environment.name in self._environments() and cell.outcome.is_verdict
        ]
        made = self._reproduction(program, cells, next(self._package_choices(program)))
        return replace(made, notes=(*made.notes, note), is_confirmed=False)

    def _environments(self) -> dict[str, str]:
        """By name, each one's spelling for `run`."""
        used = {cell.environment.name for cell in (self.failure.cell, *self.failure.witnesses)}
        specs = sorted((setup.spec for setup in self.plan.jobs), key=lambda spec: spec.os == "windows")
        return {
            spec.name: f"local:{spec.python or self.plan.python}" if spec.runner == "local" else spec.name
            for spec in specs
            if spec.name in used
        }

    def _package_choices(self, program: Program) -> Iterator[Packages]:
        """What it imports, as it is installed. Else also all that the user asked for, but the project itself."""
        (given,) = [
            job.packages
            for setup, job in self.plan.jobs.items()
            if setup.spec.name == self.failure.cell.environment.name
        ]
        imported = sorted(
            {line for name in foreign_imports(program) for line in self.installed.get(name, ())}
        )
        lines = requirements.all_lines(given.requirements, given.base)
        asked = [
            line for line in lines if line and not line.startswith("-") and not requirements.path_in(line)
        ]
        if not (imported and given.no_deps):
            yield Packages(tuple(imported))
        if imported and asked:
            yield Packages(tuple(dict.fromkeys([*imported, *asked])), given.no_deps)

    def _reproduction(
        self, program: Program, cells: Sequence[Cell], packages: Packages, fixed: bytes | None = None
    ) -> Reproduction:
        files = {name: privacy.without_secrets(name, bytes_of(content)) for name, content in program.items()}
        files[scenario.FILE] = scenario.document(
            self.failure.finding, cells, packages, fixed is not None
        ).encode()
        files |= {scenario.FIXED: fixed} if fixed else {}
        files[scenario.FILE] = privacy.without_secrets(scenario.FILE, files[scenario.FILE])
        notes = privacy.warnings(program)
        return Reproduction(
            program, files, tuple(cells), packages, tuple(self._environments().values()), tuple(notes)
        )

    def _measured(self, draft: Reproduction, observer: Observer) -> Reproduction | None:
        before = {self._identity(cell): cell for cell in (self.variants.failed, *self.variants.witnesses)}
        timeout = self.variants.patient_deadline()
        cells: list[Cell] = []
        for _ in range(_RUNS):
            ran = self._run(draft, "broken", timeout, observer)
            if failed := next(
                (cell for cell in ran if cell.outcome in (Outcome.ERROR, Outcome.NOT_RUN)), None
            ):
                raise HarnessError(failed.reason)
            now = {(cell.environment.name, cell.start_method): cell for cell in ran}
            if not all(self.variants.agrees(cell, now[key]) for key, cell in before.items()):
                return None
            cells += ran
        return self._reproduction(draft.program, cells, draft.packages)

    def _identity(self, cell: Cell) -> tuple[str, str]:
        return self._environments()[cell.environment.name], cell.start_method

    def _run(
        self, made: Reproduction, variant: str, timeout: float | None, observer: Observer
    ) -> Sequence[Cell]:
        with _written(made.files) as folder:
            return self.commands.run(
                [f"{scenario.NAME}/{variant}"],
                scenarios=folder.parent,
                on=made.on,
                timeout=timeout,
                observer=_OnlyNotes(observer),
            ).cells

    def _with_fix(self, made: Reproduction, observer: Observer) -> Reproduction:
        """The patched program must also pass as the scenario's second variant."""
        observer.note("Looking for a fix ...")
        try:
            with _written(made.files) as folder:
                found = self.commands.fix(
                    ["python", ENTRY],
                    cwd=folder,
                    on=made.on,
                    requirements=made.packages.requirements,
                    no_deps=made.packages.no_deps,
                    timeout=self.variants.patient_deadline(),
                )
        except SpawnlabError as error:
            return replace(made, notes=(*made.notes, f"No fix could be looked for: {error}"))
        if found.exit_status or set(found.files) != {ENTRY} or scenario.FIXED in made.files:
            return made
        both = self._reproduction(made.program, made.cells, made.packages, found.files[ENTRY])
        cells = self._run(both, "fixed", None, observer)
        return both if all(cell.expected or cell.outcome is Outcome.UNSUPPORTED for cell in cells) else made


@contextmanager
def _written(files: Mapping[str, bytes]) -> Iterator[Path]:
    with closing(Scratch()) as scratch:
        folder = Path(scratch.path, scenario.NAME)
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        yield folder


class _OnlyNotes(Observer):
    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def note(self, message: str) -> None:
        self._observer.note(message)
