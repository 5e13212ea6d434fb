"""The steps that bring a program into one file."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from typing import Any

from spawnlab.guest.main_guard import is_main_guard
from spawnlab.reducing.rewrites.draft import Draft
from spawnlab.reducing.rewrites.names import DEFINITIONS, FUNCTIONS, IMPORTS, bound_by, defined_by
from spawnlab.reducing.rewrites.program import (
    ENTRY,
    Program,
    file_of,
    imported_files,
    module_name,
    modules_named,
    text_of,
    tree_of,
)
from spawnlab.reducing.rewrites.slots import Slot


def modules(key_names: Collection[str], draft: Draft) -> None:
    """All at once, or else each that only the entry imports."""
    imported = draft.imported()[1:]
    if not imported or draft.become(merged(draft.program, imported, key_names)):
        return
    for file in imported:
        others = [name for name in draft.imported()[1:] if name != file]
        if not any(file in imported_files(draft.program, draft.tree(name)) for name in others):
            draft.become(merged(draft.program, [file], key_names))


def imports(draft: Draft) -> None:
    """Gathers each file's at its top, once each."""
    for file, tree in draft.trees().items():
        names: dict[str | None, dict[str, ast.alias]] = {"__future__": {}, None: {}}
        for statement in (one for one in tree.body if isinstance(one, IMPORTS)):
            aliases = {ast.unparse(alias): alias for alias in statement.names}
            names.setdefault(getattr(statement, "module", None), {}).update(aliases)
        gathered: list[ast.stmt] = []
        for module, found in names.items():
            if module is None:
                gathered += [ast.Import([found[name]]) for name in sorted(found)]
            elif found:
                gathered.append(ast.ImportFrom(module, list(found.values()), 0))
        rest = [one for one in tree.body if not isinstance(one, IMPORTS)]
        draft.attempt((Slot(file, tree, "body"), [*gathered, *rest]))


def merged(program: Program, files: Collection[str], key_names: Collection[str] = ()) -> Program:
    """With these files' statements in the entry, each where it is first imported.

    Of two alike names one is changed, but not one of `key_names`, which are written with their modules.
    """
    body = _Merger(program, files, key_names).statements_of(ENTRY)
    body.sort(key=lambda one: getattr(one, "module", None) != "__future__")
    kept = {name: content for name, content in program.items() if name not in files}
    return {**kept, ENTRY: text_of(ast.Module(body, []))}


class _Merger:
    def __init__(self, program: Program, files: Collection[str], key_names: Collection[str]) -> None:
        self._program, self._files = program, files
        self._spaces: dict[str, dict[str, str]] = {}  # by module, what each of its names stands for
        self._kept = {
            (module, name)
            for home, _, name in (one.rpartition(".") for one in key_names)
            for module in map(module_name, files)
            if f".{home}".endswith(f".{module}")
        }
        self._taken = {name for _, name in self._kept}

    def statements_of(self, file: str) -> list[ast.stmt]:
        tree, module = tree_of(self._program, file), module_name(file)
        space = self._spaces[module] = {}
        for name in (name for one in tree.body if not isinstance(one, IMPORTS) for name in defined_by(one)):
            if name not in space:
                is_free = name not in self._taken or (module, name) in self._kept
                space[name] = name if is_free else f"{module.rpartition('.')[2]}_{name}"
                self._taken.add(name)
        earlier = {statement: list(self._imported_by(statement, space)) for statement in tree.body}
        body: list[ast.stmt] = []
        for statement in (one for one in tree.body if file == ENTRY or not is_main_guard(one)):
            renamed = _Renamer(self, space).visit(statement)
            body += [*earlier[statement], *([renamed] if renamed else [])]
        return body

    def is_merged(self, module: str) -> bool:
        """A folder with no __init__.py goes with its modules."""
        inside = module.replace(".", "/") + "/"
        file = file_of(self._program, module)
        return file in self._files if file else any(name.startswith(inside) for name in self._files)

    def member(self, module: str, name: str) -> str:
        """A variable's new name, or a module's after a dot."""
        inner = f"{module}.{name}"
        return self._spaces.get(module, {}).get(name) or (f".{inner}" if self.is_merged(inner) else name)

    def _imported_by(self, statement: ast.stmt, space: dict[str, str]) -> Iterator[ast.stmt]:
        for node in (one for one in ast.walk(statement) if isinstance(one, IMPORTS)):
            for module in modules_named(node):
                file = file_of(self._program, module)
                if file and file in self._files and module not in self._spaces:
                    yield from self.statements_of(file)
            for alias in node.names:
                if isinstance(node, ast.Import) and self.is_merged(alias.name):
                    space[bound_by(alias)] = "." + (alias.name if alias.asname else bound_by(alias))
                elif isinstance(node, ast.ImportFrom) and node.module and self.takes(node, alias):
                    space[bound_by(alias)] = self.member(node.module, alias.name)

    def takes(self, statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> bool:
        if isinstance(statement, ast.Import):
            return self.is_merged(alias.name)
        inner = f"{statement.module}.{alias.name}"
        return self.is_merged(inner if file_of(self._program, inner) else statement.module or "")


class _Renamer(ast.NodeTransformer):
    def __init__(self, merger: _Merger, space: dict[str, str]) -> None:
        self._merger, self._space = merger, space
        self._assigned: list[set[str]] = []  # by each enclosing function, through a module

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST | None:
        node.names = [alias for alias in node.names if not self._merger.takes(node, alias)]
        return node if node.names else None

    visit_ImportFrom = visit_Import

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self._space.get(node.id, node.id), node.ctx)

    def visit_Global(self, node: ast.Global) -> ast.AST:
        return ast.Global([self._space.get(name, name) for name in node.names])

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.value = self.visit(node.value)
        if not (isinstance(node.value, ast.Name) and node.value.id.startswith(".")):
            return node
        name = self._merger.member(node.value.id[1:], node.attr)
        if self._assigned and not isinstance(node.ctx, ast.Load):
            self._assigned[-1].add(name)
        return ast.Name(name, node.ctx)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, DEFINITIONS) and node.col_offset == 0:
            node.name = self._space.get(node.name, node.name)
        if isinstance(node, FUNCTIONS):
            self._visit_function(node)
            return node
        visited = super().visit(node)
        if visited and getattr(visited, "body", None) == []:
            visited.body = [ast.Pass()]
        return visited

    def _visit_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        outer, inner = self._space, list(ast.walk(node))
        own = {one.arg for one in inner if isinstance(one, ast.arg)}
        own |= {one.id for one in inner if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
        own -= {name for one in inner if isinstance(one, ast.Global) for name in one.names}
        self._space = {name: meaning for name, meaning in outer.items() if name not in own}
        self._assigned.append(set())
        self.generic_visit(node)
        self._space, assigned = outer, sorted(self._assigned.pop())
        node.body = [*([ast.Global(assigned)] if assigned else []), *node.body] or [ast.Pass()]
