"""The steps that make arguments and other expressions simpler."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Sequence
from functools import partial

from spawnlab.guest.main_guard import is_main_test
from spawnlab.reducing.rewrites.draft import Draft, remove_what_can_go
from spawnlab.reducing.rewrites.names import (
    FUNCTIONS,
    IMPORTS,
    calls,
    defined_by,
    reads,
    spelling,
    statements_in,
)
from spawnlab.reducing.rewrites.slots import Edit, Slot, first_line, own_nodes, parents_in, slots_in

_LISTS = ("keywords", "elts", "bases", "decorator_list", "ifs", "handlers")
_NO_VALUES = ("func", "test", "annotation", "context_expr", "bases", "decorator_list")
_STAND_IN_FOR_KIND = {ast.Dict: "{}", ast.DictComp: "{}", ast.JoinedStr: "'x'", ast.Constant: "'x'"}
_STAND_IN_FOR_FIELD = {"slice": "0", "keys": "1", "key": "1", "left": "1", "right": "1"}
_ANY_STAND_IN = "[1]"  # it has a length and an item, and is true
_MOST_INNER_CALLS = 2
_WORTH_A_STAND_IN = 16  # characters


def result(draft: Draft, block: Slot, statement: ast.stmt) -> None:
    """A call is made, and its result is dropped. It may be deep inside, as the wait in a comprehension is."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Return | ast.Assert | ast.Expr):
        return
    made = [node for node in own_nodes(statement) if isinstance(node, ast.Call)]
    worth_it = [
        one
        for one in made
        if spelling(one.func) not in vars(builtins) or one is getattr(statement, "value", None)
    ]
    for call in worth_it[:_MOST_INNER_CALLS]:
        if draft.attempt(block.replacing(statement, [ast.Expr(call)])):
            return


def stand_in(draft: Draft, block: Slot, statement: ast.stmt, call: ast.Call) -> None:
    """Where the statement itself uses the call's result. Otherwise that has been tried where it is used."""
    slot = parents_in(block.file, statement)[call]
    if not isinstance(slot.node, ast.Assign | ast.AnnAssign | ast.Return):
        _Expressions(draft, block.file).put_a_stand_in(slot, call)


def expressions(draft: Draft, block: Slot, statement: ast.stmt) -> None:
    """The elements of its calls, displays, bases and the like go, and the others become simpler."""
    simplifier = _Expressions(draft, block.file)
    handed_on = simplifier.handed_on(statement)
    for slot in (
        one for one in slots_in(block.file, statement, with_blocks=False) if one.node not in handed_on
    ):
        is_assigned_to = isinstance(getattr(slot.node, "ctx", None), ast.Store)
        if not (
            is_assigned_to
            or isinstance(slot.node, ast.arguments | ast.JoinedStr | ast.FormattedValue | ast.Compare)
        ):
            simplifier.remove_elements(slot)
            for node in list(slot.value) if isinstance(slot.value, list) else [slot.value]:
                simplifier.simplify(slot, node)


class _Expressions:
    """Each try is a run, so what could only repeat another try is left out."""

    def __init__(self, draft: Draft, file: str) -> None:
        self._draft = draft
        statements = list(statements_in(draft.tree(file)))
        self._foreign = {
            *vars(builtins),
            *(name for one in statements if isinstance(one, IMPORTS) for name in defined_by(one)),
        }
        self._own = {name for one in statements for name in defined_by(one) if _takes_own_parameters(one)}

    def handed_on(self, statement: ast.stmt) -> set[ast.AST]:
        """An own `target` and its `args`, for which nothing can stand in."""
        found: set[ast.AST] = set()
        for call in (node for node in own_nodes(statement) if isinstance(node, ast.Call)):
            given = {one.arg: one for one in call.keywords}
            if "target" in given and spelling(given["target"].value) in self._own:
                found |= {given["target"], *([given["args"]] if "args" in given else ())}
        return found

    def remove_elements(self, slot: Slot) -> None:
        remove = partial(_remove_elements, self._draft, slot)
        if isinstance(slot.node, ast.Dict) and slot.field == "keys" and not _is_a_stand_in(slot.node):
            remove_what_can_go(
                list(slot.node.values), partial(_remove_items, self._draft, slot.file, slot.node)
            )
        elif slot.field in _LISTS and not _is_a_stand_in(slot.node):
            remove_what_can_go(list(slot.value), remove)
        elif slot.field == "args" and isinstance(slot.node, ast.Call) and not self._is_own_call(slot.node):
            while slot.value and not _needs_its_argument(slot.node) and remove(slot.value[-1:]):
                pass

    def simplify(self, slot: Slot, node: object) -> None:
        while (
            isinstance(node, ast.expr)
            and _is_a_value(slot, node)
            and not _is_a_stand_in(node)
            and not self.put_a_stand_in(slot, node)
        ):
            parts = [] if self._is_own_call(node) else sorted(_parts(node), key=lambda part: len(_text(part)))
            parts = [one for one in parts if calls(one) or not isinstance(slot.node, ast.Expr)]
            node = next((one for one in parts if _swap(self._draft, slot, node, one)), None)

    def put_a_stand_in(self, slot: Slot, node: ast.expr) -> bool:
        """For what is long, or keeps a definition in use."""
        is_worth_it = reads(node).keys() - self._foreign or len(_text(node)) > _WORTH_A_STAND_IN
        if isinstance(node, ast.Constant) and "%" in str(node.value):
            return False  # logging would only print a traceback for the arguments that are left over
        if not (is_worth_it and _is_a_value(slot, node)) or self._is_only_passed_on(slot, node):
            return False
        return _swap(self._draft, slot, node, ast.parse(_stand_in_for(slot, node), mode="eval").body)

    def _is_only_passed_on(self, slot: Slot, node: ast.expr) -> bool:
        if isinstance(slot.node, ast.Attribute | ast.Expr | ast.Subscript) and slot.field == "value":
            return True
        is_a_name = isinstance(node, ast.Name | ast.Attribute)
        return is_a_name and (isinstance(slot.node, ast.Return) or self._is_own_call(slot.node))

    def _is_own_call(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and spelling(node.func) in self._own


def _is_a_stand_in(node: ast.AST) -> bool:
    return first_line(node) in (_ANY_STAND_IN, "[(1, 1)]", "(1, 1)", "{1: 1}")


def _stand_in_for(slot: Slot, node: ast.expr) -> str:
    if isinstance(node, ast.Call) and spelling(node.func) in ("items", "enumerate", "zip"):
        return "[(1, 1)]"
    if isinstance(slot.node, ast.Call) and spelling(slot.node.func) in ("update", "dict"):
        return "{1: 1}"
    return _STAND_IN_FOR_FIELD.get(slot.field) or _STAND_IN_FOR_KIND.get(type(node), _ANY_STAND_IN)


def _needs_its_argument(call: ast.Call) -> bool:
    """A function's only one is what it is all about. A class can often do without."""
    return len(call.args) == 1 and spelling(call.func).islower() and spelling(call.func) != "print"


def _takes_own_parameters(statement: ast.stmt) -> bool:
    """They go from the definition and its calls together."""
    if isinstance(statement, ast.ClassDef):
        return any(getattr(one, "name", None) == "__init__" for one in statement.body)
    return isinstance(statement, FUNCTIONS) and not statement.args.vararg and statement.name != "__init__"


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


def _is_a_value(slot: Slot, node: ast.expr) -> bool:
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and slot.field not in _NO_VALUES and not is_main_test(node)


def _parts(node: ast.expr) -> list[ast.expr]:
    """Those that could stand for the whole."""
    if isinstance(node, ast.Call):
        receiver = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        parts = [
            *(node.args if len(node.args) == 1 else ()),
            *(one for one in receiver if not isinstance(one, ast.Name)),
        ]
    elif isinstance(node, ast.JoinedStr):
        parts = [one.value for one in node.values if isinstance(one, ast.FormattedValue)]
    elif isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
        parts = [node.elt, node.generators[0].iter]
    elif isinstance(node, ast.Attribute | ast.Lambda | ast.Subscript | ast.Compare):
        parts = []
    else:
        parts = [one for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr)]
    return [one for one in parts if not isinstance(one, ast.Starred | ast.Slice)]


def _text(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node))
