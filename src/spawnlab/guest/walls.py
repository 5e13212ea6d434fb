"""What a sandbox refuses. The supervisor applies these rules to system calls, and the probe to Python's own calls."""

from . import origins, protocol
from .originals import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Collection, Optional, Sequence, Tuple

    Port = Tuple[str, int]  # "tcp" or "udp", and the number

SHARED_MEMORY = "/dev/shm"  # Linux keeps semaphores there
_DNS_PORT = 53
# The C library asks these for the names of users and hosts, and changes nothing through them.
_NAME_SERVICES = ("/run/nscd/", "/run/systemd/userdb/", "/var/lib/sss/pipes/nss")
_RESOLVERS = ("/run/systemd/resolve/", "/run/avahi-daemon/")


class Walls:
    """The rules of one run. Its attributes are plain values, so that it can be handed to the probe."""

    def __init__(self, writable: "Sequence[str]" = ()) -> None:
        self.writable = list(writable)  # real paths
        self.protected: "Sequence[str]" = []  # among those, what was there before the run
        self.ports: "Collection[Port]" = set()  # of the servers that were there before the run
        self.abstract_sockets: "Collection[str]" = set()  # likewise
        self.has_own_loopback = False
        # For a run in a copy: `mirror` stands for the top of the file system, and holds `copied` less `left_out`.
        self.mirror = self.copied = ""
        self.left_out: "Sequence[str]" = []

    def refuses_write(self, path: str) -> bool:
        if is_within(path, *self.writable):
            return is_within(path, *self.protected)
        return not is_within(path, "/dev", "/proc")

    def is_foreign_socket(self, path: str) -> bool:
        """Returns whether a Unix socket is not the run's own. The name of an abstract one begins with `@`."""
        if path.startswith("@"):
            return path in self.abstract_sockets
        if self.has_own_loopback:
            from .sandbox import listeners

            if path in listeners.unix_sockets():
                return False
        return os.path.exists(path) and not is_within(path, *self.writable)

    def refusal_of_socket(self, path: str) -> "Optional[protocol.Refused]":
        """Judges a connection to a foreign socket."""
        if path.startswith(_NAME_SERVICES):
            return None
        return protocol.Refused(kind="lookup" if path.startswith(_RESOLVERS) else "network", target=path)

    def refusal_of_address(self, transport: str, host: str, port: int) -> "Optional[protocol.Refused]":
        """Judges a connection. It may also take back an earlier refusal, as when a client polls for its server."""
        target = ("[%s]:%d" if ":" in host else "%s:%d") % (host, port)
        refusal = protocol.Refused(kind="lookup" if port == _DNS_PORT else "network", target=target)
        if not is_this_machine(host):
            return refusal
        if (transport, port) not in self.ports:
            return None
        if self.has_own_loopback:
            from .sandbox import listeners

            refusal.is_withdrawn = (transport, port) in listeners.ports()
        return refusal

    def in_the_copy(self, path: str) -> "Optional[str]":
        """Returns where a real path is in the copy, or None if it was not copied."""
        is_copied = self.copied and is_within(path, self.copied) and not is_within(path, *self.left_out)
        return mirrored(self.mirror, path) if is_copied else None

    def missing_from_the_copy(self, path: str) -> "Optional[str]":
        """Returns the real path that this one would have led to, if only the copy lacks it."""
        if not (self.copied and is_within(path, self.mirror)) or os.path.lexists(path):
            return None
        real = os.path.splitdrive(self.copied)[0] + path[len(self.mirror) :]
        if self.in_the_copy(real):
            return None
        is_there = os.path.lexists(real) or (
            os.path.isdir(os.path.dirname(real)) and not os.path.isdir(os.path.dirname(path))
        )
        return real if is_there else None


def refusal_of_write(path: str) -> "Optional[protocol.Refused]":
    """Returns None for bytecode, which Python does without."""
    names = path.split(os.sep)
    if "__pycache__" in names:
        return None
    return protocol.Refused(kind="write" if origins.CACHE_FOLDERS.isdisjoint(names) else "cache", target=path)


def mirrored(mirror: str, path: str) -> str:
    return mirror + os.path.splitdrive(path)[1].rstrip(os.sep)


def is_within(path: str, *folders: str) -> bool:
    """Returns whether an absolute path is one of these, or is below one."""
    inner = os.path.normcase(path) + os.sep
    return any(inner.startswith(os.path.normcase(folder).rstrip(os.sep) + os.sep) for folder in folders)


def is_this_machine(host: "Any") -> bool:
    if host in ("", "localhost", "0.0.0.0", "::", "::1") or host.startswith(("127.", "::ffff:127.")):
        return True
    import _socket

    try:
        family, kind, _, _, address = _socket.getaddrinfo(host, 0, 0, _socket.SOCK_DGRAM)[0]
        trial = _socket.socket(family, kind)
        try:
            trial.bind(address)  # only an address of its own can be bound, or one for many receivers
        finally:
            trial.close()
    except OSError:
        return False
    first = str(address[0]).replace(":", ".").partition(".")[0]
    return not (first.startswith("ff") or (family == _socket.AF_INET and int(first) >= 224))
