"""The own code that a child may run, on any path. Where the source leaves it open, it errs towards more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.hand_offs import HandOff, holders
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources

Code = tuple[Source, cst.CSTNode]

_GIVE_A_TASK = (
    *("apply", "apply_async", "map", "map_async", "starmap", "starmap_async", "imap", "imap_unordered"),
    *("submit", "run_in_executor"),
)


@dataclass(frozen=True)
class Global:
    home: Source
    name: str
    attributes: tuple[str, ...] = ()  # those of it that differ, if only attributes do


def work_of(hand_off: HandOff, sources: Sources) -> list[Code]:
    """Returns the expressions that name what its children run."""
    source = hand_off.source
    found: list[Code] = [(source, hand_off.function)] if hand_off.function else []
    if not hand_off.is_pool:
        return found
    is_kept = _stays_in_its_function(hand_off)
    giving = (file for word in _GIVE_A_TASK for file in sources.mentioning(word))
    for file in [source] if is_kept else dict.fromkeys([source, *giving]):
        for call in file.all(cst.Call):
            name = call.func.attr.value if isinstance(call.func, cst.Attribute) else ""
            if name in _GIVE_A_TASK and (not is_kept or file.owner(call) is file.owner(hand_off.call)):
                tasks = call.args[1:2] if name == "run_in_executor" else call.args[:1]
                found += [(file, task.value) for task in tasks]
    return found


def definitions_behind(sources: Sources, named: Sequence[Code]) -> list[Code]:
    """Returns the functions that these nodes name, those that they name in turn, and so on."""
    found = dict.fromkeys(named)
    files: list[Source] = []
    # A file that joins later may have a method that earlier code names.
    while files != (files := list(dict.fromkeys(file for file, _ in found))):
        pending = list(found)
        for file, node in pending:
            new = [one for one in dict.fromkeys(_named_in(sources, file, node, files)) if one not in found]
            found |= dict.fromkeys(new)
            pending += new
    return [(file, node) for file, node in found if isinstance(node, cst.FunctionDef | cst.Lambda)]


def global_named(sources: Sources, file: Source, node: cst.CSTNode) -> Global | None:
    """Returns the own global that a name stands for, or an attribute of an own module."""
    root = syntax.root_name(node) if syntax.is_path(node) else None
    if not (root and file.is_variable(root)):
        return None
    bindings = file.bindings(root)
    if not any(isinstance(one, cst.Import | cst.ImportFrom) for one in bindings):
        is_a_global = node is root and bindings and not file.home(root.value, root)
        return Global(file, root.value) if is_a_global else None
    module, _, name = sources.absolute(file, file.dotted(node)).rpartition(".")
    home = sources.module(module, file) if module else None
    return Global(home, name) if home and home.bindings_of(name) else None


def calls_of(
    sources: Sources, source: Source, function: cst.FunctionDef
) -> Iterator[tuple[Source, cst.Call]]:
    """Yields every call by its name, or by its class's if it is a constructor."""
    owner = source.owner(function)
    name = (
        owner if isinstance(owner, cst.ClassDef) and function.name.value == "__init__" else function
    ).name.value
    for file in sources.mentioning(name):
        yield from ((file, call) for call in file.all(cst.Call) if syntax.last_name(call) == name)


def given_as(source: Source, parameter: cst.Param, call: cst.Call) -> cst.BaseExpression | None:
    function = source.enclosing(parameter, cst.FunctionDef)
    names = [one.name.value for one in syntax.parameters(function)] if function else []
    names = names[1:] if names[:1] in (["self"], ["cls"]) else names
    name = parameter.name.value
    return syntax.argument(call, name, names.index(name) if name in names else -1)


def _stays_in_its_function(hand_off: HandOff) -> bool:
    """Returns whether the pool is in a variable of which only methods are used."""
    source, site = hand_off.source, hand_off.call
    uses = [one for name in holders(source, site) for one in source.uses(name, source.home(name, site))]
    return bool(uses) and all(
        source.owner(one) is source.owner(site)
        and (one in source.bindings(one) or isinstance(source.parent(one), cst.Attribute))
        for one in uses
    )


def _named_in(sources: Sources, file: Source, node: cst.CSTNode, files: Sequence[Source]) -> Iterator[Code]:
    if isinstance(node, cst.ClassDef):
        yield from _called_unseen(file, node)
        return
    for part in syntax.walk(node):
        if variable := global_named(sources, file, part):
            yield from _values(sources, variable.home, variable.home.bindings_of(variable.name))
        elif isinstance(part, cst.Name) and file.is_variable(part):
            yield from _values(
                sources, file, [one for one in file.bindings(part) if not file.is_inside(one, node)]
            )
        elif isinstance(part, cst.Attribute):
            # What an object is cannot be known, so this may be any method or attribute of that name.
            for other in files:
                named = [one for one in other.all(cst.FunctionDef) if one.name.value == part.attr.value]
                yield from ((other, one) for one in named if isinstance(other.owner(one), cst.ClassDef))
            same = [one for one in file.all(cst.Attribute) if one.attr.value == part.attr.value]
            yield from _values(sources, file, same)


def _called_unseen(file: Source, kind: cst.ClassDef) -> Iterator[Code]:
    """Yields its bases, and the methods that Python or a library's base class may call without naming them."""
    yield from ((file, base.value) for base in kind.bases)
    has_a_foreign_base = any(not file.definition(base.value) for base in kind.bases)
    for method in syntax.body_of(kind):
        if isinstance(method, cst.FunctionDef) and (has_a_foreign_base or method.name.value.startswith("__")):
            yield file, method


def _values(sources: Sources, source: Source, bindings: Sequence[cst.CSTNode]) -> Iterator[Code]:
    """Yields what may hold code: definitions, what callers pass, and values but those that a function returned."""
    for binding in bindings:
        function, value = source.enclosing(binding, cst.FunctionDef), source.assigned(binding)
        if isinstance(binding, cst.FunctionDef | cst.ClassDef):
            yield source, binding
        elif isinstance(binding, cst.Param) and function:
            passed = (
                (file, given_as(source, binding, call)) for file, call in calls_of(sources, source, function)
            )
            yield from ((file, one) for file, one in passed if one)
        elif isinstance(loop := source.parent(binding), cst.For | cst.CompFor):
            yield source, loop.iter
        elif value and not (
            isinstance(value, cst.Call) and isinstance(source.definition(value.func), cst.FunctionDef)
        ):
            yield source, value
