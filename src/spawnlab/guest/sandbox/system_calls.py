"""The numbers of the system calls that change files, use the network or send signals."""

from .seccomp import COLUMN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Optional, Tuple

    # Which arguments name a file: the descriptor of the folder that it starts from, and its path.
    PathArguments = Tuple[Optional[int], Optional[int]]


class Write:
    """How to read the arguments of a call that changes a file.

    The action is `open`, `make`, `remove`, `rename`, `link`, or `alter` for a change of size, mode, owner or times.
    `alter link` is the same for a symbolic link itself.
    """

    def __init__(
        self,
        action: str,
        target: "PathArguments",
        source: "PathArguments" = (None, None),
        flags: "Optional[int]" = None,
    ) -> None:
        self.action, self.target, self.source, self.flags = action, target, source, flags


_PATH, _AT, _DESCRIPTOR = (None, 0), (0, 1), (0, None)
# By their numbers on x86-64 and on Arm64, which lacks the older ones.
_WRITES = {
    (2, None): Write("open", _PATH, flags=1),
    (257, 56): Write("open", _AT, flags=2),  # openat
    (85, None): Write("open", _PATH),  # creat
    (83, None): Write("make", _PATH),  # mkdir
    (258, 34): Write("make", _AT),  # mkdirat
    (133, None): Write("make", _PATH),  # mknod
    (259, 33): Write("make", _AT),  # mknodat
    (88, None): Write("make", (None, 1)),  # symlink
    (266, 36): Write("make", (1, 2)),  # symlinkat
    (86, None): Write("link", (None, 1), source=_PATH),
    (265, 37): Write("link", (2, 3), source=_AT),  # linkat
    (87, None): Write("remove", _PATH),  # unlink
    (263, 35): Write("remove", _AT),  # unlinkat
    (84, None): Write("remove", _PATH),  # rmdir
    (82, None): Write("rename", (None, 1), source=_PATH),
    (264, 38): Write("rename", (2, 3), source=_AT),  # renameat
    (316, 276): Write("rename", (2, 3), source=_AT, flags=4),  # renameat2
    (76, 45): Write("alter", _PATH),  # truncate
    (90, None): Write("alter", _PATH),  # chmod
    (91, 52): Write("alter", _DESCRIPTOR),  # fchmod
    (268, 53): Write("alter", _AT),  # fchmodat
    (452, 452): Write("alter", _AT, flags=3),  # fchmodat2
    (92, None): Write("alter", _PATH),  # chown
    (93, 55): Write("alter", _DESCRIPTOR),  # fchown
    (94, None): Write("alter link", _PATH),  # lchown
    (260, 54): Write("alter", _AT, flags=4),  # fchownat
    (132, None): Write("alter", _PATH),  # utime
    (235, None): Write("alter", _PATH),  # utimes
    (261, None): Write("alter", _AT),  # futimesat
    (280, 88): Write("alter", _AT, flags=3),  # utimensat
    (188, 5): Write("alter", _PATH),  # setxattr
    (189, 6): Write("alter link", _PATH),  # lsetxattr
    (190, 7): Write("alter", _DESCRIPTOR),  # fsetxattr
    (197, 14): Write("alter", _PATH),  # removexattr
    (198, 15): Write("alter link", _PATH),  # lremovexattr
    (199, 16): Write("alter", _DESCRIPTOR),  # fremovexattr
}
WRITES: "Dict[int, Write]" = {
    numbers[COLUMN] or 0: write for numbers, write in _WRITES.items() if numbers[COLUMN]
}

BIND = (49, 200)[COLUMN]
CONNECT = (42, 203)[COLUMN]
SENDTO = (44, 206)[COLUMN]
KILL = (62, 129)[COLUMN]
SIGQUEUE = (129, 138)[COLUMN]
PIDFD_KILL = 424
