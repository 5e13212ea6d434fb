"""The globals that a child's code reads, and that a fresh child would not have as its parent has them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import libcst as cst

from spawnlab.fixing.rewrites import flow, syntax
from spawnlab.fixing.rewrites.child_code import (
    Code,
    Global,
    calls_of,
    definitions_behind,
    given_as,
    global_named,
)
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.project.layout import supports_tests

SHARED = re.compile(
    r"multiprocessing\.(\w+\.)?((Raw)?(Value|Array)|R?Lock|\w*Semaphore|Condition|Barrier|Event|\w*Queue)"
)
_CHANGES = re.compile(
    r"append(left)?|extend|insert|add|update|setdefault|pop(item)?|remove|discard|clear|sort|seed"
)


def lacked(
    sources: Sources, site: Source, work: Sequence[Code], first: cst.CSTNode | None
) -> dict[Global, Code]:
    """Returns each with a place that reads it. `first` is the function that every child runs before its work.

    One is lacked if code that the parent may run changes it, or its import makes a lock or a queue, unless
    `first` assigns it anyway.
    """
    code = definitions_behind(sources, work)
    only_childs = list(
        set(code) - set(definitions_behind(sources, list(_called_from_outside(sources, code))))
    )
    assigned = list(_always_assigned(site, first))
    found: dict[Global, Code] = {}
    for variable, place in _read_by(sources, code).items():
        changes = [
            node
            for file, node in _changes(sources, variable)
            if not any(_is_the_same_attribute(variable, node, one) for one in assigned)
            and (file is site or not supports_tests(file.name))
            and not _is_in(only_childs, file, node)
        ]
        if (changes or is_shared(variable)) and all(
            global_named(sources, site, one) != variable for one in assigned
        ):
            attributes = [_attribute_of(variable, node) for node in changes]
            named = tuple(dict.fromkeys(attributes)) if all(attributes) else ()
            found[Global(variable.home, variable.name, named)] = place
    return found


def is_shared(variable: Global) -> bool:
    """A fresh child's import makes it a lock or a queue of its own."""
    made = [variable.home.assigned(one) for one in variable.home.bindings_of(variable.name)]
    return any(isinstance(one, cst.Call) and SHARED.fullmatch(variable.home.dotted(one.func)) for one in made)


def names_for(sources: Sources, variable: Global) -> list[Global]:
    """Returns each module's name for it that a function reads, since `from` makes a name of its own."""
    origin = next(
        filter(
            None, (global_named(sources, variable.home, one) for one in variable.home.uses(variable.name))
        ),
        variable,
    )
    names = {variable.home: variable}
    for file, node in _uses(sources, origin):
        if isinstance(file.owner(node), cst.FunctionDef):
            home = file if isinstance(node, cst.Name) else origin.home
            names.setdefault(home, Global(home, variable.name))
    return list(names.values())


def _read_by(sources: Sources, code: Sequence[Code]) -> dict[Global, Code]:
    read: dict[Global, Code] = {}
    for file, definition in code:
        for node in syntax.walk(definition):
            if variable := global_named(sources, file, node):
                read.setdefault(variable, (file, node))
    return read


def _called_from_outside(sources: Sources, code: Sequence[Code]) -> Iterator[Code]:
    for source, function in code:
        calls = calls_of(sources, source, function) if isinstance(function, cst.FunctionDef) else ()
        if any(not (_is_in(code, file, call) or file.runs_at_import(call)) for file, call in calls):
            yield source, function


def _always_assigned(source: Source, function: cst.CSTNode | None, depth: int = 3) -> Iterator[cst.CSTNode]:
    """Yields the targets at the top level of a function, and of those that it calls there."""
    for part in map(
        syntax.only_part, syntax.body_of(function) if isinstance(function, cst.FunctionDef) and depth else ()
    ):
        if isinstance(part, cst.Assign):
            yield from (one.target for one in part.targets if syntax.is_path(one.target))
        elif isinstance(part, cst.Expr) and isinstance(part.value, cst.Call):
            yield from _always_assigned(source, source.definition(part.value.func), depth - 1)


def _uses(sources: Sources, variable: Global) -> Iterator[Code]:
    for file in sources.mentioning(variable.name):
        for node in (*file.all(cst.Name), *file.all(cst.Attribute)):
            if syntax.last_name(node) == variable.name and global_named(sources, file, node) == variable:
                yield file, node


def _changes(sources: Sources, variable: Global) -> Iterator[Code]:
    """Yields what is assigned or changed of it after the import, also by an own function that it is passed to."""
    for file, node in _uses(sources, variable):
        is_bound = isinstance(node, cst.Name) and node in file.bindings(node)
        changed = (
            node if is_bound or _is_changed_by_a_callee(sources, file, node) else _changed_part(file, node)
        )
        if changed and not file.runs_at_import(node):
            yield file, changed


def _changed_part(file: Source, node: cst.CSTNode) -> cst.CSTNode | None:
    whole = node
    while isinstance(above := file.parent(whole), cst.Attribute | cst.Subscript) and above.value is whole:
        whole = above
    is_called = isinstance(above, cst.Call) and above.func is whole and whole is not node
    is_changed = (is_called and _CHANGES.fullmatch(syntax.last_name(whole))) or flow.is_assigned(file, whole)
    return whole if is_changed else None


def _is_changed_by_a_callee(sources: Sources, file: Source, node: cst.CSTNode) -> bool:
    call = file.parent(file.parent(node))
    callee = global_named(sources, file, call.func) if isinstance(call, cst.Call) else None
    if not (callee and isinstance(call, cst.Call)):
        return False
    home = callee.home
    return any(
        _changed_part(home, use) not in (None, use)
        for function in home.bindings_of(callee.name)
        if isinstance(function, cst.FunctionDef)
        for parameter in syntax.parameters(function)
        if given_as(home, parameter, call) is node
        for use in home.uses(parameter.name.value, function)
    )


def _is_the_same_attribute(variable: Global, changed: cst.CSTNode, target: cst.CSTNode) -> bool:
    attribute = _attribute_of(variable, changed)
    return bool(attribute) and f".{syntax.text(target)}".endswith(f".{variable.name}.{attribute}")


def _attribute_of(variable: Global, changed: cst.CSTNode) -> str:
    found = re.search(rf"\b{variable.name}\.(\w+)", syntax.text(changed))
    return found[1] if found and not _CHANGES.fullmatch(found[1]) else ""


def _is_in(code: Sequence[Code], file: Source, node: cst.CSTNode) -> bool:
    return any(other is file and file.is_inside(node, definition) for other, definition in code)
