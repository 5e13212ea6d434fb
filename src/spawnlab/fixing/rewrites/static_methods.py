"""Keeps a method that is a child's target from dragging its object along, such as a whole TestCase."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from spawnlab.fixing.rewrites import flow, syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.hand_offs import HandOff, hand_offs_behind, run_by
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.sources import Sources


def without_self(problem: Problem, sources: Sources) -> Iterator[Repair]:
    for hand_off in hand_offs_behind(problem, sources)[:1]:
        source, target = hand_off.source, hand_off.function
        kind = source.enclosing(hand_off.call, cst.ClassDef)
        if kind and isinstance(target, cst.Attribute) and syntax.text(target.value) == "self":
            for method in syntax.body_of(kind):
                if isinstance(method, cst.FunctionDef) and method.name.value == target.attr.value:
                    yield from filter(None, [_as_static(hand_off, kind, method, sources)])


def _as_static(
    hand_off: HandOff, kind: cst.ClassDef, method: cst.FunctionDef, sources: Sources
) -> Repair | None:
    """It is passed the attributes that it reads."""
    source, name, edit = hand_off.source, method.name.value, Edit(hand_off.source)
    reads = [source.parent(one) for one in source.uses("self", method)]
    attributes = list(dict.fromkeys(map(syntax.last_name, reads)))
    users = [run_by(source, one) for one in source.all(cst.Attribute) if one.attr.value == name]
    parameters = syntax.parameters(method)
    if (
        method.decorators
        or [one.name.value for one in parameters[:1]] != ["self"]
        or method.params.posonly_params
    ):
        return None
    for read in reads:
        above = source.parent(read)
        is_called = isinstance(above, cst.Call) and above.func is read
        if not isinstance(read, cst.Attribute) or is_called or flow.is_assigned(source, read):
            return source.refuse(read, f"{name} needs its object, and not only values of it") or None
        if not _is_always_set(kind, read.attr.value):
            return source.refuse(read, f"{syntax.text(read)} may have no value yet") or None
    if "super" in syntax.words_in(method) or (
        attributes and not (all(users) and sources.is_internal(source, name))
    ):
        return source.refuse(method, f"other code may call {name}") or None
    namesakes = [one for one in source.all(cst.FunctionDef) if one.name.value == name and one is not method]
    if attributes and namesakes:
        return source.refuse(namesakes[0], f"this {name} may override the one that would change") or None
    values = [f"self.{one}" for one in attributes]
    for user in filter(None, users):
        if not all(flow.can_be_taken(source, value, user.call, user) for value in values):
            return None
        user.rewrite(edit, first=values)
    taken = {one.value for one in source.variables(method)} | {one.name.value for one in parameters}
    names = {one: source.unused(one.lstrip("_"), taken | set(attributes) - {one}) for one in attributes}
    for read in reads:
        edit.replace(read, names[syntax.last_name(read)])

    def static(old: cst.FunctionDef) -> cst.FunctionDef:
        new = old.with_deep_changes(old.params, params=old.params.params[1:])
        return syntax.with_parameters(new, list(names.values())).with_changes(
            decorators=[cst.Decorator(cst.Name("staticmethod"))]
        )

    edit.change(method, static)
    passed = f", and pass it {', '.join(values)}" if values else ""
    return edit.repair(f"make {kind.name.value}.{name} a static method{passed}")


def _is_always_set(kind: cst.ClassDef, attribute: str) -> bool:
    """Returns whether the class's own body, its constructor or its set-up assigns it on every path."""
    methods = [one for one in syntax.body_of(kind) if isinstance(one, cst.FunctionDef)]
    early = [one for one in methods if one.name.value in ("__init__", "setUp", "setUpClass", "setup_method")]
    blocks: list[cst.ClassDef | cst.FunctionDef] = [kind, *early]
    lines = [syntax.only_part(line) for block in blocks for line in syntax.body_of(block)]
    targets = [one.target for line in lines if isinstance(line, cst.Assign) for one in line.targets]
    return attribute in map(syntax.last_name, targets)
