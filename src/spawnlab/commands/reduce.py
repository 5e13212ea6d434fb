"""`reduce`: shrinks the user's own failure to a scenario."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Unpack

from spawnlab.commands.fix import fix
from spawnlab.commands.run import run
from spawnlab.errors import UsageError
from spawnlab.execution.interrupts import ignore_interrupts, one_interrupt
from spawnlab.reducing import scenario
from spawnlab.reducing.finishing import Commands
from spawnlab.reducing.reduction import Reduction, ReductionObserver, reduced
from spawnlab.results import secrets
from spawnlab.steps import inputs, output
from spawnlab.steps.check_plan import CheckOptions, Plan, plan_check
from spawnlab.steps.debugging import start_logging
from spawnlab.steps.inputs import PathLike


@secrets.forgotten_afterwards()
def reduce(
    command: Sequence[PathLike] | None = None,
    *,
    cwd: PathLike | None = None,
    out: PathLike | None = None,
    observer: ReductionObserver | None = None,
    **options: Unpack[CheckOptions],
) -> Reduction:
    """Shrinks a failure to a scenario, as `spawnlab reduce` does. The other keywords are `check`'s.

    It prints nothing, and writes `reduced` only into `out`. On Ctrl-C it returns the best so far.
    """
    start_logging()
    here, observer = inputs.folder(cwd), observer or ReductionObserver()
    plan = plan_check(command, here, options, observer).for_variants()
    if any(setup.command[0].endswith(".ipynb") for setup in plan.jobs):
        raise UsageError("reduce takes a script or tests; export the notebook as a script first")
    folder = here / (out or ".spawnlab") / scenario.NAME
    if out is not None:
        output.prepare_for(folder.parent, ())
        scenario.refuse_a_users_folder(folder)
    plan.warn(observer, ", and then hundreds of variants, from which a safety check may have been taken out")
    with one_interrupt(), ExitStack() as stack:
        try:
            done = reduced(plan, _commands(plan, here, options), folder, stack, observer)
        finally:
            ignore_interrupts()
        if done.reproduction and out is not None:
            scenario.publish(done.reproduction.files, folder)
        return done


def _commands(plan: Plan, here: Path, options: CheckOptions) -> Commands:
    matrix = options.get("matrix")
    shared = {
        "matrix": matrix and (here / matrix).absolute(),
        "network": any(setup.spec.access.network for setup in plan.jobs),
        "writable": plan.access.writable,
        "no_sandbox": plan.access.no_sandbox,
    }
    return Commands(partial(run, cwd=here, **shared), partial(fix, **shared))  # type: ignore[arg-type]
