"""The level `fence` on macOS: a copy of the folder, and a profile of `sandbox-exec`. It has not been run there."""

import json
import subprocess

from ..walls import Walls
from .base import Sandbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List

PROGRAM = "/usr/bin/sandbox-exec"


class SeatbeltFence(Sandbox):
    level = "fence"
    probe_refuses = ("writes", "network", "lookups")  # the kernel refuses them too, but does not tell us

    @classmethod
    def prepare(cls, home: str) -> None:
        """Tries every kind of rule, since a profile that macOS does not accept would fail each run."""
        walls = Walls([home])
        walls.ports = {("tcp", 1), ("udp", 1)}
        command = [PROGRAM, "-p", profile(walls, network=False), "/usr/bin/true"]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        if done.returncode:
            raise OSError("sandbox-exec does not start: " + done.stderr.decode("utf-8", "replace").strip())

    def _confine(self, argv: "List[str]") -> "List[str]":
        return [PROGRAM, "-p", profile(self.walls, self._request.network), *argv]


def profile(walls: Walls, network: bool) -> str:
    """Returns the rules. Of those that fit an operation, the last one wins."""
    folders = ["(subpath %s)" % json.dumps(path, ensure_ascii=False) for path in walls.writable]
    rules = [
        "(version 1)",
        "(allow default)",
        "(deny file-write*)",
        '(allow file-write* (subpath "/dev") %s)' % " ".join(folders),
        "(deny signal)",
        "(allow signal (target same-sandbox))",
        '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',  # it is setuid, and would not start
    ]
    if not network:
        rules += ["(deny network-outbound)", '(allow network-outbound (remote ip "localhost:*"))']
        rules += ["(allow network-outbound (remote unix-socket %s))" % folder for folder in folders]
        rules += ['(deny network-outbound (remote %s "localhost:%d"))' % port for port in sorted(walls.ports)]
    return "\n".join(rules)
