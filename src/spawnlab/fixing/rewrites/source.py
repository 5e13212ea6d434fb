"""One parsed file, and the questions that codemods ask about it."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
import warnings
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, Literal, TypeVar

import libcst as cst
from libcst import metadata
from libcst.helpers import get_full_name_for_node

from spawnlab.errors import InputError
from spawnlab.fixing.rewrites.syntax import Statement, is_guard, walk

N = TypeVar("N", bound=cst.CSTNode)
_SCOPES = (cst.FunctionDef, cst.Lambda, cst.ClassDef)


class Source:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.refusals: list[str] = []
        self._by_kind: dict[type, list[Any]] = {}
        try:
            self._wrapper = metadata.MetadataWrapper(cst.parse_module(data))
            self._parents = self._wrapper.resolve(metadata.ParentNodeProvider)
        except cst.ParserSyntaxError as error:
            raise _syntax_error(name, data, error.raw_line) from None
        except (SyntaxError, ValueError, LookupError, RecursionError) as error:
            raise InputError(name, None, f"cannot be read as Python: {error}") from None
        self.module = self._wrapper.module
        if self.module.bytes != data:
            line = _first_difference(self.module.bytes, data)
            raise InputError(name, line, "cannot be rewritten without changing this line too")

    def refuse(self, node: cst.CSTNode, why: str) -> Literal[False]:
        """Notes the condition of a rewrite that does not hold there."""
        self.refusals.append(f"{self.name}:{self.line(node)}: {why}")
        return False

    # Where things are

    def line(self, node: cst.CSTNode) -> int:
        return self.span(node).start.line

    def span(self, node: cst.CSTNode) -> metadata.CodeRange:
        return self._wrapper.resolve(metadata.PositionProvider)[node]

    def start(self, node: cst.CSTNode) -> tuple[int, int]:
        return self.line(node), self.span(node).start.column

    def end(self, node: cst.CSTNode) -> tuple[int, int]:
        return self.span(node).end.line, self.span(node).end.column

    def covers(self, node: cst.CSTNode, line: int | None) -> bool:
        return self.line(node) <= (line or 0) <= self.span(node).end.line

    def text_of_line(self, line: int) -> str:
        return "".join(self.lines[line - 1 : line])

    @cached_property
    def lines(self) -> list[str]:
        return re.split(r"\r\n|\r|\n", self.module.code)

    def all(self, kind: type[N]) -> list[N]:
        if kind not in self._by_kind:
            self._by_kind[kind] = [node for node in self._nodes if isinstance(node, kind)]
        return list(self._by_kind[kind])

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._parents[node]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def enclosing(self, node: cst.CSTNode, kind: type[N]) -> N | None:
        return next((above for above in self.ancestors(node) if isinstance(above, kind)), None)

    def is_inside(self, node: cst.CSTNode, outer: cst.CSTNode) -> bool:
        return node is outer or outer in self.ancestors(node)

    def owner(self, node: cst.CSTNode) -> cst.CSTNode:
        """The function, lambda, class or module in whose body it is."""
        return next(
            (
                one
                for one in self.ancestors(node)
                if isinstance(one, _SCOPES) and self.is_inside(node, one.body)
            ),
            self.module,
        )

    def statement(self, node: cst.CSTNode) -> Statement:
        """The innermost one that others can be put beside."""
        return next(
            one
            for one in (node, *self.ancestors(node))
            if isinstance(one, Statement) and isinstance(self.parent(one), cst.IndentedBlock | cst.Module)
        )

    def statement_at(self, line: int | None) -> Statement | None:
        covering = [one for one in self._nodes if isinstance(one, Statement) and self.covers(one, line)]
        return self.statement(covering[-1]) if covering else None

    def top_level(self, node: cst.CSTNode) -> Statement:
        return next(one for one in self.module.body if self.is_inside(node, one))

    def is_guarded(self, node: cst.CSTNode) -> bool:
        return any(is_guard(one) and self.is_inside(node, one.body) for one in self.ancestors(node))

    def runs_at_import(self, node: cst.CSTNode) -> bool:
        return self.owner(node) is self.module and not self.is_guarded(node)

    # What names mean

    def variables(self, node: cst.CSTNode) -> list[cst.Name]:
        """The names in it that are read or assigned, as opposed to attributes, keywords and definitions."""
        return [one for one in walk(node) if isinstance(one, cst.Name) and self.is_variable(one)]

    def bindings(self, name: cst.Name) -> list[cst.CSTNode]:
        """The names, parameters, definitions and imports that give it a value."""
        return self.bindings_of(name.value, name)

    def bindings_of(self, name: str, seen_from: cst.CSTNode | None = None) -> list[cst.CSTNode]:
        found = self._scope(seen_from or self.module)[name]
        return sorted((one.node for one in found if isinstance(one, metadata.Assignment)), key=self.start)

    def home(self, name: str, seen_from: cst.CSTNode) -> cst.CSTNode | None:
        """The function, class or comprehension whose variable it is. None for a global or a built-in."""
        scopes = (one.scope for one in self._scope(seen_from)[name])
        return next(
            (scope.node for scope in scopes if isinstance(scope, metadata.scope_provider.LocalScope)), None
        )

    def uses(self, name: str, home: cst.CSTNode | None = None) -> list[cst.Name]:
        """Where a variable of `home` is read or assigned."""
        named = (one for one in self.all(cst.Name) if one.value == name and self.is_variable(one))
        return [one for one in named if self.home(name, one) is home]

    def is_importable(self, name: str) -> bool:
        """Whether a fresh child has this global too."""
        bindings = self.bindings_of(name)
        return not bindings or any(map(self.runs_at_import, bindings))

    def captured(self, node: cst.CSTNode) -> list[cst.Name]:
        """Its uses of the variables around it that a function at module level would not have in a fresh child."""

        def is_captured(name: cst.Name) -> bool:
            if home := self.home(name.value, name):
                return not self.is_inside(home, node)
            return not self.is_importable(name.value) and not any(
                self.is_inside(one, node) for one in self.bindings(name)
            )

        return list(filter(is_captured, self.variables(node)))

    def dotted(self, node: cst.CSTNode) -> str:
        """Its name in full, such as `threading.Lock` for a `Lock` that was imported."""
        names = self._scope(node).get_qualified_names_for(node)
        imported = sorted(one.name for one in names if one.source is metadata.QualifiedNameSource.IMPORT)
        return imported[0] if imported else get_full_name_for_node(node) or ""

    def definition(self, node: cst.CSTNode | None) -> cst.FunctionDef | cst.ClassDef | None:
        """What a name stands for, if nothing else is ever assigned to it."""
        bindings = self.bindings(node) if isinstance(node, cst.Name) else []
        return (
            bindings[0]
            if len(bindings) == 1 and isinstance(bindings[0], cst.FunctionDef | cst.ClassDef)
            else None
        )

    def assigned(self, target: cst.CSTNode) -> cst.BaseExpression | None:
        """The value of a plain assignment to this target."""
        above = self.parent(target)
        if isinstance(above, cst.AnnAssign) and above.target is target:
            return above.value
        assignment = self.parent(above) if isinstance(above, cst.AssignTarget) else None
        return (
            assignment.value if isinstance(assignment, cst.Assign) and len(assignment.targets) == 1 else None
        )

    def unused(self, wish: str, taken: Collection[str] | None = None) -> str:
        """A name like this one that is not `taken`; by default, that the file has nowhere."""
        taken = self.words if taken is None else taken
        names = (f"{wish}_{number}" if number > 1 else wish for number in range(1, len(taken) + 3))
        return next(
            name
            for name in names
            if not (name in taken or keyword.iskeyword(name) or hasattr(builtins, name))
        )

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(one.value for one in self.all(cst.Name) if not self._is_keyword(one))

    @cached_property
    def is_script(self) -> bool:
        return any(map(is_guard, self.module.body))

    @cached_property
    def quote(self) -> str:
        """The kind that most of its strings have."""
        quotes = [one.quote for one in self.all(cst.SimpleString)]
        return "'" if quotes.count("'") > quotes.count('"') else '"'

    def helper_name(self, wish: str) -> str:
        """For a new function. Where other modules import this one, it is none of their business."""
        return self.unused(wish.lstrip("_") if self.is_script else f"_{wish.lstrip('_')}")

    @cached_property
    def _nodes(self) -> list[cst.CSTNode]:
        return list(walk(self.module))

    def _scope(self, node: cst.CSTNode) -> metadata.Scope:
        scopes = self._wrapper.resolve(metadata.ScopeProvider)
        return next(scope for one in (node, *self.ancestors(node)) if (scope := scopes.get(one)) is not None)

    def _is_keyword(self, name: cst.Name) -> bool:
        above = self.parent(name)
        return isinstance(above, cst.Arg) and above.keyword is name

    def is_variable(self, name: cst.Name) -> bool:
        above = self.parent(name)
        if isinstance(above, cst.Attribute) and above.attr is name:
            return False
        if (
            isinstance(above, cst.Param | cst.FunctionDef | cst.ClassDef | cst.NameItem)
            and above.name is name
        ):
            return False
        is_imported = any(isinstance(one, cst.Import | cst.ImportFrom) for one in self.ancestors(name))
        return not (is_imported or self._is_keyword(name) or name.value in ("None", "True", "False"))


def _syntax_error(name: str, data: bytes, line: int) -> InputError:
    """Python's own parser knows the line and the cause better."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(data)
    except (SyntaxError, ValueError) as error:
        return InputError(name, getattr(error, "lineno", None), getattr(error, "msg", str(error)))
    return InputError(name, line, "its syntax is not one that LibCST can read")


def _first_difference(one: bytes, other: bytes) -> int:
    pairs = zip(one.splitlines(True), other.splitlines(True), strict=False)
    return next(
        (number for number, pair in enumerate(pairs, 1) if pair[0] != pair[1]), len(other.splitlines())
    )
