"""The own code that a child may run on any path, and the globals in it that its parent changes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import libcst as cst

from spawnlab.fixing.rewrites import flow, syntax
from spawnlab.fixing.rewrites.hand_offs import HandOff
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.project.layout import supports_tests

Code = tuple[Source, cst.CSTNode]

SHARED = re.compile(
    r"multiprocessing\.(\w+\.)?((Raw)?(Value|Array)|R?Lock|\w*Semaphore|Condition|Barrier|Event|\w*Queue)"
)
_GIVES_A_TASK = re.compile(r"(star|i)?map(_\w+)?|apply(_async)?|submit|run_in_executor")
_CHANGES = re.compile(
    r"append(left)?|extend|insert|add|update|setdefault|pop(item)?|remove|discard|clear|sort|seed"
)


@dataclass(frozen=True)
class Global:
    home: Source
    name: str
    attributes: tuple[str, ...] = ()  # those of it that differ, if only attributes do


def work_of(hand_off: HandOff) -> list[cst.CSTNode]:
    """Returns the expressions that name what its children run."""
    source = hand_off.source
    calls = [
        call
        for call in (source.all(cst.Call) if hand_off.is_pool else ())
        if isinstance(call.func, cst.Attribute)
        and _GIVES_A_TASK.fullmatch(call.func.attr.value)
        and call.args
    ]
    calls = [call for call in calls if source.owner(call) is source.owner(hand_off.call)] or calls
    tasks = [
        call.args[-1 if len(call.args) == 1 else syntax.last_name(call) == "run_in_executor"]
        for call in calls
    ]
    return [*filter(None, [hand_off.function]), *(task.value for task in tasks)]


def definitions_behind(sources: Sources, source: Source, named: Sequence[cst.CSTNode]) -> list[Code]:
    """Returns the functions and classes that these nodes name, those that they name in turn, and so on."""
    pending: list[Code] = [(source, node) for node in named]
    files = {source: None}
    for file, node in pending:
        files[file] = None
        pending.extend(
            one for one in dict.fromkeys(_named_in(sources, file, node, list(files))) if one not in pending
        )
    return [
        (file, node)
        for file, node in pending
        if isinstance(node, cst.FunctionDef | cst.ClassDef | cst.Lambda)
    ]


def set_by_the_parent(sources: Sources, site: Source, code: Sequence[Code]) -> Iterator[tuple[Global, Code]]:
    """Yields each global that the code reads and a fresh child would lack, with a place that reads it."""
    read = {
        found: (file, node)
        for file, definition in reversed(code)
        for node in syntax.walk(definition)
        if (found := _global_named(sources, file, node))
    }
    for variable, place in reversed(read.items()):
        changes = list(_changes(sources, variable))
        in_child = [one for one in changes if _is_in(code, *one)]
        made_by_the_child = {syntax.text(node) for file, node in in_child if _always_assigns(file, node)}
        in_parent = [
            (file, node)
            for file, node in changes
            if syntax.text(node) not in made_by_the_child
            and (file is site or not supports_tests(file.name))
            and ((file, node) not in in_child or _is_called_from_outside(code, file, node))
        ]
        attributes = [_attribute_of(variable, node) for _, node in in_parent]
        if any(name.rpartition(".")[2] == variable.name for name in made_by_the_child):
            continue
        if in_parent or is_shared(variable):
            named = tuple(dict.fromkeys(attributes)) if all(attributes) else ()
            yield Global(variable.home, variable.name, named), place


def _named_in(sources: Sources, file: Source, node: cst.CSTNode, files: Sequence[Source]) -> Iterator[Code]:
    """What an object is cannot be known, so an attribute may be any method of that name in the files so far."""
    for part in syntax.walk(node):
        variable = _global_named(sources, file, part)
        if variable or (isinstance(part, cst.Name) and file.is_variable(part)):
            home = variable.home if variable else file
            for binding in (
                home.bindings_of(variable.name) if variable else file.bindings_of(syntax.text(part), part)
            ):
                is_a_definition = isinstance(binding, cst.FunctionDef | cst.ClassDef)
                if value := binding if is_a_definition else _holder_of_code(home, binding):
                    yield home, value
        elif isinstance(part, cst.Attribute):
            for other in files:
                for method in other.all(cst.FunctionDef):
                    if method.name.value == part.attr.value and isinstance(other.owner(method), cst.ClassDef):
                        yield other, method


def _holder_of_code(source: Source, binding: cst.CSTNode) -> cst.CSTNode | None:
    """Returns its value, unless that is only what a function has returned to the parent."""
    value = source.assigned(binding)
    is_a_result = isinstance(value, cst.Call) and isinstance(source.definition(value.func), cst.FunctionDef)
    return None if is_a_result else value


def _global_named(sources: Sources, file: Source, node: cst.CSTNode) -> Global | None:
    """Returns the own global that a name stands for, or an attribute of an own module."""
    root = syntax.root_name(node) if syntax.is_path(node) else None
    if not (root and file.is_variable(root)):
        return None
    bindings = file.bindings(root)
    if not any(isinstance(one, cst.Import | cst.ImportFrom) for one in bindings):
        return (
            Global(file, root.value)
            if node is root and bindings and not file.home(root.value, root)
            else None
        )
    module, _, name = sources.absolute(file, file.dotted(node)).rpartition(".")
    home = sources.module(module, file) if module else None
    return Global(home, name) if home and home.bindings_of(name) else None


def _changes(sources: Sources, variable: Global) -> Iterator[Code]:
    """Yields what is assigned of it after the import, and each method that changes it."""
    for file in sources.mentioning(variable.name):
        for node in (*file.all(cst.Name), *file.all(cst.Attribute)):
            if syntax.last_name(node) != variable.name or _global_named(sources, file, node) != variable:
                continue
            whole: cst.CSTNode = node
            while (
                isinstance(above := file.parent(whole), cst.Attribute | cst.Subscript)
                and above.value is whole
            ):
                whole = above
            is_called = isinstance(above, cst.Call) and above.func is whole and whole is not node
            is_changed = is_called and _CHANGES.fullmatch(syntax.last_name(whole))
            is_bound = isinstance(whole, cst.Name) and whole in file.bindings(whole)
            if (is_changed or is_bound or flow.is_assigned(file, whole)) and not file.runs_at_import(node):
                yield file, whole


def _attribute_of(variable: Global, changed: cst.CSTNode) -> str:
    found = re.search(rf"\b{variable.name}\.(\w+)", syntax.text(changed))
    return found[1] if found and not _CHANGES.fullmatch(found[1]) else ""


def _is_in(code: Sequence[Code], file: Source, node: cst.CSTNode) -> bool:
    return any(other is file and file.is_inside(node, definition) for other, definition in code)


def _always_assigns(file: Source, node: cst.CSTNode) -> bool:
    block = file.parent(file.statement(node))
    is_plain = isinstance(file.parent(node), cst.AssignTarget) and syntax.is_path(node)
    return is_plain and file.parent(block) is file.owner(node)


def _is_called_from_outside(code: Sequence[Code], file: Source, node: cst.CSTNode) -> bool:
    function = file.owner(node)
    return any(
        file.definition(call.func) is function and not (_is_in(code, file, call) or file.runs_at_import(call))
        for call in file.all(cst.Call)
    )


def is_shared(variable: Global) -> bool:
    """A fresh child's import makes it a lock or a queue of its own."""
    made = [variable.home.assigned(one) for one in variable.home.bindings_of(variable.name)]
    return any(isinstance(one, cst.Call) and SHARED.fullmatch(variable.home.dotted(one.func)) for one in made)
