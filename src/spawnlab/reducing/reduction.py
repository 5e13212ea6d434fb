"""From a failing command to the smallest program that fails alike."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spawnlab.errors import ExitStatus, HarnessError
from spawnlab.execution.session import Session
from spawnlab.model import Job, Results
from spawnlab.project.files import name_within, named_files, project_files
from spawnlab.reducing import privacy
from spawnlab.reducing.failure import Failure, choose
from spawnlab.reducing.finishing import Commands, Finisher, Reproduction
from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.program import Program, count_lines
from spawnlab.reducing.rewrites.search import Hints, shrink
from spawnlab.reducing.rewrites.shortcut import start_the_reader_directly
from spawnlab.reducing.rewrites.starts import starts
from spawnlab.reducing.variants import Variants
from spawnlab.results.masking import masker
from spawnlab.runners.interpreters import find_program
from spawnlab.runners.tools import Tools, last_words
from spawnlab.steps.check_plan import Plan
from spawnlab.steps.checker import Checker
from spawnlab.steps.progress import Observer

_LIST_PACKAGES = Path(__file__).parent / "templates/list_packages.py"


@dataclass(frozen=True)
class Size:
    files: int
    lines: int  # of Python

    @classmethod
    def of(cls, program: Program) -> Size:
        return cls(len(program), count_lines(program))


class ReductionObserver(Observer):
    def keeping(self, failure: Failure) -> None:
        """The command has been checked, and this is what its variants must still do."""

    def tried(self, step: str, variants: int, best: Size) -> None:
        pass


@dataclass(frozen=True)
class Reduction:
    results: Results  # of the command as it is
    exit_status: ExitStatus
    before: Size
    why_not: str | None = None
    reproduction: Reproduction | None = None
    after: Size = Size(0, 0)
    variants: int = 0


def reduced(
    plan: Plan, commands: Commands, folder: Path, stack: ExitStack, observer: ReductionObserver
) -> Reduction:
    """`folder` is where the result will go, and `stack` closes the environments. Ctrl-C gives the best so far."""
    project = _program(plan, folder)
    before = Size.of(project)
    results, failure = _checked(plan, observer)
    nothing = partial(Reduction, results, ExitStatus.PROBLEM, before)
    if failure is None:
        if doubts := [doubt for cell in results.cells for doubt in cell.doubts]:
            return nothing(str(doubts[0]))
        status = ExitStatus.HARNESS if results.exit_status is ExitStatus.HARNESS else ExitStatus.PROBLEM
        return replace(nothing("no failure was seen that has to do with processes"), exit_status=status)
    observer.keeping(failure)
    jobs = _opened(plan, stack, observer)
    progress = _Progress(observer, before)
    variants = Variants(failure, jobs, plan.root.resolve(), progress.tried)
    installed = _installed(*jobs[failure.cell.environment.name])
    finisher = Finisher(plan, failure, results.cells, variants, installed, commands)
    start, is_free_of_data = None, False
    try:
        start = _start(plan, project, failure, variants)
        if start is None:
            return nothing(
                "the failure did not come again by itself, so it may depend on timing, on earlier tests "
                "or on a file that git ignores"
            )
        progress.working_on("files")
        draft = Draft(start, variants.still_fails, set())
        privacy.give_up_data(draft)
        variants.accepted[:], is_free_of_data = [draft.program], True  # no earlier one may be fallen back on
        _shrink(draft.program, failure, variants, progress.working_on)
        reproduction, status = finisher.finished(observer), ExitStatus.OK
    except KeyboardInterrupt:
        if start is None:
            raise
        best = variants.accepted[-1] if is_free_of_data else privacy.only_code(variants.accepted[-1])
        reproduction, status = finisher.best_so_far(best), ExitStatus.INTERRUPTED
    return Reduction(
        results, status, before, None, reproduction, Size.of(reproduction.program), variants.count
    )


def _checked(plan: Plan, observer: Observer) -> tuple[Results, Failure | None]:
    """One failure is enough, so the tests behind a hang are run only if it is not one to keep."""
    for runs_every_test in (False, True):
        jobs = {setup: replace(job, runs_every_test=runs_every_test) for setup, job in plan.jobs.items()}
        results = Checker(replace(plan, jobs=jobs), None, observer).check({}).results
        failure = choose(results.cells, plan.allowed.allows)
        if (failure and failure.witnesses) or not any(cell.test_counts for cell in results.cells):
            break
    return results, failure


class _Progress:
    def __init__(self, observer: ReductionObserver, size: Size) -> None:
        self._observer = observer
        self._step, self._variants, self._best = "", 0, size

    def working_on(self, step: str) -> None:
        self._step = step
        self._observer.tried(step, self._variants, self._best)

    def tried(self, variants: int, accepted: Program | None) -> None:
        self._variants, self._best = variants, Size.of(accepted) if accepted else self._best
        if self._step:  # before the first step there is nothing yet that Ctrl-C could keep
            self.working_on(self._step)


def _shrink(start: Program, failure: Failure, variants: Variants, tell: Callable[[str], None]) -> None:
    """First with few repeats. If that has let noise in, again with all, from before it came."""
    variants.use_fewest_samples(start)

    def shortcut(draft: Draft) -> None:
        start_the_reader_directly(failure.finding, failure.outcome, draft)
        if variants.most_samples != 1:  # a plain print may need no repeat
            variants.use_fewest_samples(draft.program)

    hints = Hints(failure.needed_names, failure.key_names, shortcut, variants.error_output)
    shrink(start, variants.still_fails, tell, hints)
    hasty = list(variants.accepted)
    if not variants.is_confirmed(hasty[-1]):
        first_bad = bisect_left(
            hasty, True, 1, len(hasty) - 1, key=lambda one: not variants.is_confirmed(one)
        )
        variants.accepted[:] = hasty[:first_bad]
        shrink(hasty[first_bad - 1], variants.still_fails, tell, replace(hints, shortcut=lambda draft: None))


def _program(plan: Plan, unwanted: Path) -> Program:
    """Without an earlier reduction, unless the command runs that."""
    root, earlier = plan.root.resolve(), unwanted.resolve()
    listed = [name for name in project_files(root) if not (root / name).is_relative_to(earlier)]
    named = [name for job in plan.jobs.values() for name in named_files(root, job.command)]
    return {name: root / name for name in (*listed, *named) if (root / name).is_file()}


def _opened(plan: Plan, stack: ExitStack, observer: Observer) -> Mapping[str, tuple[Session, Job]]:
    """For each environment, a job whose command is its Python."""
    jobs = {}
    for setup, job in plan.jobs.items():
        tools = Tools(lambda message: observer.note(masker()(message)))
        session = stack.enter_context(closing(Session(setup.spec, tools, plan.python)))
        python = plan.python if setup.uses_commands_python else None
        jobs[setup.spec.name] = (session, replace(job, command=(python or "python",)))
    return jobs


def _installed(session: Session, job: Job) -> Mapping[str, Sequence[str]]:
    command = (*job.command, "-c", _LIST_PACKAGES.read_text("utf-8"))
    reply = session.run(replace(job, command=command, files=replace(job.files, names=()), timeout=120))
    text = next((one.text for one in reply.answer.effects if one.name == "stdout"), "")
    lines = reply.lines("stdout") if text is None else text.splitlines()
    if reply.answer.exit_code != 0:
        raise HarnessError(
            f"cannot list the packages of {session.spec.name}: {last_words(reply.answer.stderr)}"
        )
    return {name: found for mark, name, *found in (line.split() for line in lines if line.startswith("has "))}


def _start(plan: Plan, project: Program, failure: Failure, variants: Variants) -> Program | None:
    program, *arguments = next(
        job.command for setup, job in plan.jobs.items() if setup.spec.name == failure.cell.environment.name
    )
    if Path(program).name != program and Path(program).as_posix() not in project:
        program = str(plan.root.absolute() / program)  # a virtual environment stays where it is

    def start(command: Sequence[str]) -> Program | None:
        found = starts(project, command, failure.finding.test, _python_script(program))
        return next(filter(variants.still_fails, found), None)

    command = [program, *(_relative(word, plan.root) for word in arguments)]
    return start(command) if failure.finding.test else privacy.blank_arguments(command, project, start)


def _relative(word: str, root: Path) -> str:
    """An absolute path into the user's folder would lead a variant to the original."""
    option, equals, path = word.partition("=") if word.startswith("--") else ("", "", word)
    name = name_within(root, Path(path)) if Path(path).is_absolute() else None
    return word if name is None else option + equals + (name if name == "." else f"./{name}")


def _python_script(program: str) -> Path | None:
    """As pip makes for an entry point."""
    found = find_program(program)
    if found is None:
        return None
    with Path(found).open("rb") as file:
        head = file.read(512)
    return Path(found) if head.startswith(b"#!") and b"python" in head else None
