"""Sends along the attributes that a class's way of being pickled has left out."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.sources import Sources

_LOST = re.compile(r"(\w+)\(\)\.(?!_\w+__)(\w+)")


def send_along(problem: Problem, sources: Sources) -> Iterator[Repair]:
    lost = [(found, one) for one in problem.finding.inherited if (found := _LOST.fullmatch(one.name))]
    if not lost:
        return
    name, by_whom = lost[0][0][1], lost[0][1].child.rpartition(" ")[2]
    attributes = [found[2] for found, _ in lost if found[1] == name]
    for source in sources.mentioning(name):
        for kind in (one for one in source.all(cst.ClassDef) if one.name.value == name):
            edit = Edit(source)
            methods = {
                one.name.value: one for one in syntax.body_of(kind) if isinstance(one, cst.FunctionDef)
            }
            if "__setstate__" in methods or "__getstate__" in methods:
                continue  # it means to leave them out
            if "__reduce__" in methods:
                is_done = _add_state(edit, methods["__reduce__"], attributes)
            else:
                is_done = by_whom.endswith(".__getstate__") and _extend_inherited(edit, kind, attributes)
            if is_done:
                yield edit.repair(f"send {', '.join(attributes)} along with a pickled {name}")


def _add_state(edit: Edit, method: cst.FunctionDef, attributes: list[str]) -> bool:
    """Pickle puts the third item of what `__reduce__` returns into the new object's __dict__."""
    returned, quote = (
        [one.value for one in syntax.walk(method) if isinstance(one, cst.Return)],
        edit.source.quote,
    )
    pair = returned[0] if len(returned) == 1 else None
    if not (isinstance(pair, cst.Tuple) and len(pair.elements) == 2):
        return False
    state = cst.parse_expression(
        "{" + ", ".join(f"{quote}{one}{quote}: self.{one}" for one in attributes) + "}"
    )
    edit.replace(pair, pair.with_changes(elements=[*pair.elements, cst.Element(state)]))
    return True


def _extend_inherited(edit: Edit, kind: cst.ClassDef, attributes: list[str]) -> bool:
    if not isinstance(kind.body, cst.IndentedBlock):
        return False
    own = ", ".join(f"self.{one}" for one in attributes)
    methods = {
        "__getstate__(self)": f"return super().__getstate__(), {own}",
        "__setstate__(self, state)": f"inherited, {own} = state\nsuper().__setstate__(inherited)",
    }
    for header, body in methods.items():
        method = syntax.function(header, syntax.statements(body))
        edit.put_after(syntax.body_of(kind)[-1], syntax.spaced(method, min(1, edit.gap)))
    return True
