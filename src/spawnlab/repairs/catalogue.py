"""Which codemods may mend which finding, the smallest change first."""

from __future__ import annotations

import ast
import warnings
from collections import Counter
from collections.abc import Callable, Iterator

from spawnlab.debug import log
from spawnlab.repairs import (
    arguments,
    closures,
    forked_state,
    hoisting,
    lost_state,
    main_guard,
    object_state,
    private_methods,
    process_settings,
)
from spawnlab.repairs.problems import Problem, Repair
from spawnlab.repairs.sources import Sources

Codemod = Callable[[Problem, Sources], Iterator[Repair]]

_FOR_A_CULPRIT: tuple[Codemod, ...] = (
    closures.lift_function,
    hoisting.hoist_local_class,
    object_state.leave_out,
    arguments.make_in_child,
)
_BY_SIGNATURE: dict[str, tuple[Codemod, ...]] = {
    "missing-main-guard": (main_guard.add_guard,),
    "import-side-effect": (main_guard.add_guard,),
    "main-not-importable": (hoisting.hoist_missing,),
    "state-not-inherited": (
        hoisting.hoist_missing,
        lost_state.hand_over,
        process_settings.hand_settings_over,
    ),
    "stale-forkserver": (process_settings.hand_settings_over,),
    "unpickle-failed": (private_methods.unmangle, object_state.stop_recursion),
    "duplicated-random-state": (forked_state.seed_anew,),
    "shared-after-fork": (forked_state.make_own,),
    "thread-lost-in-fork": (forked_state.make_own,),
    "deadlock": (forked_state.make_own,),
}


def repairs_for(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """Each is only a candidate, until a check has shown what it does."""
    seen = set()
    for codemod in _FOR_A_CULPRIT if problem.culprit else _BY_SIGNATURE.get(problem.finding.signature, ()):
        for repair in codemod(problem, sources):
            if (repair.file, repair.data) not in seen and _is_sound(repair, sources):
                seen.add((repair.file, repair.data))
                yield repair


def _is_sound(repair: Repair, sources: Sources) -> bool:
    """It changes something, it compiles, and every assertion is as it was."""
    source = sources.get(repair.file)
    old = source.module.bytes if source else repair.data
    before, after = _assertions(old), _assertions(repair.data)
    return old != repair.data and after == before


def _assertions(data: bytes) -> Counter[str] | None:
    """None if it does not compile, which the original need not either: it may be for a later Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(data)
            compile(tree, "<patched>", "exec", dont_inherit=True)
    except SyntaxError as error:
        log.debug("a version of the file does not compile: %s", error)
        return None
    return Counter(ast.dump(node) for node in ast.walk(tree) if _is_assertion(node))


def _is_assertion(node: ast.AST) -> bool:
    called = getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""
    return isinstance(node, ast.Assert) or called.startswith("assert") or called == "raises"
