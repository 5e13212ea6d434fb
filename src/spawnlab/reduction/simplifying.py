"""The steps that make arguments and other expressions simpler."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from functools import partial

from spawnlab.reduction.draft import Draft, Edit, Slot, parents_in, remove_what_can_go, statement_around
from spawnlab.reduction.names import FUNCTIONS, reads
from spawnlab.reduction.program import MAIN_GUARD
from spawnlab.reduction.removing import by_depth, unused

_LISTS = ("args", "keywords", "elts", "bases", "decorator_list", "ifs", "handlers")
_STAND_INS = {ast.Dict: "{}", ast.DictComp: "{}", ast.List: "[1]", ast.ListComp: "[1]", ast.JoinedStr: "'x'"}
_WORTH_A_STAND_IN = 16  # characters


def elements(draft: Draft) -> None:
    """Of calls, displays, bases and the like."""
    for slot in _expression_slots(draft):
        if isinstance(slot.node, ast.Dict) and slot.field == "keys":
            remove_what_can_go(list(slot.node.values), partial(_remove_items, draft, slot.file, slot.node))
        elif slot.field in _LISTS and isinstance(slot.value, list):
            remove_what_can_go(list(slot.value), partial(_remove_elements, draft, slot))


def values(draft: Draft) -> None:
    for slot in _expression_slots(draft):
        for node in list(slot.value) if isinstance(slot.value, list) else [slot.value]:
            while simpler := next(
                (one for one in _simpler(slot, node) if _swap(draft, slot, node, one)), None
            ):
                node = simpler


def _expression_slots(draft: Draft) -> Iterator[Slot]:
    """After each change, what it has left unused goes, so that no variant is spent on that."""
    for slot in by_depth(draft, draft.slots()):
        if not isinstance(slot.node, ast.arguments | ast.JoinedStr | ast.FormattedValue) and draft.holds(
            slot
        ):
            before = draft.program
            yield slot
            if draft.program is not before:
                unused(draft)


def parameters(draft: Draft) -> None:
    """Takes one that a function does not read out of it and out of its calls."""
    for block in draft.blocks():
        for function in (one for one in block.value if isinstance(one, FUNCTIONS)):
            owner = block.node if isinstance(block.node, ast.ClassDef) else None
            name = owner.name if owner and function.name == "__init__" else function.name
            read = reads(function)
            for parameter in reversed([*function.args.args[bool(owner) :], *function.args.kwonlyargs]):
                if parameter.arg not in read:
                    own = _without_parameter(block.file, function.args, parameter)
                    position = [*function.args.args[bool(owner) :], parameter].index(parameter)
                    calls = list(_without_argument(draft, name, parameter.arg, position))
                    any(
                        draft.attempt(*own, *more)
                        for more in (calls, [*calls, *_evaluating(draft, calls)], ())
                    )


def _evaluating(draft: Draft, removals: Sequence[Edit]) -> list[Edit]:
    """An argument that is a call becomes a statement, for the sake of its effect."""
    for slot, kept in removals:
        for gone in (
            getattr(one, "value", one) if slot.field == "keywords" else one
            for one in slot.value
            if one not in kept
        ):
            if isinstance(gone, ast.Call):
                parents = parents_in(slot.file, draft.tree(slot.file))
                statement = statement_around(gone, parents)
                return [parents[statement].replacing(statement, [ast.Expr(gone), statement])]
    return []


def _swap(draft: Draft, slot: Slot, old: ast.AST, new: ast.AST) -> bool:
    return _attempt_once(draft, slot.node, f"{_text(old)} to {_text(new)}", slot.replacing(old, [new]))


def _remove_elements(draft: Draft, slot: Slot, doomed: Sequence[ast.AST]) -> bool:
    return _attempt_once(draft, slot.node, repr(list(map(_text, doomed))), slot.without(doomed))


def _remove_items(draft: Draft, file: str, mapping: ast.Dict, doomed: Sequence[ast.AST]) -> bool:
    kept = [
        (key, value) for key, value in zip(mapping.keys, mapping.values, strict=True) if value not in doomed
    ]
    edits = [
        (Slot(file, mapping, field), [pair[n] for pair in kept]) for n, field in enumerate(("keys", "values"))
    ]
    return _attempt_once(draft, mapping, repr(list(map(_text, doomed))), *edits)


def _attempt_once(draft: Draft, parent: ast.AST, what: str, *edits: Edit) -> bool:
    """A later round does not try it again: it would seldom fare better, and each try is a run."""
    known_as = (_text(parent).partition("\n")[0], what)
    if known_as in draft.refused:
        return False
    if draft.attempt(*edits):
        return True
    draft.refused.add(known_as)
    return False


def _simpler(slot: Slot, node: ast.AST | None) -> Iterator[ast.AST]:
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.Return) and isinstance(node.value, ast.Call):
        yield ast.Expr(node.value)
    if not isinstance(node, ast.expr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return
    text = _text(node)
    if slot.field in ("func", "annotation", "context_expr", "bases", "decorator_list") or text == MAIN_GUARD:
        return
    parts = sorted(_parts(node), key=lambda part: len(_text(part)))
    if isinstance(slot.node, ast.Expr):
        yield from (part for part in parts if not isinstance(part, ast.Name | ast.Constant))
        return
    # A value in the place of a name frees its definition.
    if (reads(node) or len(text) > _WORTH_A_STAND_IN) and not isinstance(slot.node, ast.Attribute):
        like_it = _STAND_INS.get(type(node)) or ("'x'" if isinstance(node, ast.Constant) else "[1]")
        yield from (ast.parse(one, mode="eval").body for one in ("1", like_it))
    yield from parts


def _parts(node: ast.expr) -> list[ast.expr]:
    """Those that could stand for the whole."""
    if isinstance(node, ast.Call):
        receiver = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        parts = [*node.args, *(one for one in receiver if not isinstance(one, ast.Name))]
    elif isinstance(node, ast.JoinedStr):
        parts = [one.value for one in node.values if isinstance(one, ast.FormattedValue)]
    elif isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
        parts = [node.elt, node.generators[0].iter]
    elif isinstance(node, ast.Attribute | ast.Lambda):
        parts = []
    else:
        parts = [one for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr)]
    return [one for one in parts if not isinstance(one, ast.Starred | ast.Slice)]


def _without_parameter(file: str, signature: ast.arguments, parameter: ast.arg) -> list[Edit]:
    field, defaults = ("args", "defaults") if parameter in signature.args else ("kwonlyargs", "kw_defaults")
    names, values = Slot(file, signature, field), Slot(file, signature, defaults)
    from_the_end = names.value.index(parameter) - len(names.value)
    kept = [one for n, one in enumerate(values.value, -len(values.value)) if n != from_the_end]
    return [names.without([parameter]), (values, kept)]


def _without_argument(draft: Draft, function: str, name: str, position: int) -> Iterator[Edit]:
    """Also where the function and its arguments are handed on, as to a Process or an executor."""
    for file, tree in draft.trees().items():
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            if _is_called(call.func, function):
                yield Slot(file, call, "args").without(call.args[position : position + 1])
                yield Slot(file, call, "keywords").without([one for one in call.keywords if one.arg == name])
            elif any(_is_called(one, function) for one in given):
                packed = next((one for one in given if isinstance(one, ast.Tuple)), None)
                slot, at = (Slot(file, packed, "elts"), 0) if packed else (Slot(file, call, "args"), 1)
                yield slot.without(slot.value[at + position :][:1])


def _is_called(node: ast.expr, name: str) -> bool:
    return name in (getattr(node, "id", None), getattr(node, "attr", None))


def _text(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node))
