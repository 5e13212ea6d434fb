"""The arguments of `setup()` that can be read without running setup.py."""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Any

from spawnlab.guest.main_guard import is_main_guard
from spawnlab.project.sources import parsed, source_bytes


def setup_arguments(file: Path) -> dict[str, Any] | None:
    """Strings, and lists and dicts of them. What is computed is None, or is left out of its list.

    None if the file does not parse, or has no such call.
    """
    if not file.is_file():
        return {}
    tree = parsed(source_bytes(file), file.name)
    variables: dict[str, Any] = {}
    _follow(tree.body, variables)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _called(node) == "setup":
            return _keywords(node, variables)
    return None


def _follow(statements: list[ast.stmt], variables: dict[str, Any]) -> None:
    """Only what always runs: a branch may be meant for another Python or platform."""
    for node in statements:
        if isinstance(node, ast.FunctionDef) or (isinstance(node, ast.If) and is_main_guard(node)):
            _follow(node.body, variables)
        elif isinstance(node, ast.AugAssign):
            _assign(node.target, _value(ast.BinOp(node.target, node.op, node.value), variables), variables)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                _assign(target, _value(node.value, variables), variables)


def _assign(target: ast.expr, value: Any, variables: dict[str, Any]) -> None:
    if isinstance(target, ast.Name):
        variables[target.id] = value
    elif isinstance(target, ast.Subscript):
        holder, key = _value(target.value, variables), _value(target.slice, variables)
        if isinstance(holder, dict) and isinstance(key, str):
            holder[key] = value


def _value(node: ast.expr | None, variables: dict[str, Any]) -> Any:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.Name):
        return variables.get(node.id)
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return [text for item in node.elts for text in _texts(_value(item, variables))]
    if isinstance(node, ast.Starred):
        return _value(node.value, variables)
    if isinstance(node, ast.Dict):
        pairs = zip((_value(key, variables) for key in node.keys), node.values, strict=True)
        return {key: _value(value, variables) for key, value in pairs if isinstance(key, str)}
    if isinstance(node, ast.Call) and _called(node) == "dict":
        return _keywords(node, variables)
    if isinstance(node, ast.Subscript):
        holder, key = _value(node.value, variables), _value(node.slice, variables)
        return holder.get(key) if isinstance(holder, dict) and isinstance(key, str) else None
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        sides = [
            side for part in (node.left, node.right) if isinstance(side := _value(part, variables), list)
        ]
        return [text for side in sides for text in side] if sides else None
    return None


def _texts(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else value if isinstance(value, list) else []


def _keywords(call: ast.Call, variables: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for keyword in call.keywords:
        value = _value(keyword.value, variables)
        found.update({keyword.arg: value} if keyword.arg else value if isinstance(value, dict) else {})
    return found


def _called(call: ast.Call) -> str | None:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)
