"""The calls that give a child a function and its arguments: a Process with its target, a pool with its initializer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.problems import Problem
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.model import Location

_PROCESS = ("group", "target", "name", "args", "kwargs")
_POOL = ("processes", "initializer", "initargs", "maxtasksperchild")
_EXECUTOR = ("max_workers", "mp_context", "initializer", "initargs")
# A subclass of Process must not assign to these.
PROCESS_ATTRIBUTES = frozenset(
    {"_args", "_bootstrap", "_closed", "_config", "_identity", "_kwargs", "_name", "_popen", "_target"}
)
_WIDTH = 88  # unless the file has longer lines
_TIGHT = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))


@dataclass(frozen=True)
class HandOff:
    source: Source
    call: cst.Call
    signature: tuple[str, ...]

    @property
    def is_pool(self) -> bool:
        return self.signature is not _PROCESS

    @property
    def replaces_workers(self) -> bool:
        return any(self.argument(name) for name in ("maxtasksperchild", "max_tasks_per_child"))

    @property
    def starts_at_once(self) -> bool:
        return self.signature is _POOL and not self.replaces_workers

    @property
    def is_thread(self) -> bool:
        return self.source.dotted(self.call.func).endswith(("Thread", "ThreadPool"))

    @property
    def function(self) -> cst.BaseExpression | None:
        given = self.argument("initializer" if self.is_pool else "target")
        return None if given is None or syntax.text(given) == "None" else given

    @property
    def arguments(self) -> cst.BaseExpression | None:
        return self.argument("initargs" if self.is_pool else "args")

    @property
    def listed_arguments(self) -> list[cst.BaseExpression] | None:
        """None unless each is written out."""
        given = self.arguments or cst.Tuple([])
        if not isinstance(given, cst.Tuple | cst.List) or not all(
            isinstance(e, cst.Element) for e in given.elements
        ):
            return None
        return [element.value for element in given.elements]

    @property
    def wrapper_name(self) -> str:
        """For a function that takes the place of its own."""
        called = syntax.last_name(self.function).lstrip("_")
        is_telling = len(called) > 2 and not called.startswith("run")
        return "init_worker" if self.is_pool else f"run_{called if is_telling else 'worker'}"

    def argument(self, name: str) -> cst.BaseExpression | None:
        index = _index(self.call, name, self.signature)
        return None if index is None else self.call.args[index].value

    def rewrite(
        self, edit: Edit, function: str | None = None, first: Sequence[str] = (), replaces_all: bool = False
    ) -> None:
        """Gives it another function, and arguments that come before those it has, or in their place."""
        function_name, arguments_name = ("initializer", "initargs") if self.is_pool else ("target", "args")

        def rewritten(call: cst.Call) -> cst.Call:
            if function:
                call = with_argument(call, function_name, cst.parse_expression(function), self.signature)
            index = _index(call, arguments_name, self.signature)
            old = None if index is None or replaces_all else call.args[index].value
            if first:
                call = with_argument(call, arguments_name, _prefixed(first, old), self.signature)
            elif replaces_all and index is not None:
                call = _without_argument(call, index)
            return self._wrapped(call)

        edit.change(self.call, rewritten)

    def _wrapped(self, call: cst.Call) -> cst.Call:
        """On lines of its own, if it has grown too long for one."""
        span, lines = self.source.span(self.call), self.source.lines
        line, width = lines[span.start.line - 1], min(max(_WIDTH, *map(len, lines)), 120)
        growth = len(syntax.text(call)) - len(syntax.text(self.call))
        is_first_line = span.start.line == self.source.line(self.source.statement(self.call))
        is_first_line &= self.source.enclosing(self.call, cst.ListComp) is None
        if span.start.line != span.end.line or len(line) + growth <= width or not is_first_line:
            return call
        inside = cst.ParenthesizedWhitespace(
            indent=True, last_line=cst.SimpleWhitespace(self.source.module.default_indent)
        )
        closing = cst.ParenthesizedWhitespace(indent=True)
        *others, last = call.args
        if len(line) - len(line.lstrip()) + len(syntax.text(call)) - len(syntax.text(call.func)) + 2 <= width:
            args = [*others, last.with_changes(comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=closing)]
        else:
            args = [one.with_changes(comma=cst.Comma(whitespace_after=inside)) for one in others]
            args.append(last.with_changes(comma=cst.Comma(whitespace_after=closing)))
        return call.with_changes(args=args, whitespace_before_args=inside)


def hand_off(source: Source, call: cst.CSTNode | None) -> HandOff | None:
    if not isinstance(call, cst.Call) or any(one.star for one in call.args):
        return None
    name = source.dotted(call.func).rpartition(".")[2] or syntax.last_name(call)
    if name in ("Pool", "ProcessPoolExecutor"):
        return HandOff(source, call, _POOL if name == "Pool" else _EXECUTOR)
    has_target = any(one.keyword and one.keyword.value == "target" for one in call.args)
    is_like_process = name.endswith(("Process", "Thread")) or syntax.text(call.func) == "super().__init__"
    is_own_class = isinstance(source.definition(call.func), cst.ClassDef)
    if is_like_process and not is_own_class and (has_target or (name == "Process" and len(call.args) > 1)):
        return HandOff(source, call, _PROCESS)
    return None


def run_by(source: Source, function: cst.CSTNode) -> HandOff | None:
    """The hand-off whose target or initializer is this expression."""
    above = source.parent(function)
    found = hand_off(source, source.parent(above)) if isinstance(above, cst.Arg) else None
    return found if found and found.function is function else None


def hand_offs_at(sites: Sequence[Location], sources: Sources) -> list[HandOff]:
    found = (hand_off(source, call) for call, source in sources.calls_at(sites).items())
    return [one for one in found if one and not one.is_thread]


def hand_offs_behind(problem: Problem, sources: Sources) -> list[HandOff]:
    """Those that ran and may have made the problem's process, the likeliest first.

    A finding names the line that started the process, which is seldom the one that made it.
    """
    started = problem.place
    source = sources.at(started)
    if not (started and source):
        return []
    start = source.statement_at(started.line)

    def distance(one: HandOff) -> tuple[bool, ...] | tuple[int, ...]:
        if one.source is not source or start is None:
            return (3, 0, 0)
        lines = (started.line or 0) - source.line(one.call)
        if source.covers(one.call, started.line):
            return (0, 0, 0)
        is_beside = source.owner(one.call) is source.owner(start)
        is_named = not holders(source, one.call).isdisjoint(
            syntax.words_in(start) if syntax.only_part(start) else ()
        )
        return (1 if is_beside else 2, (not is_named) + 2 * (lines < 0), abs(lines))

    return sorted(hand_offs_at(problem.sites, sources), key=distance)


def holders(source: Source, call: cst.CSTNode) -> set[str]:
    """Returns the variables and attributes that its result is given to."""
    above = source.parent(call)
    if isinstance(above, cst.Assign):
        return {syntax.last_name(one.target) for one in above.targets}
    return (
        {syntax.last_name(above.asname.name)} if isinstance(above, cst.WithItem) and above.asname else set()
    )


def _index(call: cst.Call, name: str, signature: Sequence[str]) -> int | None:
    for index, one in enumerate(call.args):
        if (one.keyword.value if one.keyword else "".join(signature[index : index + 1])) == name:
            return index
    return None


def with_argument(call: cst.Call, name: str, value: cst.BaseExpression, signature: Sequence[str]) -> cst.Call:
    args = list(call.args)
    if (index := _index(call, name, signature)) is not None:
        args[index] = args[index].with_changes(value=value)
        return call.with_changes(args=args)
    new = cst.Arg(value, cst.Name(name), _TIGHT)
    function = _index(call, "target", signature)
    at = function + 1 if function is not None and args[function].keyword else len(args)
    if at:  # it ends as the one before it did, and that one as the others do
        before, opening = args[at - 1], call.whitespace_before_args
        usual = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
        has_a_line_each = isinstance(opening, cst.ParenthesizedWhitespace) and isinstance(
            before.comma, cst.Comma
        )
        if has_a_line_each and "\n" in syntax.text(before):
            usual = cst.Comma(
                whitespace_after=opening.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
            )
        if at == len(args):
            new = new.with_changes(comma=before.comma, whitespace_after_arg=before.whitespace_after_arg)
            args[at - 1] = before.with_changes(comma=usual, whitespace_after_arg=cst.SimpleWhitespace(""))
        else:
            new = new.with_changes(comma=usual)
    args.insert(at, new)
    return call.with_changes(args=args)


def _without_argument(call: cst.Call, index: int) -> cst.Call:
    args = list(call.args)
    if index + 1 < len(args) and not args[index].keyword:  # those that follow would change places
        args[index] = args[index].with_changes(value=cst.Tuple([]))
        return call.with_changes(args=args)
    gone = args.pop(index)
    if index == len(args):
        args[-1] = args[-1].with_changes(comma=gone.comma, whitespace_after_arg=gone.whitespace_after_arg)
    return call.with_changes(args=args)


def _prefixed(first: Sequence[str], old: cst.BaseExpression | None) -> cst.BaseExpression:
    elements: list[cst.BaseElement] = [cst.Element(cst.parse_expression(one)) for one in first]
    if not isinstance(old, cst.Tuple | cst.List):
        needs_parentheses = isinstance(old, cst.IfExp | cst.BooleanOperation) and not old.lpar
        rest = cst.parse_expression(f"({syntax.text(old)})") if old and needs_parentheses else old
        return cst.Tuple([*elements, *([cst.StarredElement(rest)] if rest else [])])
    own = list(old.elements)
    if len(own) == 1 and "\n" not in syntax.text(old):
        own = [own[0].with_changes(comma=cst.MaybeSentinel.DEFAULT)]
    return old.with_changes(elements=[*elements, *own])
