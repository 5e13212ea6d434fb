"""Renames a method such as `__work`, which pickle looks up by a name that its class has changed."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from spawnlab.fixing.rewrites.editing import Edit
from spawnlab.fixing.rewrites.problems import Problem, Repair
from spawnlab.fixing.rewrites.sources import Sources

_MISSING = re.compile(r"'(\w+)' object has no attribute '(__\w+)(?<!__)'")


def unmangle(problem: Problem, sources: Sources) -> Iterator[Repair]:
    found = _MISSING.search(problem.finding.message)
    for source in sources.mentioning(found[2]) if found else ():
        for method in source.all(cst.FunctionDef):
            kind, old = source.owner(method), method.name.value
            is_it = found and old == found[2] and isinstance(kind, cst.ClassDef)
            if not (is_it and isinstance(kind, cst.ClassDef)) or any(
                sources.mentioning(f"_{kind.name.value}{old}")
            ):
                continue
            # Two underscores kept it apart from a subclass's, so no other class may have the new name.
            names = (old[1:], f"{old[1:]}_main")
            new = next((name for name in names if not any(sources.mentioning(name))), None)
            if new and found and (kind.name.value == found[1] or found[1] not in source.words):
                edit = Edit(source)
                for name in source.all(cst.Name):
                    if name.value == old and source.enclosing(name, cst.ClassDef) is kind:
                        edit.replace(name, new)
                yield edit.repair(f"rename {kind.name.value}.{old} to {new}, which pickle can find")
