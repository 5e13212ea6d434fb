"""Takes the probe along into a subprocess whose environment or PYTHONPATH the program has replaced, as tox does."""

from ... import origins, protocol
from ...originals import os, real_os
from .. import hooks, journal, testing
from . import controls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict

_ENV = 6  # its place among the arguments of Popen._execute_child
_OWN = {name: os.environ[name] for name in protocol.PROBE_VARIABLES if name in os.environ}


def install() -> None:
    hooks.after_import("subprocess", _patch_subprocess)
    hooks.wrap(real_os, "system", _inheriting)
    hooks.wrap(real_os, "execv", _inheriting)
    hooks.wrap(real_os, "execve", _given)
    if getattr(getattr(real_os.execve, "__wrapped__", None), "__name__", "") in {
        f.__name__ for f in real_os.supports_fd
    }:
        real_os.supports_fd.add(real_os.execve)
    for name in ("posix_spawn", "posix_spawnp"):
        hooks.wrap(real_os, name, _given, optional=True)


@hooks.contained("passing the probe on")
def restore() -> None:
    """For a child that inherits the process's own environment. os.environ stays as the program left it."""
    testing.touched = True
    for name, value in _lacking(os.environ).items():
        os.putenv(name, value)
    os.putenv(protocol.TEST, testing.variable())


def _lacking(variables: "Any") -> "Dict[str, str]":
    # A run of spawnlab inside this one has its own probe.
    if variables.get(protocol.JOURNAL, journal.folder) != journal.folder:
        return {}
    lacking = {name: value for name, value in _OWN.items() if value and name not in variables}
    path = variables.get("PYTHONPATH", "")
    if path.partition(os.pathsep)[0] != origins.BOOT:
        lacking["PYTHONPATH"] = origins.BOOT + (os.pathsep + path if path else "")
    return lacking


def _with_probe(given: "Any") -> "Any":
    if given is None:
        restore()
        return None
    testing.touched = True
    try:
        variables = {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
    except (TypeError, AttributeError):
        return given  # the call is about to say what is wrong with it
    variables.update(_lacking(variables))
    if variables.get(protocol.JOURNAL) == journal.folder and testing.variable():
        variables[protocol.TEST] = testing.variable()
    return variables


def _patch_subprocess(subprocess: "Any") -> None:
    def executing(original: "Any") -> "Any":
        def execute(self: "Any", *args: "Any") -> "Any":
            if controls.NAME == "unobserved" and testing.current():
                return original(self, *args)
            try:
                result = original(self, *args[:_ENV], _with_probe(args[_ENV]), *args[_ENV + 1 :])
            except BaseException as error:
                hooks.hide_frame(error)
                raise
            _record_launch(args[0])
            return result

        return execute

    hooks.wrap(subprocess.Popen, "_execute_child", executing)


@hooks.contained("recording a subprocess")
def _record_launch(command: "Any") -> None:
    words = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
    text = " ".join(map(os.fsdecode, words))[:1000]
    if "python" in text and " -" in text:
        journal.record(protocol.Launched(command=text))


def _inheriting(original: "Any") -> "Any":
    def call(*args: "Any", **kwargs: "Any") -> "Any":
        restore()
        return original(*args, **kwargs)

    return call


def _given(original: "Any") -> "Any":
    def call(path: "Any", argv: "Any", env: "Any", **kwargs: "Any") -> "Any":
        return original(path, argv, _with_probe(env), **kwargs)

    return call
