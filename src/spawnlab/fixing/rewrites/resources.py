"""The objects that cannot cross to a child, but that the child can make for itself."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

import libcst as cst

from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.source import Source
from spawnlab.fixing.rewrites.sources import Sources

Kind = Literal["lock", "connection", "file", "reader", "generator"]

_LOCK = re.compile(r"threading\.(R?Lock|Condition|(Bounded)?Semaphore|local)|.*\.ThreadPoolExecutor")
_CONNECTION = re.compile(
    r".*\b(\w*connect|create_connection|create_engine|create_default_context|SSLContext|CDLL|LoadLibrary"
    r"|import_module|Struct|\w*Connection|\w*Client|client|Session|PoolManager|Redis)"
)
# With no mode, each of these opens for reading.
_READERS = ("h5py.File", "tables.open_file", "netCDF4.Dataset", "zipfile.ZipFile", "tarfile.open", "dbm.open")
_CAVEATS = {
    "lock": None,
    "connection": "each child makes its own {}, without what the parent did to its one since, such as a transaction",
    "file": "each child opens {} for itself, so the processes no longer share a position in the file",
    "reader": None,
    "generator": None,
}


@dataclass(frozen=True)
class Resource:
    kind: Kind
    again: cst.BaseExpression  # makes it in the child
    is_read: bool = False  # a file, whose position matters

    def caveat(self, name: str) -> str | None:
        caveat = _CAVEATS[self.kind]
        return caveat and caveat.format(name)


def resource(source: Source, sources: Sources, made: cst.BaseExpression | None) -> Resource | None:
    """None unless making it once more is known to destroy nothing."""
    if isinstance(made, cst.GeneratorExp):
        return Resource("generator", made)
    if not isinstance(made, cst.Call):
        return None
    name = source.dotted(made.func)
    if _LOCK.fullmatch(name):
        return Resource("lock", made)
    if name in ("open", "io.open"):
        return _file(made)
    if _only_reads(name, made):
        return Resource("reader", made, is_read=name == "mmap.mmap")
    if _is_generator_function(source, sources, made.func):
        return Resource("generator", made)
    is_in_memory = re.search(r""":memory:|sqlite://['"]""", syntax.text(made))
    is_a_pipe = name.startswith("multiprocessing.")
    return (
        Resource("connection", made)
        if _CONNECTION.fullmatch(name) and not (is_in_memory or is_a_pipe)
        else None
    )


def _only_reads(name: str, call: cst.Call) -> bool:
    """Returns whether it opens a store or an archive that it cannot change."""
    if name in ("lmdb.open", "lmdb.Environment"):
        return syntax.text(syntax.argument(call, "readonly", -1) or call) == "True"
    if name == "mmap.mmap":
        return any(word in ("ACCESS_READ", "PROT_READ") for word in syntax.words_in(call))
    mode = syntax.argument(call, "mode", 1) or syntax.argument(call, "flag", 1)
    is_plain = not any(one.star for one in call.args)
    return name in _READERS and is_plain and (mode is None or syntax.string_value(mode) == "r")


def _file(call: cst.Call) -> Resource | None:
    given = syntax.argument(call, "mode", 1)
    mode = syntax.string_value(given) if given else "r"
    if mode is None or "+" in mode or any(one.star for one in call.args):
        return None
    if not isinstance(given, cst.SimpleString) or "r" in mode:
        return Resource("file", call, is_read=True)
    # Opening it for writing again would empty it.
    appending = call.deep_replace(given, given.with_changes(value=re.sub("[wx]", "a", given.value)))
    assert isinstance(appending, cst.Call)
    return Resource("file", appending)


def _is_generator_function(source: Source, sources: Sources, callee: cst.BaseExpression) -> bool:
    name = syntax.last_name(callee)
    is_elsewhere = name and not source.definition(callee)
    definitions = [
        (file, one)
        for file in (sources.mentioning(name) if is_elsewhere else [source])
        for one in file.all(cst.FunctionDef)
        if one.name.value == name
    ]
    return bool(definitions) and all(
        not one.decorators and any(file.owner(part) is one for part in file.all(cst.Yield))
        for file, one in definitions
    )
