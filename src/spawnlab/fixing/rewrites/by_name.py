"""Lets pickle send something as the name that it has: a decorated function, or a sentinel."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.lost_state import find_global
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.guest.protocol import IDENTITY_OF


def wrap_properly(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """A decorator's wrapper stands under the decorated function's name, and only has to say so."""
    place = problem.culprit.defined_at if problem.culprit else None
    source = sources.at(place)
    if not (source and place):
        return
    for wrapper in source.all(cst.FunctionDef):
        decorator = source.owner(wrapper)
        if source.line(wrapper) != place.line or wrapper.decorators:
            continue
        if not (isinstance(decorator, cst.FunctionDef) and _is_used_as_decorator(source, sources, decorator)):
            continue
        given = {one.name.value for one in syntax.parameters(decorator)}
        for wrapped in sorted(given & {one.value for one in source.captured(wrapper)})[:1]:
            edit = Edit(source)
            wraps = cst.parse_expression(f"{edit.imported('functools.wraps')}({wrapped})")
            edit.replace(wrapper, wrapper.with_changes(decorators=[cst.Decorator(wraps)]))
            yield edit.repair(f"give {wrapper.name.value} the name of what it wraps, with functools.wraps")


def _is_used_as_decorator(source: Source, sources: Sources, function: cst.FunctionDef) -> bool:
    """Itself, or the function that makes it."""
    outer = source.owner(function)
    name = (outer if isinstance(outer, cst.FunctionDef) else function).name.value
    return any(
        syntax.last_name(one.decorator) == name
        for file in sources.mentioning(name)
        for one in file.all(cst.Decorator)
    )


def keep_identity(problem: Problem, sources: Sources) -> Iterator[Repair]:
    names = [one.name for one in problem.finding.inherited if one.name.startswith(IDENTITY_OF)]
    found = find_global(names[0].removeprefix(IDENTITY_OF), problem, sources) if names else None
    if found is None:
        return
    source, name = found[0].home, found[0].name
    binding, *others = source.bindings_of(name)
    made, statement = source.assigned(binding), source.statement(binding)
    if others or made is None or syntax.text(made) != "object()" or statement not in source.module.body:
        return
    edit, kind = Edit(source), source.unused("_" + name.title().replace("_", ""))
    (definition,) = syntax.statements(
        f"class {kind}:\n    def __reduce__(self):\n"
        f"        return {source.quote}{name}{source.quote}  # pickled by name, so it is never copied"
    )
    edit.define(statement, definition)
    edit.replace(made, f"{kind}()")
    yield edit.repair(f"have {name} pickled by its name, so that `is` knows it in a child")
