"""Turns one test of pytest or unittest into a script."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from spawnlab.guest.main_guard import MAIN_GUARD, is_main_guard
from spawnlab.reducing.rewrites.names import DEFINITIONS, spelling
from spawnlab.reducing.rewrites.program import Program, text_of, tree_of
from spawnlab.reducing.rewrites.slots import parents_in

_BUILT_IN_FIXTURES = {
    "tmp_path": "import pathlib\nimport tempfile\ntmp_path = pathlib.Path(tempfile.mkdtemp())",
    "monkeypatch": "import pytest\nmonkeypatch = pytest.MonkeyPatch()",
}
_MAX_ROWS = 6
_REST = "_the_rest_of_the_test"


def scripts_for(project: Program, test: str) -> Iterator[tuple[str, str, str]]:
    """The test's file, the folder that its imports start from, and a script. The last ones need pytest."""
    file, names = _located(project, test)
    if file is None:
        return
    folders = list(PurePosixPath(file).parents)
    base = str(next((one for one in folders if f"{one}/__init__.py" not in project), "."))
    conftests = [name for one in reversed(folders) if (name := (one / "conftest.py").as_posix()) in project]
    body = [
        one for name in (*conftests, file) for one in tree_of(project, name).body if not is_main_guard(one)
    ]
    body.sort(key=lambda one: getattr(one, "module", None) != "__future__")
    for row in range(_MAX_ROWS):
        own = copy.deepcopy(body)
        if (lines := _direct_call(own, names, row)) is None:
            break
        yield file, base, _script(own, lines)
    chosen = "::" + (test.partition("::")[2] or "::".join(names))
    yield (
        file,
        base,
        _script(body, ["import pytest", f"raise SystemExit(pytest.main([__file__ + {chosen!r}]))"]),
    )


def _located(project: Program, test: str) -> tuple[str | None, list[str]]:
    """An id may start from another folder than the project's."""
    if "::" in test:
        file, *names = test.partition("[")[0].split("::")
    else:
        *module, owner, method = ["", "", *test.partition(" ")[0].split(".")]
        file, names = "/".join(filter(None, module)) + ".py", [owner, method]
    found = sorted((name for name in project if f"/{name}".endswith(f"/{file}")), key=len)
    return next(iter(found), None), names


def _script(body: list[ast.stmt], lines: Sequence[str]) -> str:
    guard = ast.If(ast.parse(MAIN_GUARD, mode="eval").body, ast.parse("\n".join(lines)).body, [])
    return text_of(ast.Module([*body, guard], []))


def _direct_call(body: list[ast.stmt], names: Sequence[str], row: int) -> list[str] | None:
    """The lines that run the test with no test runner. `body` is changed to suit them."""
    found, scope = [], body
    for name in names:
        found += [one for one in scope if isinstance(one, DEFINITIONS) and one.name == name][-1:]
        scope = found[-1].body if found else []
    owner = found[0] if found and isinstance(found[0], ast.ClassDef) else None
    members = {getattr(one, "name", None) for one in (*body, *(owner.body if owner else ()))}
    if owner and any("Case" in ast.unparse(base) for base in owner.bases):
        set_up = [
            line
            for line in ("setUpModule()", f"{owner.name}.setUpClass()")
            if line[:-2].rpartition(".")[2] in members
        ]
        return None if row else [*set_up, f"{owner.name}({names[-1]!r}).debug()"]
    test = found[-1] if len(found) == len(names) else None
    if not isinstance(test, ast.FunctionDef) or (lines := _parameter_values(test, row)) is None:
        return None
    test.decorator_list = [one for one in test.decorator_list if not ast.unparse(one).startswith("pytest.")]
    fixtures = _Fixtures(body, {line.partition(" = ")[0] for line in lines})
    needs = [one.arg for one in test.args.args[bool(owner) :]]
    if not all(map(fixtures.provide, [*fixtures.automatic, *needs])):
        return None
    # The other tests and fixtures would keep pytest imported, which takes longer than most variants do.
    body[:] = [one for one in body if one in found or not _is_for_pytest(one)]
    setup = (
        [f"case = {owner.name}()", *["case.setup_method()"] * ("setup_method" in members)] if owner else []
    )
    return [*lines, *fixtures.around([*setup, f"{'case.' * bool(owner)}{test.name}({', '.join(needs)})"])]


def _is_for_pytest(statement: ast.stmt) -> bool:
    marks = map(ast.unparse, getattr(statement, "decorator_list", ()))
    is_a_test = isinstance(statement, ast.FunctionDef) and statement.name.startswith("test_")
    return is_a_test or any(mark.startswith(("pytest.", "fixture")) for mark in marks)


def _parameter_values(test: ast.FunctionDef, row: int) -> list[str] | None:
    """None if it has no such row."""
    lines = []
    for decorator in test.decorator_list:
        match decorator:
            case ast.Call(ast.Attribute(attr="parametrize"), [ast.Constant(str(names)), rows, *_]):
                targets = [name.strip() for name in names.split(",") if name.strip()]
            case ast.Call(ast.Attribute(attr="parametrize"), [ast.Tuple(names) | ast.List(names), rows, *_]):
                targets = [str(getattr(name, "value", "")) for name in names]
            case _:
                continue
        if not isinstance(rows, ast.List | ast.Tuple):
            whole = f"list({ast.unparse(rows)})[{row}]"
            values = [f"{whole}[{n}]" for n in range(len(targets))] if targets[1:] else [whole]
        elif row >= len(rows.elts):
            return None
        else:
            values = list(map(ast.unparse, _values_in(rows.elts[row], len(targets))))
        lines += [f"{name} = {value}" for name, value in zip(targets, values, strict=False)]
    return lines if lines or not row else None


def _values_in(row: ast.expr, count: int) -> list[ast.expr]:
    if isinstance(row, ast.Call) and ast.unparse(row.func).endswith("param"):
        return row.args
    return getattr(row, "elts", []) if count > 1 else [row]


class _Fixtures:
    def __init__(self, body: list[ast.stmt], provided: set[str]) -> None:
        self._source = _REST
        self._provided = provided
        self._defined = {
            one.name: one
            for one in body
            if isinstance(one, ast.FunctionDef)
            and any("fixture" in ast.unparse(mark) for mark in one.decorator_list)
        }
        self.automatic = [
            name
            for name, one in self._defined.items()
            if "autouse=True" in ast.unparse(one.decorator_list[0])
        ]

    def provide(self, name: str) -> bool:
        if name in self._provided:
            return True
        self._provided.add(name)
        if (fixture := self._defined.get(name)) is None:
            self._add(f"{_BUILT_IN_FIXTURES.get(name, '')}\n{_REST}")
            return name in _BUILT_IN_FIXTURES
        needs = [one.arg for one in fixture.args.args]
        if not all(map(self.provide, needs)):
            return False
        if (inline := _inlined(copy.deepcopy(fixture))) is not None:
            self._add(inline)
            return True
        fixture.name, fixture.decorator_list = f"make_{name}", []
        call = f"{fixture.name}({', '.join(needs)})"
        if any(isinstance(node, ast.Yield) for node in ast.walk(fixture)):
            self._add(
                f"{name}_steps = {call}\n{_REST}"
            )  # kept, since dropping it would tear the fixture down
            call = f"next({name}_steps)"
        self._add(f"{name} = {call}\n{_REST}")
        return True

    def around(self, lines: Sequence[str]) -> list[str]:
        """These lines, between the fixtures' set-up and their teardown."""
        self._add("\n".join(lines))
        return [self._source]

    def _add(self, source: str) -> None:
        self._source = _filled(self._source, source)


def _inlined(fixture: ast.FunctionDef) -> str | None:
    """The body of one that yields once, with the rest of the test in the place of that."""
    exits = [node for node in ast.walk(fixture) if isinstance(node, ast.Yield | ast.Return | ast.Global)]
    parents = parents_in("", fixture)
    if (
        len(exits) != 1
        or not isinstance(exits[0], ast.Yield)
        or not isinstance(statement := parents[exits[0]].node, ast.Expr)
    ):
        return None
    given = (
        f"{fixture.name} = {ast.unparse(exits[0].value)}\n" if exits[0].value else f"{fixture.name} = None\n"
    )
    slot, statements = parents[statement].replacing(statement, ast.parse(given + _REST).body)
    setattr(slot.node, slot.field, statements)
    return ast.unparse(ast.Module(fixture.body, []))


def _filled(outer: str, inner: str) -> str:
    class Filler(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> object:
            return ast.parse(inner).body if spelling(node.value) == _REST else node

    return ast.unparse(Filler().visit(ast.parse(outer)))
