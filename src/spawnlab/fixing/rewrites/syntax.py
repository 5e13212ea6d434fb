"""Looks at syntax trees and builds them, with no knowledge of the file around them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from typing import TypeGuard, TypeVar, cast

import libcst as cst

from spawnlab.guest.main_guard import is_main_test

Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement
N = TypeVar("N", bound=cst.CSTNode)
S = TypeVar("S", bound=Statement)
F = TypeVar("F", cst.FunctionDef, cst.Lambda)

_PLAIN = cst.Module([])


def walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """In the order of the text."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(node.children))


def text(node: cst.CSTNode) -> str:
    """With four spaces and line feeds. Parsed again, it takes on the layout of whichever file it is put in."""
    return _PLAIN.code_for_node(node)


def statements(code: str) -> list[Statement]:
    # The first lines fix the layout that is taken for the default, and keep a comment with its statement.
    return list(cst.parse_module(f"if _:\n    pass\n{code}\n").body[1:])


def function(header: str, body: Sequence[Statement]) -> cst.FunctionDef:
    return with_body(cst.ensure_type(statements(f"def {header}:\n    pass")[0], cst.FunctionDef), body)


def words_in(node: cst.CSTNode) -> set[str]:
    return {one.value for one in walk(node) if isinstance(one, cst.Name)}


def is_guard(node: cst.CSTNode) -> TypeGuard[cst.If]:
    if not (isinstance(node, cst.If) and "__name__" in text(node.test)):
        return False
    return is_main_test(ast.parse(f"({text(node.test)})", mode="eval").body)


def is_literal(node: cst.CSTNode | None) -> bool:
    try:
        ast.literal_eval(f"({text(node)})" if node else "")
    except (ValueError, SyntaxError, TypeError):
        return False
    return True


def string_value(node: cst.CSTNode | None) -> str | None:
    value = node.evaluated_value if isinstance(node, cst.SimpleString) else None
    return value if isinstance(value, str) else None


def only_part(statement: cst.CSTNode) -> cst.BaseSmallStatement | None:
    """Of a line that holds one statement."""
    is_single = isinstance(statement, cst.SimpleStatementLine) and len(statement.body) == 1
    return statement.body[0] if isinstance(statement, cst.SimpleStatementLine) and is_single else None


def is_docstring(statement: cst.CSTNode) -> bool:
    part = only_part(statement)
    return isinstance(part, cst.Expr) and isinstance(part.value, cst.SimpleString | cst.ConcatenatedString)


def is_import(statement: cst.CSTNode) -> bool:
    return isinstance(statement, cst.SimpleStatementLine) and all(
        isinstance(part, cst.Import | cst.ImportFrom) for part in statement.body
    )


def last_name(node: cst.CSTNode | None) -> str:
    """`c` for `a.b.c`, and for a call of it."""
    if isinstance(node, cst.Call):
        return last_name(node.func)
    return (
        node.attr.value
        if isinstance(node, cst.Attribute)
        else node.value
        if isinstance(node, cst.Name)
        else ""
    )


def root_name(node: cst.CSTNode) -> cst.Name | None:
    """`a` for `a.b[0].c()`."""
    while isinstance(node, cst.Attribute | cst.Subscript | cst.Call):
        node = node.func if isinstance(node, cst.Call) else node.value
    return node if isinstance(node, cst.Name) else None


def is_path(node: cst.CSTNode) -> bool:
    """A name, or attributes of one."""
    return isinstance(node, cst.Name) or (isinstance(node, cst.Attribute) and is_path(node.value))


def body_of(node: cst.FunctionDef | cst.ClassDef | cst.If) -> list[Statement]:
    if isinstance(node.body, cst.SimpleStatementSuite):
        return [cst.SimpleStatementLine(node.body.body, trailing_whitespace=node.body.trailing_whitespace)]
    return [one for one in node.body.body if isinstance(one, Statement)]


def method(kind: cst.ClassDef, name: str) -> cst.FunctionDef | None:
    methods = (one for one in body_of(kind) if isinstance(one, cst.FunctionDef))
    return next((one for one in methods if one.name.value == name), None)


def with_body(node: S, body: Sequence[Statement]) -> S:
    old = getattr(node, "body")  # noqa: B009
    new = old.with_changes(body=body) if isinstance(old, cst.IndentedBlock) else cst.IndentedBlock(body)
    return cast(S, node.with_changes(body=new))


def beginning_with(function: cst.FunctionDef, first: Sequence[Statement]) -> cst.FunctionDef:
    """They follow its docstring and its declarations."""
    body = body_of(function)
    is_preamble = [is_docstring(one) or isinstance(only_part(one), cst.Global) for one in body]
    at = [*is_preamble, False].index(False)
    return with_body(function, [*body[:at], *first, *body[at:]])


def parameters(function: cst.FunctionDef | cst.Lambda) -> list[cst.Param]:
    """Those that can be given by position."""
    return [*function.params.posonly_params, *function.params.params]


def with_parameters(function: F, names: Sequence[str], at: int = 0) -> F:
    """They come before the others, so that defaults and `*args` go on working."""
    field = "posonly_params" if len(function.params.posonly_params) > at else "params"
    old = list(getattr(function.params, field))
    at -= 0 if field == "posonly_params" else len(function.params.posonly_params)
    old[at:at] = [cst.Param(cst.Name(name)) for name in names]
    return function.with_changes(params=function.params.with_changes(**{field: old}))


def blank_lines(statement: Statement) -> int:
    return [*(line.comment is None for line in statement.leading_lines), False].index(False)


def spaced(statement: S, blanks: int) -> S:
    """With so many blank lines above it and its comments."""
    comments = statement.leading_lines[blank_lines(statement) :]
    above = [*(cst.EmptyLine(indent=False) for _ in range(blanks)), *comments]
    return cast(S, statement.with_changes(leading_lines=above))


def dedented(definition: S, columns: int) -> S:
    """Its code moves left by itself, but the later lines of its docstrings do not."""

    class Docstrings(cst.CSTTransformer):
        def leave_Expr(self, original_node: cst.Expr, updated_node: cst.Expr) -> cst.Expr:
            string = updated_node.value
            if not isinstance(string, cst.SimpleString):
                return updated_node
            return updated_node.with_deep_changes(
                string, value=re.sub(rf"\n[ \t]{{{columns}}}", "\n", string.value)
            )

    moved = definition.visit(Docstrings())
    assert isinstance(moved, type(definition))
    return moved


def snake_case(name: str) -> str:
    return re.sub(r"\W+", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)).lower().strip("_")


def renamed(node: N, name: str, new: str) -> N:
    """With an expression in place of a variable. It is for short code, in which no inner scope has that name."""
    labels = [one.attr for one in walk(node) if isinstance(one, cst.Attribute)]
    labels += [one.keyword for one in walk(node) if isinstance(one, cst.Arg) and one.keyword]

    class Renaming(cst.CSTTransformer):
        def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.BaseExpression:
            is_it = original_node.value == name and original_node not in labels
            return cst.parse_expression(new) if is_it else updated_node

    return cast(N, node.visit(Renaming()))


def argument(call: cst.Call, name: str, position: int) -> cst.BaseExpression | None:
    for index, one in enumerate(call.args):
        if one.keyword.value == name if one.keyword else index == position:
            return one.value
    return None
