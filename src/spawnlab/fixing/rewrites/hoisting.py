"""Moves a definition from under the main guard, or out of a function, to module level as it is."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.syntax import Statement

_MISSING = re.compile(r"(?:attribute|lookup|name) '?(\w+)")
_CLASS_MAKERS = ("namedtuple", "NamedTuple", "Enum", "IntEnum", "make_dataclass")
_READ_ONLY_METHODS = ("get", "items", "keys", "values", "index", "count", "format", "join", "copy")


def hoist_missing(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """What a child looked for in `__main__`, and did not find."""
    source = sources.get(sources.script) or sources.at(problem.place)
    finding = problem.finding
    names = list(finding.globals) or _MISSING.findall(finding.message)[:1]
    if source is None or not names:
        return
    edit, moved = Edit(source), list[Statement]()
    hoisted = [
        name
        for name in names
        if not source.is_importable(name) and hoist(edit, name, source.module, moved, with_constants=True)
    ]
    if hoisted:
        yield edit.repair(f"define {', '.join(hoisted)} at module level, outside the main guard")


def hoist_local_class(problem: Problem, sources: Sources) -> Iterator[Repair]:
    culprit = problem.culprit
    if not (culprit and culprit.type.startswith("class ")):
        return
    *outer, name = culprit.type.removeprefix("class ").replace(".<locals>", "").split(".")
    for source in sources.mentioning(name):
        named = [one.name for one in source.all(cst.ClassDef)] + source.variables(source.module)
        homes = {source.home(name, one): one for one in named if one.value == name}
        for home, node in homes.items():
            edit = Edit(source)
            if isinstance(home, cst.FunctionDef) and outer[-1:] in ([], [home.name.value]):  # noqa: SIM102
                if hoist(edit, name, node, []):
                    yield edit.repair(f"move the class {name} out of {home.name.value}, to module level")


def hoist(
    edit: Edit, name: str, seen_from: cst.CSTNode, moved: list[Statement], with_constants: bool = False
) -> bool:
    """With all that it needs, or else not at all. `moved` collects the statements."""
    source, needed = edit.source, list[Statement]()
    if not _collect(source, name, seen_from, needed, with_constants):
        return False
    for statement in sorted(set(needed) - set(moved), key=source.start):
        moved.append(statement)
        edit.remove(statement)
        columns = source.start(statement)[1]
        edit.define(statement, syntax.dedented(statement, columns))
    return True


def is_definition(source: Source, binding: cst.CSTNode) -> bool:
    if isinstance(binding, cst.Name):
        value = source.assigned(binding)
        return isinstance(value, cst.Call) and syntax.last_name(value) in _CLASS_MAKERS
    return isinstance(binding, cst.FunctionDef | cst.ClassDef | cst.Import | cst.ImportFrom)


def keeps_state(definition: cst.CSTNode, but: Collection[str] = ()) -> bool:
    """Whether it has a default or a class attribute that each call around it made anew, and all would now share."""
    values = [
        one.default
        for one in syntax.walk(definition)
        if isinstance(one, cst.Param) and one.name.value not in but
    ]
    if isinstance(definition, cst.ClassDef):
        parts = map(syntax.only_part, syntax.body_of(definition))
        values += [part.value for part in parts if isinstance(part, cst.Assign | cst.AnnAssign)]
    mutable = (cst.List, cst.Dict, cst.Set, cst.BaseComp, cst.Call)
    return any(isinstance(one, mutable) and syntax.last_name(one) not in ("field", "auto") for one in values)


def _collect(
    source: Source, name: str, seen_from: cst.CSTNode, needed: list[Statement], with_constants: bool
) -> bool:
    bindings, home = source.bindings_of(name, seen_from), source.home(name, seen_from)
    if len(bindings) != 1 or not (
        is_definition(source, bindings[0]) or (with_constants and _is_constant(source, bindings[0]))
    ):
        return False
    statement = source.statement(bindings[0])
    if statement in needed:
        return True
    is_alone = isinstance(statement, cst.FunctionDef | cst.ClassDef) or syntax.only_part(statement)
    is_a_choice = any(
        isinstance(one, cst.Try) and syntax.is_import(statement) for one in source.ancestors(statement)
    )
    has_a_namesake = home is not None and (source.bindings_of(name) or source.uses(name))
    is_set_by_a_function = home is None and source.owner(statement) is not source.module
    if (
        not is_alone
        or is_a_choice
        or has_a_namesake
        or is_set_by_a_function
        or _depends_on_its_place(source, statement)
    ):
        return False
    if home is not None and keeps_state(statement):
        return False
    needed.append(statement)
    for use in source.captured(statement):
        if source.bindings(use) == bindings or _collect(source, use.value, use, needed, with_constants):
            continue
        # A global that only the parent sets is lost state, which another codemod hands over.
        is_read_later = isinstance(source.owner(use), cst.FunctionDef) and source.is_inside(
            source.owner(use), statement
        )
        if source.home(use.value, use) or not is_read_later:
            return False
    return True


def _depends_on_its_place(source: Source, statement: Statement) -> bool:
    """Inside a class, private names are spelt with the class's name."""
    is_mangled = source.enclosing(statement, cst.ClassDef) and not isinstance(statement, cst.ClassDef)
    has_private = any(
        word.startswith("__") and not word.endswith("__") for word in syntax.words_in(statement)
    )
    return bool(is_mangled and has_private) or any(
        isinstance(one, cst.Nonlocal) for one in syntax.walk(statement)
    )


def _is_constant(source: Source, binding: cst.CSTNode) -> bool:
    if not (isinstance(binding, cst.Name) and syntax.is_literal(value := source.assigned(binding))):
        return False
    if not isinstance(value, cst.Dict | cst.List | cst.Set):
        return True
    uses = [
        one for one in source.uses(binding.value, source.home(binding.value, binding)) if one is not binding
    ]
    return bool(value.elements) and all(_only_reads(source, one) for one in uses)


def _only_reads(source: Source, node: cst.CSTNode) -> bool:
    above = source.parent(node)
    if isinstance(above, cst.Subscript):
        return _only_reads(source, above)
    if isinstance(above, cst.Attribute):
        return above.attr.value in _READ_ONLY_METHODS
    return not isinstance(above, cst.AssignTarget | cst.AugAssign | cst.Del)
