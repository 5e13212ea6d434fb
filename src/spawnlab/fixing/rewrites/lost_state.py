"""Gives a fresh child the globals that its parent has set."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import libcst as cst

from spawnlab.fixing.rewrites import flow, parent_changes, syntax
from spawnlab.fixing.rewrites.child_code import Code, Global, work_of
from spawnlab.fixing.rewrites.contexts import is_pinned_to_fork
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.hand_offs import hand_offs_at
from spawnlab.fixing.rewrites.hoisting import is_definition
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.resources import resource
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.worker_setup import (
    Setup,
    Writer,
    at_hand_off,
    in_subclass,
    process_classes,
    set_up_workers,
)
from spawnlab.guest.protocol import MISSING
from spawnlab.model import Location


def spelt_in(one: Global, setup: Setup, sources: Sources) -> str | None:
    """Returns how the file that starts the children can name it. No module can import the script."""
    if setup.edit.source is one.home:
        return one.name
    if one.home.name == sources.script:
        return None
    return f"{module_in(setup.edit, sources, one.home)}.{one.name}"


def find_global(path: str, problem: Problem, sources: Sources) -> tuple[Global, str] | None:
    """The own global at the start of a path such as `app.config.LIMITS['size']`, and the rest of the path."""
    words = re.match(r"[\w.]*", path)[0].split(".")  # type: ignore[index]
    reader = sources.at(problem.finding.location) or sources.at(problem.place)
    for count in reversed(range(len(words))):
        module = ".".join(words[:count])
        homes = [sources.module(module, reader)] if count else [sources.get(sources.script), reader]
        for home in filter(None, homes):
            if home.bindings_of(words[count]):
                return Global(home, words[count]), path[len(".".join(words[: count + 1])) :]
    return None


def hand_over(problem: Problem, sources: Sources) -> Iterator[Repair]:
    lost = _lost_globals(problem, sources)
    for write in _writers(lost, sources) if lost else ():
        yield from set_up_workers(problem, sources, write, [one.name for one in lost])


def not_handed_over(
    sites: Sequence[Location], sources: Sources
) -> Iterator[tuple[str, Iterator[Repair | None]]]:
    """Yields, for each site whose children may read what only their parent has, where they do and the repairs.

    It need not have differed in any run: on another path it may.
    """
    starts: list[tuple[Source, list[Code], cst.CSTNode | None, Callable[[Writer], Repair | None]]] = [
        (
            one.source,
            work_of(one, sources),
            one.source.definition(one.function),
            partial(at_hand_off, one, sources),
        )
        for one in hand_offs_at(sites, sources)
        if not is_pinned_to_fork(one.call)
    ]
    for source, kind in process_classes(sites, sources, ()):
        run = syntax.method(kind, "run")
        if run and not any(map(is_pinned_to_fork, kind.bases)):
            starts.append((source, [(source, run)], run, partial(in_subclass, source, kind)))
    for source, work, runs_first, set_up in starts:
        found = parent_changes.lacked(sources, source, work, runs_first).items()
        lost = {one: place for one, place in found if one.attributes or not _is_pickled_by_name(one, sources)}
        for first, (file, reader) in list(lost.items())[:1]:
            where = (
                f"{file.name}:{file.line(reader)}: a child may read {first.name}, which only its parent sets"
            )
            yield where, map(set_up, _writers(list(lost), sources))


def _writers(lost: Sequence[Global], sources: Sources) -> Iterator[Writer]:
    """Yields one that hands each over whole, and one that hands over only the attributes that differ."""
    made_again = [one for one in lost if _makers(one, sources)]
    yield partial(_write, lost, sources, made_again, False)
    if any(one.attributes and not _is_pickled_by_name(one, sources) for one in lost):
        yield partial(_write, lost, sources, made_again, True)


def _lost_globals(problem: Problem, sources: Sources) -> list[Global]:
    parts: dict[Global, list[str]] = {}
    for inherited in problem.finding.inherited:
        found = find_global(inherited.name, problem, sources)
        if found and inherited.parent != "a mock" and (found[1] or inherited.parent != MISSING):
            parts.setdefault(found[0], []).append(found[1])
    lost = []
    for one, rests in parts.items():
        names = [re.match(r"\.(\w+)", rest) for rest in rests]
        attributes = tuple(dict.fromkeys(name[1] for name in names if name)) if all(names) else ()
        # A function that a test has replaced is the test's business, and no reason to change the code.
        if attributes or not _is_pickled_by_name(one, sources):
            lost.append(Global(one.home, one.name, attributes))
    beside = [other for one in lost for other in _shared_beside(one)]
    return [*lost, *dict.fromkeys(other for other in beside if other not in parts)]


def _shared_beside(lost: Global) -> Iterator[Global]:
    """Yields the locks and shared values that the same functions use. A child's own goes wrong only in a race."""
    source = lost.home
    readers = [one for one in source.uses(lost.name) if one not in source.bindings(one)]
    users = {source.owner(one) for one in readers} - {source.module}
    for name in (one for user in sorted(users, key=source.start) for one in source.variables(user)):
        if source.home(name.value, name) is None and parent_changes.is_shared(Global(source, name.value)):
            yield Global(source, name.value)


def _is_pickled_by_name(one: Global, sources: Sources) -> bool:
    """A class or a function would arrive as the child's own, without what the parent did to it."""
    bindings = one.home.bindings_of(one.name)
    if not any(isinstance(binding, cst.ImportFrom) for binding in bindings):
        return all(is_definition(one.home, binding) for binding in bindings)
    return any(
        file.definition(use) for file in sources.mentioning(one.name) for use in _named(file, one.name)
    )


def _named(source: Source, name: str) -> list[cst.Name]:
    definitions = (one for one in source.module.body if isinstance(one, cst.FunctionDef | cst.ClassDef))
    return [one.name for one in definitions if one.name.value == name]


def _write(
    lost: Sequence[Global], sources: Sources, made_again: Sequence[Global], by_parts: bool, setup: Setup
) -> bool:
    names = []
    for one in lost:
        spelt = spelt_in(one, setup, sources)
        if spelt is None:
            return False
        if one in made_again:
            if not _make_again(one, sources, setup):
                return False
            continue
        if _is_a_context_variable(one):
            setup.lines.append(
                f"{spelt}.set({setup.parameter(f'{one.name.lower()}_value', f'{spelt}.get()')})"
            )
            names.append(f"the value of {spelt}")
            continue
        if one.attributes and (by_parts or _is_pickled_by_name(one, sources)):
            targets: list[str | None] = [f"{spelt}.{attribute}" for attribute in one.attributes]
        else:
            targets = [spelt_in(name, setup, sources) for name in parent_changes.names_for(sources, one)]
        for target in filter(None, targets):
            setup.hand(target)
            names.append(target)
    handed = [f"hand {', '.join(names)} to the children"] if names else []
    own = [f"let each child make its own {', '.join(one.name for one in made_again)}"] if made_again else []
    setup.summary = " and ".join([*handed, *own])
    return True


def _is_a_context_variable(one: Global) -> bool:
    """With a default, so that it has a value whatever the parent has done."""
    made = [one.home.assigned(binding) for binding in one.home.bindings_of(one.name)]
    return all(
        isinstance(call, cst.Call)
        and one.home.dotted(call.func) == "contextvars.ContextVar"
        and syntax.argument(call, "default", -1)
        for call in made
    )


def _makers(one: Global, sources: Sources) -> list[cst.BaseExpression]:
    """The parent's assignments to it, if they make something that cannot be handed over."""
    source = one.home
    values = [
        source.assigned(each) for each in source.bindings_of(one.name) if not source.runs_at_import(each)
    ]
    kinds = [resource(source, sources, value) for value in values]
    can_be_made = all(kind and kind.kind != "generator" and not kind.is_read for kind in kinds)
    return [value for value in values if value] if can_be_made else []


def _make_again(one: Global, sources: Sources, setup: Setup) -> bool:
    source, (made, *others) = one.home, _makers(one, sources)
    found = resource(source, sources, made)
    if others or not found or setup.edit.source is not source:
        return False
    makings = [each for each in source.bindings_of(one.name) if source.assigned(each) is made]
    if not flow.always_precedes(source, makings, None, setup.site):
        return source.refuse(made, f"the parent makes {one.name} only on some paths")
    setup.assigns.append(one.name)
    setup.caveat = setup.caveat or found.caveat(one.name)
    return setup.add_from_parent([made], syntax.statements(f"{one.name} = {syntax.text(found.again)}"))


def module_in(edit: Edit, sources: Sources, home: Source) -> str:
    """Returns how the edited file can name an own module."""
    source, dotted = edit.source, sources.module_name(home.name)
    for alias in source.all(cst.ImportAlias):
        statement = source.parent(alias)
        if isinstance(statement, cst.ImportFrom) and statement.relative and source.runs_at_import(alias):
            middle = [syntax.text(statement.module)] if statement.module else []
            relative = "." * len(statement.relative) + ".".join([*middle, alias.evaluated_name])
            if sources.absolute(source, relative) == dotted:
                return alias.evaluated_alias or alias.evaluated_name
    return edit.imported(dotted, is_module=True)
