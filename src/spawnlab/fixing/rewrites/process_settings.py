"""Gives a fresh child the settings that belong to its parent's process: the environment, logging and the like."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from functools import partial

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.syntax import Statement
from spawnlab.fixing.rewrites.worker_setup import Setup, set_up_workers
from spawnlab.model import Inherited

# By the start of its name in a finding: a parameter, its module, the parent's value, and how the child sets it.
_SETTINGS = {
    "os.environ": ("environment", "os", "dict({m}.environ)", "{m}.environ.update({p})"),
    "the decimal context": ("context", "decimal", "{m}.getcontext()", "{m}.setcontext({p})"),
    "the recursion limit": ("limit", "sys", "{m}.getrecursionlimit()", "{m}.setrecursionlimit({p})"),
    "the default socket timeout": (
        "timeout",
        "socket",
        "{m}.getdefaulttimeout()",
        "{m}.setdefaulttimeout({p})",
    ),
    "csv's field size limit": ("limit", "csv", "{m}.field_size_limit()", "{m}.field_size_limit({p})"),
    "the locale": ("locale_name", "locale", "{m}.setlocale({m}.LC_ALL)", "{m}.setlocale({m}.LC_ALL, {p})"),
}
_LOGGER = re.compile(r"logging of the (?:root logger|logger ('[\w.]+'))")
_LOGGING_CALL = re.compile(
    r"basicConfig|dictConfig|fileConfig|getLogger|setLevel|(add|remove)(Handler|Filter)|(set)?Formatter"
    r"|(Stream|\w*File)Handler"
)
_REPEATED = ("logging", "the warning filters", "the signal handlers")
PROCESS_SETTINGS = (*_SETTINGS, *_REPEATED)


def hand_settings_over(problem: Problem, sources: Sources) -> Iterator[Repair]:
    inherited = problem.finding.inherited
    names = [name for name in _SETTINGS if any(one.name.startswith(name) for one in inherited)]
    if names:
        yield from set_up_workers(problem, sources, partial(_write_values, names), ())
    repeated = [one for one in inherited if one.name.startswith(_REPEATED)]
    for lost in sorted(repeated, key=lambda one: "Handler(" not in one.parent)[:1]:
        yield from set_up_workers(problem, sources, partial(_write_calls, lost, sources), ())


def _is_conditional(source: Source, statement: Statement, site: cst.CSTNode) -> bool:
    blocks = (one for one in source.ancestors(statement) if isinstance(one, cst.If | cst.For | cst.While))
    return any(not (syntax.is_guard(one) or source.is_inside(site, one.body)) for one in blocks)


def _write_values(names: list[str], setup: Setup) -> bool:
    for name in names:
        wish, module, value, line = _SETTINGS[name]
        spelt = setup.edit.imported(module, is_module=True)
        setup.lines.append(line.format(m=spelt, p=setup.parameter(wish, value.format(m=spelt))))
    setup.summary = f"hand {' and '.join(names)} to the children"
    return True


def _write_calls(lost: Inherited, sources: Sources, setup: Setup) -> bool:
    """The child makes the calls by which the parent set it."""
    source, setter = setup.edit.source, sources.at(lost.set_at)
    statement = setter.statement_at(lost.set_at.line) if setter and lost.set_at else None
    if not (setter and statement):
        return False
    helper = setter.owner(statement)
    is_direct = setter is source and helper in (source.module, source.owner(setup.site))
    found = _setting_up(source, statement, setup.site) if is_direct else _call_of(source, helper, setup.site)
    if not found or (not is_direct and re.search(r"""['"]w['"]""", syntax.text(helper))):
        return False  # each child would empty the log
    if any(_is_conditional(source, one, setup.site) for one in found):
        return False  # a child would do always what its parent does only for some inputs
    lines = [_appending(one, setup) for one in found]
    if None in lines or not setup.add_from_parent(found, [one for one in lines if one]):
        return False
    logger = _LOGGER.match(lost.name)
    if any("addHandler" in syntax.words_in(one) for one in (found if is_direct else [helper])):
        if logger is None or logger[1] == "'__main__'":
            return False
        name = (logger[1] or "").replace("'", source.quote)
        has_handlers = f"{setup.edit.imported('logging.getLogger')}({name}).handlers"
        indented = textwrap.indent("\n".join(setup.lines), "    ")
        setup.lines = [f"if not {has_handlers}:  # a forked child has them already\n{indented}"]
    setup.summary = f"set {lost.name.partition(' of ')[0]} up in the children too"
    return True


def _setting_up(source: Source, statement: Statement, site: cst.CSTNode) -> list[Statement]:
    """That statement, and those beside it that also configure logging before the children start."""
    block = source.parent(statement)
    beside = [one for one in block.children if isinstance(one, cst.SimpleStatementLine)]
    return [
        one
        for one in beside
        if isinstance(part := syntax.only_part(one), cst.Expr | cst.Assign)
        and isinstance(part.value, cst.Call)
        and (one is statement or _LOGGING_CALL.fullmatch(syntax.last_name(part.value)))
        and not source.runs_at_import(one)
        and (
            one is statement
            or source.owner(one) is not source.owner(site)
            or source.line(one) < source.line(site)
        )
    ]


def _call_of(source: Source, helper: cst.CSTNode, site: cst.CSTNode) -> list[Statement]:
    """The one call of a function that, by its name, does little but set things up."""
    name = helper.name.value if isinstance(helper, cst.FunctionDef) else ""
    calls = [one for one in source.all(cst.Call) if syntax.last_name(one) == name]
    is_setup = re.search("log|set_?up|config|install", name, re.IGNORECASE) and helper is not source.owner(
        site
    )
    part = syntax.only_part(source.statement(calls[0])) if is_setup and len(calls) == 1 else None
    return [source.statement(part)] if isinstance(part, cst.Expr) and part.value is calls[0] else []


def _appending(statement: Statement, setup: Setup) -> Statement | None:
    """Several processes can write to one log only if all of them append, so the parent empties it beforehand."""
    edit = setup.edit
    if any("Rotating" in word for word in syntax.words_in(statement)):
        return None
    for mode in [one for one in syntax.walk(statement) if syntax.string_value(one) in ("w", "w+")]:
        call = edit.source.enclosing(mode, cst.Call)
        file = syntax.argument(call, "filename", 0) if call else None
        if file is None or not isinstance(mode, cst.SimpleString):
            return None
        (emptying,) = syntax.statements(
            f"open({syntax.text(file)}, {mode.value}).close()  # only once, since every process appends to it"
        )
        edit.put_before(statement, emptying.with_changes(leading_lines=statement.leading_lines))
        edit.change(statement, lambda one: one.with_changes(leading_lines=()))
        edit.replace(mode, mode.with_changes(value=mode.value.replace("w", "a")))
    return edit.made(statement).with_changes(leading_lines=())
