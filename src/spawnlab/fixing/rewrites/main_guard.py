"""Puts what a script does, as opposed to what it defines, under `if __name__ == "__main__":`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.syntax import Statement

_DEFINITIONS = (cst.FunctionDef, cst.ClassDef, cst.Import, cst.ImportFrom)
# What these set lives in the process, so a fresh child needs them to run again.
_SETTINGS = re.compile(
    r"(logging\.(basicConfig|config|getLogger|disable|captureWarnings)|warnings|locale|decimal|signal|faulthandler"
    r"|sys\.(path|set\w+)|os\.environ|csv|copyreg|sqlite3|matplotlib\.(use|rc\w*))\b.*"
    r"|.*\.(\w*seed|register\w*|set_?(?!start_method)\w+|setup|configure|load_dotenv)"
)
_ACT_ON_FILES = ("mkdir", "rmdir", "touch", "unlink", "write_text", "write_bytes")
_PURE_CALLS = frozenset(
    {"Path", "compile", "getLogger", "join", "dirname", "dict", "list", "set", "frozenset", "tuple", "range"}
)
_OUTPUT = re.compile(r"(.*\.)?(p?print|write|debug|info|warning|error)")


@dataclass(frozen=True, eq=False)
class _Line:
    """A statement of the module, and the globals that it concerns while it runs."""

    node: Statement
    binds: frozenset[str]
    changes: frozenset[str]  # also by assigning to their parts, and by calling their methods
    reads: frozenset[str]
    is_definition: bool
    is_constant: bool
    is_inert: bool  # an assignment that neither has an effect nor feels one
    is_setting: bool
    prints: bool


def add_guard(problem: Problem, sources: Sources) -> Iterator[Repair]:
    """Only in the script: a module that others import would never run the guarded lines."""
    at_import = [one for one in problem.frames if one.function == "<module>" and sources.at(one)]
    source = sources.at(at_import[0]) if at_import else sources.get(sources.script)
    if source is None:
        return
    lines = [_describe(source, one) for one in source.module.body]
    starts_processes = problem.finding.signature != "import-side-effect"
    places = [*at_import[:1], problem.finding.location, *(problem.sites if starts_processes else ())]
    numbers = [one.line for one in places if one and sources.at(one) is source]
    actions = [one for one in lines if not (one.is_definition or syntax.is_guard(one.node))]
    culprits = [one for one in actions if any(source.covers(one.node, number) for number in numbers)]
    if not culprits and not starts_processes:
        culprits = [one for one in actions if any(_leads_to(source, one.node, number) for number in numbers)]
    culprits = culprits or [one for one in actions if one.prints and not starts_processes]
    least = set(culprits)
    if culprits and starts_processes and not source.is_script:
        least.update(one for one in actions[actions.index(culprits[0]) :] if not one.is_constant)
    if least or not starts_processes:
        imported = sources.imported_from(source)
        for chosen in (_with_all_that_children_can_spare(source, lines, least, set(imported)), least):
            moved = _with_dependants(lines, chosen)
            if lost := sorted(name for line in moved for name in line.binds if name in imported):
                file, node = imported[lost[0]]
                file.refuse(node, f"{lost[0]} is imported here, and would be under the main guard")
            elif moved:
                yield _guarded(source, lines, moved)


def _leads_to(source: Source, statement: Statement, line: int | None) -> bool:
    """Whether it calls a definition that has the line, itself or through others."""
    reached: list[cst.CSTNode] = [statement]
    for node in reached:
        called = (source.definition(one.func) for one in syntax.walk(node) if isinstance(one, cst.Call))
        reached.extend(one for one in dict.fromkeys(called) if one and one not in reached)
    return any(source.covers(one, line) for one in reached)


def _describe(source: Source, node: Statement) -> _Line:
    inside = [one for one in syntax.walk(node) if source.owner(one) is source.module]
    names = [one for one in source.variables(node) if not _is_deferred(source, one)]
    names = [one for one in names if source.home(one.value, one) is None]
    binds = {one.value for one in names if one in source.bindings(one)}
    defined = {one.name.value for one in inside if isinstance(one, cst.FunctionDef | cst.ClassDef)}
    defined |= {
        (one.evaluated_alias or one.evaluated_name).partition(".")[0]
        for one in inside
        if isinstance(one, cst.ImportAlias)
    }
    calls = [one.value for one in inside if isinstance(one, cst.Expr) and isinstance(one.value, cst.Call)]
    targets = [
        one.target for one in inside if isinstance(one, cst.AssignTarget | cst.AugAssign | cst.AnnAssign)
    ]
    callees = [source.definition(call.func) for call in calls]
    methods = [
        call
        for call in calls
        if isinstance(call.func, cst.Attribute) and syntax.last_name(call) not in _ACT_ON_FILES
    ]
    changed = {root.value for one in (*targets, *methods) if (root := syntax.root_name(one))}
    changed.update(
        name for one in callees if isinstance(one, cst.FunctionDef) for name in _changed_by(source, one)
    )
    imported = {name for name in changed if _is_imported(source, name)}
    patches_a_module = any(root.value in imported for one in targets if (root := syntax.root_name(one)))
    part = syntax.only_part(node)
    is_conditional = isinstance(node, cst.If | cst.Try) and not any(map(_is_action, inside))
    return _Line(
        node,
        frozenset(binds | defined),
        frozenset((binds | defined | changed) - imported),
        frozenset(one.value for one in names if one not in source.bindings(one)),
        is_definition=isinstance(node, _DEFINITIONS)
        or syntax.is_import(node)
        or syntax.is_docstring(node)
        or (is_conditional and bool(defined)),
        is_constant=isinstance(part, cst.Assign | cst.AnnAssign)
        and (
            isinstance(part.value, cst.Lambda) or syntax.is_literal(part.value) or _makes_a_class(part.value)
        )
        and bool(binds)
        and all(len(source.bindings_of(name)) == 1 for name in binds)
        and all(not name.islower() or name.startswith("__") or name in _used_later(source) for name in binds),
        is_inert=isinstance(part, cst.Assign | cst.AnnAssign)
        and not patches_a_module
        and {syntax.last_name(one) for one in inside if isinstance(one, cst.Call)} <= _PURE_CALLS,
        is_setting=patches_a_module or any(_SETTINGS.fullmatch(source.dotted(call.func)) for call in calls),
        prints=any(_OUTPUT.fullmatch(source.dotted(call.func)) for call in calls),
    )


def _is_action(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.With | cst.For | cst.While) or (
        isinstance(node, cst.Expr) and syntax.last_name(node.value) in ("start", "join", "map")
    )


def _makes_a_class(value: cst.BaseExpression | None) -> bool:
    return syntax.last_name(value) in ("namedtuple", "NamedTuple", "Enum", "TypeVar") and isinstance(
        value, cst.Call
    )


def _is_imported(source: Source, name: str) -> bool:
    return any(isinstance(one, cst.Import | cst.ImportFrom) for one in source.bindings_of(name))


def _is_deferred(source: Source, node: cst.CSTNode) -> bool:
    """Whether it runs only once a function is called."""
    return any(
        isinstance(one, cst.FunctionDef) and source.is_inside(node, one.body)
        for one in source.ancestors(node)
    )


def _used_later(source: Source) -> set[str]:
    """The globals that functions use, and so children may."""
    names = (one for function in source.all(cst.FunctionDef) for one in source.variables(function.body))
    return {one.value for one in names if source.home(one.value, one) is None}


def _changed_by(source: Source, function: cst.FunctionDef) -> Iterator[str]:
    for node in syntax.walk(function):
        root = syntax.root_name(node.target) if isinstance(node, cst.AssignTarget | cst.AugAssign) else None
        if isinstance(node, cst.Expr) and isinstance(node.value, cst.Call):
            root = syntax.root_name(node.value)
        if root and source.home(root.value, root) is None and not source.definition(root):
            yield from [root.value] if source.bindings(root) else []


def _with_all_that_children_can_spare(
    source: Source, lines: Sequence[_Line], least: set[_Line], imported: set[str]
) -> set[_Line]:
    moved, needed = set(least), _used_later(source) | imported
    for line in reversed(lines):
        is_named_as_constant = bool(line.binds) and all(name.isupper() for name in line.binds)
        feeds_what_moves = any(line.binds & other.reads for other in moved if not other.prints)
        stays = (
            line.is_definition
            or line.is_constant
            or line.is_setting
            or line.changes & needed
            or (is_named_as_constant and not (feeds_what_moves and "open(" in syntax.text(line.node)))
        )
        if syntax.is_guard(line.node) or line in moved:
            continue
        if stays:
            needed |= line.reads
        else:
            moved.add(line)
    return moved


def _with_dependants(lines: Sequence[_Line], moved: set[_Line]) -> set[_Line]:
    moved, lost, kept = set(moved), set[str](), set[str]()
    for line in lines:
        if line.reads & (lost - kept) and not syntax.is_guard(line.node):
            moved.add(line)
        (lost if line in moved else kept).update(line.binds)
    return moved


def _guarded(source: Source, lines: Sequence[_Line], moved: set[_Line]) -> Repair:
    """The parent does everything in the old order. So lines go down only past definitions that they do not concern."""
    edit, waiting = Edit(source), list[_Line]()
    (empty,) = syntax.statements(f"if __name__ == {source.quote}__main__{source.quote}:\n    pass")

    def indented() -> list[Statement]:
        return [
            syntax.spaced(one.node, min(1, syntax.blank_lines(one.node)) if number else 0)
            for number, one in enumerate(waiting)
        ]

    for previous, line in zip([None, *lines], [*lines, None], strict=True):
        if line and line in moved:
            waiting.append(line)
            edit.remove(line.node)
        elif line and waiting and syntax.is_guard(line.node):
            edit.replace(line.node, syntax.with_body(line.node, [*indented(), *syntax.body_of(line.node)]))
            waiting.clear()
        elif previous and waiting and not (line and _may_pass(waiting, line)):
            edit.put_after(previous.node, syntax.spaced(syntax.with_body(empty, indented()), edit.gap))
            if line:
                edit.change(line.node, lambda one: syntax.spaced(one, max(edit.gap, syntax.blank_lines(one))))
            waiting.clear()
    first = min(source.line(one.node) for one in moved)
    return edit.repair(f"put the script's own work, from line {first}, under the main guard")


def _may_pass(waiting: Sequence[_Line], line: _Line) -> bool:
    return (line.is_definition or line.is_constant or line.is_inert) and not any(
        line.changes & (one.reads | one.changes) or line.reads & one.changes for one in waiting
    )
