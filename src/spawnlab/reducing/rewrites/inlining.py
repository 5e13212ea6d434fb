"""The steps that put a function's body, or a variable's value, in the place where it is used."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterator, Mapping, Sequence

from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.names import DEFINITIONS, is_special, reads, statements_in
from spawnlab.reducing.rewrites.slots import Edit, Slot, parents_in, replacements, statement_around

_WIDEST = 80


def calls(draft: Draft) -> None:
    for home in list(draft.blocks()):
        for function in [one for one in home.value if isinstance(one, ast.FunctionDef)]:
            if _is_straight(function) and draft.holds(home) and (edits := _inlining(draft, home, function)):
                draft.attempt(*edits)


def variables(draft: Draft) -> None:
    for block in draft.blocks():
        for statement in list(block.value) if draft.holds(block) else ():
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    if edits := _substituted(draft, block, statement, name, value):
                        draft.attempt(*edits)


def _is_straight(function: ast.FunctionDef) -> bool:
    """Whether it is left only at its end."""
    inner = [node for node in _own_nodes(function) if node is not function.body[-1]]
    signature = function.args
    is_plain = not (
        signature.vararg or signature.kwarg or (is_special(function.name) and function.name != "__enter__")
    )
    is_plain &= all(ast.unparse(one) in ("staticmethod", "classmethod") for one in function.decorator_list)
    return is_plain and not any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in inner)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (*DEFINITIONS, ast.Lambda)):
            yield from _own_nodes(child)


def _inlining(draft: Draft, home: Slot, function: ast.FunctionDef) -> list[Edit]:
    """A method's name may also be another object's, as `start` is, so that is not counted if it is inside it."""
    tree, kind = draft.tree(home.file), "attr" if isinstance(home.node, ast.ClassDef) else "id"
    if sum(getattr(one, "name", None) == function.name for one in statements_in(tree)) > 1:
        return []
    inside = set(ast.walk(function))
    uses = [node for node in ast.walk(tree) if getattr(node, kind, None) == function.name]
    outside = [node for node in uses if node not in inside]
    if len(outside) == 1 and (kind == "attr" or uses == outside):
        parents = parents_in(home.file, tree)
        if isinstance(call := parents[outside[0]].node, ast.Call) and call.func is outside[0]:
            return _inlined(tree, home, function, call, parents)
    return []


def _inlined(
    tree: ast.Module, home: Slot, original: ast.FunctionDef, call: ast.Call, parents: Mapping[ast.AST, Slot]
) -> list[Edit]:
    statement = statement_around(call, parents)
    function, arguments = copy.deepcopy(original), list[ast.expr | None](call.args)
    if isinstance(home.node, ast.ClassDef) and "staticmethod" not in map(
        ast.unparse, function.decorator_list
    ):
        assert isinstance(call.func, ast.Attribute)
        arguments.insert(0, call.func.value)
        _rename_the_object(function, getattr(call.func.value, "id", None) or _as_a_variable(home.node.name))
    body = [one for one in function.body if not isinstance(one, ast.Pass)]
    last = body.pop() if body and isinstance(body[-1], ast.Return) else None
    result = getattr(last, "value", None) or ast.Constant(None)
    block, new = parents[statement], [*bindings(function, arguments, call.keywords), *body]
    if not any(isinstance(one, DEFINITIONS) and statement in ast.walk(one) for one in tree.body):
        new = [one for one in new if not isinstance(one, ast.Global)]
    edits = []
    if isinstance(statement, ast.Expr) and statement.value is call:
        new += [ast.Expr(result)] if last else []
    else:
        new.append(statement)
        edits.append(parents[call].replacing(call, [result]))
    _, statements = block.replacing(statement, new)
    edits.append((block, [one for one in statements if one is not original]))
    return edits if block == home else [*edits, home.without([original])]


def _rename_the_object(method: ast.FunctionDef, name: str) -> None:
    """`self` would read oddly outside its class."""
    for first in method.args.args[:1]:
        for node in (one for one in ast.walk(method) if isinstance(one, ast.Name) and one.id == first.arg):
            node.id = name
        first.arg = name


def _as_a_variable(class_name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", class_name).lower()


def bindings(
    function: ast.FunctionDef, arguments: Sequence[ast.expr | None], keywords: Sequence[ast.keyword]
) -> Iterator[ast.stmt]:
    """Assignments that give its parameters their values, but for an argument that is None."""
    signature = function.args
    positional = [one.arg for one in (*signature.posonlyargs, *signature.args)]
    values: dict[str | None, ast.expr | None] = {
        **dict(zip(reversed(positional), reversed(signature.defaults), strict=False)),
        **{one.arg: value for one, value in zip(signature.kwonlyargs, signature.kw_defaults, strict=True)},
        **dict(zip(positional, arguments, strict=False)),
        **{keyword.arg: keyword.value for keyword in keywords},
    }
    for name, value in values.items():
        if name and value and ast.unparse(value) != name:
            yield ast.Assign([ast.Name(name, ast.Store())], copy.deepcopy(value))


def _substituted(draft: Draft, block: Slot, statement: ast.stmt, name: str, value: ast.expr) -> list[Edit]:
    """A name that is read once gets its value there, and a second name for something gives way to the first."""
    later = block.value[block.value.index(statement) + 1 :]
    uses = [node for one in later for node in ast.walk(one) if isinstance(node, ast.Name) and node.id == name]
    if not uses or any(not isinstance(one.ctx, ast.Load) for one in uses):
        return []
    if not isinstance(value, ast.Name | ast.Constant) and (len(uses) > 1 or _is_too_wide(later, name, value)):
        return []
    parents = parents_in(block.file, draft.tree(block.file))
    return [*replacements({use: copy.deepcopy(value) for use in uses}, parents), block.without([statement])]


def _is_too_wide(later: list[ast.stmt], name: str, value: ast.expr) -> bool:
    user = next(one for one in later if name in reads(one))
    lines = [line for line in ast.unparse(ast.fix_missing_locations(user)).splitlines() if name in line]
    return max(map(len, lines)) + len(ast.unparse(value)) - len(name) > _WIDEST
