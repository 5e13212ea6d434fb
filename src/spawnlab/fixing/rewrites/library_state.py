"""What a library keeps is its own business, so a fresh child sets it by the same lines as its parent did."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.lost_state import find_global
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.process_settings import PROCESS_SETTINGS
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.syntax import Statement
from spawnlab.fixing.rewrites.worker_setup import Setup, set_up_workers
from spawnlab.model import Inherited

_REGISTERS = re.compile(r"register\w*|add_\w+|pickle")


def repeat_setters(problem: Problem, sources: Sources) -> Iterator[Repair]:
    theirs = [one for one in problem.finding.inherited if _is_inside_a_library(one.name, problem, sources)]
    if theirs and all(one.set_at and one.parent != "a mock" for one in theirs):
        yield from set_up_workers(problem, sources, partial(_write_setters, theirs, sources), ())


def register_at_import(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """A fresh child then has it even before it unpickles its work."""
    source, places = sources.get(sources.script), [one.set_at for one in problem.finding.inherited]
    if not (source and places and all(place and sources.at(place) is source for place in places)):
        return
    named = {source.statement_at(place.line) for place in places if place}
    lines = source.all(cst.SimpleStatementLine)
    found = [line for line in lines if any(one and _is_alike(source, one, line) for one in named)]
    if found and named <= set(found) and all(_only_registers(source, line, found) for line in found):
        edit, guard = Edit(source), next(filter(syntax.is_guard, source.module.body))
        for line in found:
            edit.remove(line)
            edit.define(guard, line)
        yield edit.repair(f"make the registration of line {source.line(found[0])} at import")


def _only_registers(source: Source, line: Statement, group: Sequence[Statement]) -> bool:
    """It needs only what the import makes, and is the first thing that the program does on every path."""
    part, block = syntax.only_part(line), source.parent(line)
    if not (
        isinstance(part, cst.Expr) and _REGISTERS.fullmatch(syntax.last_name(part.value))
    ) or source.captured(line):
        return False
    guards = [one for one in source.module.body if syntax.is_guard(one)]
    holder = source.parent(block)
    if (
        len(guards) != 1
        or guards[0] is not source.module.body[-1]
        or not isinstance(block, cst.IndentedBlock)
    ):
        return False
    only_calls_it = isinstance(holder, cst.FunctionDef) and re.fullmatch(
        rf"(sys\.exit\()?{holder.name.value}\(\)\)?", syntax.text(guards[0].body).strip()
    )
    earlier = block.body[: block.body.index(line)]
    is_first = all(one in group or syntax.is_docstring(one) for one in earlier)
    return bool(holder is guards[0] or only_calls_it) and is_first and len(block.body) > len(group)


def _is_inside_a_library(name: str, problem: Problem, sources: Sources) -> bool:
    """A public attribute of one can be handed over instead."""
    if name.startswith(PROCESS_SETTINGS):
        return False
    found = find_global(name, problem, sources)
    if found is None:
        return True
    bindings = found[0].home.bindings_of(found[0].name)
    return "._" in found[1] and all(isinstance(one, cst.Import | cst.ImportFrom) for one in bindings)


def _write_setters(lost: list[Inherited], sources: Sources, setup: Setup) -> bool:
    source = setup.edit.source
    if any(sources.at(one.set_at) is not source for one in lost):
        return False
    named = {source.statement_at(one.set_at.line) for one in lost if one.set_at}
    # A finding names the last of several calls that fill one registry.
    found = [
        other
        for other in source.all(cst.SimpleStatementLine)
        if any(one and _is_alike(source, one, other) for one in named)
        and source.line(other) <= max(source.line(one) for one in named if one)
    ]
    if not (
        found and named <= set(found) and all(_always_precedes(source, one, setup.site) for one in found)
    ):
        return False
    if any(word in ("patch", "monkeypatch", "mocker") for one in found for word in syntax.words_in(one)):
        return False
    setup.summary = f"let each child set up {lost[0].name.partition('.')[0]} as its parent does"
    return setup.add_from_parent(found, [one.with_changes(leading_lines=()) for one in found])


def _is_alike(source: Source, one: Statement, other: Statement) -> bool:
    """It is the same line, or a call of the same function beside it."""
    calls = [
        syntax.text(part.value.func)
        for part in map(syntax.only_part, (one, other))
        if isinstance(part, cst.Expr) and isinstance(part.value, cst.Call)
    ]
    is_beside = source.parent(one) is source.parent(other)
    return one is other or (is_beside and len(calls) == 2 and calls[0] == calls[1])


def _always_precedes(source: Source, statement: Statement, site: cst.CSTNode) -> bool:
    """In a block that holds the site too. Otherwise the parent may run it only for some inputs."""
    return source.is_inside(site, source.parent(statement))
