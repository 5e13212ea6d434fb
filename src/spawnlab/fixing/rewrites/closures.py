"""Turns a lambda or a nested function into one that pickle can name, and passes it what it had captured."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import libcst as cst

from spawnlab.fixing.rewrites import flow, syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.hand_offs import HandOff, run_by
from spawnlab.fixing.rewrites.hoisting import hoist, is_definition, keeps_state
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources
from spawnlab.fixing.rewrites.syntax import Statement

Function = cst.FunctionDef | cst.Lambda
_FACTORIES = {
    "0": "int",
    "0.0": "float",
    "[]": "list",
    "{}": "dict",
    "set()": "set",
    '""': "str",
    "''": "str",
}


def lift_function(problem: Problem, sources: Sources) -> Iterator[Repair]:
    culprit = problem.culprit
    source = sources.at(culprit.defined_at if culprit else None)
    if not (culprit and culprit.defined_at and source and culprit.type.startswith("function ")):
        return
    line = culprit.defined_at.line
    lambdas = [one for one in source.all(cst.Lambda) if source.line(one) == line]
    # Of several on a line, a thread's is the least likely, and the path may name the right one's key.
    lambdas.sort(key=lambda one: (_is_a_threads(source, one), _label(source, one) not in culprit.path))
    for function in lambdas if culprit.type.endswith("<lambda>") else ():
        yield from filter(None, [_without_lambda(source, function) or _lifted(source, sources, function)])
    for definition in source.all(cst.FunctionDef):
        first = source.line(definition.decorators[0] if definition.decorators else definition)
        if first == line and isinstance(source.owner(definition), cst.FunctionDef):
            yield from filter(None, [_lifted(source, sources, definition)])


def _is_a_threads(source: Source, function: cst.Lambda) -> bool:
    hand_off = run_by(source, function)
    return bool(hand_off and hand_off.is_thread)


def _without_lambda(source: Source, function: cst.Lambda) -> Repair | None:
    """Where no new function is needed, or the lambda has a name already."""
    edit, body, statement = Edit(source), function.body, source.statement(function)
    part, takes_nothing = syntax.only_part(statement), not syntax.text(function.params)
    if (
        takes_nothing
        and (factory := _FACTORIES.get(syntax.text(body)))
        and not source.bindings_of(factory, function)
    ):
        edit.replace(function, factory)
        return edit.repair(f"write {factory} for `{syntax.text(function)}`")
    if (
        isinstance(part, cst.Assign)
        and part.value is function
        and isinstance(statement, cst.SimpleStatementLine)
    ):
        target = part.targets[0].target
        if (
            isinstance(target, cst.Name)
            and not part.targets[1:]
            and not isinstance(source.owner(part), cst.FunctionDef)
        ):
            definition = _as_definition(function, target.value, returns=True)
            header = definition.body.with_changes(header=statement.trailing_whitespace)
            edit.replace(
                statement, definition.with_changes(leading_lines=statement.leading_lines, body=header)
            )
            return edit.repair(f"define {target.value} with def")
    hand_off = run_by(source, function)
    if not (hand_off and takes_nothing and isinstance(body, cst.Call) and hand_off.listed_arguments == []):
        return None
    # The parent now looks the arguments up, so they must not be ones that the child is meant to compute.
    is_plain = all(not (one.keyword or one.star) and _is_plain(source, one.value) for one in body.args)
    is_bound = isinstance(body.func, cst.Attribute) and not _is_method_of_self(source, body.func)
    if not (is_plain and syntax.is_path(body.func)) or hand_off.argument("kwargs"):
        return None
    values = [syntax.text(one.value) for one in body.args if syntax.is_path(one.value)]
    names = [*(one.value for one in source.captured(function)), *values]
    if (is_bound and source.captured(body.func)) or not _can_be_taken(source, function, names):
        return None
    hand_off.rewrite(edit, syntax.text(body.func), [syntax.text(one.value) for one in body.args])
    return edit.repair(f"start {syntax.text(body.func)} itself, in place of a lambda that calls it")


def _is_plain(source: Source, node: cst.BaseExpression) -> bool:
    root = syntax.root_name(node)
    return syntax.is_literal(node) or bool(root and syntax.is_path(node) and source.captured(root))


def _is_method_of_self(source: Source, node: cst.Attribute) -> bool:
    return isinstance(node.value, cst.Name) and _class_of_self(source, node.value) is not None


def _class_of_self(source: Source, name: cst.Name) -> cst.ClassDef | None:
    """If the name is the first parameter of an ordinary method."""
    method = source.home(name.value, name)
    if not isinstance(method, cst.FunctionDef) or source.bindings(name) != syntax.parameters(method)[:1]:
        return None
    owner = source.owner(method)
    is_ordinary = not {"staticmethod", "classmethod"} & {
        syntax.last_name(one.decorator) for one in method.decorators
    }
    return owner if isinstance(owner, cst.ClassDef) and is_ordinary else None


@dataclass(eq=False)
class _Lifted:
    """A function on its way out."""

    node: Function
    references: list[cst.BaseExpression]
    name: str = ""
    captured: dict[str, cst.Name] = field(default_factory=dict)  # with one use of each
    bound: dict[str, str] = field(default_factory=dict)  # the parameters whose defaults were captured


def _lifted(source: Source, sources: Sources, function: Function) -> Repair | None:
    edit = Edit(source)
    group = _with_those_it_calls(edit, function)
    if group is None or not all(_can_move(source, one, group) for one in group):
        return None
    selves = {
        name: owner
        for one in group
        for name, use in one.captured.items()
        if (owner := _class_of_self(source, use))
    }
    receiver = next(iter(selves), None)
    if len(selves) > 1 or (not receiver and any(_needs_its_class(source, one.node) for one in group)):
        return None
    for one in group:
        if receiver:
            one.captured.pop(receiver, None)
        one.name = _new_name(source, one.node, {other.name for other in group}, is_method=bool(receiver))
        if receiver and any(other is not source for other in sources.mentioning(one.name)):
            one.name = source.unused(f"{one.name}_in_child")  # a subclass may have a method of that name
    for one in group:
        callee = f"{receiver}.{one.name}" if receiver else one.name
        for reference in one.references:
            _refer(edit, reference, callee, one)
    for one in sorted(group, key=lambda one: source.start(one.node)):
        _place(edit, one, receiver, selves.get(receiver or ""))
    first = group[0]
    what = first.node.name.value if isinstance(first.node, cst.FunctionDef) else "a lambda"
    how = f"make {what} the method {first.name}" if receiver else f"move {what} to module level"
    renamed = f" as {first.name}" if not receiver and first.name != what else ""
    passed = ", ".join([*first.captured, *first.bound])
    return edit.repair(how + renamed + (f", and pass it {passed}" if passed else ""))


def _with_those_it_calls(edit: Edit, function: Function) -> list[_Lifted] | None:
    """The nested functions that it uses go with it, and the local classes and imports that it needs."""
    source, hoisted = edit.source, list[Statement]()
    group, calls = [_Lifted(function, _references(source, function))], []
    for one in group:
        for use in source.captured(one.node):
            parameter = source.enclosing(use, cst.Param)
            bindings, definition = source.bindings(use), source.definition(use)
            if parameter and source.parent(parameter) is one.node.params:
                if not (parameter.default and source.is_inside(use, parameter.default)):
                    return None
                one.bound[parameter.name.value] = syntax.text(parameter.default)
            elif not source.is_inside(use, one.node.body):
                return None
            elif isinstance(definition, cst.FunctionDef) and source.home(use.value, use):
                if all(other.node is not definition for other in group):
                    group.append(_Lifted(definition, _references(source, definition)))
                calls.append((one, next(other for other in group if other.node is definition)))
            elif all(is_definition(source, binding) for binding in bindings):
                if not all(map(_is_import, bindings)) and not hoist(edit, use.value, use, hoisted):
                    return None
            else:
                one.captured.setdefault(use.value, use)
    for _ in group:
        for caller, callee in calls:
            caller.captured |= callee.captured
    return group


def _is_import(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Import | cst.ImportFrom)


def _references(source: Source, function: Function) -> list[cst.BaseExpression]:
    if isinstance(function, cst.Lambda):
        return [function]
    return list(source.uses(function.name.value, source.owner(function)))


def _can_move(source: Source, one: _Lifted, group: Sequence[_Lifted]) -> bool:
    node, passed = one.node, {*one.captured, *one.bound}
    # A variable that two functions assign cannot become a parameter.
    shared = {item.name.value for each in source.all(cst.Nonlocal) for item in each.names}
    if shared & passed or any(isinstance(part, cst.Nonlocal) for part in syntax.walk(node)):
        return source.refuse(node, "it shares a variable through nonlocal")
    if keeps_state(node, but=one.bound):
        return source.refuse(node, "every call would share its mutable default")
    if isinstance(node, cst.FunctionDef):
        is_rebound = source.bindings_of(node.name.value, node) != [node]
        has_attributes = any(isinstance(source.parent(each), cst.Attribute) for each in one.references)
        is_nested = any(other is not one and source.is_inside(node, other.node) for other in group)
        if is_rebound or is_nested or (passed and (node.decorators or has_attributes)):
            return source.refuse(node, f"{node.name.value} is decorated, assigned again or given attributes")
    if any(source.home(name, node.body) is node for name in one.captured):
        return False
    block = source.parent(source.statement(node))
    if one.bound and not all(source.is_inside(each, block) for each in one.references):
        return False
    if one.bound and not all(_leaves_to_defaults(run_by(source, each), one) for each in one.references):
        return False
    for reference in one.references:
        is_in_group = any(
            other.node is not reference and source.is_inside(reference, other.node) for other in group
        )
        if any(
            source.home(name, reference) is not source.home(name, use) for name, use in one.captured.items()
        ):
            return False
        if not (is_in_group or _can_be_taken(source, reference, one.captured)):
            return False
    return True


def _leaves_to_defaults(hand_off: HandOff | None, one: _Lifted) -> bool:
    """Whether no caller can give the parameters whose defaults become arguments."""
    given = hand_off.listed_arguments if hand_off and not hand_off.argument("kwargs") else None
    names = [parameter.name.value for parameter in syntax.parameters(one.node)]
    is_unchanged = isinstance(one.node, cst.Lambda) or all(name == value for name, value in one.bound.items())
    return given is not None and is_unchanged and set(one.bound) <= set(names[len(given) :])


def _can_be_taken(source: Source, reference: cst.CSTNode, names: Iterable[str]) -> bool:
    """A closure reads a variable when it runs, and an argument is read when it is passed."""
    hand_off = run_by(source, reference)
    if _call_of(source, reference):
        unbound = [name for name in names if not flow.is_surely_bound(source, name, reference)]
        return not unbound or source.refuse(reference, f"{unbound[0]} may have no value yet")
    return all(
        flow.can_be_taken(source, name, hand_off.call if hand_off else reference, hand_off) for name in names
    )


def _needs_its_class(source: Source, function: Function) -> bool:
    words = syntax.words_in(function.body)
    has_private = any(word.startswith("__") and not word.endswith("__") for word in words)
    return bool(source.enclosing(function, cst.ClassDef) and has_private)


def _call_of(source: Source, reference: cst.CSTNode) -> cst.Call | None:
    above = source.parent(reference)
    return above if isinstance(above, cst.Call) and above.func is reference else None


def _new_name(source: Source, function: Function, taken: set[str], is_method: bool) -> str:
    wish = function.name.value if isinstance(function, cst.FunctionDef) else _wish(source, function)
    if isinstance(function, cst.FunctionDef) and not is_method and source.is_script:
        is_free = not (source.bindings_of(wish) or source.uses(wish))
        return source.unused(wish, taken if is_free else {*taken, *source.words})
    prefix = "_" if is_method or not source.is_script else ""
    wish = prefix + wish.lstrip("_")
    is_its_own = (
        isinstance(function, cst.FunctionDef) and wish == function.name.value and not source.bindings_of(wish)
    )
    return source.unused(wish, taken if is_its_own and not is_method else {*taken, *source.words})


def _label(source: Source, function: cst.Lambda) -> str:
    """The key, keyword or variable that a lambda is the value of."""
    above = source.parent(function)
    if isinstance(above, cst.DictElement):
        return syntax.string_value(above.key) or ""
    if isinstance(above, cst.Assign):
        target = above.targets[0].target
        key = target.slice[0].slice if isinstance(target, cst.Subscript) else None
        return (
            (syntax.string_value(key.value) or "") if isinstance(key, cst.Index) else syntax.last_name(target)
        )
    return above.keyword.value if isinstance(above, cst.Arg) and above.keyword else ""


def _wish(source: Source, function: cst.Lambda) -> str:
    """A lambda is named for what it is given as, or else for what it calls."""
    label, hand_off = syntax.snake_case(_label(source, function)), run_by(source, function)
    call = source.enclosing(function, cst.Call)
    called = syntax.snake_case(syntax.last_name(function.body)) if isinstance(function.body, cst.Call) else ""
    if hand_off and hand_off.is_pool:
        return "init_worker"
    if hand_off:
        return (
            f"run_{called}"
            if called and source.definition(getattr(function.body, "func", None))
            else "run_worker"
        )
    if call and syntax.last_name(call) == "defaultdict":
        holder = source.parent(call)
        named = syntax.last_name(holder.targets[0].target) if isinstance(holder, cst.Assign) else ""
        return f"default_{syntax.snake_case(named) or 'value'}"
    if label.isidentifier():
        return label if label not in source.words else f"{label}_function"
    first = [one.name.value for one in syntax.parameters(function)][:1]
    return f"call_{called}" if called else f"process_{first[0]}" if first and len(first[0]) > 2 else "compute"


def _refer(edit: Edit, reference: cst.BaseExpression, callee: str, one: _Lifted) -> None:
    source, values = edit.source, [*one.captured, *one.bound.values()]
    if hand_off := run_by(source, reference):
        hand_off.rewrite(edit, callee, values)
    elif call := _call_of(source, reference):
        first = [cst.Arg(cst.parse_expression(value)) for value in values]
        edit.change(
            call, lambda old: old.with_changes(func=cst.parse_expression(callee), args=[*first, *old.args])
        )
    else:
        bound = f"{edit.imported('functools.partial')}({', '.join([callee, *values])})" if values else callee
        edit.replace(reference, bound)


def _place(edit: Edit, one: _Lifted, receiver: str | None, owner: cst.ClassDef | None) -> None:
    source, node = edit.source, one.node.with_changes(body=edit.made(one.node.body))
    if isinstance(node, cst.Lambda):
        node = _as_definition(node, one.name, returns=run_by(source, one.node) is None)
    else:
        edit.remove(source.statement(one.node))
    kept = [parameter for parameter in node.params.params if parameter.name.value not in one.bound]
    if one.bound:
        kept[-1:] = [parameter.with_changes(comma=cst.MaybeSentinel.DEFAULT) for parameter in kept[-1:]]
    node = node.with_changes(name=cst.Name(one.name), params=node.params.with_changes(params=kept))
    node = syntax.with_parameters(node, [*filter(None, [receiver]), *one.captured, *one.bound])
    if imports := _local_imports(edit, one.node):
        node = syntax.beginning_with(node, imports)
    columns = source.start(source.statement(one.node))[1]
    if owner is None:
        edit.define(one.node, syntax.dedented(node, columns))
        return
    method = next(each for each in syntax.body_of(owner) if source.is_inside(one.node, each))
    edit.put_after(
        method, syntax.spaced(syntax.dedented(node, columns - source.start(method)[1]), min(1, edit.gap))
    )


def _local_imports(edit: Edit, function: Function) -> list[Statement]:
    """An import that was put off until a function ran stays put off. It leaves if nothing else needs it there."""
    source = edit.source
    found = {
        one: use for use in source.captured(function.body) for one in source.bindings(use) if _is_import(one)
    }
    for one, use in found.items():
        is_alone = syntax.only_part(source.statement(one)) and "," not in syntax.text(one)
        uses = source.uses(use.value, source.home(use.value, use))
        if is_alone and all(source.is_inside(each, function) for each in uses):
            edit.remove(source.statement(one))
    return [syntax.statements(syntax.text(one).rstrip("; "))[0] for one in found]


def _as_definition(function: cst.Lambda, name: str, returns: bool) -> cst.FunctionDef:
    body = function.body
    if "\n" in syntax.text(body) and not body.lpar and not isinstance(body, cst.Call):
        body = body.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    is_nothing = syntax.text(body) == "None"
    line = cst.Return(body) if returns else cst.Pass() if is_nothing else cst.Expr(body)
    return cst.FunctionDef(
        cst.Name(name), function.params, cst.IndentedBlock([cst.SimpleStatementLine([line])])
    )
