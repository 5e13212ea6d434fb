"""What a hand-off can reach, as text that a parent's and a child's can be compared by."""

import _stat as stat
import sys

from ... import protocol
from ...originals import os
from .. import frames
from . import reach, rendering, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Iterator, List, Optional

_CUSTOM_PICKLING = ("__getstate__", "__reduce__", "__reduce_ex__")


def variables(found: reach.Reach, in_parent: bool) -> "List[protocol.Variable]":
    return [
        *(_variable(root, found, in_parent) for root in found.roots.values()),
        *_descriptors(found, in_parent),
        *_pickled_attributes(found),
    ]


def process_wide(found: reach.Reach, in_parent: bool) -> "Iterator[protocol.Variable]":
    for variable, is_felt in settings.variables(found.names):
        variable.read_at = _somewhere_in(found) if is_felt else None
        yield variable
    # Nearly every fresh child has another seed, and few programs depend on it.
    if in_parent or found.hashes_at:
        seed, use = settings.hash_seed(), found.hashes_at
        seed.read_at = frames.place_in(use.code, use.line) if use else None
        yield seed


def environment(found: reach.Reach, at_start: "Optional[Dict[str, str]]") -> protocol.Variable:
    variable = settings.environment(at_start)
    variable.read_at = _somewhere_in(found)
    return variable


def own_modules() -> "Dict[str, str]":
    files = {
        name: rendering.namespace_of(module).get("__file__") for name, module in list(sys.modules.items())
    }
    return {name: file for name, file in files.items() if type(file) is str and frames.origin(file) == "own"}


def _variable(root: reach.Root, found: reach.Reach, in_parent: bool) -> protocol.Variable:
    values = [node.value for node in root.nodes]
    kind: "protocol.StateKind" = "variable"
    if any(map(reach.is_primitive, values)):
        kind = "primitive"
    elif any(rendering.generator_state(value) is not None for value in values):
        kind = "generator"
    home = root.file and protocol.Place(
        file=root.file, line=None, function=None, origin=frames.origin(root.file)
    )
    parts = [_part(node, in_parent) for node in root.nodes]
    variable = protocol.Variable(
        name=root.name, kind=kind, parts=parts, home=home or None, read_at=root.read_at()
    )
    variable.is_immutable = rendering.is_immutable(values[0])
    variable.object_id = 0 if variable.is_immutable or values[0] is reach.ABSENT else id(values[0])
    if kind == "primitive" and root.name in found.stored:
        variable.is_handed_over = any(value is values[0] for value in found.handed)
    return variable


def _part(node: reach.Node, in_parent: bool) -> protocol.Part:
    holder = node.holder.holder if node.holder and not node.holder.is_expanded else node.holder
    value, within = node.value, holder.label if holder else None
    part = protocol.Part(label=node.label, within=within, text=protocol.MISSING, needs=node.needs)
    if reach.is_primitive(value):
        part.text = ("its %s" if in_parent else "another %s, of its own") % type(value).__name__
        part.identity = "%d:%d" % (os.getpid(), id(value))
    elif value is not reach.ABSENT:
        part.text = rendering.render(value)
        if node.is_expanded:
            is_definition = callable(value) and part.text.startswith(
                ("function ", "class ", "method ", "built-in ")
            )
            part.shape = part.text if is_definition else type(value).__name__
    return part


def _descriptors(found: reach.Reach, in_parent: bool) -> "Iterator[protocol.Variable]":
    """Any small number may be one. Only an error or a control can show that it was used as one."""
    values = found.handed + [
        node.value
        for root in found.roots.values()
        for node in root.nodes
        if type(node.value) is int and _may_be_a_descriptor(root, node)
    ]
    for number in sorted({value for value in values if type(value) is int and 2 < value < 4096})[:30]:
        part = _open_file(number)
        if not in_parent or part.identity:
            yield protocol.Variable(
                name=protocol.DESCRIPTOR % number,
                kind="descriptor",
                parts=[part],
                known_as=_name_for(number, found) if part.identity else None,
            )


def _may_be_a_descriptor(root: reach.Root, node: reach.Node) -> bool:
    """A dependency is full of small constants, so there the name must say so."""
    is_own = frames.origin(root.file or "") == "own" and node.nesting < 2
    return is_own or any(
        word in (root.variable + node.label).lower() for word in ("fd", "fileno", "descriptor")
    )


def _name_for(number: int, found: reach.Reach) -> "Optional[str]":
    """The global, attribute or parameter that holds it."""
    named = [(root.name + node.label, node.value) for root in found.roots.values() for node in root.nodes]
    for value in found.handed:
        named += [*rendering.attributes(value).items(), *(rendering.mapping_of(value) or {}).items()]
        if type(value) is tuple and found.entry:
            parameters = found.entry.co_varnames[: found.entry.co_argcount]
            named += zip([name for name in parameters if name != "self"], value)
    return next(
        (name for name, held in named if type(name) is str and type(held) is int and held == number), None
    )


def _open_file(descriptor: int) -> protocol.Part:
    try:
        status = os.fstat(descriptor)
    except OSError:
        return protocol.Part(label="", within=None, text="not open")
    link = "/proc/self/fd/%d" % descriptor
    text = (
        "a pipe"
        if stat.S_ISFIFO(status.st_mode)
        else "a socket"
        if stat.S_ISSOCK(status.st_mode)
        else "a file"
    )
    if text == "a file" and os.name != "nt" and os.path.islink(link):
        text = "the file %s" % os.path.basename(os.readlink(link))
    return protocol.Part(label="", within=None, text=text, identity="%d:%d" % (status.st_dev, status.st_ino))


def _pickled_attributes(found: reach.Reach) -> "Iterator[protocol.Variable]":
    """The attributes that are set, on the first object of each class that decides for itself what is pickled."""
    done = set()
    for value in found.handed:
        kind = type(value)
        if kind in rendering.ATOMS or rendering.is_class(value) or id(kind) in done:
            continue
        done.add(id(kind))
        method = _pickling_method(kind) if rendering.origin_of(kind) != "machinery" else None
        if method:
            parts = [
                protocol.Part(
                    label="." + name,
                    within="",
                    text=rendering.render(item),
                    needs=[name],
                    has_default=_has_default(kind, name),
                )
                for name, item in sorted(rendering.attributes(value).items(), key=lambda pair: pair[0])[:100]
                if item is not None
            ]
            whole = protocol.Part(label="", within=None, text=method, shape=kind.__name__)
            yield protocol.Variable(
                name="%s()" % kind.__name__,
                kind="attribute",
                parts=[whole, *parts],
                read_at=_somewhere_in(found),
            )


def _has_default(kind: "Any", name: str) -> bool:
    return any(
        "__getattr__" in vars(base) or (name in vars(base) and name not in vars(base).get("__slots__", ()))
        for base in kind.__mro__
    )


def _pickling_method(kind: "Any") -> "Optional[str]":
    for base in kind.__mro__[:-1]:
        for name in _CUSTOM_PICKLING:
            if name in vars(base):
                return "%s.%s" % (base.__name__, name)
    return None


def _somewhere_in(found: reach.Reach) -> "Optional[protocol.Place]":
    """For what no single line is known to read: the hand-off's first function."""
    return frames.place_in(found.entry, found.entry.co_firstlineno) if found.entry else None
