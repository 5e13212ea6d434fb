"""In a forked process: the files, random generators, locks and threads that its code reaches, and their use."""

import _stat as stat
import sys

from ... import protocol
from ...cutting import cut
from ...originals import os
from .. import journal, testing
from . import descriptors, rendering
from .reach import Reach, is_primitive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator, List, Optional, Set

    from .threads import LostThread

_MAX_BLOCKS = 500  # of a Mersenne Twister's 624 numbers, to tell drawing from seeding
_SEEDING = frozenset(("seed", "setstate", "set_state", "state", "manual_seed", "seed_everything"))


class Held:
    def __init__(self, name: str, value: "Any", place: "Optional[protocol.Place]") -> None:
        self.name, self.value, self.place = name, value, place
        self.before: "Any" = None


class NativeDescriptors:
    """The connections and files whose use no hook can see. It is made in the parent, before the fork."""

    def __init__(self, table: "List[descriptors.Descriptor]") -> None:
        self.connections = descriptors.native_connections(table)
        self.offsets = {one: rendering.offset_of(one.number) for one in table if one.kind == "file"}


class Holdings:
    def __init__(
        self,
        lost: "List[LostThread]",
        native_threads: int,
        native: "Optional[NativeDescriptors]",
        in_child: bool = True,
    ) -> None:
        self._native = native
        self._lost = lost
        self._native_threads = native_threads
        self._in_child = in_child
        self._seen: "Set[Any]" = set()
        self._names: "Set[str]" = set()
        self._files: "List[Held]" = []
        self._seen_descriptors: "Set[int]" = set()  # of those files
        self._generators: "List[Held]" = []

    def take_stock(self, found: Reach) -> None:
        """Before the code runs. What a name comes to hold later was made after the fork."""
        self._names |= found.names
        earlier = set(self._seen)  # the parts of an object that is written in C all have its name
        for held in _held_by(found):
            if held.name not in earlier and id(held.value) not in self._seen:
                self._examine(held)
            self._seen.update((held.name, id(held.value)))
        if self._native and "descriptors" not in self._seen:
            self._seen.add("descriptors")
            self._record_connections(self._native)
        for thread in self._lost:
            thread.record_if_needed_by(found)
        if self._native_threads and found.entry and "native" not in self._seen:
            self._seen.add("native")
            detail = ", ".join(sorted(found.packages)[:3])
            self._record(
                "native-threads",
                Held("%d native threads" % self._native_threads, None, None),
                "",
                detail,
                False,
            )

    def review(self, is_last: bool) -> None:
        """After the code has run."""
        for held in list(self._generators):
            now = rendering.generator_state(held.value)
            if now != held.before:
                self._generators.remove(held)
                if _follows(held.before, now) or self._names.isdisjoint(_SEEDING):
                    self._record("generator", held, rendering.digest(repr(held.before)), "drew from it")
        for held in list(self._files):
            descriptor = rendering.descriptor_of(held.value)
            if descriptor is not None and held.before not in (None, rendering.offset_of(descriptor)):
                self._files.remove(held)
                self._record(
                    "offset", held, _inode(descriptor), "seeks" if "seek" in self._names else "reads on"
                )
            elif descriptor is not None and is_last and _unwritten(held.value):
                self._record("buffer", held, _inode(descriptor), "")
        if self._native:
            self._record_moved_offsets(self._native)

    def _record_connections(self, native: NativeDescriptors) -> None:
        holders = descriptors.holders([one.number for one in native.connections])
        for one in native.connections:
            name, value = holders.get(one.number, ("", None))
            owner = "%s.%s" % (rendering.module_of(type(value)), type(value).__name__) if name else ""
            self._record_native("socket", one, name, owner=owner)

    def _record_moved_offsets(self, native: NativeDescriptors) -> None:
        """The parent may have moved it, so only a control can tell whether the child uses the file."""
        for one, before in list(native.offsets.items()):
            if one.number not in self._seen_descriptors and before != rendering.offset_of(one.number):
                del native.offsets[one]
                name = os.path.basename(one.path()) if one.is_still_open() else ""
                if name:
                    self._record_native("offset", one, name, file_name=repr(name))

    def _record_native(
        self, kind: "protocol.ShareKind", descriptor: descriptors.Descriptor, name: str, **more: "Any"
    ) -> None:
        journal.record(
            protocol.Shared(
                kind=kind,
                name=name,
                identity=str(descriptor.inode),
                detail="holds",
                place=None,
                test=testing.current(),
                seen_in_use=False,
                **more,
            )
        )

    def _examine(self, held: Held) -> None:
        value = held.value
        held.before = rendering.generator_state(value)
        if held.before is not None:
            self._generators.append(held)
        elif not self._in_child:
            return
        elif rendering.module_of(type(value)) == "_thread" and _is_locked_for_good(value):
            self._record("lock", held, str(id(value)), "locked at the fork", False)
        else:
            descriptor = rendering.descriptor_of(value)
            if descriptor is not None and descriptor > 2 and stat.S_ISREG(os.fstat(descriptor).st_mode):
                held.before = rendering.offset_of(descriptor) if value.readable() else None
                self._files.append(held)
                self._seen_descriptors.add(descriptor)
                if _unwritten(value):
                    self._record("buffer", held, _inode(descriptor), _unwritten(value))

    def _record(
        self, kind: "protocol.ShareKind", held: Held, identity: str, detail: str, in_use: bool = True
    ) -> None:
        journal.record(
            protocol.Shared(
                kind=kind,
                name=held.name,
                identity=identity,
                detail=detail,
                place=held.place,
                test=testing.current(),
                file_name=rendering.render(held.value.name) if kind in ("offset", "buffer") else "",
                in_child=self._in_child,
                seen_in_use=in_use,
            )
        )


def _held_by(found: Reach) -> "Iterator[Held]":
    numpy = rendering.namespace_of(sys.modules.get("numpy.random.mtrand")).get("_rand")
    if numpy is not None:
        users = [root for root in found.roots.values() if any(node.value is numpy for node in root.nodes)]
        yield Held("numpy.random", numpy, users[0].read_at() if users else None)
    # What has a name of its own goes by that.
    nodes = [(root, node) for root in found.roots.values() for node in root.nodes]
    for root, node in sorted(nodes, key=lambda pair: pair[1] is not pair[0].nodes[0]):
        yield Held(root.name + node.label.replace(".__self__", ""), node.value, root.read_at())
    for value in found.handed:
        if type(value) not in rendering.ATOMS and not is_primitive(value):
            yield Held("the %s that it was given" % type(value).__name__, value, None)


def _is_locked_for_good(lock: "Any") -> bool:
    """The thread that forked is still there to release an RLock of its own."""
    if type(lock).__name__ == "RLock":
        return repr(lock).startswith("<locked") and not lock._is_owned()
    return type(lock).__name__ == "lock" and bool(lock.locked())


def _unwritten(file: "Any") -> str:
    """The first line of what waits in its buffers. Asking a text file where it stands would flush it."""
    if not file.writable():
        return ""
    pending: "List[Any]" = []
    if hasattr(file, "buffer"):
        import gc

        settings = (file.encoding, file.errors, "", "\n", "\r\n")
        held = [one for one in gc.get_referents(file) if type(one) in (list, bytes, str)]
        pending = [piece for one in held for piece in (one if type(one) is list else [one])]
        pending = (
            []
            if file.readable()
            else [piece for piece in pending if type(piece) is bytes or piece not in settings]
        )
        file = file.buffer
    if hasattr(file, "raw") and file.seekable() and file.tell() > file.raw.tell():
        return "(bytes)"
    text = "".join(piece.decode("utf-8", "replace") if type(piece) is bytes else piece for piece in pending)
    return cut(text.strip().partition("\n")[0], 200)


def _inode(descriptor: int) -> str:
    return str(os.fstat(descriptor).st_ino)


def _follows(before: "Any", now: "Any") -> bool:
    """Whether a Mersenne Twister comes from one state to the other by being drawn from."""
    if type(before) is not tuple or type(now) is not tuple:
        return False
    import _random

    twin: "Any" = _random.Random()
    twin.setstate(before)
    for _ in range(_MAX_BLOCKS):
        if twin.getstate()[:4] == now[:4]:
            return True
        twin.getrandbits(32 * 624)
    return False
