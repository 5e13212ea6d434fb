"""Passes what an argument is made from, and lets the child make it: a generator, a lock, a file or a connection."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.hand_offs import HandOff, hand_offs_behind
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.resources import Resource, resource
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources

_POSITION = re.compile(r"\w+\.(?:_args|initargs)\[(\d+)\]")


def make_in_child(problem: Problem, sources: Sources) -> Iterator[Repair]:
    position = _POSITION.match(problem.culprit.path) if problem.culprit else None
    for hand_off in hand_offs_behind(problem, sources)[:3] if position else ():
        given = hand_off.listed_arguments or []
        if (
            position
            and hand_off.function
            and int(position[1]) < len(given)
            and not hand_off.argument("kwargs")
        ):
            yield from filter(None, [_made_in_child(hand_off, given, int(position[1]), sources)])


def _made_in_child(
    hand_off: HandOff, given: list[cst.BaseExpression], index: int, sources: Sources
) -> Repair | None:
    source, argument, function = hand_off.source, given[index], hand_off.function
    edit, made = Edit(source), _origin(source, argument)
    found = resource(source, sources, made)
    if not (found and made and function and syntax.is_path(function)):
        return (
            source.refuse(argument, f"it is not known that {syntax.text(argument)} can be made a second time")
            or None
        )
    if made is not argument and not _can_be_made_later(edit, argument, made, found, hand_off):
        return None
    names = _parameter_names(source, function, given)
    # The new function's parameters, and the parent's expression for each.
    values = {use.value: use.value for node in (function, made) for use in source.captured(node)}
    for number, value in enumerate(given):
        if number == index or values.get(names[number]) != syntax.text(value):
            used = {one.value for node in (function, made) for one in source.variables(node)}
            names[number] = source.unused(names[number], {*values, *used, *names[:number]})
        values.update({names[number]: syntax.text(value)} if number != index else {})
    name, making = names[index], syntax.text(found.again)
    if isinstance(found.again, cst.GeneratorExp) and not found.again.lpar:
        making = f"({making})"
    call = f"{syntax.text(function)}({', '.join(names)})"
    is_closed = found.kind == "file" and not hand_off.is_pool  # an initializer keeps its file
    body = f"with {making} as {name}:\n    {call}" if is_closed else f"{name} = {making}\n{call}"
    new = source.helper_name(hand_off.wrapper_name)
    edit.define(hand_off.call, syntax.function(f"{new}({', '.join(values)})", syntax.statements(body)))
    hand_off.rewrite(edit, new, list(values.values()), replaces_all=True)
    return edit.repair(f"let the child make {name} itself, in {new}", found.caveat(name))


def _origin(source: Source, argument: cst.BaseExpression) -> cst.BaseExpression | None:
    """The expression that made it."""
    if not isinstance(argument, cst.Name):
        return argument
    bindings = [one for one in source.bindings(argument) if source.start(one) < source.start(argument)]
    if len(bindings) != 1:
        return None
    item = source.enclosing(bindings[0], cst.WithItem)
    return item.item if item else source.assigned(bindings[0])


def _can_be_made_later(
    edit: Edit, variable: cst.BaseExpression, made: cst.BaseExpression, found: Resource, hand_off: HandOff
) -> bool:
    """The parent's own is no longer made if nothing else uses it."""
    source, name = edit.source, syntax.text(variable)
    for use in source.captured(made):
        is_reassigned = any(
            source.start(one) > source.start(made)
            for one in source.bindings(use)
            if not source.is_inside(one, made)
        )
        if is_reassigned or source.home(use.value, use) is not source.home(use.value, variable):
            return False
    uses = [one for one in source.uses(name, source.home(name, variable)) if one not in source.bindings(one)]
    earlier = [one for one in uses if source.start(one) < source.start(hand_off.call)]
    if found.kind == "generator" and uses != [variable]:
        return source.refuse(variable, f"the parent may have taken items from {name}")
    if found.is_read and earlier:
        return False
    statement = source.statement(made)
    if uses == [variable] and found.kind in ("generator", "lock") and syntax.only_part(statement):
        edit.remove(statement)
    return True


def _parameter_names(
    source: Source, function: cst.BaseExpression, given: list[cst.BaseExpression]
) -> list[str]:
    """Those that the target has for them, or else those that the parent has."""
    own = source.definition(function)
    declared = [one.name.value for one in syntax.parameters(own)] if isinstance(own, cst.FunctionDef) else []
    spelt = [syntax.snake_case(syntax.last_name(one)) or "argument" for one in given]
    return [*declared, *spelt[len(declared) :]][: len(given)]
