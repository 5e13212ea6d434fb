"""Gives one start site a start method of its own: spawn where fork is at fault, or fork as a stopgap."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import libcst as cst

from spawnlab.fixing.rewrites import child_code, parent_changes, syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.hand_offs import hand_off, with_argument
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.worker_setup import process_classes

_OF_A_CONTEXT = re.compile(r"multiprocessing\.(context\.)?(Process|Pool|Manager)")
_KEYWORDS = {"ProcessPoolExecutor": "mp_context", "Pool": "context", "Manager": "ctx"}  # by the end of a name
_SETTINGS = re.compile(
    r"numpy\.random\.seed|.*\.(manual|set)_seed|locale\.setlocale|decimal\.\w+context|warnings\.\w*filter\w*"
)
_LOGGING = re.compile(r".*\b(basicConfig|dictConfig|fileConfig|setLevel|addHandler)")
_LOGS = ("debug", "info", "warning", "error", "exception")
_MOST_SITES = 4
_FORK = """\
# Stopgap: these processes only work if they are forked ({why}).
# They still fail on Windows, which has no fork, and on macOS a fork is unsafe.
{name} = {get_context}(
    "fork" if "fork" in {get_all_start_methods}() else "spawn"
)"""
_SPAWN = """\
# A forked child would inherit threads and locks in a broken state ({why}).
{name} = {get_context}("spawn")"""


def pin_fork(problem: Problem, sources: Sources) -> Iterator[Repair]:
    for source, site in _sites(problem, sources):
        edit = Edit(source)
        _use(edit, site, _defined(edit, site, "FORK", _FORK, problem))
        yield edit.repair(f"pin fork at line {source.line(site)}, where there is one")


def ask_for_spawn(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """On Linux it changes the method for every input, so all that the site runs must be importable."""
    if problem.finding.signature == "duplicated-random-state":
        return  # a spawned child would lose any seed
    for source, site in _sites(problem, sources):
        found = hand_off(source, site)
        work = child_code.work_of(found, sources) if found else []
        if lost := _setting_that_is_lost(source, child_code.definitions_behind(sources, work)):
            source.refuse(lost, "a spawned child would not have this setting")
            continue
        local = [
            name
            for file, node in work
            for name in (node, *file.variables(node))
            if file is source
            and (isinstance(name, cst.Lambda) or (source.definition(name) and source.captured(name)))
        ]
        if local or (isinstance(site, cst.Call) and source.runs_at_import(site)):
            source.refuse([*local, site][0], "a spawned child could not import this")
            continue
        # What is made for a fork cannot be given to a spawned child.
        shared = [
            one for one in source.all(cst.Call) if parent_changes.SHARED.fullmatch(source.dotted(one.func))
        ]
        edit, users = Edit(source), sorted([site, *shared], key=source.start)
        context = _defined(edit, users[0], "SPAWN", _SPAWN, problem)
        for one in users:
            _use(edit, one, context)
        yield edit.repair(f"start the processes of line {source.line(site)} by spawn")


def is_pinned_to_fork(site: cst.CSTNode) -> bool:
    return any(word.startswith("_FORK_CONTEXT") for word in syntax.words_in(site))


def _setting_that_is_lost(source: Source, code: Sequence[child_code.Code]) -> cst.Call | None:
    """Returns a call by which the parent sets up its process, where the children's code may feel that."""
    logs = any(word in _LOGS for _, definition in code for word in syntax.words_in(definition))
    for call in source.all(cst.Call):
        name = source.dotted(call.func)
        is_felt = _SETTINGS.fullmatch(name) or (logs and _LOGGING.fullmatch(name))
        in_child = any(source.is_inside(call, definition) for _, definition in code)
        if is_felt and not (in_child or source.runs_at_import(call)):
            return call
    return None


def _sites(problem: Problem, sources: Sources) -> list[tuple[Source, cst.CSTNode]]:
    """Returns the calls and the base classes that go by the default method, the nearest to the problem first."""
    found: dict[cst.CSTNode, Source] = {
        call: source
        for call, source in sources.calls_at(problem.sites).items()
        if _is_of_a_context(source, call.func) or _keyword(source, call)
    }
    for source, kind in process_classes(problem.sites, sources, ()):
        found |= {base.value: source for base in kind.bases if _is_of_a_context(source, base.value)}
    near, line = sources.at(problem.place), (problem.place and problem.place.line) or 0

    def distance(site: cst.CSTNode) -> tuple[bool, bool, int]:
        return found[site] is not near, found[site].line(site) > line, abs(found[site].line(site) - line)

    return [(found[site], site) for site in sorted(found, key=distance)[:_MOST_SITES]]


def _is_of_a_context(source: Source, node: cst.CSTNode) -> bool:
    return bool(_OF_A_CONTEXT.fullmatch(source.dotted(node)))


def _keyword(source: Source, call: cst.Call) -> str | None:
    """Returns the keyword by which a call takes a context, unless it has one or is a context's own."""
    name = source.dotted(call.func)
    is_a_class = isinstance(call.func, cst.Name) or name.startswith(("multiprocessing.", "concurrent."))
    keyword = next((word for end, word in _KEYWORDS.items() if name.endswith(end) and is_a_class), None)
    return None if keyword is None or "Thread" in name or syntax.argument(call, keyword, -1) else keyword


def _defined(edit: Edit, user: cst.CSTNode, method: str, template: str, problem: Problem) -> str:
    """Returns the name of the context, which is defined above its first user."""
    source, name = edit.source, f"_{method}_CONTEXT"
    earlier = [one for one in source.bindings_of(name) if source.runs_at_import(one)]
    if earlier and source.line(earlier[0]) < source.line(user):
        return name
    name = source.unused(name)
    functions = {one: edit.imported(f"multiprocessing.{one}") for one in re.findall(r"{(get_\w+)}", template)}
    code = template.format(name=name, why=problem.finding.signature, **functions).replace('"', source.quote)
    edit.define(user, syntax.statements(code)[0])
    return name


def _use(edit: Edit, site: cst.CSTNode, context: str) -> None:
    source, callee = edit.source, site.func if isinstance(site, cst.Call) else site
    name = source.dotted(callee)
    if (
        isinstance(site, cst.Call)
        and not _is_of_a_context(source, callee)
        and (keyword := _keyword(source, site))
    ):
        edit.change(site, lambda call: with_argument(call, keyword, cst.Name(context), ()))
    else:
        edit.replace(callee, f"{context}.{name.rpartition('.')[2]}")
        edit.drop_import_of(callee)
