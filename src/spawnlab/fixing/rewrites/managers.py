"""Moves a Manager that a module makes as it is imported into a function, which the script's main guard calls."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.lost_state import module_in
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.syntax import Statement


def start_later(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """The names stay. A fresh child then lacks their values, which another codemod hands over."""
    script = sources.get(sources.script)
    guard = next(filter(syntax.is_guard, script.module.body), None) if script else None
    if not (script and guard):
        return
    for site in problem.sites:
        source = sources.at(site)
        first = source.statement_at(site.line) if source and source is not script else None
        if not (source and first and first in source.module.body and _makes_a_manager(source, first)):
            continue
        lines = _with_dependants(source, first)
        names = [name for line in lines for name in _assigned_by(line)]
        if not (_is_only_used_later(sources, source, lines, names) and _has_one_program(sources, source)):
            continue
        edit, starter = Edit(source), source.unused("start_manager")
        body = [*syntax.statements(f"global {', '.join(names)}"), *(syntax.spaced(one, 0) for one in lines)]
        (placeholder,) = syntax.statements(f"{' = '.join(names)} = None  # until {starter}() is called")
        edit.replace(first, syntax.spaced(placeholder, syntax.blank_lines(first)))
        edit.put_after(first, syntax.spaced(syntax.function(f"{starter}()", body), edit.gap))
        for line in lines[1:]:
            edit.remove(line)
        calling = Edit(script)
        call = syntax.statements(f"{module_in(calling, sources, source)}.{starter}()")
        calling.change(guard, lambda one: syntax.with_body(one, [*call, *syntax.body_of(one)]))  # noqa: B023
        summary = f"make the Manager in {starter}(), which {script.name} calls under its main guard"
        yield replace(edit.repair(summary), also=calling.repair(summary))


def _makes_a_manager(source: Source, line: Statement) -> bool:
    part = syntax.only_part(line)
    value = part.value if isinstance(part, cst.Assign) and _assigned_by(line) else None
    return isinstance(value, cst.Call) and source.dotted(value.func) == "multiprocessing.Manager"


def _assigned_by(line: Statement) -> list[str]:
    part = syntax.only_part(line)
    targets = [one.target for one in part.targets] if isinstance(part, cst.Assign) else []
    return [one.value for one in targets if isinstance(one, cst.Name)]


def _with_dependants(source: Source, first: Statement) -> list[Statement]:
    """Returns the Manager's line, and those right after it that assign one of its proxies."""
    lines, body = [first], list(source.module.body)
    for line in body[body.index(first) + 1 :]:
        part = syntax.only_part(line)
        root = syntax.root_name(part.value) if isinstance(part, cst.Assign) and _assigned_by(line) else None
        if not (root and root.value in _assigned_by(first)):
            break
        lines.append(line)
    return lines


def _is_only_used_later(sources: Sources, source: Source, lines: list[Statement], names: list[str]) -> bool:
    for name in names:
        for file in sources.mentioning(name):
            for node in (one for one in file.all(cst.Name) if one.value == name):
                is_early = file.enclosing(node, cst.ImportFrom) or not (
                    isinstance(file.owner(node), cst.FunctionDef | cst.Lambda) or file.is_guarded(node)
                )
                if is_early and not any(file.is_inside(node, line) for line in lines):
                    return file.refuse(
                        node, f"{name} is needed here at import, before the Manager would be made"
                    )
    return True


def _has_one_program(sources: Sources, source: Source) -> bool:
    """Any other script or test that leads to the module would have to make the call too."""
    reached = [source]
    for file in reached:
        if file.name != sources.script and sources.is_a_program(file):
            return file.refuse(file.module.body[0], f"this program needs the Manager of {source.name} too")
        importers = sources.mentioning(sources.module_name(file.name).rpartition(".")[2])
        reached.extend(one for one in importers if one not in reached and file.name != sources.script)
    return True
