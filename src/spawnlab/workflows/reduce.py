"""`reduce`: shrinks the user's own failure to a scenario."""

from __future__ import annotations

import os
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spawnlab.diagnosis.refinement import names_of
from spawnlab.errors import ExitStatus, HarnessError, UsageError
from spawnlab.execution.session import Session
from spawnlab.guest.supervisor import workspace
from spawnlab.model import Files, Job, Results
from spawnlab.project.files import project_files
from spawnlab.reduction.program import Program, count_lines
from spawnlab.reduction.search import shrink
from spawnlab.reduction.shortcut import start_the_reader_directly
from spawnlab.reduction.starts import starts
from spawnlab.results.masking import masker
from spawnlab.runners.interpreters import find_program
from spawnlab.runners.tools import Tools, last_words
from spawnlab.workflows import output
from spawnlab.workflows.check import Plan
from spawnlab.workflows.progress import Interrupted, Observer
from spawnlab.workflows.reducing import scenario
from spawnlab.workflows.reducing.failure import Failure, choose
from spawnlab.workflows.reducing.finishing import Finisher, Reproduction
from spawnlab.workflows.reducing.variants import Variants
from spawnlab.workflows.trial import try_all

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
    variants: int = 0


def reduce(plan: Plan, here: Path, matrix: Path | None, out: Path, observer: ReductionObserver) -> Reduction:
    """It writes `out/reduced`, and on Ctrl-C the best so far. Every run is in a copy."""
    if any(setup.command[0].endswith(".ipynb") for setup in plan.jobs):
        raise UsageError("reduce takes a script or tests; export the notebook as a script first")
    folder = here / out / scenario.NAME
    output.prepare_for(folder.parent, ())
    scenario.refuse_a_users_folder(folder)
    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="spawnlab-")).resolve()
        stack.callback(workspace.remove, str(scratch))
        project = _copied(plan, folder, scratch / "project")
        plan = replace(plan, jobs={setup: _in_a_copy(job, project) for setup, job in plan.jobs.items()})
        before = Size.of(project)
        results = _checked(plan, Files(scratch / "project", names=tuple(project)), observer)
        failure = choose(results.cells, lambda finding: plan.allowed.allows(finding, names_of(finding)))
        if failure is None:
            status = ExitStatus.HARNESS if results.exit_status is ExitStatus.HARNESS else ExitStatus.PROBLEM
            return Reduction(results, status, before, "no failure was seen that has to do with processes")
        observer.keeping(failure)
        jobs = _opened(plan, stack, observer)
        variants, step = Variants(failure, jobs, scratch, lambda: tell(step)), "files"

        def tell(now: str) -> None:
            nonlocal step
            step = now
            observer.tried(step, variants.count, Size.of((variants.accepted or [project])[-1]))

        session, job = jobs[failure.cell.environment.name]
        finisher = Finisher(
            plan, failure, results.cells, variants, _installed(session, job), here, matrix, scratch
        )
        try:
            start = _start(plan, project, failure, variants)
            if start is None:
                why = (
                    "the failure did not come again by itself, so it may depend on timing or on earlier tests"
                )
                return Reduction(results, ExitStatus.PROBLEM, before, why)
            _shrink(start, failure, variants, tell)
            reproduction, status = finisher.verified(observer), ExitStatus.OK
        except KeyboardInterrupt:
            if not variants.accepted:
                raise
            reproduction, status = finisher.best_so_far(), ExitStatus.INTERRUPTED
        if reproduction is None:
            why = "no smaller program failed alike every time that it ran as a scenario"
            return Reduction(results, ExitStatus.PROBLEM, before, why)
        scenario.publish(reproduction.files, folder)
        return Reduction(results, status, before, None, reproduction, variants.count)


def _shrink(start: Program, failure: Failure, variants: Variants, tell: Callable[[str], None]) -> None:
    """First with few repeats. If that has let noise in, again with all, from before it came."""
    variants.be_quick(start)
    shrink(
        start,
        variants.still_fails,
        tell,
        partial(start_the_reader_directly, failure.finding, failure.outcome),
    )
    hasty = list(variants.accepted)
    if not variants.is_confirmed(hasty[-1]):
        first_bad = bisect_left(
            hasty, True, 1, len(hasty) - 1, key=lambda one: not variants.is_confirmed(one)
        )
        variants.accepted[:] = hasty[:first_bad]
        shrink(hasty[first_bad - 1], variants.still_fails, tell)


def _copied(plan: Plan, unwanted: Path, folder: Path) -> Program:
    """With the files that the command names, even if git ignores them."""
    root = plan.root.resolve()
    # isfile, since a word may be too long for a path.
    named = filter(os.path.isfile, (root / word for job in plan.jobs.values() for word in job.command[1:]))
    inside = [
        file.relative_to(root).as_posix() for file in map(Path.resolve, named) if file.is_relative_to(root)
    ]
    names = [
        name
        for name in sorted({*project_files(root), *inside})
        if (root / name).is_file()
        and (name in inside or not (root / name).is_relative_to(unwanted.resolve()))
    ]
    try:
        folder.mkdir()
        workspace.copy_files(str(root), names, str(folder))
    except OSError as error:
        raise HarnessError(f"cannot copy {root}: {error}") from None
    return {name: folder / name for name in names}


def _in_a_copy(job: Job, project: Program) -> Job:
    """Paths into the project become relative. A virtual environment stays where it is."""
    root = job.files.root.resolve()
    program, *arguments = (word.replace(f"{root}{os.sep}", "") for word in job.command)
    is_left_behind = Path(program).name != program and Path(program).as_posix() not in project
    return replace(job, command=(str(root / program) if is_left_behind else program, *arguments))


def _checked(plan: Plan, files: Files, observer: Observer) -> Results:
    subjects = plan.subjects(lambda spec: nullcontext(files), None)
    results = plan.results(*try_all(subjects, observer, command_python=plan.python))
    if results.interrupted:
        raise Interrupted(results)
    return results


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
    reply = session.run(replace(job, command=command, files=replace(job.files, whole=False), timeout=120))
    text = next((one.text for one in reply.answer.effects if one.name == "stdout"), "")
    lines = reply.lines("stdout") if text is None else text.splitlines()
    if reply.answer.exit_code != 0:
        raise HarnessError(
            f"cannot list the packages of {session.spec.name}: {last_words(reply.answer.stderr)}"
        )
    return {name: found for mark, name, *found in (line.split() for line in lines if line.startswith("has "))}


def _start(plan: Plan, project: Program, failure: Failure, variants: Variants) -> Program | None:
    command = next(
        job.command for setup, job in plan.jobs.items() if setup.spec.name == failure.cell.environment.name
    )
    found = starts(project, command, failure.finding.test, _python_script(command[0]))
    return next(filter(variants.still_fails, found), None)


def _python_script(program: str) -> Path | None:
    """As pip makes for an entry point."""
    found = find_program(program)
    if found is None:
        return None
    with Path(found).open("rb") as file:
        head = file.read(512)
    return Path(found) if head.startswith(b"#!") and b"python" in head else None
