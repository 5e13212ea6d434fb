"""The numbers of the system calls that change files, use the network or send signals."""

from .seccomp import COLUMN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List, Tuple

# Its number on x86-64 and on Arm64, and what it does. Then which of its arguments are the descriptor of the folder,
# the path and the flags.
_WRITES: "List[Tuple[Any, ...]]" = [
    (2, None, "open", None, 0, 1),  # open
    (257, 56, "open", 0, 1, 2),  # openat
    (85, None, "open", None, 0, None),  # creat
    (83, None, "make", None, 0, None),  # mkdir
    (258, 34, "make", 0, 1, None),  # mkdirat
    (133, None, "make", None, 0, None),  # mknod
    (259, 33, "make", 0, 1, None),  # mknodat
    (86, None, "make", None, 1, None),  # link
    (265, 37, "make", 2, 3, None),  # linkat
    (88, None, "make", None, 1, None),  # symlink
    (266, 36, "make", 1, 2, None),  # symlinkat
    (87, None, "remove", None, 0, None),  # unlink
    (263, 35, "remove", 0, 1, None),  # unlinkat
    (84, None, "remove", None, 0, None),  # rmdir
    (82, None, "rename", None, 0, None),  # rename
    (264, 38, "rename", 0, 1, None),  # renameat
    (316, 276, "rename", 0, 1, 4),  # renameat2
    (76, 45, "alter", None, 0, None),  # truncate
    (90, None, "alter", None, 0, None),  # chmod
    (91, 52, "alter", 0, None, None),  # fchmod
    (268, 53, "alter", 0, 1, None),  # fchmodat
    (452, 452, "alter", 0, 1, 3),  # fchmodat2
    (92, None, "alter", None, 0, None),  # chown
    (93, 55, "alter", 0, None, None),  # fchown
    (94, None, "alter link", None, 0, None),  # lchown
    (260, 54, "alter", 0, 1, 4),  # fchownat
    (132, None, "alter", None, 0, None),  # utime
    (235, None, "alter", None, 0, None),  # utimes
    (261, None, "alter", 0, 1, None),  # futimesat
    (280, 88, "alter", 0, 1, 3),  # utimensat
    (188, 5, "alter", None, 0, None),  # setxattr
    (197, 14, "alter", None, 0, None),  # removexattr
    (189, 6, "alter link", None, 0, None),  # lsetxattr
    (198, 15, "alter link", None, 0, None),  # lremovexattr
    (190, 7, "alter", 0, None, None),  # fsetxattr
    (199, 16, "alter", 0, None, None),  # fremovexattr
]
WRITES = {row[COLUMN]: row[2:] for row in _WRITES if row[COLUMN]}

BIND = (49, 200)[COLUMN]
CONNECT = (42, 203)[COLUMN]
SENDTO = (44, 206)[COLUMN]
KILL = (62, 129)[COLUMN]
SIGQUEUE = (129, 138)[COLUMN]
PIDFD_KILL = 424
