"""What holds on every path through a function: that a variable has a value, and that it keeps it."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.hand_offs import HandOff, holders
from spawnlab.fixing.rewrites.source import Source

_STARTS = ("start", "submit", "map", "run_in_executor")
_LOOPS = (cst.For, cst.While, cst.BaseComp)


def can_be_taken(source: Source, value: str, site: cst.CSTNode, hand_off: HandOff | None) -> bool:
    """Returns whether a variable or an attribute, read at `site`, is what a forked child would have read later."""
    name = value.partition(".")[0]
    if not is_surely_bound(source, name, site):
        return source.refuse(site, f"{name} may have no value yet")
    changes = [
        *source.bindings_of(name, site),
        *(one for one in source.all(cst.Attribute) if is_assigned(source, one) and _is_part(one, value)),
    ]
    changes = [one for one in changes if not isinstance(source.parent(one), cst.CompFor)]
    late = _change_before_the_start(source, changes, site, hand_off)
    return late is None or source.refuse(late, f"{value} may be assigned again before the child starts")


def is_assigned(source: Source, node: cst.CSTNode) -> bool:
    above = source.parent(node)
    if isinstance(above, cst.Element | cst.StarredElement | cst.Tuple | cst.List):
        return is_assigned(source, above)
    is_a_target = isinstance(above, cst.AssignTarget | cst.AugAssign | cst.AnnAssign | cst.For | cst.Del)
    return is_a_target and getattr(above, "target", None) is node


def is_surely_bound(source: Source, name: str, site: cst.CSTNode) -> bool:
    home, bindings = source.home(name, site), source.bindings_of(name, site)
    if any(source.enclosing(one, cst.Del) and is_assigned(source, one) for one in source.uses(name, home)):
        return False
    if isinstance(home, cst.BaseComp) or any(isinstance(one, cst.Param) for one in bindings):
        return True
    return (home is None and source.is_importable(name)) or always_precedes(source, bindings, home, site)


def always_precedes(
    source: Source,
    bindings: Sequence[cst.CSTNode],
    home: cst.CSTNode | None,
    site: cst.CSTNode,
    callers: Sequence[cst.CSTNode] = (),
) -> bool:
    """Returns whether one of these bindings, of a variable of `home`, is on every path to the site."""
    for inner, outer in zip((site, *source.ancestors(site)), source.ancestors(site), strict=False):
        if isinstance(outer, cst.IndentedBlock | cst.Module):
            if any(_assigns(source, one, bindings) for one in outer.body[: outer.body.index(inner)]):
                return True
        elif outer is home or outer in callers:
            return outer in callers
        elif isinstance(outer, cst.FunctionDef) and home is None:
            calls = _references(source, outer)
            return bool(calls) and all(
                always_precedes(source, bindings, None, one, (*callers, outer)) for one in calls
            )
        elif inner is getattr(outer, "body", None) and _header_assigns(source, outer, bindings):
            return True
    return False


def _header_assigns(source: Source, block: cst.CSTNode, bindings: Sequence[cst.CSTNode]) -> bool:
    return any(source.statement(one) is source.statement(block) for one in bindings)


def _assigns(source: Source, node: cst.CSTNode | None, bindings: Sequence[cst.CSTNode]) -> bool:
    """Returns whether no path leads past it without one of the bindings."""
    if isinstance(node, cst.IndentedBlock):
        return any(_assigns(source, one, bindings) for one in node.body)
    if isinstance(node, cst.If):
        return _assigns(source, node.body, bindings) and _assigns(source, node.orelse, bindings)
    if isinstance(node, cst.Try):
        tried = _assigns(source, node.body, bindings) or _assigns(source, node.orelse, bindings)
        return tried and all(_assigns(source, one.body, bindings) for one in node.handlers)
    if isinstance(node, cst.With | cst.Else):
        is_named = isinstance(node, cst.With) and _header_assigns(source, node, bindings)
        return is_named or _assigns(source, node.body, bindings)
    if not isinstance(node, cst.SimpleStatementLine | cst.SimpleStatementSuite):
        return node in bindings
    first = node.body[0]
    call = first.value if isinstance(first, cst.Expr | cst.Assign) else None
    if isinstance(first, cst.Raise | cst.Return | cst.Continue | cst.Break):
        return True
    if isinstance(call, cst.Call) and _exits(source, call):
        return True
    called = source.definition(call.func) if isinstance(call, cst.Call) else None
    if isinstance(called, cst.FunctionDef) and any(source.owner(one) is called for one in bindings):
        for statement in syntax.body_of(called):
            if any(isinstance(part, cst.Return) for part in syntax.walk(statement)):
                break
            if any(source.statement(one) is statement for one in bindings):
                return isinstance(statement, cst.SimpleStatementLine)
    is_only_declared = isinstance(first, cst.AnnAssign) and first.value is None
    return not is_only_declared and any(source.is_inside(one, node) for one in bindings)


def _exits(source: Source, call: cst.Call) -> bool:
    root = syntax.root_name(call)
    made = [syntax.last_name(source.assigned(one)) for one in source.bindings(root)] if root else []
    is_a_parsers = syntax.last_name(call) in ("error", "exit") and made == ["ArgumentParser"]
    return is_a_parsers or source.dotted(call.func) in ("sys.exit", "exit")


def _references(source: Source, function: cst.FunctionDef) -> list[cst.CSTNode]:
    """Returns where this file names it. A constructor, and a process's `run`, go by its class's name."""
    owner, name = source.owner(function), function.name.value
    if not isinstance(owner, cst.ClassDef):
        return list(source.uses(name, source.home(name, function)))
    if name in ("__init__", "run"):
        return list(source.uses(owner.name.value))
    return [one for one in source.all(cst.Attribute) if one.attr.value == name]


def _is_part(target: cst.Attribute, value: str) -> bool:
    return f"{value}.".startswith(f"{syntax.text(target)}.")


def _change_before_the_start(
    source: Source,
    changes: Sequence[cst.CSTNode],
    site: cst.CSTNode,
    hand_off: HandOff | None,
    callers: Sequence[cst.CSTNode] = (),
) -> cst.CSTNode | None:
    """A Pool forks when it is made, a Process when it is started, and an executor for its first task."""
    if hand_off and hand_off.starts_at_once:
        return None
    owner, start = source.owner(site), _start_after(source, site, hand_off)
    loops = [
        one for one in source.ancestors(site) if isinstance(one, _LOOPS) and source.is_inside(one, owner)
    ]
    repeated = [loop for loop in loops if not (start and source.is_inside(start, loop))]
    # What is not known to go to one child may be called by anything, at any time.
    end = source.end(start) if start and hand_off else source.end(owner)
    for node in _leading_to(source, changes, owner):
        is_between = source.end(site) <= source.start(node) < end
        if source.owner(node) is owner and (
            is_between or any(source.is_inside(node, one) for one in repeated)
        ):
            return node
    if start or not isinstance(owner, cst.FunctionDef) or owner in callers:
        return None
    outside = [one for one in changes if source.owner(one) is not owner]
    later = (
        _change_before_the_start(source, outside, one, hand_off, (*callers, owner))
        for one in _references(source, owner)
    )
    return next(filter(None, later), None)


def _leading_to(source: Source, changes: Sequence[cst.CSTNode], owner: cst.CSTNode) -> list[cst.CSTNode]:
    """Returns the changes, and the calls of the other functions that make one, and so on."""
    found = [one for one in changes if not isinstance(one, cst.Param)]
    for node in found:
        function = source.owner(node)
        is_local = (
            isinstance(node, cst.Name) and node in changes and source.home(node.value, node) is function
        )
        if isinstance(function, cst.FunctionDef) and function is not owner and not is_local:
            calls = [one for one in _references(source, function) if isinstance(source.parent(one), cst.Call)]
            found.extend(one for one in calls if one not in found)
    return found


def _start_after(source: Source, site: cst.CSTNode, hand_off: HandOff | None) -> cst.CSTNode | None:
    """Returns the call, or the loop around it, by whose end the child has started on every path."""
    if hand_off and hand_off.replaces_workers:
        return None
    starts = [
        call
        for call in source.all(cst.Call)
        if isinstance(call.func, cst.Attribute)
        and call.func.attr.value in _STARTS
        and source.owner(call) is source.owner(site)
        and source.end(call) >= source.end(site)
    ]
    for call in starts:
        around = [one for one in source.ancestors(call) if not source.is_inside(site, one)]
        loops = [one for one in around if isinstance(one, cst.For | cst.While | cst.BaseComp)]
        named = syntax.words_in(call.func).union(
            *(syntax.words_in(one.iter) for one in loops if isinstance(one, cst.For))
        )
        is_its_own = source.is_inside(site, call.func) or named & _kept_in(source, site)
        # A loop over processes starts each of them. A loop that gives an executor its tasks may give none.
        may_be_skipped = any(isinstance(one, cst.If) for one in around) or (
            loops and hand_off and hand_off.is_pool
        )
        if (is_its_own and not may_be_skipped) or call is starts[-1]:
            return loops[-1] if loops else call
    return None


def _kept_in(source: Source, site: cst.CSTNode) -> set[str]:
    """Returns the names of what holds the result: a variable, or a list that it is put in."""
    part = syntax.only_part(source.statement(site))
    if isinstance(part, cst.Assign):
        return {syntax.last_name(one.target) for one in part.targets}
    call = part.value if isinstance(part, cst.Expr) else None
    if (
        isinstance(call, cst.Call)
        and isinstance(call.func, cst.Attribute)
        and call.func.attr.value == "append"
    ):
        return {syntax.last_name(call.func.value)}
    return holders(source, site)
