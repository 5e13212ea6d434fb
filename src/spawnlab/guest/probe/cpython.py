"""Every private name of CPython that the guest relies on. The tests hold this table to each supported Python.

`A.b` is an attribute of the module. `~name` is a function's local, an instance's attribute or a nested
function, which is looked for in the module's source. `<3.8` and `>=3.8` say where a name exists.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator, List, Sequence, Tuple, TypeVar

    T = TypeVar("T")

PRIVATE_NAMES = {
    "_contextvars": "ContextVar",
    "_csv": "field_size_limit",
    "_frozen_importlib": "_find_and_load",
    "_frozen_importlib_external": "spec_from_file_location",
    "_functools": "_lru_cache_wrapper",
    "_io": "_IOBase",
    "_json": "encode_basestring_ascii",
    "_locale": "setlocale",
    "_random": "Random",
    "_signal": "signal getsignal set_wakeup_fd",
    "_socket": "socket.bind",
    "_stat": "S_ISREG S_ISSOCK S_ISFIFO",
    "_thread": "get_ident start_new_thread _local RLock._is_owned _is_main_interpreter>=3.12",
    "asyncio.unix_events": "_sighandler_noop",
    "collections": "~_fields",
    "concurrent.futures.process": (
        "_base _CallItem _ResultItem _ExceptionWithTraceback _process_chunk _process_worker _WorkItem "
        "_rebuild_exc ~_mp_context>=3.7"
    ),
    "enum": "~_name_",
    "logging": "~_fmt",
    "multiprocessing.connection": (
        "_ConnectionBase Connection._recv_bytes Connection._send_bytes ~_exhaustive_wait ~_handle"
    ),
    "multiprocessing.context": (
        "_concrete_contexts _default_context._default_context ~_actual_context ~_name ~_start_method"
    ),
    "multiprocessing.forkserver": "_serve_one",
    "multiprocessing.managers": (
        "Server.serve_forever Server.serve_client Server.accepter BaseManager._run_server "
        "BaseProxy._callmethod"
    ),
    "multiprocessing.pool": (
        "ExceptionWithTraceback ApplyResult._set MapResult._set IMapIterator._set "
        "IMapUnorderedIterator._set Pool._handle_results Pool._handle_tasks Pool._handle_workers worker "
        "Pool._terminate_pool mapstar starmapstar ~_error_callback ~_ctx rebuild_exc ~_value"
    ),
    "multiprocessing.popen_fork": "Popen._launch Popen.poll",
    "multiprocessing.process": (
        "BaseProcess._bootstrap ~_popen ~_target ~_args ~_identity ~_parent_pid ~_config _children ~_Popen "
        "_current_process"
    ),
    "multiprocessing.queues": "Queue._feed ~onerror>=3.7",
    "multiprocessing.reduction": "ForkingPickler._extra_reducers dump",
    "multiprocessing.spawn": "_fixup_main_from_name _fixup_main_from_path get_preparation_data",
    "multiprocessing.synchronize": "SemLock.__getstate__ ~_semlock",
    "opcode": "opmap EXTENDED_ARG",
    "os": "_exit",
    "random": "_inst",
    "subprocess": "Popen._execute_child",
    "sys": "_getframe _current_frames",
    "threading": ("_make_invoke_excepthook>=3.8 _format_exc<3.8 _shutdown Thread._wait_for_tstate_lock<3.13"),
    "unittest.loader": "_FailedTest",
    "unittest.suite": "_ErrorHolder ~_tests",
}


def names_here(module: str) -> "Iterator[str]":
    """The module's entries that this version of Python should have."""
    for entry in PRIVATE_NAMES.get(module, "").split():
        name, since, version = entry.partition(">=")
        if not since:
            name, _, version = entry.partition("<")
        if not version or (sys.version_info >= tuple(map(int, version.split(".")))) == bool(since):
            yield name


def missing_from(module: "Any") -> "List[str]":
    missing = []
    for name in names_here(module.__name__):
        owner = module
        for part in name.split("."):
            owner = getattr(owner, part, None)
        if owner is None and not name.startswith("~"):
            missing.append(name)
    return missing


def since_bootstrap(frames: "Sequence[T]", place: "Callable[[T], Tuple[str, str]]") -> "Sequence[T]":
    """A child's own frames. Above them is how it was started, or under fork its parent's stack.

    `place` gives a frame's file and function. A pasted log may have lost the function's underscore.
    """
    for index in reversed(range(len(frames))):
        file, function = place(frames[index])
        if function.lstrip("_") == "bootstrap" and file.endswith("process.py"):
            return frames[index:]
    return frames


def is_resource_tracker(command_line: str) -> bool:
    return "_tracker import main" in command_line


def is_helper(places: "Sequence[Tuple[str, str]]") -> bool:
    """Whether these files and functions are the stack of the resource tracker or of the fork server."""
    is_in_main = any(
        function == "main" and file.endswith(("_tracker.py", "forkserver.py")) for file, function in places
    )
    return is_in_main and not any(function == "_serve_one" for _, function in places)
