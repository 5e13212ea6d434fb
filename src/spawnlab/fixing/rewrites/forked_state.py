"""Gives a forked child what a fresh one has: a random stream, a connection or a lock of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.child_code import Global
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.lost_state import find_global, spelt_in
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.resources import resource
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.worker_setup import Setup, set_up_workers
from spawnlab.model import Location

_DROPPED = "a forked child drops the parent's {}, which must not end it for the parent"


def seed_anew(problem: Problem, sources: Sources) -> Iterator[Repair]:
    for inherited in problem.finding.inherited[:1]:
        found = find_global(inherited.name, problem, sources)
        if _may_be_seeded(inherited.name, found and found[0], sources):
            return
        if inherited.name == "numpy.random":
            yield from set_up_workers(problem, sources, _seed_numpy, ["random"])
        elif found and (made := _made_at_import(found[0])) and syntax.last_name(made[0]) == "default_rng":
            yield from set_up_workers(problem, sources, partial(_remake, found[0], sources), [found[0].name])
        elif found:
            yield from set_up_workers(problem, sources, partial(_seed, *found, sources), [found[0].name])


def _may_be_seeded(name: str, variable: Global | None, sources: Sources) -> bool:
    """A child that seeds it anew would cost the program its reproducibility."""
    word = name.rpartition(".")[2]
    seeding = [
        (file, call)
        for file in sources.mentioning(word)
        for call in file.all(cst.Call)
        if call.args and re.search(r"seed|set_?state", syntax.last_name(call), re.IGNORECASE)
    ]
    made = (
        [(variable.home, variable.home.assigned(one)) for one in variable.home.bindings_of(variable.name)]
        if variable
        else []
    )
    seeding += [(file, call) for file, call in made if isinstance(call, cst.Call) and call.args]
    for file, call in seeding[:1]:
        file.refuse(call, f"{name} may be seeded, and children that seed it anew would not be reproducible")
    return bool(seeding)


def _seed_numpy(setup: Setup) -> bool:
    setup.lines.append(f"{setup.edit.imported('numpy.random.seed')}()")
    setup.summary = "seed NumPy's generator in each child"
    return True


def _seed(variable: Global, rest: str, sources: Sources, setup: Setup) -> bool:
    spelt = spelt_in(variable, setup, sources)
    setup.lines.append(f"{spelt}{rest}.seed()")
    setup.summary = f"seed {variable.name}{rest} in each child"
    return spelt is not None and all(part.isidentifier() for part in rest.split(".")[1:]) and "[" not in rest


def make_own(problem: Problem, sources: Sources) -> Iterator[Repair]:
    for inherited in problem.finding.inherited[:1]:
        served = re.search(r"which serves (\S+?),", problem.finding.message)
        found = find_global(served[1] if served else inherited.name, problem, sources)
        if found and inherited.parent.startswith("unwritten data"):
            yield from _flush(problem, sources, found[0])
            continue
        for variable in [found[0]] if found else _resources_used_at(problem.finding.place, sources):
            yield from set_up_workers(problem, sources, partial(_remake, variable, sources), [variable.name])
        for cached in _cached_connections(sources.at(problem.finding.location), sources):
            yield from set_up_workers(problem, sources, partial(_forget, cached, sources), [cached.name])


def _resources_used_at(place: Location | None, sources: Sources) -> Iterator[Global]:
    """For a finding that names no variable."""
    source = sources.at(place)
    statement = source.statement_at(place.line) if source and place else None
    for name in source.variables(statement) if source and statement else ():
        if source and source.home(name.value, name) is None:
            variable = Global(source, name.value)
            yield from (variable for made in _made_at_import(variable) if resource(source, sources, made))


def _cached_connections(source: Source | None, sources: Sources) -> Iterator[Global]:
    for function in source.module.body if source else ():
        if source and isinstance(function, cst.FunctionDef):
            is_cached = {syntax.last_name(one.decorator) for one in function.decorators} & {
                "cache",
                "lru_cache",
            }
            calls = (one for one in syntax.walk(function.body) if isinstance(one, cst.Call))
            if is_cached and any(resource(source, sources, call) for call in calls):
                yield Global(source, function.name.value)


def _forget(function: Global, sources: Sources, setup: Setup) -> bool:
    spelt = spelt_in(function, setup, sources)
    setup.lines.append(f"{spelt}.cache_clear()")
    setup.summary = f"let each child call {function.name} for itself"
    setup.caveat = _DROPPED.format(f"result of {function.name}")
    return spelt is not None


def _flush(problem: Problem, sources: Sources, variable: Global) -> Iterator[Repair]:
    """What waits in a buffer at the fork is written by both sides."""
    source, place = variable.home, problem.finding.started_at
    start = source.statement_at(place.line) if place and sources.at(place) is source else None
    if start and not source.home(variable.name, start):
        edit = Edit(source)
        edit.put_before(start, *syntax.statements(f"{variable.name}.flush()  # or the child writes it too"))
        yield edit.repair(f"flush {variable.name} before the fork")


def _made_at_import(variable: Global) -> list[cst.BaseExpression]:
    source = variable.home
    bindings = [one for one in source.bindings_of(variable.name) if source.runs_at_import(one)]
    value = source.assigned(bindings[0]) if len(bindings) == 1 else None
    return [value] if value else []


def _remake(variable: Global, sources: Sources, setup: Setup) -> bool:
    """The child repeats what importing the module did to it."""
    source, name, spelt = variable.home, variable.name, spelt_in(variable, setup, sources)
    for made in _made_at_import(variable):
        found = resource(source, sources, made)
        is_empty = syntax.text(made) in ("None", "{}", "[]")
        is_unseeded = isinstance(made, cst.Call) and syntax.last_name(made) == "default_rng" and not made.args
        is_own_class = isinstance(made, cst.Call) and isinstance(source.definition(made.func), cst.ClassDef)
        if not (is_empty or (setup.edit.source is source and (found or is_unseeded or is_own_class))):
            return False
        later = [
            one
            for one in source.module.body
            if one is not source.top_level(made) and _configures(one, name) and source.runs_at_import(one)
        ]
        if spelt is None or (later and (is_empty or not all(map(_only_sets, later)))):
            return False
        setup.assigns += [name] if spelt == name else []
        setup.lines.append(f"{spelt} = {syntax.text(found.again if found else made)}")
        setup.lines += [syntax.text(one.with_changes(leading_lines=())).rstrip() for one in later]
        setup.summary = f"give each child its own {name}"
        if found and found.kind == "lock" and "Executor" not in syntax.last_name(made):
            setup.caveat = f"what {name} protects may be half-changed in a forked child"
        elif not is_unseeded:
            setup.caveat = _DROPPED.format(name)
        return True
    return False


def _configures(statement: cst.CSTNode, name: str) -> bool:
    part = syntax.only_part(statement)
    subject = part.targets[0].target if isinstance(part, cst.Assign) else getattr(part, "value", None)
    root = syntax.root_name(subject) if isinstance(part, cst.Assign | cst.Expr) and subject else None
    return bool(root and root.value == name)


def _only_sets(statement: cst.CSTNode) -> bool:
    """Any other call might send something, once more for each child."""
    part = syntax.only_part(statement)
    called = syntax.last_name(part.value) if isinstance(part, cst.Expr) else ""
    return isinstance(part, cst.Assign) or called.startswith(("set", "update", "mount", "connect"))
