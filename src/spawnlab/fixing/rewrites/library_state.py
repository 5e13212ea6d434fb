"""What a library keeps is its own business, so a fresh child sets it by the same lines as its parent did."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.lost_state import find_global
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.process_settings import PROCESS_SETTINGS
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.syntax import Statement
from spawnlab.fixing.rewrites.worker_setup import Setup, set_up_workers
from spawnlab.model import Inherited


def repeat_setters(problem: Problem, sources: Sources) -> Iterator[Repair]:
    theirs = [one for one in problem.finding.inherited if _is_inside_a_library(one.name, problem, sources)]
    if theirs and all(one.set_at and one.parent != "a mock" for one in theirs):
        yield from set_up_workers(problem, sources, partial(_write_setters, theirs, sources), ())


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
