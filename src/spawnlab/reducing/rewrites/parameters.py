"""The step that takes a parameter which a function does not read out of it, and out of its calls."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.names import FUNCTIONS, is_special, reads, spelling
from spawnlab.reducing.rewrites.slots import Edit, Slot, parents_in, statement_around

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_PASS_THE_REST_ON = ("submit", "partial")


def unread(draft: Draft) -> None:
    """A method that overrides another keeps its own, as does a function that a library calls as it likes."""
    found = [(block, one) for block in draft.blocks() for one in block.value if isinstance(one, FUNCTIONS)]
    namesakes = Counter(function.name for _, function in found)
    for block, function in found:
        owner = block.node if isinstance(block.node, ast.ClassDef) else None
        is_setup = owner is not None and function.name == "__init__"
        if not is_setup and (is_special(function.name) or namesakes[function.name] > 1):
            continue
        is_bound = bool(owner) and "staticmethod" not in map(ast.unparse, function.decorator_list)
        read = reads(function)
        for parameter in reversed([*function.args.args[is_bound:], *function.args.kwonlyargs]):
            if parameter.arg not in read:
                position = [*function.args.args[is_bound:], parameter].index(parameter)
                _remove(draft, block.file, function, owner if is_setup else None, parameter, position)


def _remove(
    draft: Draft,
    file: str,
    function: _Function,
    makes: ast.ClassDef | None,
    parameter: ast.arg,
    position: int,
) -> None:
    parents = {
        node: slot for name, tree in draft.trees().items() for node, slot in parents_in(name, tree).items()
    }
    uses = _constructions(makes, parents) if makes else _uses(function.name, parents)
    by_use = [_without_argument(use, parents, parameter.arg, position) for use in uses]
    if by_use and all(by_use):
        edits = [edit for one in by_use for edit in one]
        draft.attempt(
            *_without_parameter(file, function.args, parameter), *edits, *_evaluating(edits, parents)
        )


def _uses(name: str, parents: Mapping[ast.AST, Slot]) -> list[ast.AST]:
    return [node for node in parents if spelling(node) == name]


def _constructions(made: ast.ClassDef, parents: Mapping[ast.AST, Slot]) -> Iterator[ast.AST]:
    for use in _uses(made.name, parents):
        slot = parents[use]
        if slot.field == "func":
            yield use
        elif isinstance(slot.node, ast.ClassDef):
            is_overridden = any(getattr(one, "name", None) == "__init__" for one in slot.node.body)
            yield from (
                _uses("__init__", parents_in("", slot.node))
                if is_overridden
                else _constructions(slot.node, parents)
            )


def _without_argument(use: ast.AST, parents: Mapping[ast.AST, Slot], name: str, position: int) -> list[Edit]:
    """Also where the function and its arguments are handed on, as to a Process or an executor."""
    file, call = parents[use].file, parents[use].node
    call = parents[call].node if isinstance(call, ast.keyword) else call
    if not isinstance(call, ast.Call):
        return []
    is_direct = call.func is use
    if is_direct or ast.unparse(call.func).endswith(_PASS_THE_REST_ON):
        at = position + (not is_direct)
        return [
            Slot(file, call, "args").without(call.args[at : at + 1]),
            Slot(file, call, "keywords").without([one for one in call.keywords if one.arg == name]),
        ]
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    packed = [one for one in given if isinstance(one, ast.Tuple)]
    return [Slot(file, one, "elts").without(one.elts[position : position + 1]) for one in packed[:1]]


def _evaluating(removals: Sequence[Edit], parents: Mapping[ast.AST, Slot]) -> list[Edit]:
    """An argument that is a call becomes a statement, for the sake of its effect."""
    for slot, kept in removals:
        for gone in (one.value if slot.field == "keywords" else one for one in slot.value if one not in kept):
            if isinstance(gone, ast.Call):
                statement = statement_around(gone, parents)
                return [parents[statement].replacing(statement, [ast.Expr(gone), statement])]
    return []


def _without_parameter(file: str, signature: ast.arguments, parameter: ast.arg) -> list[Edit]:
    field, defaults = ("args", "defaults") if parameter in signature.args else ("kwonlyargs", "kw_defaults")
    names, values = Slot(file, signature, field), Slot(file, signature, defaults)
    from_the_end = names.value.index(parameter) - len(names.value)
    kept = [one for n, one in enumerate(values.value, -len(values.value)) if n != from_the_end]
    return [names.without([parameter]), (values, kept)]
