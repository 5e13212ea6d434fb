"""The steps that make arguments and other expressions simpler."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator, Sequence
from functools import partial

from spawnlab.reduction.draft import Draft, Edit, Slot, first_line, parents_in, remove_what_can_go, slots_in
from spawnlab.reduction.names import IMPORTS, defined_by, reads, statements_in
from spawnlab.reduction.program import MAIN_GUARD

_LISTS = ("args", "keywords", "elts", "bases", "decorator_list", "ifs", "handlers")
_STAND_INS = {ast.Dict: "{}", ast.DictComp: "{}", ast.List: "[1]", ast.ListComp: "[1]", ast.JoinedStr: "'x'"}
_FOR_FIELD = {"iter": ("[1]",), "test": ("True",), "slice": ("0",)}
_NO_VALUES = ("func", "annotation", "context_expr", "bases", "decorator_list")
_WORTH_A_STAND_IN = 16  # characters


def result(draft: Draft, block: Slot, statement: ast.stmt) -> None:
    """A call is made, and its result is dropped."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Return) and isinstance(
        statement.value, ast.Call
    ):
        draft.attempt(block.replacing(statement, [ast.Expr(statement.value)]))


def stand_in(draft: Draft, block: Slot, statement: ast.stmt, call: ast.Call) -> None:
    slot = parents_in(block.file, statement)[call]
    any(_swap(draft, slot, call, one) for one in _stand_ins(draft, slot, call))


def expressions(draft: Draft, block: Slot, statement: ast.stmt) -> None:
    """The elements of its calls, displays, bases and the like go, and the others become simpler."""
    for slot in slots_in(block.file, statement, with_blocks=False):
        is_assigned_to = isinstance(getattr(slot.node, "ctx", None), ast.Store)
        if is_assigned_to or isinstance(slot.node, ast.arguments | ast.JoinedStr | ast.FormattedValue):
            continue
        if isinstance(slot.node, ast.Dict) and slot.field == "keys":
            remove_what_can_go(list(slot.node.values), partial(_remove_items, draft, slot.file, slot.node))
        elif slot.field in _LISTS and isinstance(slot.value, list):
            remove_what_can_go(list(slot.value), partial(_remove_elements, draft, slot))
        for node in list(slot.value) if isinstance(slot.value, list) else [slot.value]:
            while simpler := next(
                (one for one in _simpler(draft, slot, node) if _swap(draft, slot, node, one)), None
            ):
                node = simpler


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
    known_as = (first_line(parent), what)
    if known_as in draft.refused:
        return False
    if draft.attempt(*edits):
        return True
    draft.refused.add(known_as)
    return False


def _simpler(draft: Draft, slot: Slot, node: ast.AST | None) -> Iterator[ast.AST]:
    if isinstance(node, ast.expr) and _is_a_value(slot, node):
        yield from _stand_ins(draft, slot, node)
        parts = sorted(_parts(node), key=lambda part: len(_text(part)))
        is_a_statement = isinstance(slot.node, ast.Expr)
        yield from (one for one in parts if not (is_a_statement and isinstance(one, ast.Name | ast.Constant)))


def _is_a_value(slot: Slot, node: ast.expr) -> bool:
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and slot.field not in _NO_VALUES and _text(node) != MAIN_GUARD


def _stand_ins(draft: Draft, slot: Slot, node: ast.expr) -> Iterator[ast.expr]:
    """For what is long, or keeps a definition in use."""
    if not _is_a_value(slot, node) or isinstance(slot.node, ast.Attribute | ast.Expr):
        return
    imports = (one for one in statements_in(draft.tree(slot.file)) if isinstance(one, IMPORTS))
    own = reads(node).keys() - {name for one in imports for name in defined_by(one)} - vars(builtins).keys()
    if own or len(_text(node)) > _WORTH_A_STAND_IN:
        like_it = _STAND_INS.get(type(node)) or ("'x'" if isinstance(node, ast.Constant) else "[1]")
        texts = _FOR_FIELD.get(slot.field) or ("1", like_it)
        yield from (ast.parse(one, mode="eval").body for one in texts)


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


def _text(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node))
