"""Gives a fresh child the globals that its parent has set."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.hoisting import is_definition
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.resources import resource
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.worker_setup import Setup, set_up_workers
from spawnlab.guest.protocol import MISSING

_SHARED = re.compile(r"multiprocessing\.(\w+\.)?((Raw)?(Value|Array)|R?Lock|\w*Semaphore|Condition|Barrier)")


@dataclass(frozen=True)
class Global:
    home: Source
    name: str
    attributes: tuple[str, ...] = ()  # those of it that differ, if only attributes do

    def spelt_in(self, setup: Setup, sources: Sources) -> str | None:
        """How the file that starts the children can name it. No module can import the script."""
        if setup.edit.source is self.home:
            return self.name
        if self.home.name == sources.script:
            return None
        return f"{_module_in(setup, sources, self.home)}.{self.name}"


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
    concerns = [one.name for one in lost]
    if not lost:
        return
    made_again = [one for one in lost if _makers(one, sources)]
    yield from set_up_workers(problem, sources, partial(_write, lost, sources, made_again, False), concerns)
    if any(one.attributes and not _is_pickled_by_name(one, sources) for one in lost):
        yield from set_up_workers(
            problem, sources, partial(_write, lost, sources, made_again, True), concerns
        )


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
    """The locks and shared values that the same functions use. A child that has its own goes wrong only in a race."""
    source = lost.home
    readers = [one for one in source.uses(lost.name) if one not in source.bindings(one)]
    users = {source.owner(one) for one in readers} - {source.module}
    for name in (one for user in sorted(users, key=source.start) for one in source.variables(user)):
        bindings = source.bindings(name) if source.home(name.value, name) is None else []
        made = source.assigned(bindings[0]) if len(bindings) == 1 else None
        if isinstance(made, cst.Call) and _SHARED.fullmatch(source.dotted(made.func)):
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
        spelt = one.spelt_in(setup, sources)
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
        is_by_parts = one.attributes and (by_parts or _is_pickled_by_name(one, sources))
        for target in [f"{spelt}.{attribute}" for attribute in one.attributes] if is_by_parts else [spelt]:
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
    setup.assigns.append(one.name)
    setup.caveat = setup.caveat or found.caveat(one.name)
    return setup.add_from_parent([made], syntax.statements(f"{one.name} = {syntax.text(found.again)}"))


def _module_in(setup: Setup, sources: Sources, home: Source) -> str:
    source, dotted = setup.edit.source, sources.module_name(home.name)
    package = sources.module_name(source.name).split(".")[
        : None if source.name.endswith("__init__.py") else -1
    ]
    for alias in source.all(cst.ImportAlias):
        statement = source.parent(alias)
        if isinstance(statement, cst.ImportFrom) and statement.relative and source.runs_at_import(alias):
            above = package[: len(package) + 1 - len(statement.relative)]
            middle = [syntax.text(statement.module)] if statement.module else []
            if ".".join([*above, *middle, alias.evaluated_name]) == dotted:
                return alias.evaluated_alias or alias.evaluated_name
    return setup.edit.imported(dotted, is_module=True)
