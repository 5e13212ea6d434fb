"""A program's files, and which of them import which."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from spawnlab.guest.main_guard import is_main_guard
from spawnlab.project.sources import parsed, source_bytes

ENTRY = "broken.py"
Program = Mapping[str, str | Path]  # by relative name: a rewritten file's text, or an unchanged file


def tree_of(program: Program, name: str) -> ast.Module:
    """Its imports are absolute, so that it can move. A file that does not parse has no statements."""
    content = program[name]
    tree = parsed(content.encode() if isinstance(content, str) else source_bytes(content), name)
    package = PurePosixPath(name).parent.parts
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and 0 < node.level <= len(package):
            above = package[: len(package) - node.level + 1]
            node.module, node.level = ".".join([*above, *filter(None, [node.module])]), 0
    return tree


def text_of(tree: ast.Module) -> str:
    """With a blank line around each definition at the top, and before the main guard."""
    text, was_apart = "", False
    for statement in ast.fix_missing_locations(tree).body:
        is_apart = isinstance(
            statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
        ) or is_main_guard(statement)
        text += "\n" * (is_apart or was_apart) + ast.unparse(statement).replace(":\n\n", ":\n") + "\n"
        was_apart = is_apart
    return text.lstrip("\n")


def python_files(program: Program) -> list[str]:
    return [name for name in program if name.endswith(".py")]


def count_lines(program: Program) -> int:
    contents = (program[name] for name in python_files(program))
    return sum(len((one if isinstance(one, str) else source_bytes(one)).splitlines()) for one in contents)


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def file_of(program: Program, module: str) -> str | None:
    stem = module.replace(".", "/")
    return next((name for name in (f"{stem}/__init__.py", f"{stem}.py") if name in program), None)


def modules_named(node: ast.AST) -> Iterator[str]:
    """All that an import statement may load, outermost first."""
    names = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom) and node.module:
        names = [f"{node.module}.{alias.name}" for alias in node.names]
    for parts in (name.split(".") for name in names):
        yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def imported_files(program: Program, tree: ast.AST) -> list[str]:
    modules = (module for node in ast.walk(tree) for module in modules_named(node))
    return list(dict.fromkeys(filter(None, (file_of(program, module) for module in modules))))


def foreign_imports(program: Program) -> set[str]:
    """The top-level names that it imports and does not hold."""
    own = {name.partition("/")[0].removesuffix(".py") for name in python_files(program)}
    nodes = (node for name in python_files(program) for node in ast.walk(tree_of(program, name)))
    return {module for node in nodes for module in modules_named(node) if "." not in module} - own
