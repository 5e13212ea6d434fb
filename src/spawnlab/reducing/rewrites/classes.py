"""The steps that take apart a class which only carries things from one place to another."""

from __future__ import annotations

import ast
import copy

from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.inlining import bindings
from spawnlab.reducing.rewrites.slots import Edit, Slot, parents_in, replacements, statement_around


def entering(draft: Draft) -> None:
    """`with` on an own class becomes a call of `__enter__`, which can then be inlined like any other."""
    managers = {owner.name for _, owner in _classes(draft) if _method(owner, "__enter__")}
    for block in draft.blocks():
        for statement in list(block.value) if draft.holds(block) else ():
            match statement:
                case ast.With([ast.withitem(ast.Call(ast.Name(name)) as made, target)], body) if (
                    name in managers
                ):
                    call = ast.Call(ast.Attribute(made, "__enter__", ast.Load()), [], [])
                    first = ast.Assign([target], call) if target else ast.Expr(call)
                    draft.attempt(block.replacing(statement, [first, *body]))


def only_heirs(draft: Draft) -> None:
    """A class that nothing uses but its one subclass becomes part of that. An empty subclass gives way to its base."""
    for home, owner in _classes(draft):
        if owner not in home.value:
            continue
        parents = parents_in(home.file, draft.tree(home.file))
        uses = _uses(owner.name, parents)
        if len(owner.bases) == 1 and not owner.decorator_list and isinstance(owner.body[0], ast.Pass):
            bases = {use: copy.deepcopy(owner.bases[0]) for use in uses}
            draft.attempt(*replacements(bases, parents), home.without([owner]))
        elif len(uses) == 1 and isinstance(heir := parents[uses[0]].node, ast.ClassDef):
            body = (Slot(home.file, heir, "body"), _with_inherited(copy.deepcopy(heir), copy.deepcopy(owner)))
            draft.attempt(parents[uses[0]].replacing(uses[0], owner.bases), body, home.without([owner]))


def _with_inherited(heir: ast.ClassDef, base: ast.ClassDef) -> list[ast.stmt]:
    """The heir's body, with the base's in it. An overridden method stands where `super()` called it."""
    for method in (one for one in heir.body if isinstance(one, ast.FunctionDef)):
        if (inherited := _method(base, method.name)) is None:
            continue
        base.body.remove(inherited)
        for at, statement in enumerate(method.body):
            match statement:
                case ast.Expr(ast.Call(callee, given, keywords)) if (
                    ast.unparse(callee) == f"super().{method.name}"
                ):
                    method.body[at : at + 1] = [
                        *bindings(inherited, [None, *given], keywords),
                        *inherited.body,
                    ]
                    break
    return [*heir.body, *base.body]


def single_objects(draft: Draft) -> None:
    """The attributes of a class's one object become variables, once it has no methods left."""
    for home, owner in _classes(draft):
        setup = _method(owner, "__init__")
        is_bare = not (owner.bases or owner.decorator_list) and all(
            one is setup or isinstance(one, ast.Pass) for one in owner.body
        )
        if is_bare and draft.holds(home) and (edits := _dissolved(draft, home, owner, setup)):
            draft.attempt(*edits)


def _dissolved(draft: Draft, home: Slot, owner: ast.ClassDef, setup: ast.FunctionDef | None) -> list[Edit]:
    parents = parents_in(home.file, draft.tree(home.file))
    uses = _uses(owner.name, parents)
    if len(uses) != 1 or not isinstance(call := parents[uses[0]].node, ast.Call) or call.func is not uses[0]:
        return []
    made = statement_around(call, parents)
    if not (isinstance(made, ast.Assign) and made.value is call and isinstance(made.targets[0], ast.Name)):
        return []
    names = {made.targets[0].id, *(one.arg for one in (setup.args.args[:1] if setup else ()))}
    variables = _Variables(names)
    block = parents[made]
    start = [*bindings(setup, [None, *call.args], call.keywords), *setup.body] if setup else []
    _, statements = block.replacing(made, start)
    kept = [variables.visit(copy.deepcopy(one)) for one in statements if one is not owner]
    return [(block, kept), *([] if block == home else [home.without([owner])])]


class _Variables(ast.NodeTransformer):
    def __init__(self, objects: set[str]) -> None:
        self._objects = objects

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self._objects:
            return ast.Name(node.attr.lstrip("_"), node.ctx)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """A method's `self` is another object."""
        return node if self._objects & {one.arg for one in node.args.args} else self.generic_visit(node)


def _classes(draft: Draft) -> list[tuple[Slot, ast.ClassDef]]:
    return [(block, one) for block in draft.blocks() for one in block.value if isinstance(one, ast.ClassDef)]


def _method(owner: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    return next((one for one in owner.body if isinstance(one, ast.FunctionDef) and one.name == name), None)


def _uses(name: str, parents: dict[ast.AST, Slot]) -> list[ast.Name]:
    return [node for node in parents if isinstance(node, ast.Name) and node.id == name]
