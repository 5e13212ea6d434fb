"""Gives a fresh child the settings that belong to its parent's process: the environment, logging and the like."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from spawnlab.model import Inherited
from spawnlab.repairs import syntax
from spawnlab.repairs.problems import Problem, Repair
from spawnlab.repairs.source import Source
from spawnlab.repairs.sources import Sources
from spawnlab.repairs.worker_setup import Setup, set_up_workers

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
_REPEATED = ("logging", "the warning filters", "the signal handlers")


def hand_settings_over(problem: Problem, sources: Sources) -> Iterator[Repair]:
    inherited = problem.finding.inherited
    names = [name for name in _SETTINGS if any(one.name.startswith(name) for one in inherited)]
    if names:
        yield from set_up_workers(problem, sources, partial(_write_values, names), ())
    for lost in [one for one in inherited if one.name.startswith(_REPEATED)][:1]:
        yield from set_up_workers(problem, sources, partial(_write_call, lost, sources), ())


def _write_values(names: list[str], setup: Setup) -> bool:
    for name in names:
        wish, module, value, line = _SETTINGS[name]
        spelt = setup.edit.imported(module, is_module=True)
        setup.lines.append(line.format(m=spelt, p=setup.parameter(wish, value.format(m=spelt))))
    setup.summary = f"hand {' and '.join(names)} to the children"
    return True


def _write_call(lost: Inherited, sources: Sources, setup: Setup) -> bool:
    """The child makes the call by which the parent set it."""
    source, setter = setup.edit.source, sources.at(lost.set_at)
    statement = setter.statement_at(lost.set_at.line) if setter and lost.set_at else None
    if not (setter and statement):
        return False
    helper = setter.owner(statement)
    is_direct = setter is source and helper in (source.module, source.owner(setup.site))
    call = _call_in(statement) if is_direct else _call_of(source, helper, setup.site)
    if call is None or (not is_direct and re.search(r"""['"]w['"]""", syntax.text(helper))):
        return False  # each child would empty the log
    captured = source.captured(call)
    if any(source.home(use.value, use) is not source.home(use.value, setup.site) for use in captured):
        return False
    again = _appending(call, setup)
    if again is None:
        return False
    for name in dict.fromkeys(use.value for use in captured):
        setup.taken.discard(name)
        again = syntax.renamed(again, name, setup.parameter(name, name))
    line, logger = syntax.text(again), _LOGGER.match(lost.name)
    if logger and not is_direct and "addHandler" in syntax.text(helper):
        has_handlers = f"{setup.edit.imported('logging.getLogger')}({logger[1] or ''}).handlers"
        line = f"if not {has_handlers}:  # a forked child has them already\n    {line}"
    setup.lines.append(line)
    setup.summary = f"call {syntax.text(call.func)} in the children too"
    return True


def _call_in(statement: cst.CSTNode) -> cst.Call | None:
    part = syntax.only_part(statement)
    return part.value if isinstance(part, cst.Expr) and isinstance(part.value, cst.Call) else None


def _call_of(source: Source, helper: cst.CSTNode, site: cst.CSTNode) -> cst.Call | None:
    """The one call of a function that does little but set things up."""
    name = helper.name.value if isinstance(helper, cst.FunctionDef) else ""
    calls = [one for one in source.all(cst.Call) if syntax.last_name(one) == name]
    is_setup = re.search(
        "log|set_?up|config|init|install", name, re.IGNORECASE
    ) and helper is not source.owner(site)
    return _call_in(source.statement(calls[0])) if is_setup and len(calls) == 1 else None


def _appending(call: cst.Call, setup: Setup) -> cst.Call | None:
    """Several processes can write to one log only if all of them append, so the parent empties it beforehand."""
    modes = [one for one in syntax.walk(call) if syntax.string_value(one) in ("w", "w+")]
    if not modes:
        return call
    file, mode = syntax.argument(call, "filename", -1), modes[0]
    if (
        file is None
        or modes != [syntax.argument(call, "filemode", -1)]
        or not isinstance(mode, cst.SimpleString)
    ):
        return None
    appending = mode.with_changes(value=mode.value.replace("w", "a"))
    (emptying,) = syntax.statements(
        f"open({syntax.text(file)}, {mode.value}).close()  # only once, since every process appends to it"
    )
    statement = setup.edit.source.statement(call)
    setup.edit.put_before(statement, emptying.with_changes(leading_lines=statement.leading_lines))
    setup.edit.change(statement, lambda one: one.with_changes(leading_lines=()))
    setup.edit.replace(mode, appending)
    return setup.edit.made(call)
