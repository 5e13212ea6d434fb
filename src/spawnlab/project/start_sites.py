"""The lines of a project's own code that make a Process, Pool, executor or Manager, or that fork."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from spawnlab.debug import log
from spawnlab.guest.origins import COPIES_OF_MULTIPROCESSING
from spawnlab.project import layout
from spawnlab.project.files import project_files
from spawnlab.project.names import Names, Scope, module_name
from spawnlab.project.sources import parsed, source_bytes

_KEYWORDS = (b"multiprocess", b"billiard", b"loky", b"ProcessPoolExecutor")
_FORK = re.compile(rb"fork(pty)?(\(| as |(?<=os\.fork)\b)")
_LIBRARY = r"(\w+\.)*(multiprocess(ing)?|billiard|loky)(?!\w|.*\.dummy\b)"
# The library itself, one of its modules, or a context, which offers the same classes.
_PROVIDER = rf"{_LIBRARY}(\.[a-z_]+)*(\.(get_context|\w*Context)(\(\))?)*"
_STARTER = re.compile(
    rf"{_PROVIDER}\.((Base|Spawn|Fork|ForkServer|Loky)?Process|(Process(ing)?)?Pool|(Base|Sync|SharedMemory)?Manager"
    r"|ProcessPoolExecutor|get_reusable_executor)"
    r"|concurrent\.futures(\.process)?\.ProcessPoolExecutor|os\.fork(pty)?"
)
_CONTEXT_PARAMETER = re.compile(r"(mp_?|multiprocessing_)?(ctx|context)")
_CONTEXT_ANNOTATION = re.compile(
    r"\bAny\b|[Mm]ultiprocess|\bmp\.|(Base|Default|Spawn|Fork|ForkServer)Context"
)


@dataclass(frozen=True, order=True)
class StartSite:
    file: str  # relative to the root, with forward slashes
    line: int
    end_line: int
    call: str  # as it is written, such as "mp.Pool"


def start_sites(root: Path, edits: Mapping[str, bytes] | None = None) -> list[StartSite]:
    """One for each line, in order. Tests, docs, examples and build scripts have none."""
    files = [name for name in layout.python_files(project_files(root)) if not layout.supports_tests(name)]
    # The probe takes a copy of multiprocessing for machinery, also where that is the project.
    files = [name for name in files if name.partition("/")[0] not in COPIES_OF_MULTIPROCESSING]
    names = Names(files, _guess_parameter)
    unread = {name: (edits or {}).get(name) or source_bytes(f"{root}/{name}") for name in files}
    wanted = [name for name, source in unread.items() if _has_keyword(source)]
    calls: dict[str, list[tuple[ast.Call, Scope]]] = {}
    searched: set[tuple[bytes, bytes]] = set()
    while wanted:
        calls.update({name: names.add(name, parsed(unread.pop(name), name)) for name in wanted})
        # A file that uses the project's own subclass or context need not hold any keyword.
        exports = _exports(names, list(calls)) - searched
        searched |= exports
        wanted = [
            name for name, source in unread.items() if any(_may_import(source, *export) for export in exports)
        ]
    sites = [
        StartSite(name, call.lineno, call.end_lineno or call.lineno, ast.unparse(call.func))
        for name, found in calls.items()
        for call, scope in found
        if _starts_processes(call, scope, names)
    ]
    return sorted({(site.file, site.line): site for site in reversed(sites)}.values())


def _has_keyword(source: bytes) -> bool:
    return any(map(source.__contains__, _KEYWORDS)) or (
        b"fork" in source and _FORK.search(source) is not None
    )


def _may_import(source: bytes, module: bytes, name: bytes) -> bool:
    if module not in source:
        return False
    # A package's names may also be imported with no mention of it, by `from . import`.
    is_imported = not module or re.search(
        rb"(?m)^[ \t]*(from [\w.]+ import \([^)]*|(from|import) .*)\b%s\b" % re.escape(module), source
    )
    return bool(is_imported and re.search(re.escape(name) + rb"\b", source))


def _guess_parameter(parameter: ast.arg) -> str | None:
    """`ctx.Process(...)` has hardly another meaning, unless an annotation gives it one."""
    annotation = ast.unparse(parameter.annotation) if parameter.annotation else "Any"
    is_context = _CONTEXT_PARAMETER.fullmatch(parameter.arg) and _CONTEXT_ANNOTATION.search(annotation)
    return "multiprocessing.get_context()" if is_context else None


def _starts_processes(call: ast.Call, scope: Scope, names: Names) -> bool:
    try:
        return any(_is_starter(meaning, names) for meaning in names.meanings((call.func, scope)))
    except RecursionError:
        log.debug("the call on line %d of %s is nested too deeply to follow", call.lineno, scope.name)
        return False


def _is_starter(meaning: str, names: Names) -> bool:
    return any(map(_STARTER.fullmatch, names.lineage(meaning)))


def _exports(names: Names, files: list[str]) -> set[tuple[bytes, bytes]]:
    """For each name that leads to a starter, its module's last word and its own."""
    imported_as = {
        module_name(file): "" if file.endswith("__init__.py") else Path(file).stem for file in files
    }
    found = set()
    for name in names.defined():
        module, _, word = name.removesuffix("()").rpartition(".")
        if module not in imported_as:  # a class's attribute comes with the class
            module, _, word = module.rpartition(".")
            if not names.is_class(f"{module}.{word}"):
                continue
        if module in imported_as and any(
            _is_starter(meaning, names) or _is_starter(f"{meaning}.Process", names)
            for meaning in names.lookup(name)
        ):
            found.add((imported_as[module].encode(errors="replace"), word.encode()))
    return found
