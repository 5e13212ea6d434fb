"""`run`: scenarios under every start method, each cell held to its expectation."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from spawnlab import __version__, debug
from spawnlab.config.locations import shipped
from spawnlab.errors import ExitStatus, SpawnlabError, UsageError
from spawnlab.experiment.company import cores
from spawnlab.files import read_text
from spawnlab.model import Author, Cell, Files, Job, Listing, Results, Scenario, ScenarioInfo, Variant
from spawnlab.project.own_code import own_packages
from spawnlab.project.requirements import package_in
from spawnlab.reporting.wording import count
from spawnlab.results import secrets
from spawnlab.results.masking import masked, masker
from spawnlab.results.withholding import Withholder
from spawnlab.steps import expectations, inputs, opening, output, planning
from spawnlab.steps.cells import harness_status, rerun_options
from spawnlab.steps.check_plan import CheckOptions
from spawnlab.steps.debugging import start_logging
from spawnlab.steps.inputs import PathLike
from spawnlab.steps.progress import Interrupted, Observer
from spawnlab.steps.projects import Projects, as_a_check, narrowed_to
from spawnlab.steps.trial import Subject, try_all

_MAX_LISTING = 64 * 1024


@secrets.forgotten_afterwards()
def run(
    names: Sequence[str] = (),
    *,
    cwd: PathLike | None = None,
    tags: Sequence[str] = (),
    include_libraries: bool = False,
    scenarios: PathLike | None = None,
    matrix: PathLike | None = None,
    on: Sequence[str] = (),
    all_environments: bool = False,
    start_methods: Sequence[str] = (),
    jobs: int | None = None,
    timeout: float | None = None,
    shard: tuple[int, int] = (1, 1),
    network: bool = False,
    writable: Sequence[PathLike] = (),
    no_sandbox: bool = False,
    newest: bool = False,
    draft_issues: bool = False,
    out: PathLike | None = None,
    observer: Observer | None = None,
) -> Results:
    """Runs scenarios, as `spawnlab run` does. Each name is `ID` or `ID/VARIANT`.

    The keywords are that command's options, and relative paths start at `cwd`. It prints nothing, and writes a
    report only to `out`. Raises UsageError for bad input, and Interrupted on Ctrl-C.
    """
    start_logging()
    here = inputs.folder(cwd)
    known = inputs.scenarios(scenarios, here)
    variants = planning.select(
        known, inputs.words("names", names), inputs.words("tags", tags), include_libraries
    )
    if newest:
        from spawnlab.steps.newest import unpinned

        variants = unpinned(variants)
    for scenario, variant in variants:
        secrets.learn_from([*variant.command, *variant.packages.requirements])
        secrets.learn_from_folder(scenario.root)
    access = opening.access(here, network, writable, no_sandbox)
    specs = inputs.environments(on, matrix, here, access, all_environments)
    groups = planning.plan(variants, specs, inputs.start_methods(start_methods), shard)
    options = inputs.as_options(
        scenarios=scenarios,
        matrix=matrix,
        timeout=timeout,
        network=network,
        writable=tuple(writable),
        no_sandbox=no_sandbox,
        newest=newest,
    )
    programs = [group for group in groups if not group.scenario.package]
    subjects = [_subject(group, inputs.timeout(timeout), options) for group in programs]
    shared: CheckOptions = {
        "matrix": matrix,
        "network": network,
        "writable": writable,
        "no_sandbox": no_sandbox,
    }
    shared |= {"timeout": timeout} if timeout else {}
    threads = _threads(jobs)
    if out is not None:
        output.prepare(here / out)

    observer = observer or Observer()
    for warning in opening.warning(access, f", for each of {count(len(variants), 'variant')}"):
        observer.note(masker()(warning))
    observer.planned(sum(len(group.methods) for group in groups))
    cells, interrupted = try_all(subjects, observer, threads)
    described = {one.scenario.id: one.scenario for one in groups}.values()
    infos = [_info(scenario, newest) for scenario in described]
    if not interrupted and (releases := [group for group in groups if group.scenario.package]):
        of_releases, interrupted = Projects(here, shared, observer).cells(releases)
        cells += of_releases
    if draft_issues and not interrupted:
        from spawnlab.commands.drafts import with_drafts  # `reduce`, which it calls, calls `run`

        infos, interrupted = with_drafts(infos, described, cells, here, shared, observer)

    status = (
        ExitStatus.INTERRUPTED
        if interrupted
        else _status(cells, on or ([] if all_environments else ["local"]))
    )
    shown = masked(Results((), tuple(infos)))
    results = Results(cells, shown.scenarios, __version__, interrupted, status)
    if out is not None:
        output.write(here / out, _for_files(results, variants))
    if interrupted:
        raise Interrupted(results)
    return results


def _is_shipped(scenario: Scenario) -> bool:
    return scenario.root.resolve().is_relative_to(shipped("scenarios").resolve())


def _for_files(results: Results, variants: Sequence[tuple[Scenario, Variant]]) -> Results:
    """Returns them without the values of the user's own scenarios."""
    withholders = {
        (scenario.id, variant.name): Withholder(scenario.root, variant.source)
        for scenario, variant in variants
        if not _is_shipped(scenario)
    }
    cells = (
        withholders[cell.key[:2]].without_values(cell) if cell.key[:2] in withholders else cell
        for cell in results.cells
    )
    return replace(results, cells=tuple(cells))


def _threads(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise UsageError("jobs must be 1 or more")
    return jobs or cores()


def _subject(group: planning.Group, timeout: float | None, options: Sequence[str]) -> Subject:
    scenario, variant = group.scenario, group.variant
    is_shipped = _is_shipped(scenario)

    def assess(cell: Cell) -> Cell:
        rerun = [
            "spawnlab",
            "run",
            f"{scenario.id}/{variant.name}",
            *options,
            *rerun_options(cell, group.methods),
        ]
        return replace(expectations.held_to(variant, cell), rerun=shlex.join(rerun))

    job = Job(
        variant.command,
        _files(scenario, variant, is_shipped),
        variant.packages,
        timeout=timeout or variant.timeout or scenario.timeout,
        own_packages=own_packages(scenario.root, variant.packages) if variant.packages.requirements else (),
        author=Author.SPAWNLAB if is_shipped else Author.USER,
    )
    unsupported = partial(expectations.why_unsupported, scenario, variant)
    return Subject(scenario.id, variant.name, job, group.spec, group.methods, assess, unsupported)


def _files(scenario: Scenario, variant: Variant, is_shipped: bool) -> Files:
    """A shipped scenario is moved, since in site-packages its code would pass for a dependency's."""
    inline = ((variant.program, variant.source.encode()),) if variant.program and variant.source else ()
    if scenario.copies_root:
        return Files(scenario.root, edits=inline, is_moved=is_shipped)
    names = ((variant.program, variant.program),) if variant.program and not inline else ()
    return Files(scenario.root, names, inline)


def _status(cells: Sequence[Cell], required: Collection[str]) -> ExitStatus:
    verdict = ExitStatus.PROBLEM if any(cell.is_surprise for cell in cells) else ExitStatus.OK
    return harness_status(cells, required) or verdict


def _info(scenario: Scenario, newest: bool) -> ScenarioInfo:
    return ScenarioInfo(
        scenario.id,
        scenario.title,
        scenario.summary,
        scenario.family,
        scenario.tags,
        scenario.references,
        tuple(_listing(scenario, variant, newest) for variant in scenario.variants),
        scenario.library,
        scenario.package,
        narrowed_to(scenario) if scenario.package else (),
    )


def _listing(scenario: Scenario, variant: Variant, newest: bool) -> Listing:
    if scenario.package:
        return Listing(variant.name, as_a_check(scenario))
    # Where the variants differ by a release, the same program would be shown twice with no difference.
    shared = set.intersection(*(set(other.packages.requirements) for other in scenario.variants))
    pins = [line for line in variant.packages.requirements if line not in shared]
    lifted = scenario.library if newest else None
    installs = "".join(f"# with {line}\n" for line in pins if not lifted or package_in(line) != lifted)
    if variant.program:
        try:
            text = variant.source or read_text(scenario.root / variant.program, _MAX_LISTING)
            return Listing(variant.name, installs + text, variant.program)
        except SpawnlabError as error:
            debug.log.debug("listing the command in place of the program: %s", error)
    return Listing(variant.name, installs + shlex.join(variant.command))
