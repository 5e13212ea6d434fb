"""A copy of `os` and `os.path` as they were when Python started, for the probe's own use.

Tests replace functions such as os.stat with mocks, or with guards that raise. The probe must neither trip
those nor be counted by them.
"""

import os as real_os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["open_file", "os", "real_os"]

open_file = open


def _copy_of_os() -> "Any":
    """The functions are copied too, so that os.path.isdir calls the copy's os.stat."""
    modules = (real_os, real_os.path, sys.modules["genericpath"])
    copies = {id(module): type(sys)(module.__name__) for module in modules}
    namespaces = {id(vars(module)): vars(copies[id(module)]) for module in modules}
    function = type(_copy_of_os)
    for module in modules:
        namespace = namespaces[id(vars(module))]
        namespace.update(vars(module))
        for name, value in vars(module).items():
            if id(value) in copies:
                namespace[name] = copies[id(value)]
            elif type(value) is function and id(value.__globals__) in namespaces:
                home = namespaces[id(value.__globals__)]
                namespace[name] = function(value.__code__, home, name, value.__defaults__, value.__closure__)
                namespace[name].__kwdefaults__ = value.__kwdefaults__
    return copies[id(real_os)]


if TYPE_CHECKING:
    import os
else:
    os = _copy_of_os()
