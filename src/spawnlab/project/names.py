"""What an expression in a project's source may stand for, as dotted names, without running any of it.

The order of statements is ignored, so a name stands for everything that is ever assigned to it.
The result of calling `name` is spelt `name()`.
"""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_MAX_DEPTH = 40
_LEAVES = (ast.Name, ast.Constant, ast.expr_context)


@dataclass(frozen=True)
class Scope:
    name: str
    outer: Scope | None = None
    is_class: bool = False


Value = str | tuple[ast.expr, Scope]  # a dotted name, or an expression and where it stands


def module_name(file: str) -> str:
    """From the root, and apart from every importable name."""
    return "/" + file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class Names:
    def __init__(self, files: Sequence[str], guess_parameter: Callable[[ast.arg], str | None]) -> None:
        """`guess_parameter` says what a parameter may hold, since callers are not followed."""
        self._guess_parameter = guess_parameter
        self._values: dict[str, list[Value]] = defaultdict(list)
        self._bases: dict[str, list[Value]] = {}
        self._star_imports: dict[str, list[str]] = defaultdict(list)
        self._under_way: set[str] = set()
        self._known: dict[str, set[str]] = {}
        self._importable = _importable_names(files)

    def add(self, file: str, tree: ast.Module) -> list[tuple[ast.Call, Scope]]:
        """Learns a module's definitions, and returns its calls."""
        self._known.clear()
        calls = []
        pending: list[tuple[ast.AST, Scope]] = [(tree, Scope(module_name(file)))]
        while pending:
            node, scope = pending.pop()
            if isinstance(node, ast.Call):
                calls.append((node, scope))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node, scope, file)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                scope = self._add_definition(node, scope)
            elif isinstance(node, ast.Assign):
                for target in node.targets:
                    self._assign(target, node.value, scope)
            elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
                self._assign(node.target, node.value, scope)
            elif isinstance(node, ast.Return) and node.value:
                self._values[f"{scope.name}()"].append((node.value, scope))
            elif isinstance(node, ast.For | ast.comprehension) and isinstance(
                node.iter, ast.List | ast.Tuple
            ):
                for item in node.iter.elts:
                    self._assign(node.target, item, scope)
            elif isinstance(node, ast.Global):
                module = module_name(file)
                for name in node.names:
                    self._values[f"{module}.{name}"] = self._values[f"{scope.name}.{name}"] = [
                        *self._values[f"{module}.{name}"]
                    ]
            children = [child for child in ast.iter_child_nodes(node) if not isinstance(child, _LEAVES)]
            pending.extend((child, scope) for child in reversed(children))
        return calls

    def defined(self) -> list[str]:
        return list(self._values)

    def is_class(self, name: str) -> bool:
        return name in self._bases

    def meanings(self, value: Value) -> set[str]:
        if isinstance(value, str):
            first, *rest = value.split(".")
            found = {self._importable.get(first, first)}
            for attribute in rest:
                found = {meaning for owner in found for meaning in self._attribute(owner, attribute)}
            return found
        node, scope = value
        if isinstance(node, ast.Name):
            return self._variable(node.id, scope)
        if isinstance(node, ast.Attribute):
            owners = self.meanings((node.value, scope))
            return {meaning for owner in owners for meaning in self._attribute(owner, node.attr)}
        if isinstance(node, ast.Call):
            called = self.meanings((node.func, scope))
            if "functools.partial" in called and node.args:
                return self.meanings((node.args[0], scope))
            return {meaning for name in called for meaning in self.lookup(f"{name}()")}
        return {meaning for part in _alternatives(node) for meaning in self.meanings((part, scope))}

    def lookup(self, name: str) -> set[str]:
        if name not in self._values:
            return {name}
        if name in self._under_way or len(self._under_way) > _MAX_DEPTH:
            return set()
        if name not in self._known:
            self._under_way.add(name)
            try:
                self._known[name] = {
                    meaning
                    for value in self._values[name]
                    for meaning in ({name} if value == name else self.meanings(value))
                }
            finally:
                self._under_way.remove(name)
        return self._known[name]

    def lineage(self, name: str) -> list[str]:
        """A class and all that it derives from."""
        found = [name]
        for one in found:
            if one not in self._under_way:  # a base may be an attribute of the class's namesake
                self._under_way.add(one)
                bases = {base for value in self._bases.get(one, ()) for base in self.meanings(value)}
                self._under_way.remove(one)
                found.extend(sorted(bases.difference(found)))
        return found

    def _variable(self, name: str, scope: Scope) -> set[str]:
        while f"{scope.name}.{name}" not in self._values and scope.outer:
            scope = scope.outer
        return self._attribute(scope.name, name)

    def _attribute(self, owner: str, attribute: str) -> set[str]:
        holders = (
            self.lineage(owner.removesuffix("()")) if owner.removesuffix("()") in self._bases else [owner]
        )
        for holder in holders:
            if f"{holder}.{attribute}" in self._values:
                return self.lookup(f"{holder}.{attribute}")
        found = {f"{holder}.{attribute}" for holder in holders}
        if (search := f"{owner}.*{attribute}") not in self._under_way:
            self._under_way.add(search)
            for module in self._star_imports.get(owner, ()):
                found |= self.meanings(f"{module}.{attribute}")
            self._under_way.remove(search)
        return found

    def _add_import(self, node: ast.Import | ast.ImportFrom, scope: Scope, file: str) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                top = alias.name.partition(".")[0]
                self._values[f"{scope.name}.{alias.asname or top}"].append(
                    alias.name if alias.asname else top
                )
                continue
            package = file.split("/")[: -node.level] if node.level else []
            source = "/" * bool(node.level) + ".".join([*package, *filter(None, [node.module])])
            if alias.name == "*":
                self._star_imports[scope.name].append(source)
            else:
                imported = source + alias.name if source == "/" else f"{source}.{alias.name}"
                self._values[f"{scope.name}.{alias.asname or alias.name}"].append(imported)

    def _add_definition(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, scope: Scope
    ) -> Scope:
        name = f"{scope.name}.{node.name}"
        if isinstance(node, ast.ClassDef):
            self._values[name].append(name)
            self._bases.setdefault(name, []).extend((base, scope) for base in node.bases)
            return Scope(name, scope, is_class=True)
        decorators = {ast.unparse(decorator).rpartition(".")[2] for decorator in node.decorator_list}
        if decorators & {"property", "cached_property"}:
            self._values[name] = self._values[f"{name}()"]
        else:
            self._values[name].append(name)
        positional = [*node.args.posonlyargs, *node.args.args]
        defaults = dict(zip(reversed(positional), reversed(node.args.defaults), strict=False))
        given = defaults | dict(zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True))
        for parameter in [*positional, *node.args.kwonlyargs]:
            values = self._values[f"{name}.{parameter.arg}"]
            if scope.is_class and parameter in positional[:1] and "staticmethod" not in decorators:
                values.append(scope.name if "classmethod" in decorators else f"{scope.name}()")
            elif parameter.annotation:
                values.append((ast.Call(parameter.annotation, [], []), scope))
            if guess := self._guess_parameter(parameter):
                values.append(guess)
            if default := given.get(parameter):
                values.append((default, scope))
        # A method does not see the names of its class's body.
        return Scope(name, scope.outer if scope.is_class else scope)

    def _assign(self, target: ast.expr, value: ast.expr, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            self._values[f"{scope.name}.{target.id}"].append((value, scope))
        elif isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
            for owner in self._values.get(f"{scope.name}.{target.value.id}", ()):
                if isinstance(owner, str) and owner.removesuffix("()") in self._bases:  # self or cls
                    self._values[f"{owner.removesuffix('()')}.{target.attr}"].append((value, scope))
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for one, item in zip(target.elts, value.elts, strict=False):
                self._assign(one, item, scope)


def _alternatives(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.BoolOp):
        yield from node.values
    elif isinstance(node, ast.NamedExpr):
        yield node.value
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):  # as in `Context | None`
        yield from (node.left, node.right)


def _importable_names(files: Sequence[str]) -> dict[str, str]:
    """Any folder that is not a package may be on the path. The one nearest the root wins."""
    packages = {file.removesuffix("/__init__.py") for file in files if file.endswith("/__init__.py")}
    found: dict[str, str] = {}
    for file in sorted(files, key=lambda file: file.count("/")):
        parts = file.removesuffix(".py").split("/")
        for depth, part in enumerate(parts):
            if "/".join(parts[:depth]) in packages:
                break
            if part not in sys.stdlib_module_names:
                found.setdefault(part, "/" + ".".join(parts[: depth + 1]))
    return found
