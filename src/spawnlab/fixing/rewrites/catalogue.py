"""Which codemods may mend which finding, the smallest change first."""

from __future__ import annotations

import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import libcst as cst

from spawnlab.debug import log
from spawnlab.fixing.rewrites import (
    arguments,
    by_name,
    closures,
    contexts,
    forked_state,
    hoisting,
    library_state,
    lost_attributes,
    lost_state,
    main_guard,
    managers,
    object_state,
    private_methods,
    process_settings,
    static_methods,
    syntax,
)
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.sources import Sources

Codemod = Callable[[Problem, Sources], Iterator[Repair]]

_FOR_A_CULPRIT: tuple[Codemod, ...] = (
    by_name.wrap_properly,
    closures.lift_function,
    hoisting.hoist_local_class,
    static_methods.without_self,
    object_state.leave_out,
    arguments.make_in_child,
)
_BY_SIGNATURE: dict[str, tuple[Codemod, ...]] = {
    "missing-main-guard": (managers.start_later, main_guard.add_guard),
    "import-side-effect": (main_guard.add_guard,),
    "main-not-importable": (hoisting.hoist_missing,),
    "state-not-inherited": (
        hoisting.hoist_missing,
        library_state.register_at_import,
        library_state.repeat_setters,
        lost_state.hand_over,
        process_settings.hand_settings_over,
        by_name.keep_identity,
    ),
    "attribute-lost-in-pickle": (lost_attributes.send_along,),
    "stale-forkserver": (process_settings.hand_settings_over,),
    "unpickle-failed": (private_methods.unmangle, object_state.stop_recursion),
    "duplicated-random-state": (forked_state.seed_anew,),
    "shared-after-fork": (forked_state.make_own,),
    "thread-lost-in-fork": (forked_state.make_own,),
    "deadlock": (forked_state.make_own,),
}


def repairs_for(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """Each is only a candidate, until a check has shown what it does."""
    codemods = _FOR_A_CULPRIT if problem.culprit else _BY_SIGNATURE.get(problem.finding.signature, ())
    return _made_by((*codemods, contexts.ask_for_spawn) if problem.is_forks else codemods, problem, sources)


def stopgaps_for(problem: Problem, sources: Sources) -> Iterator[Repair]:
    return _made_by(() if problem.is_forks else (contexts.pin_fork,), problem, sources)


def _made_by(codemods: Sequence[Codemod], problem: Problem, sources: Sources) -> Iterator[Repair]:
    seen = set()
    for codemod in codemods:
        try:
            for repair in codemod(problem, sources):
                if (repair.file, repair.data) not in seen and _is_sound(repair, sources):
                    seen.add((repair.file, repair.data))
                    yield repair
        except Exception as error:  # a bug in one codemod must not cost the diagnosis, nor the other codemods
            log.debug("%s", traceback.format_exc())
            sources.obstacles[codemod.__name__] = f"spawnlab itself failed in {codemod.__name__}: {error!r}"


def _is_sound(repair: Repair, sources: Sources) -> bool:
    """It changes something, it compiles, and every assertion is as it was."""
    source = sources.get(repair.file)
    if source is None or source.module.bytes == repair.data:
        return False
    # The original may be for a later Python than this one.
    if not _compiles(repair.data) and _compiles(source.module.bytes):
        return False
    return _assertions(cst.parse_module(repair.data)) == _assertions(source.module)


def _compiles(data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "<source>", "exec", dont_inherit=True)
    except SyntaxError as error:
        log.debug("a version of the file does not compile: %s", error)
        return False
    return True


def _assertions(module: cst.Module) -> Counter[str]:
    def is_assertion(node: cst.CSTNode) -> bool:
        called = syntax.last_name(node) if isinstance(node, cst.Call) else ""
        return isinstance(node, cst.Assert) or called.startswith("assert") or called == "raises"

    return Counter("".join(syntax.text(node).split()) for node in syntax.walk(module) if is_assertion(node))
