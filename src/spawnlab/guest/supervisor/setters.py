"""Finds in the source the line that most likely gave a variable the value that the parent had."""

import ast
import os
import re

from .. import protocol
from ..main_guard import is_main_test
from .places import source_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence, Set, Tuple

_MAX_FILES = 300
_PATCHING = frozenset(
    ("setattr", "delattr", "setitem", "setenv", "delenv", "patch", "object", "dict", "putenv")
)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class _Statement:
    """One that assigns, deletes, or calls something for its effect."""

    def __init__(
        self, node: "Any", function: "Optional[Any]", is_guarded: bool, block: "Sequence[Any]"
    ) -> None:
        """`block` has the statements that run whenever this one does: its branch, or its function's body."""
        self.line: int = node.lineno
        self._node, self._block = node, block
        self.function: str = function.name if function else "<module>"
        self.runs_at_import = function is None and not is_guarded
        calls = [one for one in _calls(node) if isinstance(one, ast.Call)]
        self.called = {word for call in calls for word in _words(call.func)[-1:]}
        # `getcontext().prec = 5` sets something through a call, as does `context = getcontext()` before it.
        beside = [*_targets(node), node.value] if isinstance(node, ast.Assign) else _targets(node)
        inner = [one for part in beside for one in ast.walk(part) if isinstance(one, ast.Call)]
        self.also_called = {word for call in inner for word in _words(call.func)[-1:]}
        targets = _targets(node) + [part for call in _patches(node) for part in call.args[:2]]
        # `seed()` with no argument sets nothing that a fresh child's own generator would lack.
        calls = [
            call for call in calls if call.args or call.keywords or getattr(call.func, "attr", "") != "seed"
        ]
        receivers = [call.func.value for call in calls if isinstance(call.func, ast.Attribute)]
        self.only_called = {word for one in receivers for word in _words(one)}
        self.only_called.difference_update(*map(_words, targets))
        targets += receivers
        is_global = _globals_of(function) if function else None
        self.changed = {
            word
            for target in targets
            for word in _words(target)
            if is_global is None
            or not isinstance(target, ast.Name)
            or calls
            or _patches(node)
            or word in is_global
        }
        self.changed.update(
            keyword.arg for call in calls for keyword in call.keywords if keyword.arg and self.changed
        )

    def is_among(self, lines: "Set[int]") -> bool:
        """Before Python 3.8, a statement of several lines may never report its first."""
        last = self.line if hasattr(self._node, "body") else _last_line(self._node)
        return not lines.isdisjoint(range(self.line, last + 1))

    def leads_to(self, line: int) -> bool:
        """Whether it must have run, for its function to have come to this line."""
        return self.line <= line <= _last_line(self._block[-1])


class SetterFinder:
    def __init__(self, work: str, journal: str) -> None:
        self._work, self._journal = work, journal
        self._parsed: "Dict[str, List[_Statement]]" = {}
        self._found: "Dict[Any, Tuple[Optional[protocol.Place], bool, bool]]" = {}

    def find(
        self,
        variable: protocol.Variable,
        label: str,
        stack: "Sequence[protocol.Place]",
        own_files: "Iterable[str]",
        imported_by_child: "Set[str]",
    ) -> "Tuple[Optional[protocol.Place], bool, bool]":
        """Returns the line, whether the child's import leaves it out, and whether it is known to have run."""
        key = (variable.name, label, tuple((place.file, place.line) for place in stack))
        if key not in self._found:
            files = list(dict.fromkeys([*(place.file for place in stack), *own_files]))[:_MAX_FILES]
            ranked = list(self._candidates(variable, label, stack, files, imported_by_child))
            traced = self._lines_run()
            if traced:
                ranked = [one for one in ranked if one[2].is_among(traced.get(one[1], set()))]
            self._found[key] = (None, False, False)
            if ranked:
                (is_later, *_), file, statement = max(ranked, key=lambda candidate: candidate[0])
                place = protocol.Place(
                    file=file, line=statement.line, function=statement.function, origin="own"
                )
                callers = [one for one in stack if (one.file, one.function) == (file, statement.function)]
                has_run = bool(traced) or any(statement.leads_to(one.line or 0) for one in callers)
                self._found[key] = (place, bool(is_later), has_run)
        return self._found[key]

    def _lines_run(self) -> "Dict[str, Set[int]]":
        """Returns them by file, or nothing if the run was not traced throughout."""
        lines: "Dict[str, Set[int]]" = {}
        path = os.path.join(self._journal, protocol.LINES_RUN)
        if os.path.exists(path):
            with open(path, encoding="utf-8", errors="replace") as record:
                for line, _, file in (entry.rstrip("\n").partition(":") for entry in record):
                    lines.setdefault(file, set()).add(int(line))
        return {} if "" in lines else lines

    def _candidates(
        self,
        variable: protocol.Variable,
        label: str,
        stack: "Sequence[protocol.Place]",
        files: "List[str]",
        imported_by_child: "Set[str]",
    ) -> "Iterator[Tuple[Tuple[int, ...], str, _Statement]]":
        name, members = variable.name.rpartition(".")[2], re.findall(r"\w+", label)[-1:]
        calls = set(variable.setters) or self._setters_in_dependency(variable, name)
        words = {name, *members, *calls}
        for file in files:
            for statement in self._statements(file, words):
                if variable.is_immutable and name in statement.only_called:
                    continue
                by_name = name in statement.changed and variable.kind != "environment"
                by_member = not statement.changed.isdisjoint(members) and not variable.setters
                by_call = not statement.called.isdisjoint(calls)
                if statement.function == "__init__" and not (by_name or by_call):
                    continue
                if by_name or by_member or by_call or not statement.also_called.isdisjoint(variable.setters):
                    is_later = not statement.runs_at_import or file not in imported_by_child
                    callers = [one for one in stack if (one.file, one.function) == (file, statement.function)]
                    has_run = any(statement.line <= (caller.line or 0) for caller in callers)
                    if not callers or has_run:
                        yield (
                            (is_later, by_member, by_name or by_call, has_run, statement.line),
                            file,
                            statement,
                        )

    def _setters_in_dependency(self, variable: protocol.Variable, name: str) -> "Set[str]":
        """Its module's functions that use the variable, such as set_config."""
        if variable.home is None or variable.home.origin == "own":
            return set()
        tree = self._parse(variable.home.file)
        functions = [node for node in tree.body if isinstance(node, _FUNCTIONS)] if tree else []
        # `monthcalendar = c.monthdayscalendar` keeps its state in `c`.
        names = {name} | {
            _words(node.value)[0]
            for node in (tree.body if tree else ())
            if isinstance(node, ast.Assign) and _is_method(node.value) and _words(node.targets[0]) == [name]
        }
        users = {
            one.name for one in functions if any(getattr(node, "id", None) in names for node in ast.walk(one))
        }
        # A helper often stands between the two.
        return users | {
            one.name for one in functions if any(getattr(node, "id", None) in users for node in ast.walk(one))
        }

    def _statements(self, file: str, words: "Set[str]") -> "List[_Statement]":
        if file not in self._parsed:
            text = "".join(source_lines(os.path.join(self._work, file)))
            if not any(word in text for word in words):
                return []
            tree = self._parse(file)
            self._parsed[file] = list(_walk(tree, None, False, tree.body)) if tree else []
        return self._parsed[file]

    def _parse(self, file: str) -> "Optional[ast.Module]":
        try:
            return ast.parse("".join(source_lines(os.path.join(self._work, file))))
        except (SyntaxError, ValueError, RecursionError):
            return None  # it is for a newer Python than the supervisor's, and no line is named


def _conditions(test: "Any") -> "Any":
    """Returns the expressions that must all be true for the test to be."""
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]


def _walk(
    node: "Any", function: "Optional[Any]", is_guarded: bool, outer: "Sequence[Any]"
) -> "Iterator[_Statement]":
    for _, children in ast.iter_fields(node):
        for child in children if isinstance(children, list) else ():
            if not isinstance(child, ast.AST) or isinstance(child, ast.expr):
                continue
            block = outer if isinstance(node, (ast.With, ast.AsyncWith)) else children
            is_a_function = isinstance(child, _FUNCTIONS)
            if isinstance(child, ast.stmt) and (_targets(child) or _calls(child)):
                yield _Statement(child, child if is_a_function and function else function, is_guarded, block)
            is_guard = isinstance(child, ast.If) and any(map(is_main_test, _conditions(child.test)))
            yield from _walk(child, child if is_a_function else function, is_guarded or is_guard, block)


def _last_line(node: "Any") -> int:
    return max(getattr(part, "lineno", 0) for part in ast.walk(node))


def _is_method(node: "Any") -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)


def _targets(node: "Any") -> "List[Any]":
    found = [*getattr(node, "targets", []), getattr(node, "target", None)]
    found += [item.optional_vars for item in getattr(node, "items", ())]
    found += [ast.Name(id=node.name)] if isinstance(node, (ast.ClassDef, *_FUNCTIONS)) else []
    return [part for target in found if target is not None for part in getattr(target, "elts", [target])]


def _calls(node: "Any") -> "List[Any]":
    found = [item.context_expr for item in getattr(node, "items", ())] + getattr(node, "decorator_list", [])
    return [*found, node.value] if isinstance(node, ast.Expr) else found


def _patches(node: "Any") -> "List[ast.Call]":
    """Also inside `patch(...).start()` and `patcher = patch(...)`."""
    expressions = _calls(node) + ([node.value] if isinstance(node, ast.Assign) else [])
    calls = [one for expression in expressions for one in ast.walk(expression) if isinstance(one, ast.Call)]
    return [
        call
        for call in calls
        if not _PATCHING.isdisjoint(_words(call.func)[-1:])
        and getattr(call.func, "id", None) not in ("dict", "object")
    ]


def _words(node: "Any") -> "List[str]":
    """The names along `a.b['c']`, or the last of a string such as 'a.b.c'."""
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.Attribute):
        return [*_words(node.value), node.attr]
    if isinstance(node, ast.Subscript):
        index = node.slice.value if type(node.slice).__name__ == "Index" else node.slice  # type: ignore[attr-defined]
        return _words(node.value) + (_words(index) if not isinstance(index, ast.Name) else [])
    if isinstance(node, ast.Call):
        return _words(node.func)
    text = getattr(node, "s" if type(node).__name__ == "Str" else "value", None)
    return text.split(".") if isinstance(text, str) else []


def _globals_of(function: "Any") -> "Set[str]":
    return {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
