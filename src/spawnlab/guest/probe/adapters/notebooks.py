"""A Jupyter kernel: gives each cell a file that the supervisor can read, and records the errors that end a cell."""

import sys

from ... import protocol
from ...originals import os
from .. import errors, hooks, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_compiler(compiler: "Any") -> None:
    def naming(_: "Any") -> "Any":
        def get_code_name(self: "Any", raw_code: str, code: str, number: int) -> str:
            name = "%s%d-%d-%x.py" % (protocol.NOTEBOOK_CELL, os.getpid(), number, hash(raw_code) & 0xFFFFFF)
            if not journal.read(name):
                journal.append(name, raw_code)
            return journal.folder + os.sep + name

        return get_code_name

    hooks.wrap(compiler.XCachingCompiler, "get_code_name", naming)


def patch_shell(shell: "Any") -> None:
    def recording(original: "Any") -> "Any":
        def showtraceback(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            errors.record(sys.exc_info()[1], "uncaught")
            return original(self, *args, **kwargs)

        return showtraceback

    hooks.wrap(shell.InteractiveShell, "showtraceback", recording)
