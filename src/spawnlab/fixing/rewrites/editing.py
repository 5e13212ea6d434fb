"""Collects changes to one file, and makes them all at once."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, TypeVar

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.problems import Repair
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.syntax import Statement

N = TypeVar("N", bound=cst.CSTNode)


class Edit(cst.CSTTransformer):
    """Nodes are named as they are in the source, whatever has been changed inside them."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source
        self._changes: dict[cst.CSTNode, list[Callable[[Any], Any]]] = defaultdict(list)
        self._before: dict[cst.CSTNode, list[Statement]] = defaultdict(list)
        self._after: dict[cst.CSTNode, list[Statement]] = defaultdict(list)
        self._removed: set[cst.CSTNode] = set()
        self._imports: set[str] = set()

    def change(self, node: N, how: Callable[[N], cst.CSTNode]) -> None:
        self._changes[node].append(how)

    def replace(self, node: cst.CSTNode, new: cst.CSTNode | str) -> None:
        self.change(node, lambda _: cst.parse_expression(new) if isinstance(new, str) else new)

    def remove(self, statement: Statement) -> None:
        self._removed.add(statement)

    def put_before(self, statement: Statement, *new: Statement) -> None:
        self._before[statement].extend(new)

    def put_after(self, statement: Statement, *new: Statement) -> None:
        self._after[statement].extend(new)

    def define(self, user: cst.CSTNode, definition: Statement) -> None:
        """At module level, just above the statement that `user` is in.

        Beside a definition that is made only under some condition, since what it needs may be imported there.
        """
        outer = [
            one for one in self.source.ancestors(user) if isinstance(one, cst.FunctionDef | cst.ClassDef)
        ]
        is_beside = outer and self.source.runs_at_import(outer[-1])
        anchor = outer[-1] if is_beside else self.source.top_level(user)
        gap = self.gap if anchor in self.source.module.body else min(1, self.gap)
        is_first = anchor is self.source.module.body[0] and not self._before[anchor]
        is_block = isinstance(definition, cst.BaseCompoundStatement)
        earlier = self._before[anchor][-1:]
        follows_a_line = earlier and isinstance(earlier[0], cst.SimpleStatementLine)
        self.put_before(
            anchor, syntax.spaced(definition, 0 if is_first or (follows_a_line and not is_block) else gap)
        )
        self.change(anchor, lambda one: syntax.spaced(one, max(gap, syntax.blank_lines(one))))

    @property
    def gap(self) -> int:
        """How many blank lines this file has above a definition."""
        rest = self.source.module.body[1:]
        definitions = [one for one in rest if isinstance(one, cst.FunctionDef | cst.ClassDef)]
        is_dense = bool(rest) and not any(map(syntax.blank_lines, rest))
        return min(2, max(map(syntax.blank_lines, definitions), default=0 if is_dense else 2))

    def imported(self, dotted: str, is_module: bool = False) -> str:
        """How this file can name a module, or something in one. An import is added if it has none."""
        known = self._known_imports()
        for cut in range(dotted.count(".") + 1):
            start, *rest = dotted.rsplit(".", cut)
            if start in known and (not is_module or not rest):
                return ".".join([known[start], *rest])
        module = dotted if is_module else dotted.rpartition(".")[0]
        top = module.partition(".")[0]
        is_taken = any(one.value == top for one in self.source.variables(self.source.module)) and not any(
            name.partition(".")[0] == top for name in known
        )
        local = self.source.unused(f"{module.replace('.', '_')}_module") if is_taken else module
        self._imports.add(f"import {module}" + (f" as {local}" if is_taken else ""))
        return local + dotted.removeprefix(module)

    def drop_import_of(self, user: cst.CSTNode) -> None:
        """Takes a name out of its `from` import, if this was its only use."""
        source = self.source
        if not isinstance(user, cst.Name) or source.uses(user.value) != [user]:
            return
        for line in source.bindings(user):
            if isinstance(line, cst.ImportFrom) and not isinstance(line.names, cst.ImportStar):
                kept = [
                    one for one in line.names if (one.evaluated_alias or one.evaluated_name) != user.value
                ]
                if kept:
                    self.replace(
                        line,
                        line.with_changes(
                            names=[*kept[:-1], kept[-1].with_changes(comma=line.names[-1].comma)]
                        ),
                    )
                elif syntax.only_part(source.statement(line)):
                    self.remove(source.statement(line))

    def made(self, node: N) -> N:
        """A node with the changes so far."""
        changed = node.visit(self)
        assert isinstance(changed, cst.CSTNode)
        return changed

    def repair(self, summary: str, caveat: str | None = None) -> Repair:
        for _, lines in groupby(
            sorted(self._imports, key=_import_order), lambda line: _import_order(line)[0]
        ):
            self._add_imports(list(lines))
        self._imports.clear()
        return Repair(self.source.name, self.made(self.source.module).bytes, summary, caveat)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if isinstance(original_node, cst.IndentedBlock | cst.Module):
            updated_node = updated_node.with_changes(
                body=self._rearranged(original_node.body, updated_node.body)
            )
        for how in self._changes.get(original_node, ()):
            updated_node = how(updated_node)
        return updated_node

    def _rearranged(self, originals: Sequence[Any], updated: Sequence[Any]) -> list[Statement]:
        body: list[Statement] = []
        left_behind = None  # the space above what was removed
        for original, statement in zip(originals, updated, strict=True):
            body += self._before.get(original, ())
            if original in self._removed:
                left_behind = syntax.blank_lines(original) if left_behind is None else left_behind
            else:
                if left_behind is not None:
                    blanks = max(left_behind, syntax.blank_lines(statement)) if body else 0
                    statement, left_behind = syntax.spaced(statement, blanks), None
                body.append(statement)
            body += self._after.get(original, ())
        return body

    def _known_imports(self) -> dict[str, str]:
        """Those that run at import, by their full names."""
        known = {}
        for alias in self.source.all(cst.ImportAlias):
            statement, name = self.source.parent(alias), alias.evaluated_name
            local = alias.evaluated_alias or name
            is_rebound = any(isinstance(one, cst.Name) for one in self.source.bindings_of(local))
            if self.source.runs_at_import(alias) and not is_rebound:
                if isinstance(statement, cst.ImportFrom):
                    module = syntax.text(statement.module) + "." if statement.module else ""
                    name = "." * len(statement.relative) + module + name
                known[name] = local
        return known

    def _add_imports(self, lines: Sequence[str]) -> None:
        """Among the first imports of their kind, in order."""
        body, own = self.source.module.body, _import_order(lines[0])
        first, *others = syntax.statements("\n".join(lines))
        count = [*(syntax.is_import(one) or syntax.is_docstring(one) for one in body), False].index(False)
        imports = [one for one in body[:count] if syntax.is_import(one)]
        orders = [(one, _import_order(syntax.text(one.with_changes(leading_lines=())))) for one in imports]
        earlier = [(one, order[0] == own[0]) for one, order in orders if order <= own][-1:]
        later = [(one, order[0] == own[0]) for one, order in orders if order > own][:1]
        if later and (later[0][1] or not earlier) and not (earlier and earlier[0][1]):
            following, is_alike = later[0]
            self._before[following][:0] = [syntax.spaced(first, syntax.blank_lines(following)), *others]
            self.change(following, lambda one: syntax.spaced(one, int(not is_alike)))
        elif count:
            previous, is_alike = earlier[0] if earlier else (body[count - 1], False)
            self.put_after(previous, syntax.spaced(first, int(not is_alike)), *others)
        else:
            self._before[body[0]][:0] = [first, *others]


def _import_order(line: str) -> tuple[int, bool, str]:
    """As isort has it: the future, the standard library, other packages, and then relative imports."""
    keyword, module = re.findall(r"^import|^from|[\w.]+", line)[:2]
    top = module.partition(".")[0]
    group = 0 if top == "__future__" else 1 if top in sys.stdlib_module_names else 2 if top else 3
    return group, keyword == "from", module
